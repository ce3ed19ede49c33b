package parquetio

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
)

// Spark 2 counted days in the Julian calendar until October 1582, and took every zone to have had its present standard
// offset until 1900. Later versions use the Gregorian calendar and local mean time throughout. They rebase old values:
// each keeps the date and the clock time that it was written with.
const (
	firstGregorianDay = -141427 // 1582-10-15
	firstAgreedMicros = -2208988800e6
	lastRebasedYear   = 1900
)

// A legacyCalendar is that of one file.
type legacyCalendar struct {
	zone string // the writer's; files from before Spark 3.2 do not record it, and are read in UTC

	once     sync.Once
	location *time.Location
	standard int64 // the zone's present offset, in microseconds
	err      error
}

// rebase changes dates or timestamps in place. It does nothing if c is nil.
func (c *legacyCalendar) rebase(v *batch.Vector) error {
	switch {
	case c == nil:
	case v.Type.Kind == batch.Date:
		for i, day := range v.Words {
			if day < firstGregorianDay {
				v.Words[i] = rebaseDay(day)
			}
		}
	default:
		for i, micros := range v.Words {
			if micros >= firstAgreedMicros {
				continue
			}
			if c.once.Do(c.loadZone); c.err != nil {
				return c.err
			}
			v.Words[i] = c.rebaseMicros(micros)
		}
	}
	return nil
}

// rebaseDay gives the Gregorian day with the same year, month and day as a Julian one.
// February 29 of a year that only the Julian calendar has as a leap year becomes March 1.
func rebaseDay(day int64) int64 {
	const julianMarchOfYear0, daysInFourYears = -719470, 4*365 + 1
	// With years that start in March, the leap day is the last of every four years.
	sinceStart := day - julianMarchOfYear0
	year := batch.FloorDiv(4*sinceStart+3, daysInFourYears)
	dayOfYear := sinceStart - batch.FloorDiv(year*daysInFourYears, 4)
	return time.Date(int(year), time.March, 1+int(dayOfYear), 0, 0, 0, 0, time.UTC).Unix() / 86400
}

func (c *legacyCalendar) rebaseMicros(micros int64) int64 {
	local := micros + c.standard
	if day := batch.FloorDiv(local, microsPerDay); day < firstGregorianDay {
		local += (rebaseDay(day) - day) * microsPerDay
	}
	clock := time.UnixMicro(local).UTC()
	year, month, day := clock.Date()
	return time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), c.location).UnixMicro()
}

var fixedZone = regexp.MustCompile(`^(GMT|UTC|UT|Z|)(?:([-+]\d\d?):?(\d\d)?)?$`)

func (c *legacyCalendar) loadZone() {
	if m := fixedZone.FindStringSubmatch(c.zone); m != nil {
		c.location = time.UTC
		if m[1] == "GMT" && m[2] != "" { // Java's old calendar reads any other spelling of an offset as UTC.
			hours, _ := strconv.Atoi(m[2]) // The pattern allows only digits, or nothing for 0.
			minutes, _ := strconv.Atoi(m[2][:1] + m[3])
			c.location = time.FixedZone(c.zone, 3600*hours+60*minutes)
		}
	} else if c.location, c.err = calendar.ParseZone(c.zone); c.err != nil {
		c.err = fmt.Errorf("it has timestamps from before 1900 in Spark's legacy calendar, and their time zone %q is unknown", c.zone)
		return
	}
	// Whichever half of the year has summer time, the other has the lesser offset.
	const year = 2036
	_, january := time.Date(year, time.January, 1, 0, 0, 0, 0, c.location).Zone()
	_, july := time.Date(year, time.July, 1, 0, 0, 0, 0, c.location).Zone()
	c.standard = int64(min(january, july)) * 1e6
}
