package physical

import (
	"cmp"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// rewriteSubqueries turns subqueries into joins, the innermost first. EXISTS and IN become marking joins, which
// pushPredicates makes semi or anti joins where a filter tests the mark.
//
// A scalar subquery that is not correlated is only a value to Spark. It stays a Subquery, whose query has exactly one row.
func rewriteSubqueries(root plan.Node, t target.Target, ids *idSource) (plan.Node, error) {
	readers, outer := readersOf(root), outerColumns{}
	beneath := map[plan.Node]plan.Node{} // the input of each subquery, by what the subquery became
	var err error
	root = plan.Transform(root, func(n plan.Node) plan.Node {
		subquery, ok := n.(*plan.Subquery)
		if !ok {
			return n
		}
		d := newDecorrelator(subquery, outer, beneath, ids)
		switch subquery.Kind {
		case plan.Scalar:
			n = d.scalar()
		case plan.Exists:
			n = d.exists()
		case plan.In:
			n = d.in(readers.meaning(subquery.Result, t))
		case plan.Lateral:
			n = d.lateral()
		}
		beneath[n], err = subquery.Input, cmp.Or(err, d.err)
		return n
	})
	return root, err
}

func (d *decorrelator) marking(left plan.Node, query lifted, mark batch.Field, tests []expr.Expr) plan.Node {
	join := d.join(target.Semi, left, query.node, slices.Concat(tests, d.conditions(query)))
	join.Mark = mark
	return join
}

func (d *decorrelator) exists() plan.Node {
	query := d.lift(d.Query)
	if len(d.conditions(query)) == 0 {
		query.node = &plan.Limit{Span: d.Span, Input: query.node, N: 1}
	}
	return d.marking(d.Input, query, d.Result, nil)
}

func (d *decorrelator) lateral() plan.Node {
	if rows, exists, ok := d.beside(d.Query); ok {
		return plan.Where(rows, exists)
	}
	query := d.lift(d.Query)
	return d.join(target.Inner, d.Input, query.node, d.conditions(query))
}
