package function

import (
	"fmt"
	"math"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

const timeGroup = "Dates and times"

const (
	secondsPerDay   = 24 * 60 * 60
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
	microsPerDay    = 24 * microsPerHour
)

var (
	ntzType = batch.TimestampNTZ.Type()

	firstInstant, lastInstant = time.UnixMicro(math.MinInt64), time.UnixMicro(math.MaxInt64)
)

func failure(format string, args ...any) error { return fmt.Errorf(format, args...) }

// A wall time is what a clock shows. It is held as a time.Time in UTC, where every day has 24 hours.

// midnight is the wall time at which a date starts.
func midnight(days int64) time.Time { return time.Unix(days*secondsPerDay, 0).UTC() }

// dayOf is the date of a wall time.
func dayOf(wall time.Time) int64 { return batch.FloorDiv(wall.Unix(), secondsPerDay) }

// wallTime is what clocks in a zone show at an instant.
func wallTime(micros int64, zone *time.Location) time.Time {
	at := time.UnixMicro(micros)
	_, offset := at.In(zone).Zone()
	return at.UTC().Add(time.Duration(offset) * time.Second)
}

// instantOf is the reverse of wallTime.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
}

// moveClock moves an instant by changing its wall time. In an overlap, it keeps the offset that it had.
func moveClock(micros int64, zone *time.Location, change func(wall time.Time) time.Time) (int64, error) {
	before := wallTime(micros, zone)
	after := change(before)
	_, offset := time.UnixMicro(micros).In(zone).Zone()
	moved := after.Add(-time.Duration(offset) * time.Second)
	if _, offsetThere := moved.In(zone).Zone(); offsetThere != offset {
		moved = instantOf(after, zone)
	}
	return exactMicros(moved)
}

func exactMicros(at time.Time) (int64, error) {
	if at.Before(firstInstant) || at.After(lastInstant) {
		return 0, failure("the year %d is outside the range of a timestamp", at.Year())
	}
	return at.UnixMicro(), nil
}

func exactDays(wall time.Time) (int64, error) {
	days := dayOf(wall)
	if days != int64(int32(days)) {
		return 0, failure("the year %d is outside the range of a date", wall.Year())
	}
	return days, nil
}

// zoneFor is the zone in which a timestamp type is read.
func zoneFor(s expr.Session, t batch.Type) *time.Location {
	if t.Kind == batch.Timestamp {
		return s.Location()
	}
	return time.UTC
}

func daysInMonth(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// plusMonths keeps the day of the month, or takes the last day of a month that is too short.
func plusMonths(wall time.Time, months int) time.Time {
	year, month, day := wall.Date()
	lastDay := daysInMonth(year, month+time.Month(months))
	return wall.AddDate(0, months, min(day, lastDay)-day)
}

// daysSinceMonday is 0 to 6.
func daysSinceMonday(wall time.Time) int { return (int(wall.Weekday()) + 6) % 7 }

// keepingNTZ is timestamp_ntz for an argument of that type, and timestamp for any other.
func keepingNTZ(arg expr.Expr) batch.Type {
	if arg.Type() == ntzType {
		return ntzType
	}
	return timestampType
}

// A wordFunc computes one row of a result that is stored as a word. It returns errNoValue for NULL.
type wordFunc func(*expr.Row) (int64, error)

// errNoValue is not a failure: it makes a row NULL.
var errNoValue = fmt.Errorf("no value")

// wordKernel makes a Kernel from a wordFunc, which prepare returns for each call and task.
func wordKernel(prepare func(expr.Env, expr.Call) wordFunc) func(expr.Env, expr.Call, *batch.Vector) expr.Kernel {
	return expr.RowWise(func(env expr.Env, call expr.Call) func(*expr.Row) error {
		compute := prepare(env, call)
		return func(r *expr.Row) error {
			word, err := compute(r)
			if err != nil {
				return nullIfNoValue(r, err)
			}
			r.Out.AppendWord(word)
			return nil
		}
	})
}

func nullIfNoValue(r *expr.Row, err error) error {
	if err != errNoValue { //nolint:errorlint // It is never wrapped.
		return err
	}
	r.Out.AppendNull()
	return nil
}

// plainWords is wordKernel for a function that needs no preparing.
func plainWords(compute wordFunc) func(expr.Env, expr.Call, *batch.Vector) expr.Kernel {
	return wordKernel(func(expr.Env, expr.Call) wordFunc { return compute })
}

// invalid is the outcome of a bad value: a failure with ANSI on, and NULL with it off.
func invalid(strict bool, format string, args ...any) error {
	if !strict {
		return errNoValue
	}
	return failure(format, args...)
}
