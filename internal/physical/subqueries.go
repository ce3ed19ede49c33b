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
	uses, outer := usesOfIn(root, t), outerColumns{}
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
			n = d.in(uses[subquery.Result])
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

// An inUse says how the result of an IN is read.
type inUse struct{ plain, negated bool }

// usesOfIn finds the columns that are read directly beneath a NOT, and those that are read anywhere else.
func usesOfIn(root plan.Node, t target.Target) map[batch.Field]inUse {
	uses := map[batch.Field]inUse{}
	var walk func(e expr.Expr, negated, exact bool)
	walk = func(e expr.Expr, negated, exact bool) {
		if ref, ok := e.(expr.ColumnRef); ok && ref.Type().Kind == batch.Bool {
			use := uses[ref.Field]
			uses[ref.Field] = inUse{plain: use.plain || !negated || exact, negated: use.negated || negated || exact}
		}
		_, negates := e.(expr.Not)
		for _, operand := range expr.Operands(e) {
			walk(operand, negates, exact)
		}
	}
	for n := range plan.All(root) {
		exprs := slices.Concat(plan.Exprs(n), expr.Refs(plan.Keys(n)))
		switch n := n.(type) {
		case *plan.Project:
			computed := where(n.Columns, func(c plan.Column) bool { return !refersTo(c.Expr, c.Field()) })
			exprs = mapped(computed, func(c plan.Column) expr.Expr { return c.Expr })
		case *plan.Output:
			exprs = expr.Refs(n.Fields())
		default:
		}
		_, filters := n.(*plan.Filter)
		for _, e := range exprs {
			walk(e, false, !t.IsSpark() && !filters)
		}
	}
	return uses
}

// in gives what Spark does, which is never NULL: x IN (...) and x NOT IN (...) are both false where SQL has them unknown.
// So beneath a NOT, the result is whether x may be among the rows. One that is read both ways has all three values.
func (d *decorrelator) in(use inUse) plan.Node {
	query := d.lift(d.Query)
	tests := make([]expr.Expr, len(d.Args))
	for i, column := range d.Query.Fields() {
		tests[i] = equal(d.Args[i], expr.Ref(column))
	}
	switch {
	case !use.negated:
		return d.marking(d.Input, query, d.Result, tests)
	case !use.plain:
		return d.marking(d.Input, query, d.Result, mapped(tests, orUnknown))
	}
	sure, possible := d.ids.copyOf(d.Result), d.ids.copyOf(d.Result)
	both := d.marking(d.marking(d.Input, query, sure, tests), query, possible, mapped(tests, orUnknown))
	known := expr.Or(expr.Ref(sure), expr.Not{Arg: expr.Ref(possible)})
	return plan.With(both, columnAs(d.Result, onlyIf(known, expr.Ref(sure))))
}

// orUnknown is true where the test is true or NULL.
func orUnknown(test expr.Expr) expr.Expr { return expr.Or(test, expr.IsNull{Arg: test}) }

func (d *decorrelator) lateral() plan.Node {
	if rows, exists, ok := d.beside(d.Query); ok {
		return plan.Where(rows, exists)
	}
	query := d.lift(d.Query)
	return d.join(target.Inner, d.Input, query.node, d.conditions(query))
}
