package bind

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

func (b *binder) join(j *syntax.Join, e env, hints []syntax.Hint) (*relation, error) {
	left, err := b.from(j.Left, e, hints)
	if err != nil {
		return nil, err
	}
	if isLateral(j.Right) {
		return b.lateralJoin(j, left, e)
	}
	right, err := b.from(j.Right, e, hints)
	if err != nil {
		return nil, err
	}
	return b.joined(j, [2]*relation{left, right}, e)
}

func (b *binder) joined(j *syntax.Join, sides [2]*relation, e env) (*relation, error) {
	node := &plan.Join{Span: j.OpSpan, Inputs: [2]plan.Node{sides[0].node, sides[1].node}, How: j.How}
	both := &relation{node: node, columns: slices.Concat(sides[0].columns, sides[1].columns)}
	result := both
	if !j.How.Pairs() {
		result = sides[0].over(node)
	}
	switch {
	case j.Natural || j.Using != nil:
		return b.using(j, node, sides)
	case j.On == nil:
		return result, nil
	}
	k := b.newBlock(both, e)
	cond, err := k.clause("ON").Condition(j.On)
	if err != nil {
		return nil, err
	}
	if expr.Volatile(cond) && b.Target.IsSpark() {
		return nil, b.errorf(j.On, "Spark does not allow rand() or its like in ON; compute it in a subquery")
	}
	if k.steps != nil && j.How == target.Inner {
		err = k.filter(j.On, cond)
		return both.over(k.node), err
	}
	node.Cond = cond
	return result, k.stackUnder(node, j.On)
}

// stackUnder puts each subquery of a join's condition over the side that it reads.
func (k *block) stackUnder(join *plan.Join, at syntax.Node) error {
	for _, s := range k.steps {
		reads := append(expr.Columns(s.reads...), s.correlated...)
		readsSide := func(side target.Side) bool {
			return slices.ContainsFunc(join.Inputs[side].Fields(), func(f batch.Field) bool { return slices.Contains(reads, f) })
		}
		side := target.RightSide
		if readsSide(target.LeftSide) {
			if readsSide(target.RightSide) {
				return k.unsupported(at, "a subquery that reads both sides of an outer, semi or anti join")
			}
			side = target.LeftSide
		}
		join.Inputs[side] = s.build(join.Inputs[side], s.reads)
	}
	return nil
}

// using joins on columns of the same name, and puts one of each pair first.
func (b *binder) using(j *syntax.Join, node *plan.Join, sides [2]*relation) (*relation, error) {
	var conds []expr.Expr
	var merged []column
	var computed []plan.Column
	paired := map[batch.Field]bool{}
	for _, name := range usingNames(j, sides) {
		pair, err := b.usingPair(name, sides)
		if err != nil {
			return nil, err
		}
		refs := expr.Refs([]batch.Field{pair[0].field, pair[1].field})
		cond, err := b.session.Compare("=", refs[0], refs[1])
		if err != nil {
			return nil, b.at(name, err)
		}
		conds, paired[pair[0].field], paired[pair[1].field] = append(conds, cond), true, true
		switch j.How {
		case target.Right:
			merged = append(merged, pair[1])
		case target.Full:
			either, err := b.apply(name, "coalesce", refs...)
			if err != nil {
				return nil, err
			}
			c := b.newColumn(pair[0].name, either)
			merged, computed = append(merged, column{field: c.Field(), name: c.Name}), append(computed, c)
		default:
			merged = append(merged, pair[0])
		}
	}
	node.Cond = expr.And(conds...)
	r := &relation{node: selectAt(j.OpSpan, node, append(plan.Keep(node.Fields()), computed...)), columns: merged}
	others := sides[0].columns
	if j.How.Pairs() {
		others = slices.Concat(others, sides[1].columns)
	}
	for _, c := range others {
		if !slices.ContainsFunc(merged, func(m column) bool { return m.field == c.field }) {
			c.hidden = c.hidden || paired[c.field]
			r.columns = append(r.columns, c)
		}
	}
	return r, nil
}

func usingNames(j *syntax.Join, sides [2]*relation) []syntax.Ident {
	if !j.Natural {
		return j.Using
	}
	var names []syntax.Ident
	right := sides[1].names()
	for _, name := range sides[0].names() {
		if slices.ContainsFunc(right, func(other string) bool { return sameName(name, other) }) {
			names = append(names, syntax.Ident{Span: j.OpSpan, Text: name})
		}
	}
	return names
}

// usingPair takes the first column of the name on each side, as Spark does.
func (b *binder) usingPair(name syntax.Ident, sides [2]*relation) (pair [2]column, err error) {
	for _, side := range target.Sides {
		found, _ := sides[side].matches([]string{name.Text})
		if found == nil {
			return pair, b.errorf(name, "the %s side has %w", side, noColumn{[]string{name.Text}, sides[side]})
		}
		pair[side] = found[0]
	}
	return pair, nil
}

func isLateral(t syntax.Table) bool {
	switch t := t.(type) {
	case *syntax.Aliased:
		return isLateral(t.Table)
	case *syntax.Derived:
		return t.Lateral
	case *syntax.TableCall:
		return t.Lateral
	default:
		return false
	}
}

// lateralJoin joins each left row with a query or a generator that reads it.
func (b *binder) lateralJoin(j *syntax.Join, left *relation, e env) (*relation, error) {
	if j.How != target.Inner && j.How != target.Left || j.Natural || j.Using != nil {
		return nil, b.errorf(j.OpSpan, "LATERAL goes only with an inner, cross or left join, and ON")
	}
	inner := env{ctes: e.ctes, outer: firstOf(left.resolve, e.outer)}
	right, err := b.from(j.Right, inner, nil)
	if err != nil {
		return nil, err
	}
	if j.On != nil {
		both := &relation{node: right.node, columns: slices.Concat(left.columns, right.columns)}
		k := b.newBlock(both, e)
		cond, err := k.clause("ON").Condition(j.On)
		if err == nil {
			err = k.filter(j.On, cond)
		}
		if err != nil {
			return nil, err
		}
		right = right.over(k.node)
	}
	query := right.node
	if j.How == target.Left { // One row that the query's rows are joined to stands for the left row.
		query = &plan.Join{Span: j.OpSpan, Inputs: [2]plan.Node{oneRow(j.OpSpan).node, query}, How: target.Left}
	}
	node := &plan.Subquery{Span: j.OpSpan, Input: left.node, Query: query, Kind: plan.Lateral}
	return &relation{node: node, columns: slices.Concat(left.columns, right.columns)}, nil
}
