package bind

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// An arrangement is a query's ORDER BY, SORT BY, DISTRIBUTE BY or CLUSTER BY.
type arrangement struct {
	syntax.Span
	exprs      []expr.Expr // those to distribute by, and then those to sort by
	distribute []syntax.Expr
	sort       []syntax.SortItem
	total      bool
}

func (s *selection) bindArrangement(q *syntax.Query, aggregated bool) (*arrangement, error) {
	a := &arrangement{distribute: slices.Concat(q.DistributeBy, q.ClusterBy), sort: slices.Concat(q.OrderBy, q.SortBy), total: q.OrderBy != nil}
	if !arranges(q) {
		return a, nil
	}
	if a.total && (a.distribute != nil || q.SortBy != nil) || q.ClusterBy != nil && (q.DistributeBy != nil || q.SortBy != nil) {
		return nil, s.errorf(q, "of ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, only the last two go together")
	}
	aliases := s.aliases(len(s.items), false)
	c := &clause{block: s.block, name: "ORDER BY", resolve: firstOf(aliases, s.input.resolve, s.env.outer), takesWindows: true}
	if aggregated {
		c.inAggregates = firstOf(s.input.resolve, aliases, s.env.outer)
	}
	var err error
	if a.exprs, err = c.bindAll(a.distribute); err != nil {
		return nil, err
	}
	for i, key := range q.ClusterBy {
		a.sort, a.exprs = append(a.sort, syntax.SortItem{Span: key.Pos(), Expr: key}), append(a.exprs, a.exprs[i])
	}
	if q.ClusterBy == nil {
		err = s.bindOrder(c, a)
	}
	if a.distribute != nil {
		a.Span = a.distribute[0].Pos()
	} else {
		a.Span = a.sort[0].Span
	}
	return a, err
}

func (s *selection) bindOrder(c *clause, a *arrangement) error {
	if s.ordersByAll(a.sort) {
		for _, it := range s.items {
			a.exprs = append(a.exprs, it.expr)
		}
		a.sort = slices.Repeat(a.sort, len(s.items))
		return nil
	}
	for _, item := range a.sort {
		e, err := s.byPosition(item.Expr, false)
		if e == nil && err == nil {
			e, err = c.Bind(item.Expr)
		}
		if err != nil {
			return err
		}
		a.exprs = append(a.exprs, e)
	}
	return nil
}

// ordersByAll knows ORDER BY ALL, which a column of that name takes precedence over.
func (s *selection) ordersByAll(items []syntax.SortItem) bool {
	if len(items) != 1 {
		return false
	}
	name, isColumn := items[0].Expr.(*syntax.Column)
	return isColumn && len(name.Parts) == 1 && sameName(name.Parts[0], "all") &&
		!slices.ContainsFunc(s.items, func(it *item) bool { return sameName(it.name, "all") })
}

// arrange ends the SELECT's plan, whose node has the columns of r and those that the arrangement reads.
func (s *selection) arrange(r *relation, a *arrangement) (*relation, error) {
	if err := s.stackHints(r); err != nil {
		return nil, err
	}
	if a.exprs != nil {
		fields := s.keys(a, a.exprs)
		if a.distribute != nil {
			s.node = &plan.Exchange{Span: a.Span, Input: s.node, Keys: fields[:len(a.distribute)]}
		}
		if a.sort != nil {
			keys := make([]sortKey, len(a.sort))
			for i, item := range a.sort {
				keys[i] = newSortKey(item, nil)
			}
			s.node = &plan.Sort{Span: a.sort[0].Span, Input: s.node, By: orderOf(keys, fields[len(a.distribute):]), Total: a.total}
		}
	}
	selected := make([]batch.Field, len(r.columns))
	for i, c := range r.columns {
		selected[i] = c.field
	}
	r.node = selectAt(s.syntax, s.node, plan.Keep(selected))
	return r, nil
}
