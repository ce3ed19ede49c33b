package parquetio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

const wideBytes = 16 // of a decimal that does not fit a word

// storage is the form of each type that Spark, Hive and DuckDB all read, where there is one.
func storage(t batch.Type) (parquet.Type, schema.LogicalType) {
	types, none := parquet.Types, schema.NoLogicalType{}
	switch t.Kind {
	case batch.Bool:
		return types.Boolean, none
	case batch.Int8, batch.Int16:
		return types.Int32, schema.NewIntLogicalType(int8(t.Bits()), true)
	case batch.Null:
		return types.Int32, schema.NullLogicalType{}
	case batch.Int32, batch.YearMonth:
		return types.Int32, none
	case batch.Int64, batch.DayTime:
		return types.Int64, none
	case batch.Float32:
		return types.Float, none
	case batch.Float64:
		return types.Double, none
	case batch.Decimal: // Hive before 4 reads decimals only from bytes, and timestamps only from INT96.
		return types.FixedLenByteArray, schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
	case batch.Timestamp:
		return types.Int96, none
	case batch.Date:
		return types.Int32, schema.DateLogicalType{}
	case batch.Time:
		return types.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitNanos)
	case batch.TimestampNTZ:
		return types.Int64, schema.NewTimestampLogicalType(false, schema.TimeUnitMicros)
	case batch.TimestampNS:
		return types.Int64, schema.NewTimestampLogicalType(false, schema.TimeUnitNanos)
	case batch.Binary, batch.UUID:
		return types.ByteArray, none
	default:
		return types.ByteArray, schema.StringLogicalType{}
	}
}

// appendPlain encodes a flat vector that has no NULLs. Booleans take a byte each until packBits.
func appendPlain(dst []byte, v *batch.Vector) []byte {
	order, types := binary.LittleEndian, parquet.Types
	switch physical, _ := storage(v.Type); physical {
	case types.Boolean:
		for _, w := range v.Words {
			dst = append(dst, byte(w))
		}
	case types.Int32:
		for _, w := range v.Words {
			dst = order.AppendUint32(dst, uint32(w))
		}
	case types.Float:
		for _, w := range v.Words {
			dst = order.AppendUint32(dst, math.Float32bits(float32(batch.WordFloat(w))))
		}
	case types.Int96:
		for _, w := range v.Words {
			day := batch.FloorDiv(w, microsPerDay)
			dst = order.AppendUint32(order.AppendUint64(dst, uint64(w-day*microsPerDay)*1000), uint32(day+julian1970))
		}
	case types.FixedLenByteArray:
		for i := range v.Len() {
			n := v.Unscaled(i)
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(n.HighBits())), n.LowBits())
		}
	case types.ByteArray:
		at := len(dst)
		dst = slices.Grow(dst, int(v.Size(0, v.Len()))+slack)[:at+int(v.Size(0, v.Len()))]
		for i := range v.Len() {
			from, size := v.Offsets[i], v.Offsets[i+1]-v.Offsets[i]
			order.PutUint32(dst[at:], size)
			batch.CopyShort(dst, at+4, v.Data, int(from), int(size))
			at += 4 + int(size)
		}
	default:
		dst = append(dst, mem.Cast[byte](v.Words)...)
	}
	return dst
}

func packBits(flags []byte) []byte {
	for i, flag := range flags {
		flags[i] = 0
		bitutil.SetBitTo(flags, i, flag == 1)
	}
	return flags[:bitutil.BytesForBits(int64(len(flags)))]
}
