package batch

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
