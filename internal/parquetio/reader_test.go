package parquetio_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
)

func int96(nanos uint64, julianDay uint32) string {
	return string(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, nanos), julianDay))
}

func TestLogicalTypes(t *testing.T) {
	const second = 1_700_000_000 // 2023-11-14 22:13:20
	types, none := parquet.Types, schema.NoLogicalType{}
	integer, decimal, instant := schema.NewIntLogicalType, schema.NewDecimalLogicalType, schema.NewTimestampLogicalType
	millis, micros, nanos := schema.TimeUnitMillis, schema.TimeUnitMicros, schema.TimeUnitNanos
	word := func(w int64) batch.Value { return batch.Value{Word: w} }
	for _, c := range []struct {
		physical parquet.Type
		logical  schema.LogicalType
		stored   batch.Value
		want     string
	}{
		{types.Int32, integer(8, true), word(-128), "tinyint -128"},
		{types.Int32, integer(8, false), word(255), "smallint 255"},
		{types.Int32, integer(32, false), word(-1), "bigint 4294967295"},
		{types.Int64, integer(64, false), word(-1), "decimal(20,0) 18446744073709551615"},
		{types.Int32, decimal(9, 2), word(-12345), "decimal(9,2) -123.45"},
		{types.ByteArray, decimal(9, 2), batch.Str("\xff\x00"), "decimal(9,2) -2.56"},
		{types.FixedLenByteArray, decimal(21, 1), batch.Str("\xff\x00\x00\x00\x00\x00\x00\x00\x00"),
			"decimal(21,1) -1844674407370955161.6"},
		{types.Int32, schema.DateLogicalType{}, word(-1), "date 1969-12-31"},
		{types.Int32, schema.NewTimeLogicalType(false, millis), word(3_723_004), "time 01:02:03.004"},
		{types.Int64, instant(true, millis), word(second*1e3 + 1), "timestamp 2023-11-14 22:13:20.001"},
		{types.Int64, instant(false, micros), word(second*1e6 + 1), "timestamp_ntz 2023-11-14 22:13:20.000001"},
		{types.Int64, instant(true, nanos), word(second*1e9 + 1), "timestamp_ns 2023-11-14 22:13:20.000000001"},
		{types.Int96, none, batch.Str(int96(3600e9+1000, 5373484)), "timestamp 9999-12-31 01:00:00.000001"},
		{types.ByteArray, schema.StringLogicalType{}, batch.Str("é"), "string é"},
		{types.FixedLenByteArray, schema.Float16LogicalType{}, batch.Str("\x00\xbe"), "float -1.5"},
		{types.Double, none, word(math.MinInt64), "double 0"}, // -0
	} {
		width := len(c.stored.Bytes)
		node, err := schema.NewPrimitiveNodeLogical("k", parquet.Repetitions.Optional, c.logical, c.physical, width, -1)
		require.NoError(t, err)
		for _, coded := range []bool{false, true} {
			columns := []column{{node, []batch.Value{c.stored, {Null: true}, c.stored}}}
			got, err := firstColumn(t, arrowFile(t, columns, 3, parquet.WithDictionaryDefault(coded)))
			require.NoError(t, err, c.want)
			assert.Equal(t, c.want, fmt.Sprint(got[0].Type, " ", got[0]))
			assert.Equal(t, []batch.Value{got[0], batch.NullOf(got[0].Type), got[0]}, got)
		}
	}
}

func parquetGoFile[Row comparable](t *testing.T, rows []Row) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, parquetgo.Write(&out, rows))
	return out.Bytes()
}

// Such a field's definition levels take two bits.
func TestAFieldIsNullWhereItsStructIs(t *testing.T) {
	type buyer struct{ ID *int64 }
	type order struct{ Buyer *buyer }
	var rows []order
	var want []batch.Value
	for i := range int64(100) {
		rows = append(rows, order{}, order{&buyer{}}, order{&buyer{&i}})
		null := batch.NullOf(batch.Int64.Type())
		want = append(want, null, null, batch.Int(batch.Int64, i))
	}

	got, err := firstColumn(t, parquetGoFile(t, rows))
	require.NoError(t, err)
	requireValues(t, want, got, "Buyer.ID")
}

// arrow-go does not write this encoding for this type.
func TestFixedWidthBytesAsDeltas(t *testing.T) {
	type row struct {
		K [4]byte `parquet:"k,delta"`
	}
	var rows []row
	var want []batch.Value
	for i := range 300 {
		text := fmt.Sprintf("%04d", 7*i)
		rows = append(rows, row{[4]byte([]byte(text))})
		want = append(want, batch.Value{Type: batch.Binary.Type(), Bytes: text})
	}
	data := parquetGoFile(t, rows)
	require.Equal(t, []parquet.Encoding{deltaBytes}, pageEncodings(t, data, 0))

	got, err := firstColumn(t, data)
	require.NoError(t, err)
	requireValues(t, want, got, "k")
}

func TestAnIndexOutsideTheDictionaryIsRefused(t *testing.T) {
	node := schema.NewInt32Node("k", parquet.Repetitions.Required, -1)
	values := []batch.Value{{Word: 10}, {Word: 20}, {Word: 30}, {Word: 10}, {Word: 20}}
	data := arrowFile(t, []column{{node, values}}, 5, parquet.WithDictionaryCostFallbackFor("k", false))
	// A width of 2 bits, one packed group, and the indexes 0, 1, 2, 0, 1 from the low bits up.
	page := []byte{2, 3, 0b00_10_01_00, 0b01}
	require.Equal(t, 1, bytes.Count(data, page))

	for _, damaged := range [][]byte{{2, 3, 0b00_10_01_11, 0b01}, {2, 3, 0b11_10_01_00, 0b01}, {2, 3, page[2], 0b11}} {
		_, err := firstColumn(t, bytes.Replace(data, page, damaged, 1))
		assert.ErrorContains(t, err, "outside its dictionary")
	}
}

func TestRowsAreCountedWhenNoColumnIsRead(t *testing.T) {
	data, values := textFile(t)
	constant := batch.Str("2026-01-01")
	reader := parquetio.NewReader([]batch.Type{constant.Type}, nil)
	sources := []parquetio.Source{{Constant: constant.Vector()}}

	rows := 0
	require.NoError(t, reader.Read(t.Context(), openBytes(t, data), 0, sources, 7, parquetio.AllRows,
		func(b *batch.Batch) error {
			rows += b.Len
			assert.Equal(t, batch.Tuple{constant}, b.Row(b.Len-1))
			return nil
		}))
	assert.Equal(t, len(values)-7, rows)
}

func TestAFileThatChangedIsRefused(t *testing.T) {
	data, _ := textFile(t)
	f := openBytes(t, data)
	require.NoError(t, os.WriteFile(f.Path, append(data, 0), 0o666))

	_, err := newScanner(f).read(t, 0, 0, parquetio.AllRows)
	assert.ErrorContains(t, err, "the file changed")
}
