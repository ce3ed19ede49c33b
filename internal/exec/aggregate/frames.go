package aggregate

import (
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/sorting"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A Framed is an aggregate over a window.
type Framed struct {
	call   plan.Call
	recipe *recipe
}

// NewFramed prepares a call. Its Filter is left to the caller.
func NewFramed(s expr.Session, call plan.Call) (*Framed, error) {
	if !call.Distinct || call.Func == "min" || call.Func == "max" || call.Func == "collect_set" {
		r, err := recipeOf(s, call)
		return &Framed{call, r}, err
	}
	if call.Func != "count" || len(call.Args) != 1 {
		return nil, fmt.Errorf("%s(DISTINCT ...) cannot be computed over a window", call.Func)
	}
	return &Framed{call, &recipe{part: part{kind: setKind, args: call.Args}, fromTally: appendDistinctCount}}, nil
}

// Args is what must be computed for each row.
func (f *Framed) Args() []expr.Expr { return f.recipe.args }

// A Slide adds the result for rows lo to hi-1 to out. Neither bound may be less than in the call before.
type Slide func(out *batch.Vector, lo, hi int) error

// Over starts on the flat Args of all rows, in the window's order.
func (f *Framed) Over(args *batch.Batch, sorter *sorting.Sorter) (Slide, error) {
	switch {
	case f.recipe.fromList != nil:
		return f.overList(args.Cols[0], sorter.Mem), nil
	case f.recipe.fromTally != nil:
		return f.overTally(args, sorter), f.recipe.checkWeights(args.Cols)
	}
	q := newQueue(f.recipe, args, sorter.Mem)
	return func(out *batch.Vector, lo, hi int) error {
		state := q.slide(lo, hi)
		return failure(f.call, f.recipe.finish(out, q.accs[0], state, state[q.offsets[len(q.offsets)-1]]))
	}, nil
}

// overList writes all rows as one array, of which each frame is a stretch.
func (f *Framed) overList(values *batch.Vector, a *mem.Arena) Slide {
	elements := batch.NewVector(batch.Binary.Type(), a)
	var one []byte
	for i := range values.Len() {
		one = one[:0]
		if !values.IsNull(i) {
			one = values.AppendElement(one, i)
		}
		elements.AppendBytes(one)
	}
	elements.AppendBytes(nil) // It has offsets even if there are no rows.
	return func(out *batch.Vector, lo, hi int) error {
		f.recipe.fromList(out, elements.Data[elements.Offsets[lo]:elements.Offsets[hi]])
		return nil
	}
}

// overTally ranks all values once, and counts each row in and out of the frame.
func (f *Framed) overTally(args *batch.Batch, sorter *sorting.Sorter) Slide {
	values, ranks := args.Cols[0], mem.Make[int32](sorter.Mem, args.Len)
	var distinct []int32
	for _, row := range sorter.Sort(args, sorting.Keys{{Column: 0}}) {
		if len(distinct) == 0 || values.CompareRows(int(row), values, int(distinct[len(distinct)-1])) != 0 {
			distinct = mem.Extend(sorter.Mem, distinct, len(distinct)+1, row)
		}
		ranks[row] = int32(len(distinct) - 1)
	}
	t := &tally{mem: sorter.Mem}
	t.reset(values, distinct)
	from, to := 0, 0
	return func(out *batch.Vector, lo, hi int) error {
		for ; to < hi; to++ {
			t.add(int(ranks[to]), weight(args.Cols, to))
		}
		for ; from < lo; from++ {
			t.add(int(ranks[from]), -weight(args.Cols, from))
		}
		f.recipe.fromTally(out, t)
		return nil
	}
}

// A queue gives the state of a sliding frame in constant amortized time, with no need to take a row out of a state.
//
// The frame is cut in two at middle. Each row before the cut has the state of the rows from there to the cut, and one
// more state has the rows after it. When the frame's start passes the cut, the cut moves to the frame's end.
type queue struct {
	accs    []accumulator
	offsets []int
	stride  int
	mem     *mem.Arena
	args    *batch.Batch

	words              []int64
	first, middle, end int
	view               batch.Batch
	ids                []int32
}

// The states of a queue, by number.
const (
	afterCut = iota
	wholeFrame
	beforeCut // of the row first; the other rows' follow
)

func newQueue(r *recipe, args *batch.Batch, a *mem.Arena) *queue {
	q := &queue{mem: a, args: args, ids: mem.Make[int32](a, batch.Rows)}
	for _, p := range r.parts() {
		acc := p.start(a)
		q.accs, q.offsets = append(q.accs, acc), append(q.offsets, q.stride)
		q.stride += acc.words()
	}
	q.restart(0, 0)
	return q
}

func (q *queue) state(id int) []int64 { return q.words[id*q.stride : (id+1)*q.stride] }

func (q *queue) combine(state, later []int64) {
	for i, acc := range q.accs {
		acc.(combiner).combine(state[q.offsets[i]:], later[q.offsets[i]:])
	}
}

// add takes in rows lo to hi-1: each in a state of its own if they are before the cut.
func (q *queue) add(lo, hi int) {
	for ; lo < hi; lo += batch.Rows {
		ids := q.ids[:min(hi-lo, batch.Rows)]
		if lo < q.middle {
			batch.Sequence(ids, beforeCut+lo-q.first)
		} else {
			mem.Fill(ids, afterCut)
		}
		q.view.View(q.args, lo, lo+len(ids))
		for i, acc := range q.accs {
			acc.add(states{q.words[q.offsets[i]:], q.stride}, ids, q.view.Cols)
		}
	}
}

// restart puts rows lo to hi-1 before the cut, and none after it.
func (q *queue) restart(lo, hi int) {
	q.first, q.middle, q.end = lo, hi, hi
	q.words = mem.Extend(q.mem, q.words[:0], (beforeCut+hi-lo)*q.stride, 0)
	q.add(lo, hi)
	for id := beforeCut + hi - lo - 2; id >= beforeCut; id-- {
		q.combine(q.state(id), q.state(id+1))
	}
}

// slide moves the frame, and returns its state.
func (q *queue) slide(lo, hi int) []int64 {
	if lo >= q.end {
		q.restart(lo, lo)
	} else if lo > q.middle {
		q.restart(lo, hi)
	}
	q.add(q.end, hi)
	q.end = hi
	if lo == q.middle {
		return q.state(afterCut)
	}
	whole := q.state(wholeFrame)
	copy(whole, q.state(beforeCut+lo-q.first))
	q.combine(whole, q.state(afterCut))
	return whole
}
