package parquetio_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
)

// written writes one column, and opens the result with parquet-go's reader. The text NULL stands for NULL.
func written(t *testing.T, typeName string, cells []string, opts parquetio.WriteOptions) *parquetgo.File {
	t.Helper()
	typ, err := batch.ParseType(typeName)
	require.NoError(t, err)
	vector := batch.NewVector(typ, nil)
	for _, cell := range cells {
		x := batch.NullOf(typ)
		if cell != "NULL" {
			x, err = batch.ParseValue(typ, cell)
			require.NoError(t, err)
		}
		vector.AppendValue(x)
	}

	var out bytes.Buffer
	w, err := parquetio.NewWriter(&out, []batch.Field{{Name: "k", Type: typ}}, opts)
	require.NoError(t, err)
	require.NoError(t, batch.Of(vector).Chunks(w.Write))
	require.NoError(t, w.Close())
	f, err := parquetgo.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	return f
}

// storedText prints a physical value: numbers in decimal, and bytes in hex.
func storedText(v parquetgo.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.Kind() == parquetgo.Int96:
		parts := v.Int96()
		return fmt.Sprintf("day %d + %d ns", parts[2], uint64(parts[1])<<32|uint64(parts[0]))
	case v.Kind() == parquetgo.Double:
		return fmt.Sprint(v.Double())
	case v.Kind() == parquetgo.ByteArray || v.Kind() == parquetgo.FixedLenByteArray:
		return hex.EncodeToString(v.ByteArray())
	default:
		return v.String()
	}
}

func storedCells(t *testing.T, f *parquetgo.File) (cells []string) {
	t.Helper()
	reader := parquetgo.NewReader(f)
	defer reader.Close()
	rows := make([]parquetgo.Row, 100)
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			cells = append(cells, storedText(row[0]))
		}
		if errors.Is(err, io.EOF) {
			return cells
		}
		require.NoError(t, err)
	}
}

func TestAnotherReaderReadsEachType(t *testing.T) {
	type pair = [2]string
	for _, c := range []struct {
		typ, declared string
		given, stored pair
	}{
		{"boolean", "BOOLEAN", pair{"false", "true"}, pair{"false", "true"}},
		{"tinyint", "INT(8,true)", pair{"-128", "127"}, pair{"-128", "127"}},
		{"smallint", "INT(16,true)", pair{"-32768", "32767"}, pair{"-32768", "32767"}},
		{"int", "INT32", pair{"-2147483648", "7"}, pair{"-2147483648", "7"}},
		{"bigint", "INT64", pair{"-1", "9223372036854775807"}, pair{"-1", "9223372036854775807"}},
		{"float", "FLOAT", pair{"-1.5", "0.1"}, pair{"-1.5", "0.1"}},
		{"double", "DOUBLE", pair{"NaN", "0.123456789012345"}, pair{"NaN", "0.123456789012345"}},
		{"decimal(9,2)", "DECIMAL(9,2)", pair{"-0.01", "2.56"},
			pair{"ffffffffffffffffffffffffffffffff", "00000000000000000000000000000100"}},
		{"decimal(38,1)", "DECIMAL(38,1)", pair{"-0.2", "1844674407370955161.6"},
			pair{"fffffffffffffffffffffffffffffffe", "00000000000000010000000000000000"}},
		{"date", "DATE", pair{"1969-12-31", "2000-01-01"}, pair{"-1", "10957"}},
		{"time", "TIME(isAdjustedToUTC=false,unit=NANOS)", pair{"00:00:00", "00:01:00.5"}, pair{"0", "60500000000"}},
		{"timestamp", "INT96", pair{"1969-12-31 23:59:59.999999", "9999-12-31 00:00:01"},
			pair{"day 2440587 + 86399999999000 ns", "day 5373484 + 1000000000 ns"}},
		{"timestamp_ntz", "TIMESTAMP(isAdjustedToUTC=false,unit=MICROS)",
			pair{"1969-12-31 23:59:59", "1970-01-02 00:00:00"}, pair{"-1000000", "86400000000"}},
		{"timestamp_ns", "TIMESTAMP(isAdjustedToUTC=false,unit=NANOS)",
			pair{"1969-12-31 23:59:59", "1970-01-01 00:00:00.000000001"}, pair{"-1000000000", "1"}},
		{"string", "STRING", pair{"", "é"}, pair{"", "c3a9"}},
		{"varchar", "STRING", pair{"a", "b "}, pair{"61", "6220"}},
		{"char", "STRING", pair{"a", "bc"}, pair{"61", "6263"}},
		{"binary", "BYTE_ARRAY", pair{"", "ab"}, pair{"", "6162"}},
		{"uuid", "BYTE_ARRAY", pair{"00000000-0000-0000-0000-000000000000", "00112233-4455-6677-8899-aabbccddeeff"},
			pair{"00000000000000000000000000000000", "00112233445566778899aabbccddeeff"}},
		{"void", "NULL", pair{"NULL", "NULL"}, pair{"NULL", "NULL"}},
	} {
		// In groups of 11 these make a mixed one, one of NULLs alone, and a short one.
		rows := func(p pair) []string {
			cells := []string{p[0], "NULL", p[1], p[1], p[0], p[1], p[0], p[0], p[0], p[1], p[1]}
			for range 11 {
				cells = append(cells, "NULL")
			}
			return append(cells, p[1], p[0])
		}
		for _, coded := range [][]string{nil, {"k"}} {
			t.Run(fmt.Sprint(c.typ, coded), func(t *testing.T) {
				f := written(t, c.typ, rows(c.given), parquetio.WriteOptions{GroupRows: 11, Dictionary: coded})
				assert.Equal(t, c.declared, f.Root().Column("k").Type().String())
				assert.Len(t, f.RowGroups(), 3)
				assert.Equal(t, rows(c.stored), storedCells(t, f))
			})
		}
	}
}

func TestAnotherReaderReadsAChunkOfSeveralPages(t *testing.T) {
	cells := make([]string, 40_000)
	for i := range cells {
		cells[i] = strconv.Itoa(i * i % 1009)
		if i%7 == 0 {
			cells[i] = "NULL"
		}
	}
	for _, coded := range [][]string{nil, {"k"}} {
		f := written(t, "bigint", cells, parquetio.WriteOptions{GroupRows: 1 << 20, Dictionary: coded})
		assert.Equal(t, cells, storedCells(t, f))
		assert.Equal(t, coded != nil, f.Metadata().RowGroups[0].Columns[0].MetaData.DictionaryPageOffset > 0)
	}
}

// Readers skip row groups by these, so a wrong one loses rows.
func TestEachRowGroupHasItsOwnStatistics(t *testing.T) {
	cells := []string{"5", "-9", "NULL", "70", "3", "NULL", "NULL", "4"}
	for _, coded := range [][]string{nil, {"k"}} {
		f := written(t, "int", cells, parquetio.WriteOptions{GroupRows: 4, Dictionary: coded})
		var got []string
		for _, group := range f.RowGroups() {
			chunk := group.ColumnChunks()[0].(*parquetgo.FileColumnChunk)
			least, most, _ := chunk.Bounds()
			got = append(got, fmt.Sprintf("%s to %s, %d NULL", least, most, chunk.NullCount()))
		}
		assert.Equal(t, []string{"-9 to 70, 1 NULL", "3 to 4, 2 NULL"}, got)
	}
}

func TestMetadataIsWritten(t *testing.T) {
	f := written(t, "int", nil, parquetio.WriteOptions{GroupRows: 1, Metadata: map[string]string{"seed": "7"}})
	seed, _ := f.Lookup("seed")
	assert.Equal(t, "7", seed)
	assert.Zero(t, f.NumRows())
}
