package physical

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// reorderJoins keeps a chain of inner joins in its written order, except that an input with no condition on those
// before it waits until it has one. That is all that Spark does without table statistics.
func reorderJoins(n plan.Node) plan.Node {
	var joins []*plan.Join
	first := n
	for {
		join, ok := first.(*plan.Join)
		if !ok || join.How != target.Inner || isVolatile(join) {
			break
		}
		joins, first = append(joins, join), join.Inputs[0]
	}
	if len(joins) < 2 {
		return mapInputs(n, reorderJoins)
	}
	slices.Reverse(joins)

	inputs, spans := []plan.Node{first}, []syntax.Span{first.Pos()}
	var conds []expr.Expr
	for _, join := range joins {
		inputs, spans = append(inputs, join.Inputs[1]), append(spans, join.Span)
		conds = append(conds, expr.Conjuncts(join.Cond)...)
	}
	links := linksOf(inputs, conds)
	joined := make([]bool, len(inputs))
	joined[0] = true
	chain := reorderJoins(first)
	for range joins {
		next := nextInput(links, joined)
		joined[next] = true
		var ready []link
		ready, links = split(links, func(l link) bool { return len(l.missing(joined)) == 0 })
		chain = &plan.Join{
			Span: spans[next], How: target.Inner, Inputs: [2]plan.Node{chain, reorderJoins(inputs[next])},
			Cond: expr.And(mapped(ready, func(l link) expr.Expr { return l.cond })...),
		}
	}
	return chain
}

// A link is a condition, and the numbers of the inputs that it reads.
type link struct {
	cond   expr.Expr
	inputs []int
}

func linksOf(inputs []plan.Node, conds []expr.Expr) []link {
	owners := map[batch.Field]int{}
	for i, input := range inputs {
		for _, f := range input.Fields() {
			owners[f] = i
		}
	}
	return mapped(conds, func(cond expr.Expr) link {
		l := link{cond: cond}
		for _, f := range expr.Columns(cond) {
			if i, ok := owners[f]; ok && !slices.Contains(l.inputs, i) {
				l.inputs = append(l.inputs, i)
			}
		}
		return l
	})
}

func (l link) missing(joined []bool) []int {
	return where(l.inputs, func(i int) bool { return !joined[i] })
}

// nextInput is the first that a condition ties to the joined ones, or else the first that is left.
func nextInput(links []link, joined []bool) int {
	var tied []int
	for _, l := range links {
		if missing := l.missing(joined); len(missing) == 1 && len(l.inputs) > 1 {
			tied = append(tied, missing[0])
		}
	}
	if len(tied) > 0 {
		return slices.Min(tied)
	}
	return slices.Index(joined, false)
}
