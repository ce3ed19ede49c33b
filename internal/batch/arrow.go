package batch

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/skewscope/skewscope/internal/mem"
)

var arrowTypes = map[Kind]arrow.DataType{
	Null:         arrow.PrimitiveTypes.Int32, // Spark and Hive cannot read a void column.
	Bool:         arrow.FixedWidthTypes.Boolean,
	Int8:         arrow.PrimitiveTypes.Int8,
	Int16:        arrow.PrimitiveTypes.Int16,
	Int32:        arrow.PrimitiveTypes.Int32,
	Int64:        arrow.PrimitiveTypes.Int64,
	Float32:      arrow.PrimitiveTypes.Float32,
	Float64:      arrow.PrimitiveTypes.Float64,
	Date:         arrow.FixedWidthTypes.Date32,
	Time:         arrow.FixedWidthTypes.Time64ns,
	Timestamp:    arrow.FixedWidthTypes.Timestamp_us,
	TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
	TimestampNS:  &arrow.TimestampType{Unit: arrow.Nanosecond},
	String:       arrow.BinaryTypes.String,
	Varchar:      arrow.BinaryTypes.String,
	Char:         arrow.BinaryTypes.String,
	Binary:       arrow.BinaryTypes.Binary,
	UUID:         arrow.BinaryTypes.Binary,
}

// Schema describes the records that Record makes from batches of these fields.
func Schema(fields []Field) *arrow.Schema {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		out[i] = arrow.Field{Name: f.Name, Type: arrowTypes[f.Type.Kind], Nullable: true}
		if f.Type.Kind == Decimal {
			out[i].Type = &arrow.Decimal128Type{Precision: int32(f.Type.Precision), Scale: int32(f.Type.Scale)}
		}
	}
	return arrow.NewSchema(out, nil)
}

// Record exports a flat batch. Words and bytes are shared, not copied, so it must be released before b changes.
func (b *Batch) Record(schema *arrow.Schema) arrow.RecordBatch {
	cols := make([]arrow.Array, len(b.Cols))
	for i, col := range b.Cols {
		data := col.arrowData(schema.Field(i).Type)
		cols[i] = array.MakeFromData(data)
		data.Release()
		defer cols[i].Release()
	}
	return array.NewRecordBatch(schema, cols, int64(b.Len))
}

func (v *Vector) arrowData(t arrow.DataType) *array.Data {
	buffers := []*memory.Buffer{nil}
	nulls := 0
	if v.HasNulls() {
		bitmap := packBits(v.Valid)
		buffers[0], nulls = memory.NewBufferBytes(bitmap), v.Len()-bitutil.CountSetBits(bitmap, 0, v.Len())
	}
	if v.Type.Kind >= String {
		buffers = append(buffers, memory.NewBufferBytes(mem.Cast[byte](v.Offsets)))
	}
	return array.NewData(t, v.Len(), append(buffers, memory.NewBufferBytes(v.arrowValues())), nil, nulls, 0)
}

func (v *Vector) arrowValues() []byte {
	switch v.Type.Kind {
	case Bool:
		return packBits(v.Words)
	case Int8:
		return narrow[uint8](v.Words)
	case Int16:
		return narrow[uint16](v.Words)
	case Null, Int32, Date:
		return narrow[int32](v.Words)
	case Float32:
		return narrow[float32](mem.Cast[float64](v.Words))
	case Decimal:
		values := make([]decimal128.Num, v.Len())
		for i := range values {
			values[i] = v.Unscaled(i)
		}
		return arrow.Decimal128Traits.CastToBytes(values)
	case String, Varchar, Char, Binary, UUID:
		return v.Data
	default:
		return mem.Cast[byte](v.Words)
	}
}

func narrow[To, From mem.Number](words []From) []byte {
	out := make([]To, len(words))
	for i, w := range words {
		out[i] = To(w)
	}
	return mem.Cast[byte](out)
}

func packBits[T uint8 | int64](flags []T) []byte {
	bitmap := make([]byte, bitutil.BytesForBits(int64(len(flags))))
	for i, flag := range flags {
		bitmap[i>>3] |= byte(flag) << (i & 7)
	}
	return bitmap
}
