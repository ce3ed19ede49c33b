package bind

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// query returns a relation whose plan has exactly its columns.
func (b *binder) query(q *syntax.Query, e env) (r *relation, err error) {
	b.depth++
	defer func() { b.depth-- }()
	for i, c := range q.With {
		if slices.ContainsFunc(q.With[:i], func(other syntax.CTE) bool { return strings.EqualFold(other.Name.Text, c.Name.Text) }) {
			return nil, b.errorf(c.Name, "WITH defines %s twice", c.Name.Text)
		}
	}
	e = e.with(q.With)
	if s, isSelect := q.Body.(*syntax.Select); isSelect {
		r, err = b.selectQuery(s, q, e)
	} else if r, err = b.body(q.Body, e); err == nil && arranges(q) {
		r, err = b.newSelect(selectAll(q.Span), r, e).bind(q)
	}
	if err != nil {
		return nil, err
	}
	return b.limit(q, r)
}

func arranges(q *syntax.Query) bool {
	return len(q.OrderBy)+len(q.SortBy)+len(q.DistributeBy)+len(q.ClusterBy) > 0
}

func (b *binder) body(body syntax.Body, e env) (*relation, error) {
	switch body := body.(type) {
	case *syntax.Select:
		return b.selectQuery(body, &syntax.Query{}, e)
	case *syntax.Query:
		return b.query(body, e)
	case *syntax.Values:
		return b.values(body)
	case *syntax.SetOp:
		return b.setOp(body, e)
	}
	panic(fmt.Sprintf("bind: unknown query %T", body))
}

func (b *binder) limit(q *syntax.Query, r *relation) (_ *relation, err error) {
	if q.Limit == nil && q.Offset == nil {
		return r, nil
	}
	limit := &plan.Limit{Input: r.node, N: plan.NoLimit}
	if q.Offset != nil {
		limit.Span = q.Offset.Pos()
		if limit.Offset, err = b.count(q.Offset, "OFFSET"); err != nil {
			return nil, err
		}
	}
	if q.Limit != nil {
		limit.Span = q.Limit.Pos()
		limit.N, err = b.count(q.Limit, "LIMIT")
	}
	return r.over(limit), err
}

// constant computes an expression that may read no column.
func (b *binder) constant(s syntax.Expr, clause string) (batch.Value, error) {
	e, err := b.newBlock(&relation{}, env{}).clause(clause).Bind(s)
	if err != nil {
		return batch.Value{}, err
	}
	x, isConstant, err := b.session.Constant(e)
	if !isConstant || e.Type().Kind == batch.Opaque {
		return x, b.errorf(s, "%s takes a constant that skewscope can compute", clause)
	}
	return x, b.at(s, err)
}

func (b *binder) integer(s syntax.Expr, clause string) (int64, error) {
	x, err := b.constant(s, clause)
	if err == nil && (!x.Type.Integer() || x.Null) {
		err = b.errorf(s, "%s takes a whole number, not %s", clause, x.Label())
	}
	return x.Word, err
}

func (b *binder) count(s syntax.Expr, clause string) (int64, error) {
	n, err := b.integer(s, clause)
	if err != nil {
		return 0, err
	}
	return n, b.at(s, text.Within(clause, n, 0, math.MaxInt32))
}

func (b *binder) values(v *syntax.Values) (_ *relation, err error) {
	node := &plan.Values{Span: v.Span, Rows: make([]batch.Tuple, len(v.Rows))}
	for i, row := range v.Rows {
		if len(row) != len(v.Rows[0]) {
			return nil, b.errorf(row[0], "this row has %s, and the first has %d", text.Plural(len(row), "value"), len(v.Rows[0]))
		}
		node.Rows[i] = make(batch.Tuple, len(row))
		for c, cell := range row {
			if node.Rows[i][c], err = b.constant(cell, "VALUES"); err != nil {
				return nil, err
			}
		}
	}
	for c := range v.Rows[0] {
		t, err := b.unifyValues(node.Rows, c)
		if err != nil {
			return nil, b.errorf(v, "column %d of VALUES: %w", c+1, err)
		}
		node.Columns = append(node.Columns, b.newField(fmt.Sprint("col", c+1), t))
	}
	return named(node), b.checkSize(v)
}

func (b *binder) unifyValues(rows []batch.Tuple, c int) (batch.Type, error) {
	var types []batch.Type
	for _, row := range rows {
		if !slices.Contains(types, row[c].Type) {
			types = append(types, row[c].Type)
		}
	}
	t, err := b.common(types...)
	if err != nil {
		return t, err
	}
	// Unlike a union, VALUES does not let numbers or dates meet strings.
	if slices.ContainsFunc(types, func(u batch.Type) bool { return u.Kind != batch.Null && u.Text() != t.Text() }) {
		return t, fmt.Errorf("it mixes the types %v", types)
	}
	for _, row := range rows {
		if row[c], err = b.castValue(row[c], t); err != nil {
			return t, err
		}
	}
	return t, nil
}

func (b *binder) castValue(x batch.Value, to batch.Type) (batch.Value, error) {
	if x.Type == to {
		return x, nil
	}
	e, err := b.session.Cast(expr.Literal{Value: x}, to, false)
	if err != nil {
		return x, err
	}
	x, _, err = b.session.Constant(e)
	return x, err
}

// setOp takes a chain of operators from left to right in a loop, as generated SQL may have thousands.
func (b *binder) setOp(last *syntax.SetOp, e env) (*relation, error) {
	chain := []*syntax.SetOp{last}
	for op, ok := last.Left.(*syntax.SetOp); ok; op, ok = op.Left.(*syntax.SetOp) {
		chain = append(chain, op)
	}
	left, err := b.body(chain[len(chain)-1].Left, e)
	if err != nil {
		return nil, err
	}
	var union *plan.Union // the one that left is, or is the distinct rows of
	for _, op := range slices.Backward(chain) {
		right, err := b.body(op.Right, e)
		if err != nil {
			return nil, err
		}
		sides, err := b.align(op, left, right)
		if err != nil {
			return nil, err
		}
		inputs := [2]plan.Node{sides[0].node, sides[1].node}
		if op.Op != "UNION" {
			union, left = nil, sides[0].over(&plan.SetOp{Span: op.OpSpan, Inputs: inputs, Except: op.Op == "EXCEPT", All: op.All})
			continue
		}
		if union != nil && inputs[0] == left.node && (left.node == union || !op.All) {
			union.Inputs = append(union.Inputs, inputs[1])
		} else {
			union = &plan.Union{Span: op.OpSpan, Inputs: inputs[:]}
		}
		left = sides[0].over(union)
		if !op.All {
			left = left.over(&plan.Aggregate{Span: op.OpSpan, Input: union, Keys: union.Fields()})
		}
	}
	return left, nil
}

// align casts both sides to the types in which their columns meet.
func (b *binder) align(op *syntax.SetOp, left, right *relation) (sides [2]*relation, err error) {
	if len(left.columns) != len(right.columns) {
		return sides, b.errorf(op.OpSpan, "%s has %s on its left and %d on its right", op.Op, text.Plural(len(left.columns), "column"), len(right.columns))
	}
	types := make([]batch.Type, len(left.columns))
	for i, c := range left.columns {
		if types[i], err = b.common(c.field.Type, right.columns[i].field.Type); err != nil {
			return sides, b.errorf(op.OpSpan, "column %d of %s, %s: %w", i+1, op.Op, c.name, err)
		}
	}
	if sides[0], err = b.converted(op.OpSpan, left, types); err != nil {
		return sides, err
	}
	sides[1], err = b.converted(op.OpSpan, right, types)
	return sides, err
}
