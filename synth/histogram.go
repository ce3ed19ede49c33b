package synth

import (
	"math"
	"math/bits"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
)

// A bar is a run of equally likely ranks, or one of a column's constants.
type bar struct {
	weight      float64
	first, keys int64
	constant    int32 // its position plus one, or 0
}

// A histogram maps a uniform draw to a rank by inversion, so that ordered draws give clustered rows.
// A guide table finds the bar in constant time (Chen and Asau, 1974).
type histogram struct {
	spans []span
	guide []int32
	shift uint
}

type span struct {
	lo, hi      uint64 // the draws that it takes, hi excluded
	scale       float64
	first, last int64
	constant    int32
}

// Draws are integers below one.
const (
	drawBits = 53
	one      = 1 << drawBits
)

func totalWeight(bars []bar) (total float64) {
	for _, b := range bars {
		total += b.weight
	}
	return total
}

func newHistogram(bars []bar) *histogram {
	h := &histogram{}
	total, passed := totalWeight(bars), 0.0
	for _, b := range bars {
		lo := uint64(passed / total * one)
		passed += b.weight
		if hi := uint64(passed / total * one); hi > lo {
			h.spans = append(h.spans, span{lo, hi, float64(b.keys) / float64(hi-lo), b.first, b.first + b.keys - 1, b.constant})
		}
	}
	h.spans[len(h.spans)-1].hi = one
	size := bits.Len(uint(len(h.spans))) + 2
	h.guide, h.shift = make([]int32, 1<<size), uint(drawBits-size)
	var at int32
	for i := range h.guide {
		for h.spans[at].hi <= uint64(i)<<h.shift {
			at++
		}
		h.guide[i] = at
	}
	return h
}

// pick returns a draw's rank, its constant, and where it fell within that rank, from 0 to 1.
func (h *histogram) pick(draw uint64) (rank int64, constant int32, within float64) {
	at := h.guide[draw>>(h.shift&63)]
	at += int32(batch.Bit(h.spans[at].hi <= draw)) // One step is common, and unpredictable. More are rare.
	for h.spans[at].hi <= draw {
		at++
	}
	s := &h.spans[at]
	offset := float64(float64(int64(draw-s.lo)) * s.scale) // The conversion forbids a fused multiply, which would differ by platform.
	whole := int64(offset)
	return min(s.first+whole, s.last), s.constant, offset - float64(whole)
}

// zipfBars gives rank k, from 0, a weight in proportion to (k+1)^-exponent.
//
// The first 2,048 ranks have a bar each. Later bars cover 1/1024 of their starting rank, so even 2^53 keys need only
// 32,000 bars. Within one, the true weights differ from their mean by exponent/2048 at most.
func zipfBars(n int64, exponent float64) []bar {
	if exponent == 0 {
		return []bar{{weight: 1, keys: n}}
	}
	var bars []bar
	for first := int64(0); first < n; {
		count := min(max(first/1024, 1), n-first)
		middle := float64(first) + float64(count+1)/2
		bars = append(bars, bar{weight: float64(count) * math.Pow(middle, -exponent), first: first, keys: count})
		first += count
	}
	return bars
}

// A permutation shuffles 0 to n-1 in constant memory. It scrambles within the next power of two, and repeats until
// the result is in range (cycle walking; Black and Rogaway, 2002).
type permutation struct {
	n, mask, seed uint64
	shift         uint
}

func newPermutation(n int64, seed uint64) permutation {
	size := max(bits.Len64(uint64(n-1)), 2)
	return permutation{uint64(max(n, 1)), 1<<size - 1, keys.Mix(seed), uint(size+1) / 2}
}

func (p *permutation) of(i int64) int64 {
	x := uint64(i)
	for {
		x = (x + p.seed) * 0xbf58476d1ce4e5b9 & p.mask
		x = (x ^ x>>(p.shift&63) + p.seed>>32) * 0x94d049bb133111eb & p.mask
		x = (x ^ x>>(p.shift&63)) * 0xd6e8feb86659fd93 & p.mask
		if x ^= x >> (p.shift & 63); x < p.n {
			return int64(x)
		}
	}
}

// A stream is random numbers that can be read at any position, as in SplitMix64.
type stream uint64

func (s stream) at(row int64) uint64 {
	return keys.Mix(uint64(s)+uint64(row)*0x9e3779b97f4a7c15) >> (64 - drawBits)
}

// fork derives an unrelated stream.
func (s stream) fork(purpose uint64) stream { return stream(keys.Mix(uint64(s) ^ keys.Mix(purpose))) }

func threshold(share Share) uint64 { return uint64(float64(share) * one) }
