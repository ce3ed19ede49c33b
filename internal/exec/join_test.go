package exec_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/exec"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// joinConditions are over rows of a key, a number and a text.
var joinConditions = []struct {
	sql   string
	holds func(left, right batch.Tuple) bool
}{
	{"", func(_, _ batch.Tuple) bool { return true }},
	{"n0 < n1", func(l, r batch.Tuple) bool { return !l[1].Null && !r[1].Null && l[1].Word < r[1].Word }},
	{"s0 = s1 AND n1 = 3", func(l, r batch.Tuple) bool { return !l[2].Null && l[2] == r[2] && r[1].Word == 3 }},
	{"n0 IS NULL OR s1 IS NULL", func(l, r batch.Tuple) bool { return l[1].Null || r[2].Null }},
	{"1 = 0", func(_, _ batch.Tuple) bool { return false }},
}

func nulls(fields []batch.Field) (row batch.Tuple) {
	for _, f := range fields {
		row = append(row, batch.NullOf(f.Type))
	}
	return row
}

// plainJoin tries every pair.
func plainJoin(n *plan.Join, left, right *testkit.Table, matches func(l, r batch.Tuple) bool) (rows []batch.Tuple) {
	partnered := make([]bool, len(right.Rows))
	for _, l := range left.Rows {
		found := false
		for i, r := range right.Rows {
			if !matches(l, r) {
				continue
			}
			found, partnered[i] = true, true
			if n.How.Pairs() {
				rows = append(rows, slices.Concat(l, r))
			}
		}
		switch {
		case n.Marks():
			rows = append(rows, append(slices.Clip(l), batch.Int(batch.Bool, int64(batch.Bit(found)))))
		case n.How == target.Semi && found, n.How == target.Anti && !found:
			rows = append(rows, l)
		case n.How.Pairs() && !found && n.How.Preserves(target.LeftSide):
			rows = append(rows, slices.Concat(l, nulls(right.Fields)))
		}
	}
	for i, r := range right.Rows {
		if !partnered[i] && n.How.Preserves(target.RightSide) {
			rows = append(rows, slices.Concat(nulls(left.Fields), r))
		}
	}
	return rows
}

func (r *rig) joinTable(side, rows int) *testkit.Table {
	keys := oneOf(r, 2, 40)
	return testkit.New(r, fmt.Sprintf("k%d int, n%[1]d int, s%[1]d string", side), rows, func(int) []string {
		return []string{r.cell("%d", keys), r.cell("%d", 9), r.cell("text %d", 3)}
	})
}

// halves is the same rows as a union.
func halves(n plan.Node) plan.Node {
	isNull := expr.IsNull{Arg: expr.Ref(n.Fields()[1])}
	return &plan.Union{Inputs: []plan.Node{plan.Where(n, isNull), plan.Where(n, expr.Not{Arg: isNull})}}
}

// place brings the inputs of a join together in one of the ways that its keys allow.
func (r *rig) place(n *plan.Join, scans [2]plan.Node) {
	broadcast := r.IntN(2) == 0
	for _, side := range target.Sides {
		switch {
		case !broadcast:
			n.Inputs[side] = plan.ShuffleBy(scans[side], n.Keys[side]...)
		case side == n.Build:
			n.Inputs[side] = &plan.Exchange{Input: scans[side], Spread: plan.Broadcast}
		default:
			n.Inputs[side] = scans[side]
		}
	}
	if side := r.IntN(6); side < 2 {
		n.Inputs[side] = halves(n.Inputs[side])
	} else if side == 2 && !broadcast {
		n.Split = &plan.Split{Factor: 1, Threshold: 1, Advised: 1}
	}
}

func TestJoinsAgreeWithTryingEveryPair(t *testing.T) {
	for seed := range 24 {
		r := newRig(t, seed)
		left, right := r.joinTable(0, oneOf(r, 0, 7, 60, 110)), r.joinTable(1, oneOf(r, 0, 7, 60, 110))
		scans := [2]plan.Node{r.scan(left), r.scan(right)}
		for range 25 {
			n := &plan.Join{How: oneOf(r, target.Hows...), Build: oneOf(r, target.Sides[:]...)}
			cond, keyed := oneOf(r, joinConditions...), r.IntN(3) > 0
			if cond.sql != "" {
				n.Cond = r.expr(cond.sql, slices.Concat(left.Fields, right.Fields)...)
			}
			if keyed {
				n.Keys = [2][]batch.Field{left.Fields[:1], right.Fields[:1]}
			}
			if n.How == target.Semi && r.IntN(2) == 0 {
				n.Mark = batch.Field{Name: "found", Type: batch.Bool.Type()}
			}
			r.place(n, scans)
			want := plainJoin(n, left, right, func(l, r batch.Tuple) bool {
				return (!keyed || !l[0].Null && l[0] == r[0]) && cond.holds(l, r)
			})
			r.requireRows(sorted(want), sorted(r.run(n)), "seed %d\n%s", seed, plan.Tree(n))
		}
	}
}

func TestNotInIsFalseOrUnknownWhereEitherKeyIsNull(t *testing.T) {
	for seed := range 20 {
		r := newRig(t, seed)
		left, right := r.joinTable(0, 40), r.joinTable(1, oneOf(r, 0, 1, 3, 20))
		n := &plan.Join{
			Inputs: [2]plan.Node{r.scan(left), &plan.Exchange{Input: r.scan(right), Spread: plan.Broadcast}},
			Keys:   [2][]batch.Field{left.Fields[:1], right.Fields[:1]},
			How:    target.Anti, Build: target.RightSide, NullAware: true,
		}
		want := plainJoin(n, left, right, func(l, r batch.Tuple) bool { return l[0].Null || r[0].Null || l[0] == r[0] })
		r.requireRows(want, r.run(n), "seed %d", seed)
	}
}

func (r *rig) nestedLoop(how target.How, build target.Side, rows int64, cond string) plan.Node {
	inputs := [2]plan.Node{plan.ShuffleBy(numbers("a", rows)), plan.ShuffleBy(numbers("b", rows))}
	return &plan.Join{Inputs: inputs, How: how, Build: build, Cond: r.expr(cond, bigint("a"), bigint("b"))}
}

// Testing every pair would take minutes.
func TestASemiJoinStopsAtTheFirstMatch(t *testing.T) {
	r := newRig(t, 0)
	for _, build := range target.Sides {
		rows := r.run(total(r.nestedLoop(target.Semi, build, 300_000, "a <> b"), countAll))
		assert.Equal(t, []string{"300000"}, labels(rows))
	}
}

func TestANestedLoopWithNoMatchesCanBeStopped(t *testing.T) {
	r := newRig(t, 0)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r.job.Plan = r.nestedLoop(target.Inner, target.RightSide, 500_000, "a + b < 0")
	_, err := exec.Run(ctx, &pool, r.job)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Zero(t, pool.Lent())
}
