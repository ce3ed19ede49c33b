package aggregate

import (
	"math"
	"math/bits"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A tally counts how often each of some ordered values occurs. It is a binary tree with a leaf for each value,
// so a window's frame can change a count, or find a percentile, in logarithmic time.
type tally struct {
	mem      *mem.Arena
	values   *batch.Vector
	rows     []int32 // of values: distinct, and ascending
	nodes    []tallyNode
	distinct int64
}

// A tallyNode is the sum and the greatest of the counts under it. Node i has the children 2i and 2i+1.
type tallyNode struct{ sum, most int64 }

func (t *tally) reset(values *batch.Vector, rows []int32) {
	t.values, t.rows, t.distinct = values, rows, 0
	t.nodes = mem.Extend(t.mem, t.nodes[:0], 2<<bits.Len(uint(max(len(rows)-1, 0))), tallyNode{})
}

func (t *tally) leaves() int { return len(t.nodes) / 2 }

func (t *tally) total() int64 { return t.nodes[1].sum }

// add changes the count of the value with the given rank.
func (t *tally) add(rank int, count int64) {
	at := t.leaves() + rank
	before := t.nodes[at].sum
	t.nodes[at] = tallyNode{before + count, before + count}
	t.distinct += int64(batch.Bit(before+count > 0) - batch.Bit(before > 0))
	for at /= 2; at > 0; at /= 2 {
		left, right := t.nodes[2*at], t.nodes[2*at+1]
		t.nodes[at] = tallyNode{left.sum + right.sum, max(left.most, right.most)}
	}
}

// nth finds the value that n occurrences come before, and gives its row and its count.
func (t *tally) nth(n int64) (row int, count int64) {
	n = min(n, t.total()-1)
	at := 1
	for at < t.leaves() {
		at *= 2
		if n >= t.nodes[at].sum {
			n -= t.nodes[at].sum
			at++
		}
	}
	return int(t.rows[at-t.leaves()]), t.nodes[at].sum
}

// appendMode gives the least of the most common values.
func appendMode(out *batch.Vector, t *tally) {
	if t.total() == 0 {
		out.AppendNull()
		return
	}
	at := 1
	for at < t.leaves() {
		at *= 2
		if t.nodes[at].most < t.nodes[at+1].most {
			at++
		}
	}
	out.AppendRow(t.values, int(t.rows[at-t.leaves()]))
}

func appendDistinctCount(out *batch.Vector, t *tally) { out.AppendWord(t.distinct) }

// appendSet gives the values in order, so that the answer does not depend on how rows are shared out.
func appendSet(out *batch.Vector, t *tally) {
	var elements []byte
	for n := int64(0); n < t.total(); {
		row, count := t.nth(n)
		elements = t.values.AppendElement(elements, row)
		n += count
	}
	out.AppendBytes(elements)
}

// A quantile finds one percentile, as a value of the given type, in a tally that is not empty.
type quantile func(t *tally, share float64, result batch.Type) batch.Value

// percentiles finishes a call whose argument is one share, or an array of them.
func percentiles(shares batch.Value, find quantile) func(*batch.Vector, *tally) {
	each := []batch.Value{shares}
	if shares.Type.Nested() {
		each = shares.Elements()
	}
	return func(out *batch.Vector, t *tally) {
		switch {
		case t.total() == 0 || len(each) == 0:
			out.AppendNull()
		case !shares.Type.Nested():
			out.AppendValue(find(t, batch.WordFloat(shares.Word), out.Type))
		default:
			var elements []byte
			for _, share := range each {
				elements = batch.AppendElement(elements, find(t, batch.WordFloat(share.Word), out.Type.Part(0)))
			}
			out.AppendBytes(elements)
		}
	}
}

// nearest is the least value that has the share of all at or below it.
func nearest(t *tally, share float64, _ batch.Type) batch.Value {
	row, _ := t.nth(int64(math.Ceil(share*float64(t.total()))) - 1)
	return t.values.Value(row)
}

// interpolated lies between the two nearest values, which are doubles or intervals.
func interpolated(t *tally, share float64, result batch.Type) batch.Value {
	at := func(position float64) float64 {
		row, _ := t.nth(int64(position))
		if result.Interval() {
			return float64(t.values.Words[row])
		}
		return batch.WordFloat(t.values.Words[row])
	}
	position := float64(share * float64(t.total()-1))
	below, above := math.Floor(position), math.Ceil(position)
	value := at(below)
	if next := at(above); next != value {
		value = float64((above-position)*value) + float64((position-below)*next)
	}
	if result.Interval() {
		return batch.Value{Type: result, Word: int64(value)}
	}
	return batch.Double(value)
}
