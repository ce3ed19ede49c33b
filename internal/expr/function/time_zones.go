package function

import (
	"fmt"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
	"github.com/skewscope/skewscope/internal/expr"
)

// These are the functions that name a zone, or read the session's zone and clock.
func init() {
	bindShift := byEngine(takes(timestampType, timestampType, stringType), bindHiveZoneShift)
	register(timeGroup,
		onTime("from_utc_timestamp", "timestamp, zone", 2, 2, bindShift, fromUTC).alsoOnHive(),
		onTime("to_utc_timestamp", "timestamp, zone", 2, 2, bindShift, toUTC).alsoOnHive(),
		onTime("convert_timezone", "[from zone, ]to zone, timestamp_ntz", 2, 3, bindConvertZone, convertZone),
		onTime("current_timestamp", "", 0, 0, takes(timestampType), currentTimestamp).alsoOnHive(),
		onTime("current_date", "", 0, 0, takes(dateType), currentDate).alsoOnHive(),
		onTime("current_timezone", "", 0, 0, takes(stringType), currentZone),
	)
	registerSparkName("now", "current_timestamp")
	registerSparkName("curdate", "current_date")
}

func currentTimestamp(c *invocation) error {
	if c.onHive() {
		return c.putWord(c.env.Now.UnixMilli() * 1000)
	}
	return c.putWord(c.env.Now.UnixMicro())
}

func currentDate(c *invocation) error {
	return c.putDate(calendar.Days(c.env.Now.In(c.env.Location()).Date()))
}

func currentZone(c *invocation) error { return c.putPart([]byte(c.env.Location().String())) }

func bindHiveZoneShift(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if t := args[0].Type(); t.Numeric() || t == boolType {
		return nil, timestampType, fmt.Errorf("how Hive reads a %s as a timestamp here is not modelled; cast it", t)
	}
	return args, timestampType, castArgs(s, args, timestampType, stringType)
}

// zone reads an argument that names a time zone.
func (c *invocation) zone(arg int) (*time.Location, error) {
	zone, err := calendar.ParseZone(string(c.Bytes(arg)))
	if c.onHive() && (err != nil || !hiveZonePattern.Match(c.Bytes(arg))) {
		return nil, c.refuses(fmt.Sprintf("the zone %q", c.Bytes(arg)))
	}
	if c.onHive() && c.Int(0) < hiveFirstZoned {
		return nil, c.refuses("a time before 1901")
	}
	if err != nil {
		return nil, c.fails("INVALID_TIMEZONE", err.Error())
	}
	return zone, nil
}

// hiveFirstZoned is safely after 1900, before which Hive knows nothing of a zone's history.
var hiveFirstZoned = calendar.Days(1901, time.January, 1) * calendar.Day

func fromUTC(c *invocation) error {
	zone, err := c.zone(1)
	if err != nil {
		return err
	}
	return c.putWord(calendar.ToLocal(c.Int(0), zone))
}

func toUTC(c *invocation) error {
	zone, err := c.zone(1)
	if err != nil {
		return err
	}
	if c.onHive() { // Of a time that the clocks show twice, Hive takes the second.
		return c.putWord(calendar.Move(c.Int(0)+calendar.Day, c.Int(0), zone))
	}
	return c.putWord(calendar.ToInstant(c.Int(0), zone))
}

func bindConvertZone(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	params := []batch.Type{stringType, stringType, ntzType}
	return takes(ntzType, params[len(params)-len(args):]...)(s, args)
}

func convertZone(c *invocation) (err error) {
	from, last := c.env.Location(), len(c.Args)-1
	if last == 2 {
		if from, err = c.zone(0); err != nil {
			return err
		}
	}
	to, err := c.zone(last - 1)
	if err != nil {
		return err
	}
	return c.putWord(calendar.ToLocal(calendar.ToInstant(c.Int(last), from), to))
}
