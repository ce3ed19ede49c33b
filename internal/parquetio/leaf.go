package parquetio

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
)

// A Leaf is one stored column of a file.
type Leaf struct {
	Name   string   // dotted inside a struct; for a leaf of a list or map, the name of the whole
	Path   []string // the parts of Name
	Type   batch.Type
	Nested string // what the column is, such as "list", if it is not one that can be profiled; or empty

	Collation string // the name of a string's collation in Spark, if it has one
	SparkType string // of a Nested column whose type only Spark knows, such as variant
	Unusual   string // names a form that neither Spark nor Hive can read; or empty

	shape     *Shape // of a list, a map or a variant
	outermost *Shape // of the top-level struct that it lies in, if any

	physical format.Type
	width    int   // bytes per value, where that is fixed
	level    int32 // the definition level of a value that is present
	repeats  int32 // the highest repetition level
	unsigned bool
	factor   int64           // turns the stored unit of time into the type's
	calendar *legacyCalendar // nil unless dates and timestamps must be rebased
}

// Unsigned reports whether an integer is stored without a sign.
func (l *Leaf) Unsigned() bool { return l.unsigned }

// IntegerCoded reports whether a timestamp or a decimal is stored as an integer, as newer writers do.
func (l *Leaf) IntegerCoded() bool {
	return (l.Type.Instant() || l.Type.Kind == batch.Decimal) && (l.physical == format.Int32 || l.physical == format.Int64)
}

// annotation is the logical type, or the one that an old writer's converted type stands for.
func annotation(e *format.SchemaElement) format.LogicalTypeValue {
	c := e.ConvertedType.V
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case c >= deprecated.Uint8 && c <= deprecated.Int64:
		return &format.IntType{BitWidth: 8 << ((c - deprecated.Uint8) % 4), IsSigned: c >= deprecated.Int8}
	}
	return map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.UTF8:            &format.StringType{},
		deprecated.Enum:            &format.StringType{},
		deprecated.Json:            &format.StringType{},
		deprecated.Map:             &format.MapType{},
		deprecated.MapKeyValue:     &format.MapType{},
		deprecated.List:            &format.ListType{},
		deprecated.Date:            &format.DateType{},
		deprecated.Decimal:         &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V},
		deprecated.TimeMillis:      &format.TimeType{Unit: millis},
		deprecated.TimeMicros:      &format.TimeType{Unit: micros},
		deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros},
	}[c]
}

var physicalTypes = map[format.Type]struct {
	kind  batch.Kind
	width int
}{
	format.Boolean: {batch.Bool, 0}, format.Int32: {batch.Int32, 4}, format.Int64: {batch.Int64, 8},
	format.Int96: {batch.Timestamp, 12}, format.Float: {batch.Float32, 4}, format.Double: {batch.Float64, 8},
	format.ByteArray: {batch.Binary, 0}, format.FixedLenByteArray: {batch.Binary, 0},
}

// describe types the leaf. An annotation that is unknown, or does not suit the storage, leaves the physical type.
func (l *Leaf) describe(e *format.SchemaElement) {
	base, known := physicalTypes[e.Type.V]
	l.physical, l.Type, l.width, l.factor = e.Type.V, base.kind.Type(), base.width, 1
	if l.physical == format.FixedLenByteArray {
		l.width = int(e.TypeLength.V)
		known = l.width > 0
	}
	if !known {
		l.Type, l.Nested, l.Unusual = opaque, "unknown type", "an unknown type"
		return
	}
	integer, bytes := l.Type.Integer(), l.Type.Text()
	set := func(suits bool, k batch.Kind) {
		if suits {
			l.Type = k.Type()
		}
	}
	switch a := annotation(e).(type) {
	case *format.NullType:
		set(true, batch.Null)
	case *format.StringType, *format.EnumType, *format.JsonType:
		set(bytes, batch.String)
	case *format.UUIDType:
		set(bytes && l.width == 16, batch.UUID)
	case *format.Float16Type:
		if bytes && l.width == 2 {
			l.Type, l.Unusual = batch.Float32.Type(), "FLOAT16"
		}
	case *format.DateType:
		set(integer, batch.Date)
	case *format.IntType:
		if integer {
			l.describeInt(a)
		}
	case *format.DecimalType:
		if a.Precision > batch.MaxPrecision {
			l.Type, l.Nested, l.Unusual = opaque, a.String(), a.String()
		} else if (integer || bytes) && a.Precision > 0 && a.Scale >= 0 && a.Scale <= a.Precision {
			l.Type = batch.DecimalType(int(a.Precision), int(a.Scale))
		}
	case *format.TimeType:
		if integer && a.Unit.Value != nil {
			l.describeTime(a.Unit.Value.Duration())
		}
	case *format.TimestampType:
		if integer && a.Unit.Value != nil {
			l.describeTimestamp(a)
		}
	}
}

// describeInt widens unsigned integers as Spark does.
func (l *Leaf) describeInt(a *format.IntType) {
	l.unsigned = !a.IsSigned
	kind, narrow := map[int8]batch.Kind{8: batch.Int8, 16: batch.Int16}[a.BitWidth]
	if !narrow {
		kind = l.Type.Kind
	}
	switch {
	case a.IsSigned:
		l.Type = kind.Type()
	case kind == batch.Int64:
		l.Type = batch.DecimalType(20, 0)
	default:
		l.Type = (kind + 1).Type()
	}
}

func (l *Leaf) describeTime(unit time.Duration) {
	l.Type, l.factor = batch.Time.Type(), int64(unit)
	l.Unusual = map[time.Duration]string{time.Millisecond: "TIME in milliseconds", time.Nanosecond: "TIME in nanoseconds"}[unit]
}

func (l *Leaf) describeTimestamp(a *format.TimestampType) {
	unit := a.Unit.Value.Duration()
	switch {
	case unit == time.Nanosecond:
		l.Type, l.Unusual = batch.TimestampNS.Type(), "timestamps in nanoseconds"
		return
	case a.IsAdjustedToUTC:
		l.Type = batch.Timestamp.Type()
	default:
		l.Type = batch.TimestampNTZ.Type()
	}
	l.factor = unit.Microseconds()
}
