package runner_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// The clock that bounds a regular expression's time stops by itself, a few seconds after the last match.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

func prepare(t *testing.T, name string, set map[string]string) *scenarios.Prepared {
	t.Helper()
	s, err := scenarios.Load(name, set)
	require.NoError(t, err)
	p, err := s.Prepare(t.Context(), scenarios.Options{DataDir: t.TempDir()})
	require.NoError(t, err)
	return p
}

func run(t *testing.T, engine runner.Engine, p *scenarios.Prepared, repeat int) *runner.Scenario {
	t.Helper()
	result, err := runner.Run(t.Context(), engine, p, runner.Options{Repeat: repeat})
	require.NoError(t, err)
	return result
}

var small = map[string]string{"rows": "20k"}

func TestEveryBuiltinPassesItsOwnChecks(t *testing.T) {
	for _, name := range scenarios.Builtin() {
		for _, s := range run(t, &local.Engine{}, prepare(t, name, small), 1).Strategies {
			assert.True(t, s.Answer.Matches, "%s %s: %s", name, s.Name, s.Answer.Problem)
		}
	}
}

func TestAWrongStrategyGetsNoSpeedup(t *testing.T) {
	for name, spoil := range map[string]func(p *scenarios.Prepared) plan.Node{
		"map-join": func(p *scenarios.Prepared) plan.Node {
			columns := plan.Keep(p.Arms[1].Plan.Fields())
			columns[0].Expr = expr.As(expr.Int(1), columns[0].Expr.Type())
			return plan.Select(p.Arms[1].Plan, columns...)
		},
		"cluster-by": func(p *scenarios.Prepared) plan.Node { return plan.Inputs(p.Arms[1].Plan)[0] },
		"sampling":   func(p *scenarios.Prepared) plan.Node { return p.Promise.Population },
	} {
		p := prepare(t, name, small)
		p.Arms[1].Plan = spoil(p)
		result := run(t, &local.Engine{}, p, 1)
		require.Equal(t, result.Strategies[1:2], result.Differing(), name)
		assert.Nil(t, result.Strategies[1].Speedup)
	}
}

func TestOutOfMemoryIsAResult(t *testing.T) {
	result := run(t, &local.Engine{Workers: 1, Memory: 24 << 20}, prepare(t, "oversized-broadcast", map[string]string{"rows": "400k"}), 1)
	assert.Equal(t, []bool{true, false}, []bool{result.Strategies[0].OutOfMemory, result.Strategies[1].OutOfMemory})
	assert.Equal(t, "shuffle-join", result.Recommended)
}

func TestWithoutSkewTheFixesAreTheNaivePlan(t *testing.T) {
	result := run(t, &local.Engine{}, prepare(t, "skew-join", map[string]string{"rows": "50k", "hot": "0"}), 1)
	assert.Equal(t, []string{"naive", "naive"}, []string{result.Strategy("salt").SameAs, result.Strategy("split-hot").SameAs})
}

// clocked gives each plan a fixed time, and a little more at each run.
type clocked struct {
	seconds map[plan.Node]float64
	order   []plan.Node
}

func (*clocked) Name() string { return "clocked" }

func (c *clocked) Run(_ context.Context, job runner.Job) (*runner.Execution, error) {
	c.order = append(c.order, job.Plan)
	seconds := c.seconds[job.Plan] + float64(len(c.order))/1e6
	return &runner.Execution{WallSeconds: seconds, Stages: []runner.Stage{{Kind: runner.Map, Tasks: []runner.Task{{Seconds: seconds}}}}}, nil
}

func TestAFixMustBeatTheDefaultSignificantlyAndByATenth(t *testing.T) {
	p := prepare(t, "group-by", small) // naive, map-side (the default) and two-stage
	p.Arms[2].Unavailable = ""
	for _, c := range []struct {
		seconds float64
		repeat  int
		want    string
	}{{0.95, 6, "map-side"}, {0.8, 6, "two-stage"}, {0.8, 2, "map-side"}} {
		naive, unaided, fix := p.Arms[0].Plan, p.Arms[1].Plan, p.Arms[2].Plan
		engine := &clocked{seconds: map[plan.Node]float64{naive: 4, unaided: 1, fix: c.seconds}}
		result := run(t, engine, p, c.repeat)
		assert.Equal(t, c.want, result.Recommended)
		assert.InEpsilon(t, 4/c.seconds, *result.Strategies[2].Speedup, 1e-3)
		assert.Equal(t, []plan.Node{naive, unaided, fix, naive}, engine.order[:4])
	}
}

func TestSchedule(t *testing.T) {
	stage := func(inputs []int, seconds ...float64) (s runner.Stage) {
		for _, each := range seconds {
			s.Inputs, s.Tasks = inputs, append(s.Tasks, runner.Task{Seconds: each})
		}
		return s
	}
	stages := []runner.Stage{stage(nil, 2, 2, 2), stage(nil, 1), stage([]int{0, 1}, 1, 1, 5)}
	for slots, want := range map[int]float64{1: 14, 2: 10, 3: 8, 4: 7, 1000: 7} {
		assert.Equal(t, want, runner.Schedule(stages, slots), slots)
	}
}
