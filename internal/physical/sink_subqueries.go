package physical

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// sinkSubqueries pushes a filter that tests a subquery, together with the subquery, to the side of a join that has all
// the columns that they read. In Spark the subquery is part of the condition, and moves with it.
func sinkSubqueries(root plan.Node) plan.Node {
	outer := outerColumns{}
	return plan.Transform(root, func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return n
		}
		subquery, ok := filter.Input.(*plan.Subquery)
		if !ok || subquery.Kind == plan.Lateral || isVolatile(filter) || isVolatile(subquery) {
			return n
		}
		reads := slices.Concat(plan.Reads(filter), plan.Reads(subquery), outer.of(subquery.Query))
		s := sinking{filter, subquery, setOf([]batch.Field{subquery.Result}).without(reads), len(outer.of(subquery.Query)) > 0}
		if sunk, ok := s.intoJoin(subquery.Input); ok {
			return sunk
		}
		return n
	})
}

type sinking struct {
	filter     *plan.Filter
	subquery   *plan.Subquery
	reads      []batch.Field
	correlated bool
}

// intoJoin reports false if there is no join to move into.
func (s sinking) intoJoin(n plan.Node) (plan.Node, bool) {
	switch n := n.(type) {
	case *plan.Filter, *plan.Subquery:
		input := plan.Inputs(n)[0]
		if isVolatile(n) || !setOf(input.Fields()).hasAll(s.reads) {
			return nil, false
		}
		if sunk, ok := s.intoJoin(input); ok {
			return withFirstInput(n, sunk), true
		}
	case *plan.Join:
		return s.intoSide(n)
	default:
	}
	return nil, false
}

// onto keeps a hint on top, where its own join finds it.
func (s sinking) onto(side plan.Node) plan.Node {
	if hint, ok := side.(*plan.Hint); ok {
		return plan.WithInputs(hint, s.onto(hint.Input))
	}
	if sunk, ok := s.intoJoin(side); ok {
		return sunk
	}
	return plan.WithInputs(s.filter, withFirstInput(s.subquery, side))
}

func (s sinking) intoSide(n *plan.Join) (plan.Node, bool) {
	join, sides := *n, sideSets(n)
	for _, side := range target.Sides {
		if !sides[side].hasAll(s.reads) || n.How.Preserves(side.Other()) {
			continue
		}
		join.Inputs[side] = s.onto(n.Inputs[side])
		return &join, true
	}
	if n.How != target.Inner || s.subquery.Kind != plan.Scalar || s.correlated {
		return nil, false
	}
	// A plain value can be added to either side, and the condition is then the join's own.
	join.Inputs[0] = withFirstInput(s.subquery, n.Inputs[0])
	join.Cond = expr.And(n.Cond, s.filter.Cond)
	return &join, true
}
