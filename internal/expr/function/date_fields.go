package function

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(timeGroup,
		dateField("year", time.Time.Year),
		dateField("quarter", func(t time.Time) int { return (int(t.Month()) + 2) / 3 }),
		dateField("month", func(t time.Time) int { return int(t.Month()) }),
		dateField("day", time.Time.Day, "dayofmonth"),
		dateField("dayofweek", func(t time.Time) int { return int(t.Weekday()) + 1 }),
		dateField("weekday", daysSinceMonday),
		dateField("dayofyear", time.Time.YearDay),
		dateField("weekofyear", isoWeek),
		clockField("hour", time.Time.Hour),
		clockField("minute", time.Time.Minute),
		clockField("second", time.Time.Second),
		dateName("dayname", func(t time.Time) string { return t.Weekday().String() }),
		dateName("monthname", func(t time.Time) string { return t.Month().String() }),
		Entry{
			Function: expr.Function{Name: "date_part", Bind: bindDatePart, Kernel: wordKernel(prepareDatePart)},
			Usage:    "field, source", Aliases: []string{"datepart"}, Min: 2, Max: 2,
		},
		Entry{Function: expr.Function{Name: "extract"}, Usage: "field FROM source", Min: 2, Max: 2, Rewrite: rewriteExtract},
	)
}

func isoWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}

func dateField(name string, field func(time.Time) int, aliases ...string) Entry {
	kernel := plainWords(func(r *expr.Row) (int64, error) { return int64(field(midnight(r.Int(0)))), nil })
	return Entry{
		Function: expr.Function{Name: name, Bind: takes(intType, dateType), Kernel: kernel},
		Usage:    "date", Aliases: aliases, Min: 1, Max: 1,
	}
}

func clockField(name string, field func(time.Time) int) Entry {
	bind := func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		return takes(intType, keepingNTZ(args[0]))(s, args)
	}
	kernel := wordKernel(func(env expr.Env, call expr.Call) wordFunc {
		zone := zoneFor(env.Session, call.Args[0].Type())
		return func(r *expr.Row) (int64, error) { return int64(field(wallTime(r.Int(0), zone))), nil }
	})
	return Entry{Function: expr.Function{Name: name, Bind: bind, Kernel: kernel}, Usage: "timestamp", Min: 1, Max: 1}
}

func dateName(name string, fullName func(time.Time) string) Entry {
	kernel := expr.RowWise(func(expr.Env, expr.Call) func(*expr.Row) error {
		return func(r *expr.Row) error {
			r.Out.AppendBytes([]byte(fullName(midnight(r.Int(0)))[:3]))
			return nil
		}
	})
	return Entry{Function: expr.Function{Name: name, Bind: takes(stringType, dateType), Kernel: kernel}, Usage: "date", Min: 1, Max: 1}
}

// A datePart is a field that extract and date_part know.
type datePart struct {
	names    []string
	function string              // the function that gives the same for a date or a timestamp, if there is one
	compute  func(time.Time) int // otherwise, how to compute it
}

var dateParts = []datePart{
	{names: []string{"year", "y", "years", "yr", "yrs"}, function: "year"},
	{names: []string{"quarter", "qtr"}, function: "quarter"},
	{names: []string{"month", "mon", "mons", "months"}, function: "month"},
	{names: []string{"week", "w", "weeks"}, function: "weekofyear"},
	{names: []string{"day", "d", "days"}, function: "day"},
	{names: []string{"dayofweek", "dow"}, function: "dayofweek"},
	{names: []string{"doy"}, function: "dayofyear"},
	{names: []string{"hour", "h", "hours", "hr", "hrs"}, function: "hour"},
	{names: []string{"minute", "m", "min", "mins", "minutes"}, function: "minute"},
}

func findDatePart(name string) (datePart, bool) {
	for _, part := range dateParts {
		if slices.Contains(part.names, strings.ToLower(name)) {
			return part, true
		}
	}
	return datePart{}, false
}

func rewriteExtract(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	if part, ok := findDatePart(literalText(args[0])); ok {
		return Lookup(part.function).Call(s, args[1])
	}
	return Lookup("date_part").Call(s, args...)
}

func bindDatePart(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return nil, intType, fmt.Errorf("the field %s is not modelled", expr.String(args[0]))
}

func prepareDatePart(expr.Env, expr.Call) wordFunc { return nil }
