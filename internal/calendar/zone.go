// Package calendar does sums with dates and time zones as Java does them.
//
// An instant is microseconds since 1970 in UTC. A local time is the same count on a zone's wall clock.
package calendar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The machine may have no zone database.
)

// shortZones are the abbreviations that Java still reads.
var shortZones = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", //nolint:misspell // It is a zone.
	"IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo",
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
}

var (
	offsetPattern = regexp.MustCompile(`^(?:UTC|GMT|UT)?([-+])(?:(\d\d?)(?::(\d\d?)|:(\d\d):(\d\d))?|(\d\d)(\d\d)(\d\d)?)$`)
	regionPattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9/_+-]+$`)
	knownZones    sync.Map
)

// ParseZone reads what Spark takes for a time zone: a region, an offset such as +0100 or GMT+8, or a short name such as PST.
func ParseZone(name string) (*time.Location, error) {
	if zone, ok := knownZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone := findZone(name)
	if zone == nil {
		return nil, fmt.Errorf("%q is not a time zone; write it like UTC, +01:00 or Europe/Paris", name)
	}
	knownZones.Store(name, zone)
	return zone, nil
}

func findZone(name string) *time.Location {
	if long, ok := shortZones[name]; ok {
		name = long
	}
	if name == "Z" || name == "UT" || name == "UTC" || name == "GMT" {
		return time.UTC
	}
	if m := offsetPattern.FindStringSubmatch(name); m != nil {
		return fixedZone(name, m[1], m[2]+m[6], m[3]+m[4]+m[7], m[5]+m[8])
	}
	if !regionPattern.MatchString(name) || name == "Local" || strings.Contains(name, "//") {
		return nil
	}
	if _, err := time.LoadLocation(name); err != nil {
		return nil
	}
	zone, _ := time.LoadLocation(javaZone(name)) // It is the same name, or one from a fixed list.
	return zone
}

func fixedZone(name, sign string, parts ...string) *time.Location {
	const furthest = 18 * 3600
	seconds := 0
	for _, part := range parts {
		n, _ := strconv.Atoi(part) // It is digits, or nothing for 0.
		if n > 59 {
			return nil
		}
		seconds = 60*seconds + n
	}
	if seconds > furthest {
		return nil
	}
	if sign == "-" {
		seconds = -seconds
	}
	return time.FixedZone(name, seconds)
}
