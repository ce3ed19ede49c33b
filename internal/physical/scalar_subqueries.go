package physical

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func (d *decorrelator) scalar() plan.Node {
	value := d.Query.Fields()[0]
	single := plan.Call{Result: d.ids.copyOf(value), Func: plan.SingleValue, Args: []expr.Expr{expr.Ref(value)}}
	if len(d.outerOf.of(d.Query)) == 0 {
		if hasOneRow(d.Query) {
			return d.Subquery
		}
		return plan.WithInputs(d.Subquery, d.Input, &plan.Aggregate{Span: d.Span, Input: d.Query, Calls: []plan.Call{single}})
	}
	rows, _, ok := d.beside(d.Query)
	if !ok {
		query := d.lift(d.Query)
		if !hasAtMostOneRow(d.Query) {
			// Two rows are an error only for a value that the outer query has, so the others are left out first.
			query = d.withDomain(query)
			query.node = &plan.Aggregate{Span: d.Span, Input: query.node, Keys: query.copies, Calls: []plan.Call{single}}
			value = single.Result
		}
		rows = d.join(target.Left, d.Input, query.node, d.conditions(query))
	}
	return project(rows, append(plan.Keep(d.Input.Fields()), columnAs(d.Result, expr.Ref(value))))
}

func hasOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return hasOneRow(n.Input)
	case *plan.Aggregate:
		return len(n.Keys) == 0
	case *plan.Values:
		return len(n.Rows) == 1
	default:
		return false
	}
}

func hasAtMostOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Subquery:
		return hasAtMostOneRow(plan.Inputs(n)[0])
	case *plan.Limit:
		return n.N == 0 || n.N == 1 || hasAtMostOneRow(n.Input)
	default:
		return hasOneRow(n)
	}
}

// beside puts the query's columns beside each row of the subquery's input, if the query is some projections and
// filters over one row. The columns are NULL where exists is not true; it is nil if there is no filter.
//
// The projections and filters come after the join. An outer row that matches nothing thus has count(*) + 1 as 1,
// and may pass HAVING count(*) = 0.
func (d *decorrelator) beside(query plan.Node) (rows plan.Node, exists expr.Expr, ok bool) {
	switch n := query.(type) {
	case *plan.Values:
		return d.Input, nil, len(n.Rows) == 1 && len(n.Columns) == 0
	case *plan.Aggregate:
		if len(n.Keys) == 0 {
			return d.joinTotals(d.Input, n, nil), nil, true
		}
	case *plan.Filter:
		if rows, exists, ok = d.beside(n.Input); ok {
			passed := d.ids.column("passed", onlyIf(exists, n.Cond))
			return plan.With(rows, passed), expr.Ref(passed.Field()), true
		}
	case *plan.Project:
		if rows, exists, ok = d.beside(n.Input); ok {
			given := setOf(rows.Fields())
			added := where(n.Columns, func(c plan.Column) bool { return !given[c.Field()] })
			for i, c := range added {
				added[i].Expr = onlyIf(exists, c.Expr)
			}
			return plan.With(rows, added...), exists, true
		}
	default:
	}
	return nil, nil, false
}

// joinTotals adds to each left row the results of an aggregate that has no keys. bound says where left has the outer
// columns. The aggregate has a row even where no row is correlated, so the join's NULLs stand for the results of none.
func (d *decorrelator) joinTotals(left plan.Node, n *plan.Aggregate, bound substitution) plan.Node {
	inner := *n
	inner.Calls = slices.Clone(n.Calls)
	columns := plan.Keep(left.Fields())
	for i, call := range n.Calls {
		inner.Calls[i].Result = d.ids.copyOf(call.Result)
		result := expr.Ref(inner.Calls[i].Result)
		if slices.Contains(zeroForNoRows, call.Func) && call.Result.Type.Kind != batch.Opaque {
			result = coalesce(result, expr.Literal{Value: zero(result.Type())})
		}
		columns = append(columns, columnAs(call.Result, result))
	}
	grouped := d.liftGrouping(&inner)
	return project(d.join(target.Left, left, grouped.node, mapped(d.conditions(grouped), bound.apply)), columns)
}

// zeroForNoRows lists the aggregates that are never NULL. All others are NULL for no rows.
var zeroForNoRows = []string{"count", "count_if", "approx_count_distinct", "regr_count", "collect_list", "collect_set"}
