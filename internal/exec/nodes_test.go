package exec_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/exec"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

func TestASeriesReachesTheEndsOfABigint(t *testing.T) {
	r := newRig(t, 0)
	r.job.Mappers = 3
	for _, c := range []struct {
		start, end, step int64
		want             []string
	}{
		{1, 8, 3, []string{"1", "4", "7"}},
		{5, 1, -2, []string{"5", "3"}},
		{5, 1, 1, []string{}},
		{math.MinInt64, math.MaxInt64, math.MaxInt64, []string{"-9223372036854775808", "-1", "9223372036854775806"}},
		{math.MaxInt64, math.MinInt64, math.MinInt64, []string{"9223372036854775807", "-1"}},
	} {
		assert.Equal(t, c.want, labels(r.run(&plan.Series{Column: bigint("id"), Start: c.start, End: c.end, Step: c.step})))
	}
}

func TestALimitStopsItsInput(t *testing.T) {
	r := newRig(t, 0)
	r.job.Mappers = 1
	endless := numbers("id", math.MaxInt64)
	assert.Equal(t, []string{"4095", "4096"}, labels(r.run(&plan.Limit{Input: endless, N: 2, Offset: 4095})))
	assert.Empty(t, r.run(&plan.Limit{Input: endless}))
	assert.Equal(t, []string{"1"}, labels(r.run(&plan.Limit{Input: &plan.Limit{Input: endless, N: 9000}, N: 1, Offset: 1})))
	assert.Equal(t, []string{"3", "4"}, labels(r.run(&plan.Limit{Input: numbers("id", 5), N: plan.NoLimit, Offset: 3})))
	assert.Len(t, r.run(&plan.Limit{Input: r.scan(r.measuredTable(50, 3)), N: 3}), 3)
}

func TestRowsWithNoColumnsAreCountedThroughASpill(t *testing.T) {
	r := newRig(t, 0)
	r.job.Memory = 2 << 20
	none := func(n plan.Node) plan.Node {
		return &plan.Exchange{Input: &plan.Project{Input: n}, Spread: plan.RoundRobin}
	}
	small := &plan.Exchange{Input: &plan.Values{Rows: []batch.Tuple{{}, {}}}, Spread: plan.Broadcast}
	pairs := &plan.Join{Inputs: [2]plan.Node{none(numbers("id", 50_000)), small}, How: target.Inner, Build: target.RightSide}
	assert.Equal(t, []string{"100000"}, labels(r.run(total(pairs, countAll))))
}

func TestAnEmptyTableStillHasATotalAndAFullJoin(t *testing.T) {
	r := newRig(t, 0)
	empty := r.scan(r.joinTable(0, 0))
	assert.Equal(t, []string{"0"}, labels(r.run(&plan.Aggregate{Input: empty, Calls: []plan.Call{countAll}})))
	for _, build := range target.Sides {
		one := plan.ShuffleBy(numbers("id", 1))
		full := &plan.Join{Inputs: [2]plan.Node{empty, one}, How: target.Full, Build: build}
		assert.Equal(t, []string{"(NULL, NULL, NULL, 0)"}, labels(r.run(full)))
	}
}

func TestExchangesFillTheirPartsEvenly(t *testing.T) {
	const rows, parts = 40_000, 8
	r := newRig(t, 0)
	r.job.Mappers = 5
	id := bigint("id")
	pairs := &plan.Join{
		Inputs: [2]plan.Node{numbers("a", 200), &plan.Exchange{Input: numbers("b", 200), Spread: plan.Broadcast}},
		How:    target.Inner, Build: target.RightSide,
	}
	for name, input := range map[string]plan.Node{
		"a join":        plan.Select(pairs, plan.Column{Name: "id", Expr: r.expr("a * 200 + b", pairs.Fields()...)}),
		"a filter":      plan.Where(numbers("id", 10*rows), r.expr("id < 40000", id)),
		"unequal tasks": &plan.Union{Inputs: []plan.Node{numbers("id", rows-500), numbers("other", 500)}},
	} {
		for _, spread := range []plan.Spread{plan.Range, plan.RoundRobin} {
			by := plan.Ascending([]batch.Field{id})
			shuffled := &plan.Exchange{Input: input, Spread: spread, Order: by, Parts: parts}
			got, result, err := r.try(&plan.Sort{Input: shuffled, By: by})
			require.NoError(t, err)
			assert.Len(t, got, rows)
			assert.Equal(t, spread == plan.Range, slices.IsSortedFunc(got, batch.Tuple.Compare), name)
			for _, task := range result.Stages[len(result.Stages)-1].Tasks {
				assert.InEpsilon(t, rows/parts, task.RowsIn, 0.5, name)
			}
		}
	}
}

func TestALongArrayIsExplodedInBatches(t *testing.T) {
	r := newRig(t, 0)
	r.job.Memory = 16 << 20 // A batch of copies of the array would have 370 MB.
	lists := total(numbers("id", 10_000), r.call("collect_list", []batch.Field{bigint("id")}, "id"))
	columns := []batch.Field{{Name: "pos", Type: batch.Int32.Type()}, bigint("col")}
	exploded := &plan.Generate{Input: lists, Func: "posexplode", Arg: expr.Ref(lists.Fields()[0]), Columns: columns}
	assert.Equal(t, []string{"10000"}, labels(r.run(total(plan.Where(exploded, r.expr("pos = col", columns...)), countAll))))
}

func output(n plan.Node, session expr.Session, names ...string) *plan.Output {
	return &plan.Output{Input: n, Names: names, Session: session}
}

func TestAStatementReadsWhatAnEarlierOneMade(t *testing.T) {
	const rows = 150_000
	t.Setenv("TMPDIR", t.TempDir())
	r := newRig(t, 0)
	r.job.Mappers, r.job.Memory = 3, 3<<20 // The rows spill.
	doubled := plan.With(numbers("id", rows), plan.Column{Name: "x", Expr: r.expr("2 * id", bigint("id"))})
	read := &plan.Scan{Table: "made", Output: 1, Columns: []batch.Field{bigint("twice")}}
	sum := output(total(read, r.call("sum", read.Columns, "twice")), spark, "sum")
	got, result, err := r.try(&plan.Script{Outputs: []*plan.Output{output(doubled, spark, "id", "TWICE"), sum, sum}})
	require.NoError(t, err)
	assert.Equal(t, []string{"22499850000", "22499850000"}, labels(got[rows:]))
	assert.EqualValues(t, rows+2, result.Rows)
	assert.Len(t, result.Stages[1].Tasks, 3)
}

func TestTheDigestTellsStatementsApart(t *testing.T) {
	r := newRig(t, 0)
	digest := func(rows ...int64) string {
		script := &plan.Script{}
		for _, n := range rows {
			script.Outputs = append(script.Outputs, output(numbers("id", n), spark, "id"))
		}
		r.job.Plan = script
		return r.count().Digest
	}
	assert.NotEqual(t, digest(2, 3), digest(3, 2))
	r.job.Plan = numbers("id", 3)
	assert.Equal(t, r.count().Digest, digest(3))
}

func TestEachStatementHasItsOwnSession(t *testing.T) {
	r := newRig(t, 0)
	hour := plan.Select(numbers("id", 1), plan.Column{Name: "h", Expr: r.expr("hour(timestamp_seconds(id))", bigint("id"))})
	east := expr.Session{Target: target.Spark, Zone: time.FixedZone("", 8*3600)}
	script := &plan.Script{Outputs: []*plan.Output{output(hour, spark, "h"), output(hour, east, "h")}}
	assert.Equal(t, []string{"0", "8"}, labels(r.run(script)))
}

func TestAFailureHasTheSpanOfItsNode(t *testing.T) {
	r := newRig(t, 0)
	conds := []string{"id >= 0", "id >= 0", "id >= 0"}
	for failing := range conds {
		root := numbers("id", 3)
		for i, cond := range conds {
			if i == failing {
				cond = "1 / id > 0"
			}
			root = &plan.Filter{Span: syntax.Span{Start: i, End: 9}, Input: root, Cond: r.expr(cond, bigint("id"))}
		}
		_, _, err := r.try(root)
		var placed *exec.Error
		require.ErrorAs(t, err, &placed)
		assert.Equal(t, failing, placed.Span.Start)
	}
}

func TestALogicalPlanIsRefused(t *testing.T) {
	r, input := newRig(t, 0), numbers("id", 3)
	for _, n := range []plan.Node{
		&plan.Hint{Input: input, Name: "MERGE"},
		&plan.SetOp{Inputs: [2]plan.Node{input, input}},
		&plan.Subquery{Input: input, Query: input, Result: bigint("value")},
		&plan.Aggregate{Input: input, Keys: input.Fields(), Sets: [][]batch.Field{nil}},
		&plan.Sort{Input: input, By: plan.Ascending(input.Fields()), Total: true},
	} {
		_, _, err := r.try(n)
		require.ErrorContains(t, err, "physical plans")
	}
}
