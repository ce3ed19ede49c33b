package parquetio

import (
	"errors"
	"fmt"
	"slices"
	"strings"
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
	Nested string // why the column cannot be read as one value per row, such as "list"; or empty

	physical format.Type
	width    int   // bytes per value, where that is fixed
	level    int32 // the definition level of a value that is present
	unsigned bool
	factor   int64 // turns the stored unit of time into the type's
}

// IntegerCoded reports whether a timestamp or a decimal is stored as an integer, as newer writers do.
func (l *Leaf) IntegerCoded() bool {
	return (l.Type.Instant() || l.Type.Kind == batch.Decimal) && (l.physical == format.Int32 || l.physical == format.Int64)
}

const maxDepth = 100

func leavesOf(schema []format.SchemaElement) ([]Leaf, error) {
	if len(schema) > MaxColumns {
		return nil, fmt.Errorf("more than %d columns", MaxColumns)
	}
	w := schemaWalk{rest: schema[1:]}
	err := w.children(schema[0].NumChildren.V, Leaf{}, 0)
	return w.leaves, err
}

type schemaWalk struct {
	rest   []format.SchemaElement
	leaves []Leaf
}

func (w *schemaWalk) children(n int32, parent Leaf, depth int) error {
	for range n {
		if len(w.rest) == 0 || depth > maxDepth {
			return errors.New("the schema is malformed")
		}
		e, leaf := &w.rest[0], parent
		w.rest = w.rest[1:]
		if leaf.Nested == "" {
			leaf.Path = append(slices.Clip(leaf.Path), e.Name)
			leaf.Name, leaf.Nested = strings.Join(leaf.Path, "."), nesting(e)
		}
		if e.RepetitionType.V != format.Required {
			leaf.level++
		}
		if e.NumChildren.V == 0 && e.Type.Valid {
			leaf.describe(e)
			w.leaves = append(w.leaves, leaf)
		} else if err := w.children(e.NumChildren.V, leaf, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func nesting(e *format.SchemaElement) string {
	switch annotation(e).(type) {
	case *format.MapType:
		return "map"
	case *format.ListType:
		return "list"
	}
	if e.RepetitionType.V == format.Repeated {
		return "list"
	}
	return ""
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
		l.Nested = "unknown type"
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
		set(bytes && l.width == 2, batch.Float32)
	case *format.DateType:
		set(integer, batch.Date)
	case *format.IntType:
		if integer {
			l.describeInt(a)
		}
	case *format.DecimalType:
		if a.Precision > batch.MaxPrecision {
			l.Nested = a.String()
		} else if (integer || bytes) && a.Precision > 0 && a.Scale >= 0 && a.Scale <= a.Precision {
			l.Type = batch.DecimalType(int(a.Precision), int(a.Scale))
		}
	case *format.TimeType:
		if integer && a.Unit.Value != nil {
			l.Type, l.factor = batch.Time.Type(), int64(a.Unit.Value.Duration())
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

func (l *Leaf) describeTimestamp(a *format.TimestampType) {
	unit := a.Unit.Value.Duration()
	switch {
	case unit == time.Nanosecond:
		l.Type = batch.TimestampNS.Type()
		return
	case a.IsAdjustedToUTC:
		l.Type = batch.Timestamp.Type()
	default:
		l.Type = batch.TimestampNTZ.Type()
	}
	l.factor = unit.Microseconds()
}
