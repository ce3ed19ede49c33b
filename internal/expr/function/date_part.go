package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
)

func init() {
	register(timeGroup,
		Entry{
			Function: expr.Function{Name: "extract"},
			Usage:    "field FROM source", Min: 2, Max: 2, Rewrite: rewriteExtract, OnHive: true,
		},
		Entry{
			Function: expr.Function{Name: "date_part"},
			Usage:    "field, source", Aliases: []string{"datepart"}, Min: 2, Max: 2, Rewrite: rewriteExtract,
		},
	)
}

// An extractField is a field that extract and date_part know.
type extractField struct {
	names    []string // the usual one first
	function string   // what gives the same for a date or a timestamp, if anything does
}

var extractFields = []extractField{
	{[]string{"year", "y", "years", "yr", "yrs"}, "year"},
	{[]string{"yearofweek"}, ""},
	{[]string{"quarter", "qtr"}, "quarter"},
	{[]string{"month", "mon", "mons", "months"}, "month"},
	{[]string{"week", "w", "weeks"}, "weekofyear"},
	{[]string{"day", "d", "days"}, "day"},
	{[]string{"dayofweek", "dow"}, "dayofweek"},
	{[]string{"dayofweek_iso", "dow_iso"}, ""},
	{[]string{"doy"}, "dayofyear"},
	{[]string{"hour", "h", "hours", "hr", "hrs"}, "hour"},
	{[]string{"minute", "m", "min", "mins", "minutes"}, "minute"},
	{[]string{"second", "s", "sec", "seconds", "secs"}, ""},
}

func findExtractField(name string) (extractField, error) {
	var known []string
	for _, field := range extractFields {
		if slices.Contains(field.names, strings.ToLower(name)) {
			return field, nil
		}
		known = append(known, field.names[0])
	}
	return extractField{}, text.Unknown("field", name, known)
}

func rewriteExtract(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	if t := args[0].Type(); !isString(t) && t.Kind != batch.Null {
		return nil, fmt.Errorf("the field must be a string, not %s", t)
	}
	args = slices.Clone(args)
	name, err := constantArgument(s, args, 0, stringType)
	if err != nil || name.Null {
		return expr.Literal{Value: batch.NullOf(doubleType)}, err
	}
	field, err := findExtractField(name.Bytes)
	switch {
	case err != nil:
		return nil, err
	case !s.Target.IsSpark() && !strings.EqualFold(name.Bytes, field.names[0]):
		return nil, fmt.Errorf("in Hive the field %s is written %s", name.Bytes, field.names[0])
	case !s.Target.IsSpark() && field.names[0] == "second":
		return Lookup("second").Call(s, args[1])
	case field.function != "" && !args[1].Type().Interval():
		return Lookup(field.function).Call(s, args[1])
	}
	return otherDatePart.Call(s, expr.Literal{Value: batch.Str(field.names[0])}, args[1])
}

// otherDatePart computes the fields that have no function of their own. It is given a field's usual name.
var otherDatePart = onTime("date_part", "field, source", 2, 2, bindOtherDatePart, computeOtherDatePart)

var secondsType = batch.DecimalType(8, 6)

// An intervalField is the part of an interval that is counted in size, and carries over at limit, if it has one.
type intervalField struct {
	unit        batch.Unit
	size, limit int64
	result      batch.Type
}

var intervalFields = map[string]intervalField{
	"year":   {batch.Year, 12, 0, intType},
	"month":  {batch.Month, 1, 12, batch.Int8.Type()},
	"day":    {batch.Day, calendar.Day, 0, intType},
	"hour":   {batch.Hour, calendar.Hour, 24, batch.Int8.Type()},
	"minute": {batch.Minute, calendar.Minute, 60, batch.Int8.Type()},
	"second": {batch.Second, 1, calendar.Minute, secondsType},
}

func bindOtherDatePart(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	name, source := literalText(args[0]), args[1].Type()
	if source.Interval() {
		field, ok := intervalFields[name]
		if !ok || field.unit < source.From || field.unit > source.To {
			return nil, intType, fmt.Errorf("an %s has no field %s", source, name)
		}
		return args, field.result, nil
	}
	if name == "second" {
		return takes(secondsType, stringType, keepingNTZ(args[1]))(s, args)
	}
	return takes(intType, stringType, dateType)(s, args)
}

func computeOtherDatePart(c *invocation) error {
	if c.Args[1].Type.Interval() {
		field := intervalFields[string(c.Bytes(0))]
		count := c.Int(1) / field.size
		if field.limit > 0 {
			count %= field.limit
		}
		return c.putWord(count)
	}
	switch string(c.Bytes(0)) {
	case "second":
		_, clock := calendar.Split(c.local(1))
		return c.putWord(clock % calendar.Minute)
	case "yearofweek":
		year, _ := midnight(c.Int(1)).ISOWeek()
		return c.putInt(year)
	}
	return c.putInt(daysSinceMonday(midnight(c.Int(1))) + 1)
}
