package parquetio

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
)

// WriteOptions shape a written file.
type WriteOptions struct {
	GroupRows  int64
	Dictionary []string // the columns to store through a dictionary
	Metadata   map[string]string
	Mem        *mem.Arena
}

// A Writer writes batches as a snappy-compressed Parquet file.
//
// arrow-go lays out the pages and the footer. Its column writers are not used: they hash and copy value by value, at
// twice the cost, and cannot write INT96 past the year 2262.
type Writer struct {
	out     counter
	footer  *metadata.FileMetaDataBuilder
	names   []string
	columns []*shredder
	view    batch.Batch

	rows, groupRows int64
	groups          int16
}

// A counter keeps its first error, so that a file's many writes are checked once.
type counter struct {
	io.Writer
	at  int64
	err error
}

func (c *counter) Tell() int64 { return c.at }

func (c *counter) Write(data []byte) (n int, _ error) {
	if c.err == nil {
		n, c.err = c.Writer.Write(data)
	}
	c.at += int64(n)
	return n, c.err
}

const magic = "PAR1"

// NewWriter starts a file on w, which it does not close.
func NewWriter(w io.Writer, fields []batch.Field, opts WriteOptions) (*Writer, error) {
	writer := &Writer{out: counter{Writer: w}, names: batch.Names(fields), groupRows: opts.GroupRows}
	nodes := make(schema.FieldList, len(fields))
	for i, f := range fields {
		column, node, err := newShredder(f, shredder{}, 1, opts.Mem)
		if err != nil {
			return nil, writeError(f.Name, err)
		}
		if slices.Contains(opts.Dictionary, f.Name) && f.Type.Kind != batch.Bool && !f.Type.Nested() {
			column.leaves[0].dictionary = keys.NewTable([]batch.Type{f.Type}, opts.Mem)
		}
		nodes[i], writer.columns = node, append(writer.columns, column)
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	writer.footer = metadata.NewFileMetadataBuilder(schema.NewSchema(root), parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy)), nil)
	for _, key := range slices.Sorted(maps.Keys(opts.Metadata)) {
		err = cmp.Or(err, writer.footer.AppendKeyValueMetadata(key, opts.Metadata[key]))
	}
	if table := batch.StructOf(fields...); needsSparkSchema(table) {
		err = cmp.Or(err, writer.footer.AppendKeyValueMetadata(sparkPrefix+sparkSchemaKey, sparkSchema(table)))
	}
	_, _ = io.WriteString(&writer.out, magic)
	return writer, cmp.Or(err, writer.out.err)
}

func writeError(column string, err error) error {
	return fmt.Errorf("cannot write column %q: %w", column, err)
}

// Write adds a batch.
func (w *Writer) Write(b *batch.Batch) error {
	for lo := 0; lo < b.Len; lo += w.view.Len {
		w.view.View(b, lo, lo+int(min(int64(b.Len-lo), w.groupRows-w.rows)))
		for i, c := range w.columns {
			if err := c.add(w.view.Cols[i]); err != nil {
				return writeError(w.names[i], err)
			}
		}
		if w.rows += int64(w.view.Len); w.rows == w.groupRows {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	group := w.footer.AppendRowGroup()
	group.SetNumRows(int(w.rows))
	for _, c := range w.columns {
		for _, leaf := range c.leaves {
			if err := leaf.endChunk(&w.out, group.NextColumnChunk()); err != nil {
				return err
			}
		}
	}
	w.rows, w.groups = 0, w.groups+1
	return group.Finish(0, w.groups-1)
}

// Close writes the footer.
func (w *Writer) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	footer, err := w.footer.Finish()
	if err != nil {
		return err
	}
	size, err := footer.WriteTo(&w.out, nil)
	_, _ = w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	return cmp.Or(err, w.out.err)
}
