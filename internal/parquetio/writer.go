package parquetio

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/skewscope/skewscope/internal/batch"
)

// WriteOptions shape a written file.
type WriteOptions struct {
	GroupRows  int64
	Dictionary []string // the columns to store through a dictionary
	Metadata   map[string]string
}

// A Writer writes batches as a snappy-compressed Parquet file.
type Writer struct {
	file   *pqarrow.FileWriter
	schema *arrow.Schema
	flat   *batch.Batch
}

// NewWriter starts a file on w, which it does not close.
func NewWriter(w io.Writer, fields []batch.Field, opts WriteOptions) (*Writer, error) {
	props := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(opts.GroupRows),
		parquet.WithDictionaryDefault(false), parquet.WithStoreDecimalAsInteger(true),
	}
	for _, name := range opts.Dictionary {
		props = append(props, parquet.WithDictionaryFor(name, true))
	}
	metadata := arrow.MetadataFrom(opts.Metadata)
	schema := arrow.NewSchema(batch.Schema(fields).Fields(), &metadata)
	file, err := pqarrow.NewFileWriter(schema, struct{ io.Writer }{w}, parquet.NewWriterProperties(props...), pqarrow.DefaultWriterProps())
	return &Writer{file, schema, batch.New(batch.Types(fields), nil)}, err
}

// Write adds a batch.
func (w *Writer) Write(b *batch.Batch) error {
	if b.Len == 0 {
		return nil
	}
	w.flat.Reset()
	w.flat.Append(b)
	record := w.flat.Record(w.schema)
	defer record.Release()
	return w.file.WriteBuffered(record)
}

// Close writes the footer.
func (w *Writer) Close() error { return w.file.Close() }
