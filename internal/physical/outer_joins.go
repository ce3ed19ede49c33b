package physical

import (
	"slices"

	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
)

// withoutRejectedPadding is the type of an outer join that no longer makes the padded rows which the predicates drop.
func withoutRejectedPadding(how target.How, sides [2]fieldSet, preds []predicate) target.How {
	if !how.Pairs() {
		return how
	}
	keeps := func(side target.Side) bool {
		rejected := func(p predicate) bool { return rejectsNulls(p.cond, sides[side.Other()]) }
		return how.Preserves(side) && !slices.ContainsFunc(preds, rejected)
	}
	switch left, right := keeps(target.LeftSide), keeps(target.RightSide); {
	case left && right:
		return target.Full
	case left:
		return target.Left
	case right:
		return target.Right
	}
	return target.Inner
}

// rejectsNulls reports whether cond cannot be true of a row in which all the given columns are NULL.
func rejectsNulls(cond expr.Expr, columns fieldSet) bool {
	switch e := cond.(type) {
	case expr.Logic:
		rejecting, others := split(e.Args, func(arg expr.Expr) bool { return rejectsNulls(arg, columns) })
		return len(others) == 0 || e.Op == "AND" && len(rejecting) > 0
	case expr.Not:
		if test, ok := e.Arg.(expr.IsNull); ok {
			cond = test.Arg
		}
	default:
	}
	return columns.hasAny(nullPassingColumns(cond))
}
