package function

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
)

func init() {
	register(timeGroup,
		onTime("timestampadd", "unit, count, timestamp", 3, 3, bindTimestampAdd, timestampAdd),
		onTime("timestampdiff", "unit, start, end", 3, 3, bindTimestampDiff, timestampDiff),
	)
}

// A timeStep is a length of time. Months and days are those of the calendar, and microseconds are time that passes.
type timeStep struct{ months, days, micros int64 }

var timeUnits = map[string]timeStep{
	"MICROSECOND": {micros: 1}, "MILLISECOND": {micros: 1000}, "SECOND": {micros: calendar.Second},
	"MINUTE": {micros: calendar.Minute}, "HOUR": {micros: calendar.Hour},
	"DAY": {days: 1}, "DAYOFYEAR": {days: 1}, "WEEK": {days: 7},
	"MONTH": {months: 1}, "QUARTER": {months: 3}, "YEAR": {months: 12},
}

// foldUnit replaces the first argument by a key of timeUnits.
func foldUnit(s expr.Session, args []expr.Expr) (string, error) {
	name, err := foldName(s, args, 0)
	if err != nil {
		return "", err
	}
	unit := strings.ToUpper(name)
	if _, ok := timeUnits[unit]; !ok {
		return "", text.Unknown("unit", name, slices.Sorted(maps.Keys(timeUnits)))
	}
	args[0] = expr.Literal{Value: batch.Str(unit)}
	return unit, nil
}

func bindTimestampAdd(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := keepingNTZ(args[2])
	if _, err := foldUnit(s, args); err != nil {
		return nil, t, err
	}
	return takes(t, stringType, longType, t)(s, args)
}

func bindTimestampDiff(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	unit, err := foldUnit(s, args)
	if err != nil {
		return nil, longType, err
	}
	if unit == "DAYOFYEAR" {
		return nil, longType, errors.New("it cannot count in DAYOFYEAR; write DAY")
	}
	return takes(longType, stringType, timestampType)(s, args)
}

// from moves an instant by count steps. ok is false past the range of a timestamp.
func (step timeStep) from(instant, count int64, zone *time.Location) (moved int64, ok bool) {
	months, monthsFit := addProduct(0, count, step.months)
	days, daysFit := addProduct(0, count, step.days)
	micros, microsFit := addProduct(0, count, step.micros)
	switch {
	case !monthsFit || !daysFit || !microsFit || months != int64(int32(months)):
		return 0, false
	case months != 0:
		return expr.PlusMonths(instant, months, zone)
	}
	return expr.PlusDays(instant, days, micros, zone)
}

func timestampAdd(c *invocation) error {
	moved, ok := timeUnits[string(c.Bytes(0))].from(c.Int(2), c.Int(1), c.zoneOf(c.Out.Type))
	if !ok {
		return c.timestampOverflow()
	}
	return c.putWord(moved)
}

// timestampDiff counts whole units between two local times.
func timestampDiff(c *invocation) error {
	unit := timeUnits[string(c.Bytes(0))]
	if unit.months == 0 {
		between, ok := addProduct(c.local(2), -c.local(1), 1)
		if !ok {
			return c.refuses("timestamps over 292,000 years apart")
		}
		return c.putWord(between / (unit.days*calendar.Day + unit.micros))
	}
	startDay, startClock := calendar.Split(c.local(1))
	endDay, endClock := calendar.Split(c.local(2))
	if endDay > startDay && endClock < startClock {
		endDay--
	} else if endDay < startDay && endClock > startClock {
		endDay++
	}
	const longerThanAnyMonth = 32
	position := func(days int64) int64 {
		year, month, day := calendar.Date(days)
		return int64((12*year+int(month))*longerThanAnyMonth + day)
	}
	return c.putWord((position(endDay) - position(startDay)) / longerThanAnyMonth / unit.months)
}
