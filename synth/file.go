package synth

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/outdir"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/internal/table"
)

// A fileJob writes a range of a table's rows: one file in each partition that the range reaches.
type fileJob struct {
	*model
	out          *outdir.Dir
	folder, name string
	metadata     map[string]string
	lo, hi       int64
	files, bytes int64

	mem    *mem.Arena
	file   *outdir.File
	writer *parquetio.Writer
	last   batch.Tuple // the open file's partition
}

func (j *fileJob) run(ctx context.Context, progress func(rows int)) (err error) {
	defer func() { err = errors.Join(err, j.close()) }()
	all, stored, folders := &batch.Batch{}, &batch.Batch{}, &batch.Batch{}
	for i, c := range j.columns {
		if all.Cols = append(all.Cols, batch.NewVector(c.typ, nil)); !slices.Contains(j.partitions, i) {
			stored.Cols = append(stored.Cols, all.Cols[i])
		}
	}
	for _, i := range j.partitions {
		folders.Cols = append(folders.Cols, all.Cols[i])
	}
	d, rows := newDrawn(), make([]int64, max(min(batch.Rows, (4<<20)/j.rowBytes()), 1))
	for first := j.lo; first < j.hi; first += int64(len(rows)) {
		rows = rows[:min(int64(len(rows)), j.hi-first)]
		for i := range rows {
			rows[i] = first + int64(i)
		}
		for i, c := range j.columns {
			c.draw(d, rows)
			c.render(all.Cols[i], d, first, len(rows))
		}
		stored.Len = len(rows)
		if err := cmp.Or(ctx.Err(), j.write(stored, folders)); err != nil {
			return err
		}
		progress(len(rows))
	}
	if j.lo == j.hi {
		return j.open(nil) // An empty table still has a schema.
	}
	return nil
}

func (m *model) rowBytes() (size int) {
	for _, c := range m.columns {
		size += max(8, c.width+4)
	}
	return size
}

// write starts a new file wherever the partition changes. Partition columns are clustered, so none comes back.
func (j *fileJob) write(stored, folders *batch.Batch) error {
	var view batch.Batch
	for lo, hi := 0, 0; lo < stored.Len; lo = hi {
		if hi = stored.Len; len(folders.Cols) > 0 {
			for hi = lo + 1; hi < stored.Len && !slices.ContainsFunc(folders.Cols, func(v *batch.Vector) bool { return v.CompareRows(lo, v, hi) != 0 }); hi++ {
			}
		}
		if partition := folders.Row(lo); j.writer == nil || partition.Compare(j.last) != 0 {
			if err := cmp.Or(j.close(), j.open(partition)); err != nil {
				return err
			}
		}
		view.View(stored, lo, hi)
		if err := j.writer.Write(&view); err != nil {
			return err
		}
	}
	return nil
}

func (j *fileJob) open(partition batch.Tuple) (err error) {
	folder := j.folder
	for i, x := range partition {
		folder = path.Join(folder, table.Folder(j.columns[j.partitions[i]].Name, x))
	}
	if j.file, err = j.out.Create(path.Join(folder, j.name)); err != nil {
		return err
	}
	opts := parquetio.WriteOptions{GroupRows: int64(max(min(1<<20, (32<<20)/j.rowBytes()), 1)), Metadata: j.metadata, Mem: j.mem}
	var fields []batch.Field
	for i, c := range j.columns {
		if len(partition) > 0 && slices.Contains(j.partitions, i) {
			continue
		}
		fields = append(fields, batch.Field{Name: c.Name, Type: c.typ})
		if c.continuous == nil && c.keys <= min(j.hi-j.lo, opts.GroupRows)/4 {
			opts.Dictionary = append(opts.Dictionary, c.Name)
		}
	}
	j.last = partition
	j.writer, err = parquetio.NewWriter(j.file, fields, opts)
	return err
}

func (j *fileJob) close() error {
	if j.file == nil {
		return nil
	}
	var err error
	if j.writer != nil {
		err = j.writer.Close()
	}
	err = cmp.Or(j.file.Close(), err)
	j.files, j.bytes = j.files+1, j.bytes+j.file.Size
	j.file, j.writer = nil, nil
	j.mem.Release()
	return err
}
