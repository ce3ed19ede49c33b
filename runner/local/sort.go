package local

import (
	"cmp"
	"math"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/sorting"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func (t *task) sorter() *sorting.Sorter {
	return &sorting.Sorter{Mem: t.mem, Stop: func() bool { return t.ctx.Err() != nil }}
}

func collect(all *batch.Batch) batch.Sink {
	return func(b *batch.Batch) error {
		all.Append(b)
		return nil
	}
}

// emitRows passes on the listed rows, a batch at a time.
func (t *task) emitRows(all *batch.Batch, rows []int32, out batch.Sink) error {
	picked := batch.New(all.Types(), t.mem)
	for chunk := range slices.Chunk(rows, batch.Rows) {
		picked.Take(all, chunk)
		if err := cmp.Or(t.ctx.Err(), out(picked)); err != nil {
			return err
		}
	}
	return nil
}

func sortRows(n *plan.Sort, fields []batch.Field) operator {
	if n.Limit > 0 {
		return top(&plan.Top{By: n.By, Rank: "row_number", N: n.Limit}, fields)
	}
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		all := batch.New(batch.Types(fields), t.mem)
		return t.sorting(collect(all)), func() error { return t.emitRows(all, t.sorter().Sort(all, plan.SortKeys(n.By, fields)), out) }
	}
}

// merge reads each writer's rows as a sorted run.
func merge(n *plan.Sort, input *fragment) *fragment {
	f, e := *input, input.reads[0]
	f.run = func(t *task, out batch.Sink) error {
		r, runs := e.store.Reader(t.mem), &runHeap{keys: plan.SortKeys(n.By, f.fields), rows: batch.New(batch.Types(f.fields), t.mem)}
		for writer := range e.store.Whole(0).ToWriter {
			start := runs.rows.Len
			if err := e.read(t, r, shuffle.Block{FromWriter: writer, ToWriter: writer + 1}, t.sorting(collect(runs.rows))); err != nil {
				return err
			}
			if runs.rows.Len > start {
				runs.heads = append(runs.heads, head{start, runs.rows.Len})
			}
		}
		runs.prefixes = mem.Make[uint64](t.mem, runs.rows.Len)
		runs.keys.Prefixes(runs.prefixes, runs.rows)
		order := mem.Make[int32](t.mem, int(min(int64(runs.rows.Len), cmp.Or(n.Limit, math.MaxInt64))))
		slices.SortFunc(runs.heads, runs.compare) // A sorted list is a heap.
		for i := range order {
			if order[i] = runs.next(); i%batch.Rows == 0 && t.ctx.Err() != nil {
				return t.ctx.Err()
			}
		}
		return t.emitRows(runs.rows, order, out)
	}
	return &f
}

type head struct{ row, end int }

// runHeap keeps the run whose next row is least at its top.
type runHeap struct {
	keys     sorting.Keys
	rows     *batch.Batch
	prefixes []uint64
	heads    []head
}

func (h *runHeap) compare(a, b head) int {
	if order := cmp.Compare(h.prefixes[a.row], h.prefixes[b.row]); order != 0 {
		return order
	}
	return h.keys.Compare(h.rows, a.row, h.rows, b.row)
}

func (h *runHeap) next() int32 {
	heads := h.heads
	row := heads[0].row
	if heads[0].row++; heads[0].row == heads[0].end {
		heads[0], h.heads = heads[len(heads)-1], heads[:len(heads)-1]
		heads = h.heads
	}
	for at, child := 0, 1; child < len(heads); at, child = child, 2*child+1 {
		if child+1 < len(heads) && h.compare(heads[child+1], heads[child]) < 0 {
			child++
		}
		if h.compare(heads[at], heads[child]) <= 0 {
			break
		}
		heads[at], heads[child] = heads[child], heads[at]
	}
	return int32(row)
}
