package bind

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// subquery binds a query that may read this clause's columns, and lists those that it does read.
func (c *clause) subquery(q *syntax.Query) (r *relation, correlated []batch.Field, err error) {
	inner := env{ctes: c.env.ctes, outer: func(name *syntax.Column) (expr.Expr, []string, error) {
		e, rest, err := c.column(name)
		if err != nil {
			return nil, nil, err
		}
		e = c.later(name, name.Parts[0], e)
		correlated = append(correlated, expr.Columns(e)...)
		return e, rest, nil
	}}
	r, err = c.query(q, inner)
	return r, correlated, err
}

func (c *clause) addSubquery(node plan.Subquery, correlated []batch.Field) expr.Expr {
	c.add(&step{
		gives: []batch.Field{node.Result}, reads: node.Args, correlated: correlated,
		build: func(input plan.Node, args []expr.Expr) plan.Node {
			node.Input, node.Args = input, args
			return &node
		},
	})
	return expr.Ref(node.Result)
}

func (c *clause) scalarSubquery(s *syntax.Subquery) (expr.Expr, error) {
	r, correlated, err := c.subquery(s.Query)
	if err != nil {
		return nil, err
	}
	if len(r.columns) != 1 {
		return nil, c.errorf(s, "a subquery that stands for a value must have one column, and this has %d", len(r.columns))
	}
	result := c.newField(r.columns[0].name, r.columns[0].field.Type)
	return c.addSubquery(plan.Subquery{Span: s.Span, Query: r.node, Kind: plan.Scalar, Result: result}, correlated), nil
}

func (c *clause) exists(s *syntax.Exists) (expr.Expr, error) {
	r, correlated, err := c.subquery(s.Query)
	if err != nil {
		return nil, err
	}
	result := c.newField("exists", batch.Bool.Type())
	return c.addSubquery(plan.Subquery{Span: s.Span, Query: r.node, Kind: plan.Exists, Result: result}, correlated), nil
}

func (c *clause) inSubquery(s *syntax.In) (expr.Expr, error) {
	values := []syntax.Expr{s.Arg}
	if row, isRow := s.Arg.(*syntax.Row); isRow {
		values = row.Items
	}
	args, err := c.bindAll(values)
	if err != nil {
		return nil, err
	}
	r, correlated, err := c.subquery(s.Query)
	if err != nil {
		return nil, err
	}
	if len(r.columns) != len(args) {
		return nil, c.errorf(s, "IN has %s on its left, and its subquery has %s",
			text.Plural(len(args), "value"), text.Plural(len(r.columns), "column"))
	}
	types := make([]batch.Type, len(args))
	for i, arg := range args {
		if types[i], err = c.inType(arg, r.columns[i].field); err == nil {
			args[i], err = c.cast(arg, types[i])
		}
		if err != nil {
			return nil, c.at(values[i], err)
		}
	}
	if r, err = c.converted(s, r, types); err != nil {
		return nil, err
	}
	result := c.newField("in", batch.Bool.Type())
	found := c.addSubquery(plan.Subquery{Span: s.Span, Query: r.node, Kind: plan.In, Args: args, Result: result}, correlated)
	if s.Not {
		return expr.Not{Arg: found}, nil
	}
	return found, nil
}

// inType is that of a union in Spark, and that of = in Hive.
func (b *binder) inType(arg expr.Expr, column batch.Field) (batch.Type, error) {
	if b.Target.IsSpark() || isOpaque(arg) || column.Type.Kind == batch.Opaque {
		return b.common(arg.Type(), column.Type)
	}
	return b.Target.CommonType(arg.Type(), column.Type)
}
