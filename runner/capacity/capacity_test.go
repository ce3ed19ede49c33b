package capacity

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

func scenarioOf(stages ...runner.Stage) *runner.Scenario {
	return &runner.Scenario{
		Name: "s", Engine: runner.Local, Slots: 4, Reducers: len(stages[len(stages)-1].Tasks),
		Strategies: []*runner.Strategy{{Name: "naive", Stages: stages, Answer: runner.Answer{Matches: true}}},
	}
}

func planOf(t testing.TB, s *runner.Scenario, opts Options) *Scenario {
	t.Helper()
	plan, err := New(t.Context(), &runner.Results{Scenarios: []*runner.Scenario{s}}, opts)
	require.NoError(t, err)
	return plan.Scenarios[0]
}

// skewed is four map tasks of 1 s, and then reducers of 6, 1, 1 and 1 s.
func skewed() *runner.Scenario {
	task := func(seconds int64, keys ...string) runner.Task {
		return runner.Task{RowsIn: 100 * seconds, RowsOut: 100, Seconds: float64(seconds), HeldBytes: seconds << 20, HotKeys: keys}
	}
	return scenarioOf(
		runner.Stage{Kind: runner.Map, Tasks: slices.Repeat([]runner.Task{task(1)}, 4), BroadcastBytes: 3 << 20},
		runner.Stage{Kind: runner.Reduce, Inputs: []int{0}, Tasks: []runner.Task{task(6, "'hot'"), task(1), task(1), task(1)}})
}

func TestFiguresWorkedOutByHand(t *testing.T) {
	plan := planOf(t, skewed(), Options{Slots: []int{1, 2, 1000}, Growth: []float64{1, 10}, Deadline: 8, Price: 3600, TaskMemory: 60 << 20})
	s := plan.Strategies[0]
	var seconds []float64
	for _, p := range s.Points {
		seconds = append(seconds, p.Seconds)
	}
	assert.InDeltaSlice(t, []float64{13, 8, 7, 130, 80, 61}, seconds, 1e-9)
	assert.Equal(t, []float64{13.0 / 16, 16}, []float64{s.Points[1].Utilisation, *s.Points[1].Cost})
	assert.Equal(t, []int{2, 4}, []int{*s.MinSlots, s.Outlooks[0].UsefulSlots})
	assert.Nil(t, s.Outlooks[1].MinSlots)
	assert.Equal(t, []string{"'hot'"}, s.Outlooks[0].FloorKeys)
	assert.InDeltaSlice(t, []float64{10, 20}, []float64{*s.TaskLimit, *s.BroadcastLimit}, 0.02)
	assert.Contains(t, plan.Verdict[0], "Times are relative")
}

func TestSortsAndExplodingJoinsGrowFasterThanTheirInput(t *testing.T) {
	const rows = 1 << 20
	for want, work := range map[float64]runner.Work{
		1024:           {},
		1024 * 30 / 20: {runner.SortedRows: rows}, // n log n, from 2^20 rows to 2^30
		// Three of the four joined rows come from keys that repeat on both sides.
		1024*0.25 + 1024*1024*0.75: {runner.MergedRows: rows, runner.JoinedRows: 4 * rows},
	} {
		stage := runner.Stage{Kind: runner.Reduce, Tasks: []runner.Task{{RowsIn: rows, Seconds: 1, Work: work}}}
		plan := planOf(t, scenarioOf(stage), Options{Slots: []int{1}, Growth: []float64{1024}})
		assert.InEpsilon(t, want, plan.Strategies[0].Points[0].Seconds, 1e-3)
	}
}

func TestMinSlotsIsTheFewestThatMeetTheDeadline(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 50 {
		stage := runner.Stage{Kind: runner.Map, Tasks: make([]runner.Task, 1+r.IntN(300))}
		for i := range stage.Tasks {
			stage.Tasks[i].Seconds = r.ExpFloat64()
		}
		deadline := 20 * r.Float64()
		want := -1
		for slots := len(stage.Tasks); slots > 0 && runner.Schedule([]runner.Stage{stage}, slots) <= deadline; slots-- {
			want = slots
		}
		assert.Equal(t, want, *cmp.Or(planOf(t, scenarioOf(stage), Options{Deadline: deadline, Growth: []float64{1}}).Strategies[0].MinSlots, new(-1)))
	}
}

func TestFewReducersOnManySlotsAreToldToMultiply(t *testing.T) {
	even := runner.Stage{Kind: runner.Reduce, Tasks: slices.Repeat([]runner.Task{{RowsIn: 10, Seconds: 10}}, 4)}
	m := newModel(scenarioOf(even), scenarioOf(even).Strategies[0], nil)
	assert.Equal(t, 40, *m.bestReducers(1, Point{Slots: 40, Seconds: 10}))
	assert.Equal(t, 4, *m.bestReducers(1, Point{Slots: 4, Seconds: 10}))
}

func measured(t *testing.T, rows int, query string) *runner.Scenario {
	t.Helper()
	const table = "{rows: %d, files: %d, columns: [{name: k, keys: 1M, exact: true, hot: [{value: 0, share: 10%%}]}]}"
	s, err := scenarios.Parse(fmt.Appendf(nil, "tables: {a: "+table+", b: "+table+"}\nsettings: {reducers: 8}\nquery: {from: a, %s}", rows, rows/2000, rows, rows/2000, query), "s", nil)
	require.NoError(t, err)
	p, err := s.Prepare(t.Context(), scenarios.Options{DataDir: t.TempDir(), Only: []string{scenarios.Naive}})
	require.NoError(t, err)
	result, err := runner.Run(t.Context(), &local.Engine{}, p, runner.Options{Repeat: 1})
	require.NoError(t, err)
	return result
}

// With costs in place of clocks, a forecast can be held to a real run at the larger size.
func TestGrowthMatchesARunAtThatSize(t *testing.T) {
	c := &Cluster{Seconds: map[runner.Unit]float64{MapTasks: 500, runner.WrittenRows: 1, runner.JoinedRows: 1, runner.SortedRows: 5}}
	for _, query := range []string{"join: {table: b, on: k}", "cluster_by: [k]"} {
		small, large := measured(t, 4000, query), measured(t, 20_000, query)
		for _, slots := range []int{1, 100} {
			assert.InEpsilon(t, c.Forecast(large, large.Strategies[0], 1, slots), c.Forecast(small, small.Strategies[0], 5, slots), 0.02, query)
		}
	}
}

func TestFitRecoversKnownCosts(t *testing.T) {
	r, units, want := rand.New(rand.NewPCG(1, 1)), taskUnits[:4], []float64{0.01, 0, 3e-9, 2e-8}
	var equations []equation
	for range 20 {
		e := equation{amounts: map[runner.Unit]float64{}, scale: 1}
		for i, unit := range units {
			e.amounts[unit] = r.Float64() * []float64{100, 100, 1e8, 1e7}[i]
			e.seconds += e.amounts[unit] * want[i]
		}
		equations = append(equations, e)
	}
	got := map[runner.Unit]float64{}
	solve(equations, units, got)
	for i, unit := range units {
		assert.InDelta(t, want[i], got[unit], 1e-12)
	}
}

func BenchmarkHundredThousandTasks(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	stages := []runner.Stage{{Kind: runner.Map}, {Kind: runner.Reduce, Inputs: []int{0}}}
	for i := range 100_000 {
		stages[i%2].Tasks = append(stages[i%2].Tasks, runner.Task{RowsIn: 1000, RowsOut: 1000, HeldBytes: 1000, Seconds: r.ExpFloat64()})
	}
	for b.Loop() {
		planOf(b, scenarioOf(stages...), Options{Slots: []int{100, 1000, 10_000}, Deadline: 600})
	}
}
