package calendar

import (
	"time"

	"github.com/skewscope/skewscope/internal/batch"
)

// Lengths of time, in microseconds.
const (
	Second int64 = 1_000_000
	Minute       = 60 * Second
	Hour         = 60 * Minute
	Day          = 24 * Hour
)

// Offset is how far the zone's clocks are ahead of UTC at an instant, in microseconds.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * Second
}

// ToLocal is what the zone's clocks show at an instant.
func ToLocal(instant int64, zone *time.Location) int64 { return instant + Offset(instant, zone) }

// ToInstant is when the zone's clocks show a local time. If they show it twice, it is the first time.
// If they skip it, it moves forward by the length of the gap.
func ToInstant(local int64, zone *time.Location) int64 {
	before, after := Offset(local-Day, zone), Offset(local+Day, zone)
	if before != after && Offset(local-before, zone) != before && Offset(local-after, zone) == after {
		return local - after
	}
	return local - before
}

// Move is ToInstant for a local time that was computed from an instant. It keeps that instant's offset if it can.
func Move(from, local int64, zone *time.Location) int64 {
	offset := Offset(from, zone)
	if Offset(local-offset, zone) == offset {
		return local - offset
	}
	return ToInstant(local, zone)
}

// Days numbers a date from 1970-01-01. A month or a day out of range carries over.
func Days(year int, month time.Month, day int) int64 {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400
}

// Date is the reverse of Days.
func Date(days int64) (year int, month time.Month, day int) {
	return time.Unix(days*86400, 0).UTC().Date()
}

// Split cuts a local time into its date and the microseconds since midnight.
func Split(local int64) (days, clock int64) {
	days = batch.FloorDiv(local, Day)
	return days, local - days*Day
}

// AddMonths moves a date. A day that the new month lacks becomes its last.
func AddMonths(days, months int64) int64 {
	year, month, day := Date(days)
	month += time.Month(months)
	return min(Days(year, month, day), Days(year, month+1, 0))
}
