package parquetio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// AllRows as the end of a range means the end of the data, whatever the footer says.
const AllRows = math.MaxInt64

// A Source says where a file keeps a column: in leaves, or as one value for every row.
type Source struct {
	Leaf     int // the first of them
	Constant *batch.Vector

	shape *Shape // of a column that is not one leaf's single value
}

// Column is the source of the column that a leaf's name stands for: the leaf itself, or its list or map.
func (file *File) Column(leaf int) Source {
	if s := file.Leaves[leaf].shape; s != nil {
		return Source{Leaf: s.first, shape: s}
	}
	return Source{Leaf: leaf}
}

// Outermost is the source of the top-level column that a leaf belongs to.
func (file *File) Outermost(leaf int) Source {
	if s := file.Leaves[leaf].outermost; s != nil {
		return Source{Leaf: s.first, shape: s}
	}
	return file.Column(leaf)
}

// StoredSize is the size on disk of a column in one row group.
func (file *File) StoredSize(group int, source Source) (size int64) {
	end := source.Leaf + 1
	if source.shape != nil {
		end = source.shape.end
	}
	for i := source.Leaf; i < end && source.Constant == nil; i++ {
		size += file.Groups[group].Chunks[i].Size()
	}
	return size
}

// A column reads one column of a row group.
type column interface {
	open(r io.ReaderAt, file *File, group int, source Source) error
	// fill makes rows available, after passing over skip of them. It returns how many, or 0 at the row group's end.
	fill(skip int64) (int, error)
	// next returns n of the rows that fill made available.
	next(n int) *batch.Vector
	// total is the row group's number of rows, once fill has reached its end.
	total() int64
}

// A Reader reads row groups, of any file, into columns of fixed types. It reuses its buffers between them.
type Reader struct {
	columns   []column
	constants *batch.Batch
	out       batch.Batch
	mem       *mem.Arena
}

// NewReader returns a reader whose buffers live in a.
func NewReader(types []batch.Type, a *mem.Arena) *Reader {
	r := &Reader{constants: batch.New(types, a), out: batch.Batch{Cols: make([]*batch.Vector, len(types))}, mem: a}
	for _, t := range types {
		if t.Nested() {
			r.columns = append(r.columns, newNestedReader(t, a))
		} else {
			r.columns = append(r.columns, newColumnReader(t, a))
		}
	}
	return r
}

// Read passes rows lo to hi-1 of one row group to sink.
func (r *Reader) Read(ctx context.Context, file *File, group int, sources []Source, lo, hi int64, sink batch.Sink) error {
	f, err := file.reopen()
	if err != nil {
		return err
	}
	defer f.Close()
	var stored []int
	for i, source := range sources {
		if source.Constant == nil {
			stored = append(stored, i)
			if err := r.columns[i].open(f, file, group, source); err != nil {
				return file.columnError(source.Leaf, err)
			}
		}
	}
	if len(stored) == 0 {
		rows, err := r.count(f, file, group)
		if err != nil {
			return err
		}
		hi = min(hi, rows)
	}
	for row, skip := lo, lo; row < hi; skip = 0 {
		n, err := r.available(file, group, sources, stored, skip)
		if n = int(min(int64(n), hi-row)); err != nil || n == 0 {
			return err
		}
		for i, source := range sources {
			if source.Constant == nil {
				r.out.Cols[i] = r.columns[i].next(n)
			} else {
				r.out.Cols[i] = r.constants.Cols[i]
				r.out.Cols[i].Repeat(source.Constant, n)
			}
		}
		r.out.Len, row = n, row+int64(n)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := sink(&r.out); err != nil {
			return err
		}
	}
	return nil
}

// available is the size of the next batch, which ends where any column's page does.
func (r *Reader) available(file *File, group int, sources []Source, stored []int, skip int64) (int, error) {
	n, ended := batch.Rows, 0
	for _, i := range stored {
		left, err := r.columns[i].fill(skip)
		if err == nil && left == 0 {
			ended++
			err = file.checkRows(group, r.columns[i].total())
		}
		if err != nil {
			return 0, file.columnError(sources[i].Leaf, err)
		}
		n = min(n, left)
	}
	if ended > 0 && ended < len(stored) {
		return 0, fmt.Errorf("%s: damaged: its columns differ in length", file.Path)
	}
	return n, nil
}

// count adds up the page headers of one column.
func (r *Reader) count(f *os.File, file *File, group int) (int64, error) {
	leaf := file.firstSingle()
	if leaf < 0 {
		return file.Groups[group].Rows, nil
	}
	c := newColumnReader(file.Leaves[leaf].Type, r.mem)
	defer func() { mem.Free(r.mem, c.pages.buf) }()
	err := c.open(f, file, group, Source{Leaf: leaf})
	if err == nil {
		_, err = c.fill(AllRows)
	}
	if err == nil {
		err = file.checkRows(group, c.seen)
	}
	if err != nil {
		return 0, file.columnError(leaf, err)
	}
	return c.seen, nil
}

// firstSingle is the first leaf that has one value for each row, or -1.
func (file *File) firstSingle() int {
	return slices.IndexFunc(file.Leaves, func(l Leaf) bool { return l.repeats == 0 && l.Type != opaque })
}

// checkRows lets the data overrule a row group's count, if some columns count their rows and all of those agree with it.
func (file *File) checkRows(group int, rows int64) error {
	g := &file.Groups[group]
	for i := 0; rows != g.Rows && i < len(g.Chunks); i++ {
		if file.Leaves[i].repeats == 0 && g.Chunks[i].Meta.Values != rows || i == 0 && file.firstSingle() < 0 {
			return fmt.Errorf("its pages hold %d rows and the footer says %d", rows, g.Rows)
		}
	}
	return nil
}

func (file *File) columnError(leaf int, err error) error {
	return fmt.Errorf("%s: cannot read column %q: %w", file.Path, file.Leaves[leaf].Name, err)
}

func (file *File) reopen() (*os.File, error) {
	f, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && (info.Size() != file.Size || !info.ModTime().Equal(file.Modified)) {
		err = fmt.Errorf("%s: the file changed while skewscope was reading the table", file.Path)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
