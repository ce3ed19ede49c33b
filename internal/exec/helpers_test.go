package exec_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/exec"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/expr/function"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/internal/testkit/exprtest"
	"github.com/skewscope/skewscope/scenarios/plan"
)

var spark = expr.Session{Target: target.Spark}

// A rig runs plans over tables that it writes, and checks that each run returns its buffers.
type rig struct {
	*testing.T
	*rand.Rand
	job exec.Job
}

// pool is shared, since new buffers would take most of the tests' time.
var pool mem.Pool

func newRig(t *testing.T, seed int) *rig {
	r := &rig{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	r.job = exec.Job{
		Tables: map[string]*source.Source{}, Target: target.Spark,
		Reducers: oneOf(r, 1, 3, 7), Mappers: oneOf(r, 1, 2, 5), Workers: oneOf(r, 1, 4),
	}
	return r
}

func oneOf[T any](r *rig, choices ...T) T { return choices[r.IntN(len(choices))] }

// cell is a number below n in the given format, or now and then NULL.
func (r *rig) cell(format string, n int) string {
	if r.IntN(6) == 0 {
		return testkit.Null
	}
	return fmt.Sprintf(format, r.IntN(n))
}

// scan writes a table in a few row groups.
func (r *rig) scan(table *testkit.Table) plan.Node {
	name := fmt.Sprint("t", len(r.job.Tables))
	path := table.Write(r, filepath.Join(r.TempDir(), name+".parquet"), len(table.Rows)/oneOf(r, 1, 4)+1, r.IntN(2) == 0)
	src, err := source.Open(r.Context(), path, source.Options{Target: r.job.Target})
	require.NoError(r, err)
	r.job.Tables[name] = src
	return &plan.Scan{Table: name, Columns: table.Fields}
}

func (r *rig) expr(sql string, fields ...batch.Field) expr.Expr {
	e, err := exprtest.Bind(spark, fields, sql)
	require.NoError(r, err, sql)
	return e
}

// call types a function as the registry does.
func (r *rig) call(name string, fields []batch.Field, args ...string) plan.Call {
	exprs := make([]expr.Expr, len(args))
	for i, arg := range args {
		exprs[i] = r.expr(arg, fields...)
	}
	entry := function.Lookup(name)
	exprs, result, err := entry.Check(spark, exprs)
	require.NoError(r, err)
	return plan.Call{Func: entry.Name, Args: exprs, Result: batch.Field{Name: fmt.Sprint(name, args), Type: result}}
}

type collector struct{ rows []batch.Tuple }

func (c *collector) Write(b *batch.Batch) error {
	if b.Len > batch.Rows {
		return fmt.Errorf("a batch has %d rows", b.Len)
	}
	for i := range b.Len {
		c.rows = append(c.rows, b.Row(i))
	}
	return nil
}

func (*collector) Close() error { return nil }

// try gives the rows of every statement, in order.
func (r *rig) try(root plan.Node) (rows []batch.Tuple, result *exec.Result, err error) {
	require.NoError(r, plan.Validate(root))
	var mu sync.Mutex
	job, outputs := r.job, map[int]*collector{}
	job.Plan, job.Output = root, func(statement, task int) (exec.Output, error) {
		mu.Lock()
		defer mu.Unlock()
		outputs[statement<<20+task] = &collector{}
		return outputs[statement<<20+task], nil
	}
	result, err = exec.Run(r.Context(), &pool, job)
	require.Zero(r, pool.Lent(), "buffers that were not returned")
	for _, key := range slices.Sorted(maps.Keys(outputs)) {
		rows = append(rows, outputs[key].rows...)
	}
	return rows, result, err
}

func (r *rig) run(root plan.Node) []batch.Tuple {
	rows, _, err := r.try(root)
	require.NoError(r, err)
	return rows
}

func labels(rows []batch.Tuple) []string {
	all := make([]string, len(rows))
	for i, row := range rows {
		all[i] = row.Label()
	}
	return all
}

func sorted(rows []batch.Tuple) []batch.Tuple {
	return slices.SortedFunc(slices.Values(rows), batch.Tuple.Compare)
}

func bigint(name string) batch.Field { return batch.Field{Name: name, Type: batch.Int64.Type()} }

// numbers counts from 0.
func numbers(name string, n int64) plan.Node {
	return &plan.Series{Column: bigint(name), End: n, Step: 1}
}

// total is one row with a call's result over all the input's rows.
func total(input plan.Node, calls ...plan.Call) plan.Node {
	states := plan.ShuffleBy(&plan.Aggregate{Input: input, Calls: calls, Phase: plan.Combine})
	return &plan.Aggregate{Input: states, Calls: plan.Merging(calls)}
}

var countAll = plan.Call{Func: "count", Result: bigint("rows")}

// requireRows lets doubles differ by what the order of a sum explains.
func (r *rig) requireRows(want, got []batch.Tuple, format string, args ...any) {
	r.Helper()
	same := func(a, b batch.Value) bool {
		x, y := batch.WordFloat(a.Word), batch.WordFloat(b.Word)
		return a == b || a.Type.Float() && a.Null == b.Null && math.Abs(x-y) <= 1e-9*max(math.Abs(x), 1)
	}
	require.Lenf(r, got, len(want), format, args...)
	for i, row := range want {
		if !slices.EqualFunc(row, got[i], same) {
			r.Fatalf("row %d is\n%s, not\n%s\n%s", i, got[i].Label(), row.Label(), fmt.Sprintf(format, args...))
		}
	}
}

// count runs the rig's own plan, and keeps no rows.
func (r *rig) count() *exec.Result {
	result, err := exec.Run(r.Context(), &pool, r.job)
	require.NoError(r, err)
	require.Zero(r, pool.Lent(), "buffers that were not returned")
	return result
}
