package aggregate

import (
	"math"
	"math/bits"
)

const (
	binBits       = 28 // leaves a word room for 2^35 additions
	bins          = 4
	floatSumWords = bins + 1

	topMask                   = 0xff
	sawNaN, sawPlus, sawMinus = 1 << 8, 1 << 9, 1 << 10
)

// A binnedSum adds doubles so that the result does not depend on their order (after Demmel and Nguyen, 2015).
//
// The exponent range is cut into fixed bins, and each number's bits are added, as integers, to the bins that they
// fall in. Nothing carries between bins, and only the highest four are kept: at least 84 bits below the top of the
// largest number. The last word holds the highest bin's number, and flags for NaN and the infinities.
type binnedSum [floatSumWords]int64

func (s *binnedSum) top() int { return int(s[bins] & topMask) }

// raise makes s[0] the given bin.
func (s *binnedSum) raise(top int) {
	by := min(top-s.top(), bins)
	copy(s[by:bins], s[:bins])
	clear(s[:by])
	s[bins] = s[bins]&^topMask | int64(top)
}

func (s *binnedSum) add(word uint64) {
	const fraction, low = 1<<52 - 1, 1<<binBits - 1
	exponent, mantissa, sign := int(word>>52&0x7ff), word&fraction, int64(word)>>63
	switch {
	case exponent == 0x7ff && mantissa != 0:
		s[bins] |= sawNaN
		return
	case exponent == 0x7ff:
		s[bins] |= sawPlus << -sign
		return
	case exponent > 0:
		mantissa, exponent = mantissa|1<<52, exponent-1
	}
	// The number is mantissa * 2^(exponent-1074), which spans three bins.
	bin, shift := exponent/binBits+2, uint(exponent%binBits)
	if bin > s.top() {
		s.raise(bin)
	}
	slices := [3]uint64{mantissa >> (2*binBits - shift), mantissa >> (binBits - shift) & low, mantissa << shift & low}
	for i, at := 0, s.top()-bin; i < len(slices) && at < bins; i, at = i+1, at+1 {
		s[at] += int64(slices[i]) ^ sign - sign
	}
}

func (s *binnedSum) merge(other *binnedSum) {
	if other.top() > s.top() {
		s.raise(other.top())
	}
	for i, at := 0, s.top()-other.top(); at < bins; i, at = i+1, at+1 {
		s[at] += other[i]
	}
	s[bins] |= other[bins] &^ topMask
}

func (s *binnedSum) value() float64 {
	switch s[bins] &^ topMask {
	case 0:
	case sawPlus:
		return math.Inf(1)
	case sawMinus:
		return math.Inf(-1)
	default:
		return math.NaN()
	}
	var sum [3]int64
	for _, bin := range s[:bins] {
		carry := func(below int64) int64 { return int64(uint64(below) >> (64 - binBits)) }
		sum = [3]int64{sum[0] << binBits, sum[1]<<binBits | carry(sum[0]), sum[2]<<binBits | carry(sum[1])}
		addLimbs(sum[:], []int64{bin, bin >> 63, bin >> 63})
	}
	return math.Ldexp(limbsToFloat(sum), (s.top()-bins+1)*binBits-1074)
}

// limbsToFloat rounds a 192-bit integer, low word first, to the nearest double.
func limbsToFloat(n [3]int64) float64 {
	if n[1] == n[0]>>63 && n[2] == n[1] {
		return float64(n[0])
	}
	if n[2] < 0 {
		n = [3]int64{^n[0], ^n[1], ^n[2]}
		addLimbs(n[:], []int64{1, 0, 0})
		return -limbsToFloat(n)
	}
	hi, mid, lo, exponent := uint64(n[2]), uint64(n[1]), uint64(n[0]), 128
	for hi == 0 {
		hi, mid, lo, exponent = mid, lo, 0, exponent-64
	}
	shift := bits.LeadingZeros64(hi)
	top := hi<<shift | mid>>(64-shift)
	if mid<<shift != 0 || lo != 0 {
		top |= 1 // Breaks what would otherwise look like a tie.
	}
	return math.Ldexp(float64(top), exponent-shift)
}
