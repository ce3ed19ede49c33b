package function

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/datepattern"
	"github.com/skewscope/skewscope/internal/expr"
)

// Hive 2.3 counts days before October 1582 in the Julian calendar, and cuts years to four digits in places.
var hiveFirstDay, hiveLastDay = calendar.Days(1583, time.January, 1), calendar.Days(9999, time.December, 31)

const outsideHiveYears = "a date outside the years 1583 to 9999"

func inHiveYears(days int64) bool { return days >= hiveFirstDay && days <= hiveLastDay }

// withinHiveYears refuses a row that has a date or a timestamp outside those years.
func withinHiveYears(compute func(*invocation) error) func(*invocation) error {
	return func(c *invocation) error {
		for i, arg := range c.Args {
			var days int64
			if arg.Type == dateType {
				days = c.Int(i)
			} else if arg.Type.Instant() {
				days, _ = calendar.Split(c.Int(i))
			}
			if !inHiveYears(days) {
				return c.refuses(outsideHiveYears)
			}
		}
		return compute(c)
	}
}

// hiveDated is takes for Hive's date functions, which read a string as to_date does, and not as a cast does.
func hiveDated(result batch.Type, params ...batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) (_ []expr.Expr, _ batch.Type, err error) {
		if len(args) > len(params) {
			return nil, result, fmt.Errorf("in Hive 2.3 it takes %d arguments, not %d", len(params), len(args))
		}
		for i, arg := range args {
			if args[i], err = hiveDateArgument(s, arg, params[i]); err != nil {
				return nil, result, fmt.Errorf("argument %d: %w", i+1, err)
			}
		}
		return exactly(result, params...)(s, args)
	}
}

func hiveDateArgument(s expr.Session, arg expr.Expr, want batch.Type) (expr.Expr, error) {
	t := arg.Type()
	switch {
	case t.Kind == batch.Null:
		return nil, errors.New("a bare NULL is not modelled here; cast it")
	case isString(t) && want == stringType:
		return expr.As(arg, want), nil
	case want != dateType && want != timestampType:
		return arg, nil
	case t == dateType || t.Instant():
		return s.Cast(arg, want, false)
	case !isString(t):
		return nil, fmt.Errorf("it is %s, and must be a string, a date or a timestamp", t)
	}
	date, err := Lookup("to_date").Call(s, arg)
	if err != nil || want == dateType {
		return date, err
	}
	return s.Coalesce(s.Fold(expr.As(arg, timestampType)), s.Fold(expr.As(date, timestampType)))
}

func isString(t batch.Type) bool { return t.Text() && t.Kind != batch.Binary }

var (
	hiveDate     = datepattern.MustCompile("yyyy-MM-dd", datepattern.HiveParsing)
	hiveDateTime = datepattern.MustCompile(defaultPattern, datepattern.HiveParsing)
	hiveTime     = datepattern.MustCompile("HH:mm:ss", datepattern.HiveParsing)
)

var hiveToDate = onTime("to_date", "value", 1, 1, takes(dateType, stringType), parseHiveDate).alsoOnHive()

func parseHiveDate(c *invocation) error {
	parsed, ok := hiveDate.Parse(c.Bytes(0))
	if !ok {
		return c.putNull()
	}
	return c.putDate(calendar.Days(parsed.Face.Date()))
}

// hiveClockFace reads the string given to hour, minute or second. A date alone has no time.
func hiveClockFace(text []byte) (time.Time, bool) {
	parsed, ok := hiveDateTime.Parse(text)
	if !ok {
		parsed, ok = hiveTime.Parse(text)
	}
	return parsed.Face, ok
}

// hiveZonePattern is the names that Hive reads as Spark does. It takes most others for UTC, without a word.
var hiveZonePattern = regexp.MustCompile(`^(?:[A-Z]{3}|GMT[-+]\d\d?(?::\d\d)?|[A-Za-z]+/.+)$`)
