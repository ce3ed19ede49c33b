package shuffle

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

const maxRunBytes = 8 << 20

// A Writer gathers one task's rows and sorts them by partition, a run at a time.
type Writer struct {
	store   *Store
	out     *output
	mem     *mem.Arena
	staged  *batch.Batch
	parts   []int32
	order   []int32
	runRows int

	sorted *batch.Batch // a run on its way to disk
	buf    []byte
}

// Writer returns the store's i-th writer, whose working buffers live in a.
func (s *Store) Writer(i int, a *mem.Arena) *Writer {
	// Longer runs give readers longer slices; shorter ones are sorted within the cache.
	runRows := min(max(128*s.parts, 32<<10), 256<<10)
	if s.parts == 1 { // A merge holds one run of every writer.
		runRows = 2*batch.Rows - 1
	}
	return &Writer{store: s, out: &s.outputs[i], mem: a, staged: batch.New(s.types, a), sorted: batch.New(s.types, a), runRows: runRows}
}

// Write adds a batch. assign fills in each row's partition; a store of one partition does not call it.
func (w *Writer) Write(b *batch.Batch, assign func(parts []int32)) error {
	w.staged.Append(b)
	return w.place(b.Len, assign)
}

// WriteRows is Write for the listed rows alone.
func (w *Writer) WriteRows(b *batch.Batch, rows []int32, assign func(parts []int32)) error {
	w.staged.AppendRows(b, rows)
	return w.place(len(rows), assign)
}

func (w *Writer) place(added int, assign func(parts []int32)) error {
	if w.store.parts > 1 {
		w.parts = mem.Resize(w.mem, w.parts, w.staged.Len)
		assign(w.parts[w.staged.Len-added:])
	}
	if w.staged.Len+batch.Rows > w.runRows || w.staged.Size(0, w.staged.Len) > min(maxRunBytes, w.store.space.limit/16) {
		return w.Flush()
	}
	return nil
}

// Flush hands the staged rows to the store.
func (w *Writer) Flush() error {
	if w.staged.Len == 0 {
		return nil
	}
	defer w.staged.Reset()
	r, space := run{bounds: w.sort()}, w.store.space
	if space.held.Load()+w.staged.Size(0, w.staged.Len) <= space.limit {
		r.mem = space.pool.Arena(nil)
		r.rows = batch.New(w.store.types, r.mem)
	} else {
		r.rows = w.sorted
	}
	if r.rows.Reset(); w.store.parts > 1 {
		r.rows.AppendRows(w.staged, w.order)
	} else {
		r.rows.Append(w.staged)
	}
	if w.out.sizes == nil {
		w.out.sizes = make([]Size, w.store.parts)
	}
	for p := range w.out.sizes {
		lo, hi := int(r.bounds[p]), int(r.bounds[p+1])
		w.out.sizes[p].Add(Size{int64(hi - lo), r.rows.Size(lo, hi)})
	}
	if r.mem != nil {
		space.held.Add(r.mem.Used())
	} else if err := w.spill(&r); err != nil {
		return err
	}
	w.out.runs = append(w.out.runs, r)
	return nil
}

// sort orders the staged rows by partition, stably, and returns where each partition starts.
func (w *Writer) sort() []int32 {
	if w.store.parts == 1 {
		return []int32{0, int32(w.staged.Len)}
	}
	w.order = mem.Resize(w.mem, w.order[:0], w.staged.Len)
	bounds := make([]int32, w.store.parts+1)
	batch.GroupRows(w.order, bounds, w.parts)
	w.parts = w.parts[:0]
	return bounds
}
