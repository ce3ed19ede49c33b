package parquetio

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

func TestOldVersionsOfSparkWroteTheLegacyCalendar(t *testing.T) {
	for version, want := range map[string][2]bool{"2.4.8": {true, true}, "3.0.3": {false, true}, "3.1.0": {}, "4.1.2": {}} {
		notes := readSparkNotes([]keyValue{{"org.apache.spark.version", version}})
		assert.Equal(t, want, [2]bool{notes.legacy != nil, notes.legacyInt96 != nil}, version)
	}
	assert.Zero(t, readSparkNotes(nil))
}

// The reference counts the Julian calendar's days one by one, back from its last.
func TestRebaseDayKeepsTheDate(t *testing.T) {
	year, month, date := 1582, 10, 4
	for day := int64(firstGregorianDay - 1); year > -5; day-- {
		got := batch.Int(batch.Date, rebaseDay(day)).Time()
		want := [3]int{year, month, date}
		if month == 2 && date == 29 && year%100 == 0 && year%400 != 0 {
			want = [3]int{year, 3, 1}
		}
		if [3]int{got.Year(), int(got.Month()), got.Day()} != want {
			require.Failf(t, "a wrong day", "day %d: want %v, got %v", day, want, got)
		}
		if date--; date > 0 {
			continue
		}
		if month--; month == 0 {
			year, month = year-1, 12
		}
		date = []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
		if month == 2 && year%4 == 0 {
			date = 29
		}
	}
}

func TestAnUnknownZoneMattersOnlyBefore1900(t *testing.T) {
	calendar := &legacyCalendar{zone: "Nowhere/Known"}
	require.NoError(t, calendar.rebase(batch.Int(batch.Timestamp, firstAgreedMicros).Vector()))
	assert.ErrorContains(t, calendar.rebase(batch.Int(batch.Timestamp, firstAgreedMicros-1).Vector()), `"Nowhere/Known" is unknown`)
}
