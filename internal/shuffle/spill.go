package shuffle

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// spillFile is created on first use. Writers reserve ranges of it and write them side by side.
type spillFile struct {
	once    sync.Once
	file    *os.File
	err     error
	unnamed bool
	end     atomic.Int64
}

func (s *spillFile) write(data []byte) (offset int64, err error) {
	s.once.Do(func() {
		// A file with no name vanishes however the process ends. Windows refuses, so close tries again.
		if s.file, s.err = os.CreateTemp("", "skewscope-spill-*"); s.err == nil {
			s.unnamed = os.Remove(s.file.Name()) == nil
		}
	})
	if err = s.err; err == nil {
		offset = s.end.Add(int64(len(data))) - int64(len(data))
		_, err = s.file.WriteAt(data, offset)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot spill to %s (free some space, set TMPDIR or raise --memory): %w", os.TempDir(), err)
	}
	return offset, nil
}

func (s *spillFile) close() error {
	switch {
	case s.file == nil:
		return nil
	case s.unnamed:
		return s.file.Close()
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

// spill writes a run partition by partition, so that a reader needs one read for its part.
// Each column is a flag for its null mask, the mask, and its words or its offsets and bytes.
func (w *Writer) spill(r *run) error {
	w.buf = w.buf[:0]
	put := func(data []byte) {
		w.buf = mem.Resize(w.mem, w.buf, len(w.buf)+len(data))
		copy(w.buf[len(w.buf)-len(data):], data)
	}
	r.offsets = make([]int64, len(r.bounds))
	for p := range w.store.parts {
		lo, hi := int(r.bounds[p]), int(r.bounds[p+1])
		for _, whole := range r.rows.Cols {
			if lo == hi {
				break
			}
			col := whole.Slice(lo, hi)
			put([]byte{byte(batch.Bit(len(col.Valid) > 0))})
			put(col.Valid)
			put(mem.Cast[byte](col.Words))
			if col.Type.Variable() {
				put(mem.Cast[byte](col.Offsets))
				put(col.Data[col.Offsets[0]:col.Offsets[hi-lo]])
			}
		}
		r.offsets[p+1] = int64(len(w.buf))
	}
	start, err := w.store.space.spill.write(w.buf)
	for p := range r.offsets {
		r.offsets[p] += start
	}
	r.rows = nil
	return err
}

// load points r.slice at one partition of a spilled run.
func (r *Reader) load(run *run, part int) error {
	r.buf = mem.Resize(r.mem, r.buf[:0], int(run.offsets[part+1]-run.offsets[part]))
	if _, err := r.store.space.spill.file.ReadAt(r.buf, run.offsets[part]); err != nil {
		return fmt.Errorf("cannot read spilled rows: %w", err)
	}
	rest, n := r.buf, int(run.bounds[part+1]-run.bounds[part])
	take := func(size int) (data []byte) {
		data, rest = rest[:size], rest[size:]
		return data
	}
	r.slice.View(r.joined, 0, 0)
	r.slice.Len = n
	for _, col := range r.slice.Cols {
		col.Valid = take(n * int(take(1)[0]))
		if !col.Type.Variable() {
			col.Words = mem.Cast[int64](take(8 * n))
			continue
		}
		col.Offsets = mem.Cast[uint32](take(4 * (n + 1)))
		first := col.Offsets[0]
		for i := range col.Offsets {
			col.Offsets[i] -= first
		}
		col.Data = take(int(col.Offsets[n]))
	}
	return nil
}
