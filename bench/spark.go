//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/capacity"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/runner/spark"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql"
	"github.com/skewscope/skewscope/synth"
)

func withServer(master string, work func(*spark.Engine)) {
	server := must(testkit.StartSpark("scripts/spark", master))
	defer server.Stop(syscall.SIGTERM)
	engine := must(spark.Connect(context.Background(), "sc://"+server.Address, server.UI))
	defer engine.Close()
	work(engine)
}

// timesOnly hides that Spark can check answers, which the engine tests do and which takes longer than the runs.
type timesOnly struct {
	runner.Engine
	scripts map[plan.Node]string
}

func (e timesOnly) Run(ctx context.Context, job runner.Job) (*runner.Execution, error) {
	job.SQL = e.scripts[job.Plan]
	return e.Engine.Run(ctx, job)
}

func onSpark(engine *spark.Engine, p *scenarios.Prepared) *runner.Scenario {
	timed := timesOnly{engine, map[plan.Node]string{}}
	for _, arm := range p.Arms {
		timed.scripts[arm.Plan] = must(p.SQL(arm, sql.Spark))
	}
	return must(runner.Run(context.Background(), timed, p, runner.Options{Repeat: min(*runs, 3), Warmup: 1}))
}

func locally(p *scenarios.Prepared) *runner.Scenario {
	return must(runner.Run(context.Background(), &local.Engine{}, p, runner.Options{Repeat: *runs, Warmup: 1}))
}

func builtin(name string, rows int64, mappers int) *scenarios.Prepared {
	s := must(scenarios.Load(name, map[string]string{"rows": fmt.Sprint(rows), "mappers": fmt.Sprint(mappers)}))
	if s.Target != "" {
		s.Target = "spark-legacy"
	}
	for _, t := range s.Tables {
		t.Files = min(synth.Count(mappers), t.Rows/50_000+1)
	}
	return must(s.Prepare(context.Background(), scenarios.Options{}))
}

// agreementSuite sets the executor's modelled speedups beside those from Spark's task times, on the same slots.
func agreementSuite() {
	names := slices.DeleteFunc(scenarios.Builtin()[:8], func(name string) bool { return !wanted("agreement/" + name) })
	if len(names) == 0 {
		return
	}
	s := sheet{title: "The executor beside Spark", header: table.Row{"scenario", "strategy", "executor", "Spark", "Spark's wall", "rows per reducer", "remark"}}
	withServer("local[*]", func(engine *spark.Engine) {
		for _, name := range names {
			p := builtin(name, *rows, scenarios.DefaultMappers)
			own, theirs := locally(p), onSpark(engine, p)
			for i, st := range own.Strategies {
				other, loads := theirs.Strategies[i], ""
				if i == 0 && own.Kind == scenarios.JoinKind && st.WorstReducer > 0 {
					loads = map[bool]string{true: "identical", false: "DIFFER"}[slices.EqualFunc(st.Busiest().Tasks, other.Busiest().Tasks, func(a, b runner.Task) bool { return a.RowsIn == b.RowsIn })]
				}
				s.rows = append(s.rows, table.Row{name, st.Name, speedup(st), speedup(other), text.Seconds(other.WallSeconds), loads, cmp.Or(st.Unavailable, other.Deviation)})
				log.Println(s.rows[len(s.rows)-1]...)
			}
			check(p.Close())
		}
	})
	s.print()
}

func speedup(s *runner.Strategy) string {
	if s.Speedup == nil {
		return "out of memory"
	}
	return text.Times(*s.Speedup)
}

// forecastSuite calibrates once, and predicts Spark's wall time for other queries from a local run at a fifth of the size.
func forecastSuite() {
	const growth, mappers = 5, 8
	if !wanted("forecast") {
		return
	}
	cases := [][2]string{
		{"group-by", "map-side"}, {"count-distinct", "group-first"}, {"map-join", "naive"}, {"map-join", "broadcast"},
		{"null-key-join", "naive"}, {"null-key-join", "bypass"}, {"skew-join", "salt"}, {"same-key-joins", "one-shuffle"},
		{"type-mismatch", "bypass"}, {"union-all", "union-first"},
	}
	only := func(c [2]string, rows int64, mappers int, run func(*scenarios.Prepared) *runner.Scenario) *runner.Scenario {
		p := builtin(c[0], rows, mappers)
		p.Arms = slices.DeleteFunc(p.Arms, func(a scenarios.Arm) bool { return a.Name != c[1] })
		result := run(p)
		check(p.Close())
		return result
	}
	var cluster *capacity.Cluster
	s := sheet{header: table.Row{"scenario", "strategy", "slots", "predicted", "measured", "error"}}
	for _, slots := range []int{2, 1} {
		withServer(fmt.Sprintf("local[%d]", slots), func(engine *spark.Engine) {
			if cluster == nil {
				cluster = must(capacity.Calibration{Engine: engine, Slots: slots, DataDir: scratch()}.Run(context.Background()))
				check(os.RemoveAll(scratch()))
				log.Println(must(cluster.YAML()))
			}
			for _, c := range cases {
				small := only(c, *rows/growth, mappers, locally)
				predicted := cluster.Forecast(small, small.Strategies[0], growth, slots)
				measured := only(c, *rows, growth*mappers, func(p *scenarios.Prepared) *runner.Scenario { return onSpark(engine, p) }).Strategies[0].WallSeconds
				s.rows = append(s.rows, table.Row{c[0], c[1], slots, text.Seconds(predicted), text.Seconds(measured), fmt.Sprintf("%+.0f%%", math.Round(100*(predicted/measured-1)))})
				log.Println(s.rows[len(s.rows)-1]...)
			}
		})
	}
	s.title = fmt.Sprintf("Forecasts. The fit's own error is %s as a rule, and %s at worst", text.Percent(cluster.Error.Median), text.Percent(cluster.Error.Worst))
	s.print()
}
