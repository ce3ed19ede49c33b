package function

import (
	"fmt"
	"math"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
)

const timeGroup = "Dates and times"

var (
	ntzType = batch.TimestampNTZ.Type()

	firstInstant, lastInstant = time.UnixMicro(math.MinInt64), time.UnixMicro(math.MaxInt64)
)

// onTime describes a function of dates and times that is computed one row at a time.
func onTime(name, usage string, least, most int, bind binder, compute func(*invocation) error) Entry {
	return onTimePrepared(name, usage, least, most, bind, func(expr.Env, expr.Call) func(*invocation) error { return compute })
}

// onTimePrepared is onTime for a function that keeps something from row to row.
func onTimePrepared(
	name, usage string, least, most int, bind binder, prepare func(expr.Env, expr.Call) func(*invocation) error,
) Entry {
	kernel := invokePrepared(func(env expr.Env, call expr.Call) func(*invocation) error {
		if env.Target.IsSpark() {
			return prepare(env, call)
		}
		return withinHiveYears(prepare(env, call))
	})
	return Entry{Function: expr.Function{Name: name, Bind: bind, Kernel: kernel}, Usage: usage, Min: least, Max: most}
}

// registerSparkName gives a function that both engines have a further name that only Spark knows.
func registerSparkName(name, function string) {
	e := Lookup(function)
	rewrite := func(s expr.Session, args []expr.Expr) (expr.Expr, error) { return e.Call(s, args...) }
	register(e.Group, Entry{Function: expr.Function{Name: name}, Usage: e.Usage, Min: e.Min, Max: e.Max, Rewrite: rewrite})
}

// midnight and clockFace give a date or a local time as a time.Time in UTC, from which its fields can be read.
func midnight(days int64) time.Time { return time.Unix(days*(calendar.Day/calendar.Second), 0).UTC() }

func clockFace(local int64) time.Time { return time.UnixMicro(local).UTC() }

func daysInMonth(year int, month time.Month) int {
	return int(calendar.Days(year, month+1, 1) - calendar.Days(year, month, 1))
}

func isDate(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, time.Month(month))
}

// daysSinceMonday is 0 to 6.
func daysSinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// keepingNTZ is timestamp_ntz for an argument of that type, and timestamp for any other.
func keepingNTZ(arg expr.Expr) batch.Type {
	if arg.Type() == ntzType {
		return ntzType
	}
	return timestampType
}

// zoneOf is the zone in which a timestamp of either type is read.
func (c *invocation) zoneOf(t batch.Type) *time.Location {
	if t.Kind == batch.TimestampNTZ {
		return time.UTC
	}
	return c.env.Location()
}

// local is what the clocks show at a timestamp argument.
func (c *invocation) local(arg int) int64 {
	return calendar.ToLocal(c.Int(arg), c.zoneOf(c.Args[arg].Type))
}

// putDate adds a date. Hive gives some as strings.
func (c *invocation) putDate(days int64) error {
	switch {
	case c.onHive() && !inHiveYears(days):
		return c.refuses(outsideHiveYears)
	case days != int64(int32(days)):
		return c.fails("ARITHMETIC_OVERFLOW", "the result is outside the range of a date")
	case c.Out.Type.Kind == batch.String:
		return c.putBuilt(midnight(days).AppendFormat(c.buf, time.DateOnly))
	}
	return c.putWord(days)
}

// instantAt is when a zone's clocks show a time, which is given in UTC. It fails past the range of a timestamp.
func (c *invocation) instantAt(face time.Time, zone *time.Location) (int64, error) {
	if face.Before(firstInstant) || face.After(lastInstant) {
		return 0, c.timestampOverflow()
	}
	return calendar.ToInstant(face.UnixMicro(), zone), nil
}

func (c *invocation) putInstantAt(face time.Time, zone *time.Location) error {
	instant, err := c.instantAt(face, zone)
	if err != nil {
		return err
	}
	return c.putWord(instant)
}

func (c *invocation) timestampOverflow() error {
	return c.fails("DATETIME_OVERFLOW", "the result is outside the range of a timestamp")
}

// invalid is the outcome of a bad value: a failure with ANSI on, and NULL with it off.
func (c *invocation) invalid(class, format string, args ...any) error {
	if !c.env.Target.ANSI() {
		return c.putNull()
	}
	return c.env.FailANSI(class, "%s: %s", c.name, fmt.Sprintf(format, args...))
}

// exactly is takes for a function that casts nothing but a bare NULL and a narrower integer.
func exactly(result batch.Type, params ...batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		for i, arg := range args {
			t, want := arg.Type(), params[i]
			if t != want && t.Kind != batch.Null && !narrower(t, want) {
				return nil, result, fmt.Errorf("argument %d is %s, and must be %s", i+1, t, want)
			}
		}
		return takes(result, params...)(s, args)
	}
}

func narrower(a, b batch.Type) bool { return a.Integer() && b.Integer() && a.Kind < b.Kind }

// byEngine picks a signature for the target.
func byEngine(spark, hive binder) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		if s.Target.IsSpark() {
			return spark(s, args)
		}
		return hive(s, args)
	}
}

// dated is the signature of a function that takes and gives the same types on both engines.
func dated(result batch.Type, params ...batch.Type) binder {
	return byEngine(takes(result, params...), hiveDated(result, params...))
}
