package function

import (
	"fmt"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(timeGroup,
		Entry{
			Function: expr.Function{Name: "date_add", Bind: bindDateAdd, Kernel: plainWords(addDays(1))},
			Usage:    "date, days", Aliases: []string{"dateadd"}, Min: 2, Max: 2,
		},
		Entry{
			Function: expr.Function{Name: "date_sub", Bind: bindDateAdd, Kernel: plainWords(addDays(-1))},
			Usage:    "date, days", Min: 2, Max: 2,
		},
		Entry{
			Function: expr.Function{Name: "datediff", Bind: takes(intType, dateType), Kernel: plainWords(dateDiff)},
			Usage:    "end, start", Aliases: []string{"date_diff"}, Min: 2, Max: 2,
		},
		Entry{
			Function: expr.Function{
				Name: "date_trunc", Bind: takes(timestampType, stringType, timestampType), Kernel: wordKernel(prepareDateTrunc),
			},
			Usage: "unit, timestamp", Min: 2, Max: 2,
		},
		Entry{
			Function: expr.Function{Name: "to_date"}, Usage: "value", Min: 1, Max: 1,
			Rewrite: func(s expr.Session, args []expr.Expr) (expr.Expr, error) { return s.Cast(args[0], dateType, false) },
		},
	)
}

func bindDateAdd(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if days := args[1].Type(); days.Numeric() && days.Kind > batch.Int32 {
		return nil, dateType, fmt.Errorf("the days are %s, and must be cast to int", days)
	}
	return takes(dateType, dateType, intType)(s, args)
}

// addDays wraps around at 32 bits, as Spark does even with ANSI on.
func addDays(sign int64) wordFunc {
	return func(r *expr.Row) (int64, error) { return int64(int32(r.Int(0) + sign*r.Int(1))), nil }
}

func dateDiff(r *expr.Row) (int64, error) { return int64(int32(r.Int(0) - r.Int(1))), nil }

// startOfPeriod gives the first day of a date's week, month, quarter or year. ok is false for any other unit.
func startOfPeriod(wall time.Time, unit string) (start time.Time, ok bool) {
	year, month, day := wall.Date()
	switch unit {
	case "week":
		day -= daysSinceMonday(wall)
	case "month", "mon", "mm":
		day = 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "year", "yyyy", "yy":
		month, day = time.January, 1
	default:
		return start, false
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC), true
}

var truncatedTo = map[string]time.Duration{
	"microsecond": time.Microsecond, "millisecond": time.Millisecond, "second": time.Second,
	"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour, "dd": 24 * time.Hour,
}

func prepareDateTrunc(env expr.Env, _ expr.Call) wordFunc {
	return func(r *expr.Row) (int64, error) {
		unit := strings.ToLower(string(r.Bytes(0)))
		if size, ok := truncatedTo[unit]; ok {
			return moveClock(r.Int(1), env.Location(), func(wall time.Time) time.Time { return wall.Truncate(size) })
		}
		start, ok := startOfPeriod(wallTime(r.Int(1), env.Location()), unit)
		if !ok {
			return 0, errNoValue
		}
		return exactMicros(instantOf(start, env.Location()))
	}
}
