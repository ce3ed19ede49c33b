package target

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
)

// otherUnits are those that no interval type has, with the unit that stands for each and its length in microseconds.
var otherUnits = map[string]struct {
	unit batch.Unit
	size int64
}{"week": {batch.Day, 7 * batch.Day.Size()}, "millisecond": {batch.Second, 1000}, "microsecond": {batch.Second, 1}}

var (
	unitPart     = regexp.MustCompile(`^\s*([-+]?)\s*(\d+|\d*\.\d{1,9}|\d+\.)\s+([a-z]+?)s?\b`)
	intervalWord = regexp.MustCompile(`^\s*interval\s`)
)

// ParseIntervalUnits reads numbers with their units, such as "1 day 2 hours".
func ParseIntervalUnits(s string) (batch.Value, error) {
	invalid := fmt.Errorf("%q is not a valid interval; write it like INTERVAL 3 DAYS", strings.TrimSpace(s))
	var total decimal.Decimal
	from, to := batch.Second, batch.Year
	for rest := intervalWord.ReplaceAllString(strings.ToLower(s), ""); strings.TrimSpace(rest) != "" || from > to; {
		m := unitPart.FindStringSubmatch(rest)
		if m == nil {
			return batch.Value{}, invalid
		}
		rest = rest[len(m[0]):]
		unit, known := batch.ParseUnit(m[3])
		size := unit.Size()
		if other, ok := otherUnits[m[3]]; ok {
			unit, size, known = other.unit, other.size, true
		}
		if !known || m[3] != "second" && strings.Contains(m[2], ".") {
			return batch.Value{}, invalid
		}
		total = total.Add(scaled(m[1]+m[2], size))
		from, to = min(from, unit), max(to, unit)
	}
	if from <= batch.Month && to > batch.Month {
		return batch.Value{}, fmt.Errorf("the interval %q mixes months with days or time; add them one after the other", s)
	}
	x, ok := IntervalValue(batch.IntervalType(from, to), total)
	if !ok {
		return x, fmt.Errorf("the interval %q is too long", s)
	}
	return x, nil
}

// scaled is a number of units in months or microseconds. A pattern has checked the number.
func scaled(number string, size int64) decimal.Decimal {
	return decimal.RequireFromString(number).Mul(decimal.NewFromInt(size)).Truncate(0)
}

// IntervalValue is a whole number of months or microseconds as an interval, if the type has room for it.
func IntervalValue(t batch.Type, total decimal.Decimal) (batch.Value, bool) {
	n := total.BigInt()
	return batch.Value{Type: t, Word: n.Int64()}, n.IsInt64() && IntervalHolds(t, n.Int64())
}

// IntervalHolds reports whether an interval type has room for a number of months or microseconds.
func IntervalHolds(t batch.Type, n int64) bool {
	return t.Kind == batch.DayTime || n >= math.MinInt32 && n <= math.MaxInt32
}

// ParseIntervalRange reads the parts of a constant such as INTERVAL '1 02:03' DAY TO MINUTE.
func ParseIntervalRange(s, fromName, toName string) (batch.Value, error) {
	from, knownFrom := batch.ParseUnit(fromName)
	to, knownTo := batch.ParseUnit(toName)
	if !knownFrom || !knownTo || from >= to || from <= batch.Month && to > batch.Month {
		return batch.Value{}, fmt.Errorf("there is no interval from %s to %s", fromName, toName)
	}
	t := batch.IntervalType(from, to)
	x, ok := parseInterval(s, t)
	if !ok {
		return x, fmt.Errorf("%q is not a valid %s", s, t)
	}
	return x, nil
}

var (
	intervalConstant = regexp.MustCompile(`^interval\s+([-+]?)'([^']*)'\s+([a-z]+)(?:\s+to\s+([a-z]+))?$`)
	intervalField    = regexp.MustCompile(`^(\d{1,19})(\.\d{1,9})?`)
	unitLimits       = map[batch.Unit]int64{batch.Month: 12, batch.Hour: 24, batch.Minute: 60, batch.Second: 60}
)

// parseInterval reads a type's fields, alone or in a constant of that type.
func parseInterval(s string, t batch.Type) (batch.Value, bool) {
	s = strings.ToLower(string(trim([]byte(s), true)))
	negative := false
	if m := intervalConstant.FindStringSubmatch(s); m != nil {
		if strings.TrimSuffix("interval "+m[3]+" to "+m[4], " to ") != t.String() {
			return batch.Value{}, false
		}
		negative, s = m[1] == "-", m[2]
	}
	if rest, minus := strings.CutPrefix(s, "-"); minus {
		negative, s = !negative, rest
	} else {
		s = strings.TrimPrefix(s, "+")
	}
	var total decimal.Decimal
	for u := t.From; u <= t.To; u++ {
		separated := true
		if u > t.From {
			s, separated = strings.CutPrefix(s, u.Separator())
		}
		m := intervalField.FindStringSubmatch(s)
		if !separated || m == nil || m[2] != "" && u != batch.Second || u > t.From && scaled(m[1], 1).IntPart() >= unitLimits[u] {
			return batch.Value{}, false
		}
		total, s = total.Add(scaled(m[0], u.Size())), s[len(m[0]):]
	}
	if negative {
		total = total.Neg()
	}
	x, ok := IntervalValue(t, total)
	return x, ok && s == ""
}
