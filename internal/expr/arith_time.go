package expr

import (
	"fmt"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/target"
)

// A wordOperation gives the result for two words, and whether its type has room for it.
type wordOperation func(a, b int64) (result int64, fits bool)

// times computes with dates, timestamps and intervals.
func (c *calculator) times() error {
	subject, other := c.left, c.right
	if c.Op == "+" && dated(other.Type) || c.Op == "*" && other.Type.Interval() {
		subject, other = other, subject
	}
	words, operate := c.out.SetWords(c.args.Len), c.timeOperation(subject.Type, other.Type)
	inheritNulls(c.out, c.args)
	for i := range words {
		var fits bool
		switch {
		case c.out.IsNull(i):
			words[i], fits = 0, true
		case c.Op == "*" || c.Op == "/":
			words[i], fits = c.scaleInterval(subject.Words[i], other.Value(i))
		default:
			words[i], fits = operate(subject.Words[i], other.Words[i])
		}
		modelled := c.Target.IsSpark() || plainOnHive(subject, i) && plainOnHive(other, i) && plainOnHive(c.out, i)
		if !modelled && !c.out.IsNull(i) {
			return fmt.Errorf("%s %s %s is not modelled as Hive computes it", c.left.Value(i), c.Op, c.right.Value(i))
		}
		if !fits {
			if err := c.invalid(c.out, i, "INTERVAL_ARITHMETIC_OVERFLOW"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *calculator) timeOperation(subject, other batch.Type) wordOperation {
	zone, sign := time.UTC, int64(1)
	if subject.Kind == batch.Timestamp {
		zone = c.Location()
	}
	if c.Op == "-" {
		sign = -1
	}
	switch {
	case c.Op == "DIV":
		return func(a, b int64) (int64, bool) { return a / nonZero(b), b != 0 && !overflows("DIV", a, b) }
	case subject.Interval():
		return func(a, b int64) (int64, bool) {
			return a + sign*b, !overflows(c.Op, a, b) && target.IntervalHolds(subject, a+sign*b)
		}
	case subject == date:
		return dateOperation(other, sign)
	case other.Instant():
		return func(a, b int64) (int64, bool) {
			a, b = calendar.ToLocal(a, zone), calendar.ToLocal(b, zone)
			return a - b, !overflows("-", a, b)
		}
	case other.Kind == batch.YearMonth:
		return func(a, months int64) (int64, bool) { return PlusMonths(a, sign*months, zone) }
	}
	return func(a, b int64) (int64, bool) { return PlusDays(a, sign*(b/calendar.Day), sign*(b%calendar.Day), zone) }
}

// PlusMonths moves an instant on the zone's calendar. fits is false past the range of a timestamp.
func PlusMonths(instant, months int64, zone *time.Location) (moved int64, fits bool) {
	days, _ := calendar.Split(calendar.ToLocal(instant, zone))
	return moveDays(instant, calendar.AddMonths(days, months)-days, zone)
}

// PlusDays moves the wall clock by whole days, and then lets some microseconds pass.
func PlusDays(instant, days, micros int64, zone *time.Location) (moved int64, fits bool) {
	moved, fits = moveDays(instant, days, zone)
	return moved + micros, fits && !overflows("+", moved, micros)
}

func dateOperation(other batch.Type, sign int64) wordOperation {
	switch other.Kind {
	case batch.Date:
		return func(a, b int64) (int64, bool) { return (a - b) * calendar.Day, !overflows("*", a-b, calendar.Day) }
	case batch.YearMonth:
		return func(a, months int64) (int64, bool) {
			days := calendar.AddMonths(a, sign*months)
			return days, days == target.Wrap(days, integer)
		}
	case batch.DayTime:
		return func(a, b int64) (int64, bool) { return target.Wrap(a+sign*(b/calendar.Day), integer), true }
	default:
		return func(a, days int64) (int64, bool) { return target.Wrap(a+sign*days, integer), true }
	}
}

func moveDays(instant, days int64, zone *time.Location) (moved int64, fits bool) {
	local, span := calendar.ToLocal(instant, zone), days*calendar.Day
	return calendar.Move(instant, local+span, zone), !overflows("*", days, calendar.Day) && !overflows("+", local, span)
}

// scaleInterval multiplies or divides, and rounds half away from zero.
func (c *calculator) scaleInterval(length int64, by batch.Value) (result int64, fits bool) {
	if by.Type.Float() {
		f := float64(length) * batch.WordFloat(by.Word)
		if c.Op == "/" {
			f = float64(length) / batch.WordFloat(by.Word)
		}
		f = math.Round(f)
		return int64(f), f >= math.MinInt64 && f < 1<<63 && target.IntervalHolds(c.out.Type, int64(f))
	}
	exact := decimal.NewFromInt(length)
	switch factor := by.Exact(); {
	case c.Op == "*":
		exact = exact.Mul(factor).Round(0)
	case factor.IsZero():
		return 0, false
	default:
		exact = exact.DivRound(factor, 0)
	}
	x, fits := target.IntervalValue(c.out.Type, exact)
	return x.Word, fits
}

// plainOnHive reports whether Hive computes with a value as Spark does. It has another calendar before October 1582,
// prints only four digits of a year, and mistakes a fraction of a second before 1970.
func plainOnHive(v *batch.Vector, i int) bool {
	const firstDay, lastDay = -141_427, 2_932_896
	switch w := v.Words[i]; {
	case v.Type == date:
		return w >= firstDay && w <= lastDay
	case v.Type.Instant():
		return w >= firstDay*calendar.Day && w < (lastDay+1)*calendar.Day && (w >= 0 || w%calendar.Second == 0)
	}
	return true
}
