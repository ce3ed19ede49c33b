package tests

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
)

// raw has arrow-go write the column k, in forms that skewscope itself never writes.
func raw[T parquet.ColumnTypes](t *testing.T, path string, logical schema.LogicalType, width int, values []T, props ...parquet.WriterProperty) {
	t.Helper()
	node, err := schema.NewPrimitiveNodeLogical("k", parquet.Repetitions.Optional, logical, parquet.GetColumnType[T](), width, -1)
	require.NoError(t, err)
	var out bytes.Buffer
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{node}, -1))
	w := file.NewParquetWriter(&out, root, file.WithWriterProps(parquet.NewWriterProperties(props...)))
	group, err := w.AppendRowGroupChecked()
	require.NoError(t, err)
	column, err := group.NextColumn()
	require.NoError(t, err)
	levels := make([]int16, max(len(values), 1)) // With no values, one NULL.
	for i := range values {
		levels[i] = 1
	}
	_, err = column.(interface {
		WriteBatch([]T, []int16, []int16) (int64, error)
	}).WriteBatch(values, levels, nil)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	testkit.WriteFile(t, path, out.Bytes())
}

// misstate rewrites a file's footer.
func misstate(t *testing.T, path string, change func(*format.FileMetaData)) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	start := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	var meta format.FileMetaData
	require.NoError(t, thrift.Unmarshal(new(thrift.CompactProtocol), bytes.Clone(data[start:len(data)-8]), &meta))
	change(&meta)
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	require.NoError(t, err)
	data = binary.LittleEndian.AppendUint32(append(data[:start], footer...), uint32(len(footer)))
	testkit.WriteFile(t, path, append(data, "PAR1"...))
}
