package capacity

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/sql"
	"github.com/skewscope/skewscope/synth"
)

// DefaultSuiteRows is the size of the suite's larger tables.
const DefaultSuiteRows = 12_000_000

//go:embed suite.yaml
var suiteTables []byte

// The suite varies each unit of work apart from the others. Each entry is a strategy and its query.
var suite = [][2]string{
	{"map-side", "group_by: [few], aggregates: [count(*), sum(amount), max(id)]"},
	{"map-side", "group_by: [few], aggregates: [count(note)]"},
	{"map-side", "group_by: [key], aggregates: [count(*), sum(amount)]"},
	{"group-first", "group_by: [few], aggregates: [count(distinct key)]"},
	{"naive", "join: {table: dimension, on: key}, select: [amount, weight]"},
	{"naive", "join: {table: dimension, on: key, how: left}, select: [id, few, amount, note, weight, label]"},
	{"broadcast", "join: {table: dimension, on: key}, select: [id, amount, weight, label]"},
	{"broadcast", "join: {table: pairs, on: few}, select: [id, copy]"},
	{"broadcast", "join: {table: lookup, on: few}, select: [id, amount, code]"},
	{"distribute-sort", "select: [key, amount], cluster_by: [key]"},
	{"naive", "select: [key, id, amount], window: {functions: [row_number(), lag(amount)], partition_by: [key], order_by: [id]}"},
}

// A Calibration measures a cluster.
type Calibration struct {
	Engine   runner.Engine
	Slots    int
	Rows     int64
	DataDir  string // for the suite's tables; the cluster must be able to read it
	Progress func(done, total int64)
}

// A sample is one query: its work as the executor counts it, and what Spark took.
type sample struct {
	scenario *runner.Scenario
	spark    *runner.Execution
}

// Run runs the suite on the executor and on the cluster, and fits the one's work to the other's times.
func (c Calibration) Run(ctx context.Context) (*Cluster, error) {
	rows := cmp.Or(c.Rows, DefaultSuiteRows)
	// Large tasks show the costs of rows, and warm the server up. Many small ones then show the overheads.
	sizes := []struct{ rows, mappers, reducers int64 }{{rows, 16, 32}, {rows / 24, 32, 100}}
	var samples []sample
	for i, size := range sizes {
		dir := filepath.Join(c.DataDir, strconv.Itoa(i))
		spec, err := synth.Parse(suiteTables, map[string]string{"rows": fmt.Sprint(size.rows), "files": fmt.Sprint(size.mappers)})
		if err == nil {
			_, err = synth.Write(ctx, spec, dir, synth.Options{})
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range suite {
			s, err := c.measure(ctx, dir, entry[0], fmt.Sprintf("query: {from: facts, %s}\nsettings: {mappers: %d, reducers: %d, broadcast_limit: 1GiB}\n"+
				"tables: {facts: {path: facts}, dimension: {path: dimension}, pairs: {path: pairs}, lookup: {path: lookup}}", entry[1], size.mappers, size.reducers))
			if err != nil {
				return nil, err
			}
			if samples = append(samples, s); c.Progress != nil {
				c.Progress(int64(len(samples)), int64(len(sizes)*len(suite)))
			}
		}
	}
	cluster := fit(samples, c.Slots)
	cluster.Engine, cluster.Error = c.Engine.Name(), crossValidate(samples, c.Slots)
	return cluster, nil
}

func (c Calibration) measure(ctx context.Context, dir, strategy, file string) (sample, error) {
	const warmup, repeat = 1, 3
	s, err := scenarios.Parse([]byte(file), filepath.Join(dir, "suite"), nil)
	if err != nil {
		return sample{}, err
	}
	p, err := s.Prepare(ctx, scenarios.Options{Only: []string{strategy}})
	if err != nil {
		return sample{}, err
	}
	i := slices.IndexFunc(p.Arms, func(a scenarios.Arm) bool { return a.Name == strategy })
	if i < 0 {
		return sample{}, fmt.Errorf("the suite's tables are too large for its %s query; lower --rows", strategy)
	}
	p.Arms = p.Arms[i : i+1]
	counted, err := runner.Run(ctx, &local.Engine{}, p, runner.Options{Repeat: 1})
	if err != nil {
		return sample{}, err
	}
	script, err := p.SQL(p.Arms[0], sql.Spark)
	if err != nil {
		return sample{}, err
	}
	runs := make([]*runner.Execution, warmup+repeat)
	for i := range runs {
		if runs[i], err = c.Engine.Run(ctx, runner.Job{SQL: script}); err != nil {
			return sample{}, err
		} else if runs[i].LoadsMissing != "" {
			return sample{}, errors.New("calibrating needs task times: " + runs[i].LoadsMissing + "; set --spark-ui")
		}
	}
	slices.SortFunc(runs[warmup:], func(a, b *runner.Execution) int { return cmp.Compare(a.WallSeconds, b.WallSeconds) })
	return sample{counted, runs[warmup+repeat/2]}, nil
}
