package batch

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is a logical type without its parameters.
type Kind uint8

// The kinds. Integer kinds are in order of width.
const (
	Null Kind = iota
	Bool
	Int8
	Int16
	Int32
	Int64
	Float32
	Float64
	Decimal
	Date         // days since 1970
	Time         // nanoseconds since midnight
	Timestamp    // microseconds since 1970
	TimestampNTZ // the same, with no time zone
	TimestampNS  // nanoseconds since 1970
	YearMonth    // an interval, in months
	DayTime      // an interval, in microseconds
	String
	Varchar // Hive hashes it, and Char, unlike String
	Char
	Binary
	UUID
	Array
	Map
	Struct
	Opaque // a variant or an unknown function's result, which SQL can carry and the executor cannot compute
)

var kindNames = []string{
	"void", "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "date", "time",
	"timestamp", "timestamp_ntz", "timestamp_ns", "interval", "interval", "string", "varchar", "char", "binary", "uuid",
	"array", "map", "struct", "opaque",
}

// Decimal limits.
const (
	MaxPrecision  = 38
	WordPrecision = 18 // the most digits that fit a word
)

// Type is a column's logical type.
type Type struct {
	Kind             Kind
	Collation        Collation // of a String
	From, To         Unit      // of an interval
	Precision, Scale int       // of a Decimal

	parts *[]Field // of a nested type
}

func (k Kind) String() string { return kindNames[k] }

// Type returns the type of a kind that has no parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// DecimalType returns decimal(precision, scale).
func DecimalType(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// Variable reports whether values are stored as bytes rather than as words.
func (t Type) Variable() bool { return t.Kind >= String || t.Precision > WordPrecision }

// Integer reports whether t is one of the four integer types.
func (t Type) Integer() bool { return t.Kind >= Int8 && t.Kind <= Int64 }

// Float reports whether t is float or double. Both are stored as a double's bits.
func (t Type) Float() bool { return t.Kind == Float32 || t.Kind == Float64 }

// Numeric reports whether t is an integer, floating-point or decimal type.
func (t Type) Numeric() bool { return t.Kind >= Int8 && t.Kind <= Decimal }

// Instant reports whether t is a timestamp of any unit.
func (t Type) Instant() bool { return t.Kind >= Timestamp && t.Kind <= TimestampNS }

// Text reports whether t holds text, or bytes that may be text.
func (t Type) Text() bool { return t.Kind >= String && t.Kind <= Binary }

// Bits is the width of an integer type.
func (t Type) Bits() int { return 8 << (t.Kind - Int8) }

// String gives the type's name in Spark SQL, where it has one.
func (t Type) String() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	if t.Nested() {
		return t.nestedName()
	}
	if t.Interval() {
		return t.intervalName()
	}
	if t.Collation != 0 {
		return "string collate " + t.Collation.String()
	}
	return kindNames[t.Kind]
}

var (
	typePattern = regexp.MustCompile(`^([a-z0-9_]+)(?:\((\d{1,5})(?:,(\d{1,2}))?\))?$`)
	typeAliases = map[string]Kind{
		"bool": Bool, "int8": Int8, "int16": Int16, "int32": Int32, "integer": Int32, "int64": Int64, "long": Int64,
		"float32": Float32, "float64": Float64,
	}
)

// ParseType reads a name that String gives, or a common alias such as int64.
func ParseType(name string) (Type, error) {
	unknown := fmt.Errorf("unknown type %q; use one of: %s", name, strings.Join(slices.Concat(kindNames[1:YearMonth], kindNames[String:Array]), ", "))
	if collated, ok := strings.CutPrefix(strings.ToLower(name), "string collate "); ok {
		collation, known := ParseCollation(collated)
		if !known {
			return Type{}, fmt.Errorf("unknown collation %q; use one of: %s", collated, strings.Join(collationNames, ", "))
		}
		return Type{Kind: String, Collation: collation}, nil
	}
	m := typePattern.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(name, " ", "")))
	if m == nil {
		return Type{}, unknown
	}
	kind, ok := typeAliases[m[1]]
	if i := slices.Index(kindNames[:Array], m[1]); i >= 0 && !Kind(i).Type().Interval() {
		kind, ok = Kind(i), true
	}
	if !ok {
		return Type{}, unknown
	}
	if kind != Decimal {
		return kind.Type(), nil
	}
	precision, _ := strconv.Atoi(m[2]) // The pattern allows only digits, or nothing for 0.
	scale, _ := strconv.Atoi(m[3])
	if precision < 1 || precision > MaxPrecision || scale > precision {
		return Type{}, fmt.Errorf("type %q: write decimal(P,S), with P from 1 to %d and S at most P", name, MaxPrecision)
	}
	return DecimalType(precision, scale), nil
}

// AsDecimal is the decimal type that holds every value of an integer or decimal type.
func (t Type) AsDecimal() Type {
	if t.Kind == Decimal {
		return t
	}
	return DecimalType([]int{3, 5, 10, 19}[t.Kind-Int8], 0)
}

// Wider is a type that can stand for values of both a and b. Types with nothing in common meet as strings.
func Wider(a, b Type) Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a.Kind == Null, a.Integer() && b.Integer(), a.Kind == Date && b.Instant():
		return b
	case a.Numeric() && b.Numeric() && (a.Float() || b.Float()):
		return Float64.Type()
	case a.Numeric() && b.Numeric():
		a, b = a.AsDecimal(), b.AsDecimal()
		scale := max(a.Scale, b.Scale)
		return DecimalType(min(max(a.Precision-a.Scale, b.Precision-b.Scale)+scale, MaxPrecision), scale)
	case a.Instant() && b.Instant():
		return a // Microseconds reach year 9999 and nanoseconds do not.
	}
	return String.Type()
}

// An ID tells apart the columns of a plan, whatever their names. A table's own columns have none.
type ID int

// Field is a named column.
type Field struct {
	Name string
	Type Type
	ID   ID
}

// Types lists the fields' types.
func Types(fields []Field) []Type {
	types := make([]Type, len(fields))
	for i, f := range fields {
		types[i] = f.Type
	}
	return types
}

// Names lists the fields' names.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// Positions finds each of the wanted fields among all.
func Positions(all, wanted []Field) []int {
	positions := make([]int, len(wanted))
	for i, f := range wanted {
		if positions[i] = slices.Index(all, f); positions[i] < 0 {
			panic(fmt.Sprintf("batch: %v is not among %v", f, all))
		}
	}
	return positions
}

// PlannedSize is a fixed-width value's bytes in the engines, or what Spark's planner assumes for any other.
// It takes an array or a map to have one entry.
func (t Type) PlannedSize() (size int) {
	switch {
	case t.Nested():
		for _, part := range t.Parts() {
			size += part.Type.PlannedSize()
		}
		return size
	case t.Integer():
		return t.Bits() / 8
	case t.Kind <= Bool:
		return 1
	case t.Kind == Float32 || t.Kind == Date || t.Kind == YearMonth:
		return 4
	case t.Kind >= Binary:
		return 100
	case t.Kind >= String:
		return 20
	case t.Variable():
		return 16
	}
	return 8
}
