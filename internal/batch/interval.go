package batch

import (
	"fmt"
	"slices"
	"strings"
)

// A Unit is the largest or the smallest part that an interval type has.
type Unit uint8

// The units. An interval's are both among the first two, or both among the others.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

var unitNames = []string{"year", "month", "day", "hour", "minute", "second"}

func (u Unit) String() string { return unitNames[u] }

// IntervalType returns the type INTERVAL from TO to.
func IntervalType(from, to Unit) Type {
	if from <= Month {
		return Type{Kind: YearMonth, From: from, To: to}
	}
	return Type{Kind: DayTime, From: from, To: to}
}

// Interval reports whether t is an interval of either kind.
func (t Type) Interval() bool { return t.Kind == YearMonth || t.Kind == DayTime }

func (t Type) intervalName() string {
	if t.From == t.To {
		return "interval " + t.From.String()
	}
	return "interval " + t.From.String() + " to " + t.To.String()
}

// ParseUnit reads a unit's name, in lower case.
func ParseUnit(name string) (_ Unit, known bool) {
	i := slices.Index(unitNames, name)
	return Unit(max(i, 0)), i >= 0
}

// Size is the unit's length: in months for a year or a month, and otherwise in microseconds.
func (u Unit) Size() int64 {
	return [...]int64{12, 1, 86_400_000_000, 3_600_000_000, 60_000_000, 1_000_000}[u]
}

// WidestInterval is the type that has every unit of an interval's kind.
func (t Type) WidestInterval() Type {
	if t.Kind == YearMonth {
		return IntervalType(Year, Month)
	}
	return IntervalType(Day, Second)
}

// Separator is what stands before the unit's number in an interval's text.
func (u Unit) Separator() string { return [...]string{"", "-", "", " ", ":", ":"}[u] }

// IntervalFields writes an interval's numbers, such as -1 02:03:04.5.
func (x Value) IntervalFields() string {
	var out strings.Builder
	rest := uint64(x.Word)
	if x.Word < 0 {
		out.WriteByte('-')
		rest = -rest
	}
	for u := x.Type.From; u <= x.Type.To; u++ {
		if u > x.Type.From {
			out.WriteString(u.Separator())
		}
		width := 1
		if u > Day {
			width = 2
		}
		fmt.Fprintf(&out, "%0*d", width, rest/uint64(u.Size()))
		rest %= uint64(u.Size())
	}
	if x.Type.To == Second && rest > 0 {
		out.WriteString(strings.TrimRight(fmt.Sprintf(".%06d", rest), "0"))
	}
	return out.String()
}

// intervalString writes an interval as a constant of SQL.
func (x Value) intervalString() string {
	units := strings.TrimPrefix(x.Type.intervalName(), "interval ")
	return "INTERVAL '" + x.IntervalFields() + "' " + strings.ToUpper(units)
}
