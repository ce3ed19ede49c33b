package function

import (
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(timeGroup,
		dateField("year", time.Time.Year).alsoOnHive(),
		dateField("quarter", func(t time.Time) int { return (int(t.Month()) + 2) / 3 }).alsoOnHive(),
		dateField("month", func(t time.Time) int { return int(t.Month()) }).alsoOnHive(),
		dateField("day", time.Time.Day).alsoCalled("dayofmonth").alsoOnHive(),
		dateField("dayofweek", func(t time.Time) int { return int(t.Weekday()) + 1 }).alsoOnHive(),
		dateField("weekday", daysSinceMonday),
		dateField("dayofyear", time.Time.YearDay),
		dateField("weekofyear", isoWeek).alsoOnHive(),
		clockField("hour", time.Time.Hour).alsoOnHive(),
		clockField("minute", time.Time.Minute).alsoOnHive(),
		clockField("second", time.Time.Second).alsoOnHive(),
		dateName("dayname", "Mon"),
		dateName("monthname", "Jan"),
	)
}

func isoWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}

func dateField(name string, field func(time.Time) int) Entry {
	return onTime(name, "date", 1, 1, dated(intType, dateType), func(c *invocation) error {
		return c.putInt(field(midnight(c.Int(0))))
	})
}

func dateName(name, layout string) Entry {
	return onTime(name, "date", 1, 1, takes(stringType, dateType), func(c *invocation) error {
		return c.putBuilt(midnight(c.Int(0)).AppendFormat(c.buf, layout))
	})
}

func clockField(name string, field func(time.Time) int) Entry {
	return onTime(name, "timestamp", 1, 1, bindClockField, func(c *invocation) error {
		if c.Args[0].Type.Instant() {
			return c.putInt(field(clockFace(c.local(0))))
		}
		face, ok := hiveClockFace(c.Bytes(0))
		if !ok {
			return c.putNull()
		}
		return c.putInt(field(face))
	})
}

func bindClockField(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := args[0].Type()
	switch {
	case s.Target.IsSpark():
		return takes(intType, keepingNTZ(args[0]))(s, args)
	case isString(t) || t == dateType:
		return takes(intType, stringType)(s, args)
	}
	return hiveDated(intType, timestampType)(s, args)
}
