package aggregate

import (
	"math/bits"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// The figures in this file merge in any order, so their results do not depend on how rows are shared out.

// tick counts the rows that have no NULL argument. It reads only null masks, so its vectors need not be flat.
type tick struct{}

func (tick) words() int { return 1 }

func (tick) combine(state, later []int64) { state[0] += later[0] }

func (tick) add(s states, ids []int32, args []*batch.Vector) {
	words, stride := s.words, s.stride
	switch {
	case len(args) > 1:
		rows := batch.Batch{Cols: args}
		for i, id := range ids {
			words[int(id)*stride] += int64(batch.Bit(!rows.AnyNull(i)))
		}
	case len(args) == 0 || len(args[0].Valid) == 0:
		for _, id := range ids {
			words[int(id)*stride]++
		}
	default:
		for i, valid := range args[0].Valid {
			words[int(ids[i])*stride] += int64(valid)
		}
	}
}

// count has a merge of its own, since nearly every query has a count.
type count struct{ inWords }

func (count) merge(s states, ids []int32, columns []*batch.Vector) {
	words, stride := s.words, s.stride
	for i, w := range columns[0].Words {
		words[int(ids[i])*stride] += w
	}
}

// exactSum is an integer with a word to spare, so that no order of addition overflows.
type exactSum struct{ wide bool }

func (e exactSum) words() int { return 2 + batch.Bit(e.wide) }

func (e exactSum) combine(state, later []int64) { addLimbs(state, later[:e.words()]) }

func (e exactSum) add(s states, ids []int32, args []*batch.Vector) {
	if e.wide {
		for i, id := range ids {
			n := args[0].Unscaled(i)
			addLimbs(s.of(id), []int64{int64(n.LowBits()), n.HighBits(), n.HighBits() >> 63})
		}
		return
	}
	words, stride := s.words, s.stride
	for i, w := range args[0].Words {
		sum := (*[2]int64)(words[int(ids[i])*stride:])
		lo, carry := bits.Add64(uint64(sum[0]), uint64(w), 0)
		sum[0], sum[1] = int64(lo), sum[1]+w>>63+int64(carry)
	}
}

// limbs is the sum as 192 bits, the low word first.
func (e exactSum) limbs(state []int64) [3]int64 {
	if e.wide {
		return [3]int64(state)
	}
	return [3]int64{state[0], state[1], state[1] >> 63}
}

func addLimbs(sum, add []int64) {
	var limb, carry uint64
	for w, x := range add {
		limb, carry = bits.Add64(uint64(sum[w]), uint64(x), carry)
		sum[w] = int64(limb)
	}
}

// floatSum is a binnedSum.
type floatSum struct{}

func (floatSum) words() int { return floatSumWords }

func (floatSum) combine(state, later []int64) { (*binnedSum)(state).merge((*binnedSum)(later)) }

func (floatSum) add(s states, ids []int32, args []*batch.Vector) {
	for i, w := range args[0].Words {
		(*binnedSum)(s.of(ids[i])).add(uint64(w))
	}
}

// extreme is the least or the greatest of values that are stored as words.
type extreme struct{ least bool }

func (extreme) words() int { return 1 }

// flip maps a value to an unsigned number that is greater where the value is preferred. So least and greatest are
// both an unsigned maximum, which starts from zero.
func (e extreme) flip() uint64 { return 1<<63 ^ -uint64(batch.Bit(e.least)) }

func (extreme) combine(state, later []int64) {
	state[0] = int64(max(uint64(state[0]), uint64(later[0])))
}

func (e extreme) add(s states, ids []int32, args []*batch.Vector) {
	v, words, stride, flip := args[0], mem.Cast[uint64](s.words), s.stride, e.flip()
	if !v.Type.Float() && len(v.Valid) == 0 {
		for i, w := range v.Words {
			best := &words[int(ids[i])*stride]
			*best = max(*best, uint64(w)^flip)
		}
		return
	}
	for i, w := range v.Words {
		if v.Type.Float() {
			w = batch.FloatOrder(w)
		}
		best := &words[int(ids[i])*stride]
		*best = max(*best, (uint64(w)^flip)&-uint64(batch.Bit(!v.IsNull(i))))
	}
}

func (e extreme) result(out *batch.Vector, state []int64, _ int64) error {
	w := state[0] ^ int64(e.flip())
	if out.Type.Float() {
		w = batch.FloatOrder(w)
	}
	out.AppendWord(w)
	return nil
}

// bitwise is AND, OR or XOR. AND keeps the bits that were ever clear, so that it too starts from zero.
type bitwise struct{ kind kind }

func (bitwise) words() int { return 1 }

func (b bitwise) flip() int64 { return -int64(batch.Bit(b.kind == andKind)) }

func (b bitwise) combine(state, later []int64) {
	if b.kind == xorKind {
		state[0] ^= later[0]
	} else {
		state[0] |= later[0]
	}
}

func (b bitwise) add(s states, ids []int32, args []*batch.Vector) {
	for i, w := range args[0].Words {
		if !args[0].IsNull(i) {
			b.combine(s.of(ids[i]), []int64{w ^ b.flip()})
		}
	}
}

func (b bitwise) result(out *batch.Vector, state []int64, _ int64) error {
	out.AppendWord(state[0] ^ b.flip())
	return nil
}
