package local

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

type accumulatorKind int

const (
	countRows accumulatorKind = iota
	countValues
	exactSum // an integer with a word to spare, so that no order of addition overflows
	floatSum
	least
	greatest
)

// An accumulator is one running figure. All zeros is its state before any row, and merging is associative and
// commutative, so answers do not depend on how rows are shared out.
type accumulator struct {
	kind     accumulatorKind
	arg      batch.Field
	distinct bool
}

func argument(call plan.Call) batch.Field {
	if columns := expr.Columns(call.Args...); len(columns) > 0 {
		return columns[0]
	}
	return batch.Field{}
}

// accumulatorsOf gives a call's main accumulator and then, if it needs one to tell NULL, a count of its values.
func accumulatorsOf(call plan.Call) []accumulator {
	main := accumulator{kind: exactSum, arg: argument(call)}
	switch {
	case call.Func == "count" && argument(call).Name == "":
		return []accumulator{{kind: countRows}}
	case call.Func == "count":
		return []accumulator{{countValues, argument(call), call.Distinct}}
	case call.Func == "min":
		main.kind = least
	case call.Func == "max":
		main.kind = greatest
	case argument(call).Type.Float():
		main.kind = floatSum
	}
	if main.words() == 0 {
		return []accumulator{main}
	}
	return []accumulator{main, {kind: countValues, arg: argument(call)}}
}

// words is the size of the state, or 0 for the least or greatest of some bytes, which are kept in texts.
func (a accumulator) words() int {
	variable := batch.Bit(a.arg.Type.Variable())
	switch a.kind {
	case exactSum:
		return 2 + variable
	case floatSum:
		return floatSumWords
	case least, greatest:
		return 1 - variable
	default:
		return 1
	}
}

// fields is the columns that carry the state to the next stage.
func (a accumulator) fields() []batch.Field {
	fields := make([]batch.Field, max(a.words(), 1))
	for w := range fields {
		fields[w] = batch.Field{Name: fmt.Sprintf("word %d of %v", w, a), Type: batch.Int64.Type()}
	}
	if a.words() == 0 {
		fields[0].Type = a.arg.Type
	}
	return fields
}

// states is one accumulator's words in every group.
type states struct {
	words  []int64
	stride int
}

func (s states) of(id int32) []int64 { return s.words[int(id)*s.stride:] }

func (s states) export(dst []int64) {
	for i := range dst {
		dst[i] = s.words[i*s.stride]
	}
}

// flip maps a value to an unsigned number that is greater where the value is preferred. So least and greatest are
// both an unsigned maximum, which starts from zero.
func (a accumulator) flip() uint64 { return 1<<63 ^ -uint64(batch.Bit(a.kind == least)) }

func (a accumulator) addValues(s states, ids []int32, args []*batch.Vector) {
	words, stride := s.words, s.stride
	switch {
	case a.kind == countRows || a.kind == countValues && len(args[0].Valid) == 0:
		for _, id := range ids {
			words[int(id)*stride]++
		}
	case a.kind == countValues:
		for i, valid := range args[0].Valid {
			words[int(ids[i])*stride] += int64(valid)
		}
	case a.kind == floatSum:
		for i, w := range args[0].Words {
			(*binnedSum)(s.of(ids[i])).add(uint64(w))
		}
	case a.kind == exactSum && a.words() == 2:
		for i, w := range args[0].Words {
			sum := (*[2]int64)(words[int(ids[i])*stride:])
			lo, carry := bits.Add64(uint64(sum[0]), uint64(w), 0)
			sum[0], sum[1] = int64(lo), sum[1]+w>>63+int64(carry)
		}
	case a.kind == exactSum:
		for i, id := range ids {
			n := args[0].Unscaled(i)
			addLimbs(s.of(id), []int64{int64(n.LowBits()), n.HighBits(), n.HighBits() >> 63})
		}
	default:
		a.addExtremes(s, ids, args[0])
	}
}

func (a accumulator) addExtremes(s states, ids []int32, v *batch.Vector) {
	words, stride, flip := mem.Cast[uint64](s.words), s.stride, a.flip()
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

func addLimbs(sum, add []int64) {
	var limb, carry uint64
	for w, x := range add {
		limb, carry = bits.Add64(uint64(sum[w]), uint64(x), carry)
		sum[w] = int64(limb)
	}
}

func (a accumulator) mergeStates(s states, ids []int32, columns []*batch.Vector) {
	words, stride := s.words, s.stride
	switch a.kind {
	case countRows, countValues:
		for i, w := range columns[0].Words {
			words[int(ids[i])*stride] += w
		}
	case least, greatest:
		for i, w := range columns[0].Words {
			best := &words[int(ids[i])*stride]
			*best = int64(max(uint64(*best), uint64(w)))
		}
	case exactSum, floatSum:
		var other binnedSum
		for i, id := range ids {
			for w, col := range columns {
				other[w] = col.Words[i]
			}
			if a.kind == floatSum {
				(*binnedSum)(s.of(id)).merge(&other)
			} else {
				addLimbs(s.of(id), other[:len(columns)])
			}
		}
	}
}

var errOverflow = errors.New("the sum overflows its type, which fails the query with ANSI mode on")

// finish turns n states into results. A group with no values gives NULL.
func (a accumulator) finish(out *batch.Vector, call plan.Call, s, counts states, n int, t target.Target) error {
	out.Reset()
	for id := range int32(n) {
		state, count := s.of(id), counts.of(id)[0]
		switch {
		case count == 0:
			out.AppendNull()
		case a.kind == least || a.kind == greatest:
			w := state[0] ^ int64(a.flip())
			if a.arg.Type.Float() {
				w = batch.FloatOrder(w)
			}
			out.AppendWord(w)
		case call.Func == "avg":
			out.AppendWord(batch.FloatWord(a.float(state) / float64(count)))
		case a.kind == floatSum:
			out.AppendWord(batch.FloatWord(a.float(state)))
		default:
			sum := decimal128.New(state[1], uint64(state[0]))
			switch fits := out.Type.Holds(sum) && (a.words() == 2 || state[2] == state[1]>>63); {
			case !fits && t.ANSI():
				return errOverflow
			case !fits && out.Type.Kind == batch.Decimal:
				out.AppendNull()
			default: // A bigint wraps around.
				out.AppendUnscaled(sum)
			}
		}
	}
	return nil
}

func (a accumulator) float(state []int64) float64 {
	if a.kind == floatSum {
		return (*binnedSum)(state).value()
	}
	limbs := [3]int64{state[0], state[1], state[1] >> 63}
	copy(limbs[:], state[:a.words()])
	return limbsToFloat(limbs) / math.Pow10(a.arg.Type.Scale)
}

// texts keeps each group's least or greatest bytes, as a row of the values that were ever the best.
type texts struct {
	best []int32 // plus one
	kept *batch.Vector
}

func (t *texts) grow(a *mem.Arena, groups int) { t.best = mem.Extend(a, t.best, groups, 0) }

func (t *texts) update(a *mem.Arena, ids []int32, v *batch.Vector, least bool) {
	if t.kept == nil {
		t.kept = batch.NewVector(v.Type, a)
	}
	better := 1 - 2*batch.Bit(least)
	for i, id := range ids {
		if !v.IsNull(i) && (t.best[id] == 0 || bytes.Compare(v.Key(i), t.kept.Key(int(t.best[id]-1))) == better) {
			t.kept.AppendBytes(v.Bytes(i))
			t.best[id] = int32(t.kept.Len())
		}
	}
}

func (t *texts) reset() {
	if t.best = t.best[:0]; t.kept != nil {
		t.kept.Reset()
	}
}

func (t *texts) export(out *batch.Vector, first, n int) {
	out.Reset()
	for _, row := range t.best[first : first+n] {
		if row == 0 {
			out.AppendNull()
		} else {
			out.AppendBytes(t.kept.Bytes(int(row - 1)))
		}
	}
}
