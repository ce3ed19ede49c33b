package capacity

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/internal/yamlfile"
	"github.com/skewscope/skewscope/runner"
)

// A Cluster is what work costs on one Spark cluster: the contents of cluster.yaml.
type Cluster struct {
	Format int    `yaml:"format" json:"format"`
	Engine string `yaml:"engine" json:"engine"`
	Slots  int    `yaml:"slots"  json:"slots"` // that it had when it was calibrated
	// Seconds has a cost for each runner.Unit, and for each of the overheads below.
	Seconds map[runner.Unit]float64 `yaml:"seconds" json:"seconds"`
	Error   FitError                `yaml:"error"   json:"error"`
}

// FitError is how far the fit is from each run's wall time when that run is left out of it, as shares of that time.
type FitError struct {
	Median float64 `yaml:"median" json:"median"`
	Worst  float64 `yaml:"worst"  json:"worst"`
}

// The overheads, and work that the executor does not count itself.
const (
	MapTasks      runner.Unit = "map_tasks"
	ReduceTasks   runner.Unit = "reduce_tasks"
	MissedRows    runner.Unit = "missed_rows" // probed against a broadcast that is too large for the cache
	Queries       runner.Unit = "queries"
	Stages        runner.Unit = "stages"
	BroadcastRows runner.Unit = "broadcast_rows" // Spark builds a broadcast once, before the stage that uses it.
)

var (
	taskUnits = []runner.Unit{
		MapTasks, ReduceTasks, runner.ScannedValues, runner.ScannedBytes, runner.WrittenRows, runner.WrittenBytes, runner.WrittenBlocks,
		runner.ReadRows, runner.ReadBytes, runner.GroupedRows, runner.Groups, runner.MergedRows, runner.ProbedRows, runner.JoinedRows,
		runner.SortedRows, runner.WindowedRows, MissedRows,
	}
	delayUnits = []runner.Unit{Queries, Stages, BroadcastRows}
)

// ReadCluster opens a cluster.yaml.
func ReadCluster(path string) (*Cluster, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	c := &Cluster{}
	if err = yamlfile.Decode(data, nil, Format, c); err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Cluster) check() error {
	const hour = 3600
	units := slices.Concat(taskUnits, delayUnits)
	for _, unit := range units {
		if cost, given := c.Seconds[unit]; !given || !(cost >= 0 && cost < hour) {
			return fmt.Errorf("not a cluster file, or damaged: it needs the seconds for %s, from 0 to %d", unit, hour)
		}
	}
	for _, unit := range slices.Sorted(maps.Keys(c.Seconds)) {
		if !slices.Contains(units, unit) {
			return text.Unknown("unit of work", string(unit), nil)
		}
	}
	if !(c.Error.Median >= 0 && c.Error.Worst > 0) {
		return errors.New("damaged: it lacks the fit's error")
	}
	return nil
}

// YAML is the cluster as a file.
func (c *Cluster) YAML() (string, error) { return yamlfile.Marshal(c) }
