package parquetio_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
)

// A column is a leaf of the schema and its values as they are stored: numbers as words, and the rest as bytes.
type column struct {
	node   schema.Node
	values []batch.Value
}

// A leafData has an entry for each value, and for each NULL or empty list at any depth.
type leafData struct {
	dense           []batch.Value
	levels, repeats []int16
}

func plainLeaf(values []batch.Value) *leafData {
	leaf := &leafData{levels: make([]int16, len(values))}
	for i, x := range values {
		if !x.Null {
			leaf.dense, leaf.levels[i] = append(leaf.dense, x), 1
		}
	}
	return leaf
}

// arrowFile has arrow-go write the columns, in row groups of the given size.
func arrowFile(t *testing.T, columns []column, groupRows int, options ...parquet.WriterProperty) []byte {
	t.Helper()
	var fields schema.FieldList
	for _, c := range columns {
		fields = append(fields, c.node)
	}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))
	for lo, rows := 0, len(columns[0].values); lo < rows; lo += groupRows {
		group, err := w.AppendRowGroupChecked()
		require.NoError(t, err)
		for _, c := range columns {
			chunk, err := group.NextColumn()
			require.NoError(t, err)
			require.NoError(t, writeChunk(chunk, plainLeaf(c.values[lo:min(lo+groupRows, rows)])))
		}
		require.NoError(t, group.Close())
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func writeChunk(chunk file.ColumnChunkWriter, leaf *leafData) error {
	number := func(x batch.Value) float64 { return math.Float64frombits(uint64(x.Word)) }
	switch w := chunk.(type) {
	case *file.BooleanColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) bool { return x.Word == 1 })
	case *file.Int32ColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) int32 { return int32(x.Word) })
	case *file.Int64ColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) int64 { return x.Word })
	case *file.Int96ColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) parquet.Int96 { return parquet.Int96([]byte(x.Bytes)) })
	case *file.Float32ColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) float32 { return float32(number(x)) })
	case *file.Float64ColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, number)
	case *file.ByteArrayColumnChunkWriter:
		return writeAs(w.WriteBatch, leaf, func(x batch.Value) parquet.ByteArray { return []byte(x.Bytes) })
	default:
		write := chunk.(*file.FixedLenByteArrayColumnChunkWriter).WriteBatch
		return writeAs(write, leaf, func(x batch.Value) parquet.FixedLenByteArray { return []byte(x.Bytes) })
	}
}

func writeAs[T parquet.ColumnTypes](
	write func(dense []T, levels, repeats []int16) (int64, error), leaf *leafData, convert func(batch.Value) T,
) error {
	dense := make([]T, len(leaf.dense))
	for i, x := range leaf.dense {
		dense[i] = convert(x)
	}
	_, err := write(dense, leaf.levels, leaf.repeats)
	return err
}

func openBytes(t *testing.T, data []byte) *parquetio.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.parquet")
	require.NoError(t, os.WriteFile(path, data, 0o666))
	f, err := parquetio.Open(path)
	require.NoError(t, err)
	return f
}

// A scanner reads every column of a file, with one Reader for all of its calls.
type scanner struct {
	file    *parquetio.File
	reader  *parquetio.Reader
	sources []parquetio.Source
}

func newScanner(f *parquetio.File) *scanner {
	s := &scanner{file: f}
	var types []batch.Type
	for i, leaf := range f.Leaves {
		types = append(types, leaf.Type)
		s.sources = append(s.sources, parquetio.Source{Leaf: i})
	}
	s.reader = parquetio.NewReader(types, nil)
	return s
}

// read gives each column's values in rows lo to hi-1 of a row group.
func (s *scanner) read(t *testing.T, group int, lo, hi int64) ([][]batch.Value, error) {
	t.Helper()
	columns := make([][]batch.Value, len(s.sources))
	err := s.reader.Read(t.Context(), s.file, group, s.sources, lo, hi, func(b *batch.Batch) error {
		for c, vector := range b.Cols {
			for i := range b.Len {
				columns[c] = append(columns[c], vector.Value(i))
			}
		}
		return nil
	})
	return columns, err
}

// firstColumn reads the first column of a file's first row group.
func firstColumn(t *testing.T, data []byte) ([]batch.Value, error) {
	t.Helper()
	columns, err := newScanner(openBytes(t, data)).read(t, 0, 0, parquetio.AllRows)
	return columns[0], err
}

// requireValues shows the first row that differs, where a diff would show thousands.
func requireValues(t *testing.T, want, got []batch.Value, what string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			require.Equal(t, want[i], got[i], "%s: row %d", what, i)
		}
	}
	if len(want) != len(got) {
		t.Fatalf("%s: read %d rows and wanted %d", what, len(got), len(want))
	}
}
