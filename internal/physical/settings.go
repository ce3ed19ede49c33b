package physical

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// settings are the engine's settings that the planner heeds.
type settings struct {
	reducers       int   // 0 if the job does not say
	broadcastLimit int64 // in bytes; below 0, only a hint or the lack of a key makes a broadcast
}

func readSettings(t target.Target, given map[string]string) (settings, error) {
	r := &settingReader{given: given}
	if t.IsSpark() {
		s := settings{
			reducers:       r.reducers("spark.sql.shuffle.partitions"),
			broadcastLimit: r.size("spark.sql.autoBroadcastJoinThreshold", t.BroadcastLimit()),
		}
		return s, r.err
	}
	var s settings
	for _, name := range []string{"mapred.reduce.tasks", "mapreduce.job.reduces"} {
		if r.whole(name, -1) > 0 { // Otherwise Hive chooses.
			s.reducers = r.reducers(name)
		}
	}
	s.broadcastLimit = r.mapJoinLimit(t)
	return s, r.err
}

// A settingReader keeps the first error.
type settingReader struct {
	given map[string]string
	err   error
}

func (r *settingReader) fail(name, wanted string) {
	if r.err == nil {
		r.err = fmt.Errorf("%s is set to %q; it must be %s", name, r.given[name], wanted)
	}
}

func (r *settingReader) lookup(name string) (string, bool) {
	value, ok := r.given[name]
	return strings.ToLower(strings.TrimSpace(value)), ok
}

func (r *settingReader) whole(name string, otherwise int64) int64 {
	value, ok := r.lookup(name)
	if !ok {
		return otherwise
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		r.fail(name, "a whole number")
	}
	return n
}

func (r *settingReader) reducers(name string) int {
	_, ok := r.lookup(name)
	n := r.whole(name, 0)
	if ok && (n < 1 || n > target.MaxReducers) {
		r.fail(name, "from 1 to "+text.Comma(target.MaxReducers))
	}
	return int(n)
}

// enabled reads a switch that is on by default.
func (r *settingReader) enabled(name string) bool {
	value, ok := r.lookup(name)
	if ok && value != "true" && value != "false" {
		r.fail(name, "true or false")
	}
	return value != "false"
}

var sizePattern = regexp.MustCompile(`^(-?\d+)([kmgtp]?)b?$`)

// size reads bytes as Spark writes them, where each unit is 1,024 of the one before.
func (r *settingReader) size(name string, otherwise int64) int64 {
	value, ok := r.lookup(name)
	if !ok {
		return otherwise
	}
	const wanted = "a size such as 10485760 or 10MB, or -1"
	parts := sizePattern.FindStringSubmatch(value)
	if parts == nil {
		r.fail(name, wanted)
		return 0
	}
	unit := int64(1)
	if parts[2] != "" {
		unit <<= 10 * (1 + strings.Index("kmgtp", parts[2]))
	}
	n, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil || n > math.MaxInt64/unit {
		r.fail(name, wanted)
	}
	return max(n, -1) * unit
}

// mapJoinLimit is the size up to which Hive holds a table in memory. On MapReduce, either of two limits lets it.
func (r *settingReader) mapJoinLimit(t target.Target) int64 {
	limit := r.whole("hive.auto.convert.join.noconditionaltask.size", target.HiveTez.BroadcastLimit())
	if t != target.HiveTez {
		if !r.enabled("hive.auto.convert.join.noconditionaltask") {
			limit = -1
		}
		limit = max(limit, r.whole("hive.mapjoin.smalltable.filesize", t.BroadcastLimit()))
	}
	if !r.enabled("hive.auto.convert.join") {
		return -1
	}
	return limit
}

// Reducers is the number that a statement's settings ask for, or 0 if they ask for none.
func Reducers(out *plan.Output) int {
	s, _ := readSettings(out.Session.Target, out.Settings) // Plan reports a setting that is malformed.
	return s.reducers
}
