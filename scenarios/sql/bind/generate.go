package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/expr/function"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// generateOver returns only the generator's columns. Its plan has those of input too, which the arguments may read.
func (b *binder) generateOver(input *relation, call *syntax.Call, outer bool, e env) (*relation, error) {
	if b.classOf(call) != function.Generator {
		return nil, b.errorf(call, "%s decides which rows there are, and is not a generator that skewscope knows; %s", call.Name, useSpark)
	}
	k := b.newBlock(input, e)
	s, err := k.clause("FROM").generate(call, outer)
	if err != nil {
		return nil, err
	}
	err = k.stack(s)
	return generated(s).over(k.node), err
}

func (b *binder) lateralView(t *syntax.LateralView, e env, hints []syntax.Hint) (*relation, error) {
	left, err := b.from(t.Table, e, hints)
	if err != nil {
		return nil, err
	}
	added, err := b.generateOver(left, t.Call, t.Outer, e)
	if err == nil {
		added, err = b.renamed(added.qualified(t.Name.Text), t.Columns)
	}
	if err != nil {
		return nil, err
	}
	return &relation{node: added.node, columns: slices.Concat(left.columns, added.columns)}, nil
}

func generated(s *step) *relation { return named(&plan.Values{Columns: s.gives}) }

func (s *selection) generatedItems(call *syntax.Call, names []syntax.Ident) (items []*item, err error) {
	if s.generator != nil {
		return nil, s.unsupported(call, "a second generator in one SELECT list")
	}
	if s.generator, err = s.listClause(0).generate(call, false); err != nil {
		return nil, err
	}
	r, err := s.renamed(generated(s.generator), names)
	if err != nil {
		return nil, err
	}
	for _, c := range r.columns {
		items = append(items, &item{Span: call.Span, expr: expr.Ref(c.field), name: c.name})
	}
	return items, nil
}

// generate adds the step of a generator.
func (c *clause) generate(call *syntax.Call, outer bool) (*step, error) {
	if !c.Target.IsSpark() && !c.entry(call.Name).OnHive {
		return nil, c.errorf(call, "Hive 2.3 has no %s", call.Name)
	}
	args, err := c.arguments(call)
	if err != nil {
		return nil, err
	}
	name, namedOuter := strings.CutSuffix(call.Name, "_outer")
	switch {
	case name == "json_tuple":
		return c.jsonTuple(call, args)
	case name == "stack":
		name = "inline"
		if args, err = c.stacked(call, args); err != nil {
			return nil, err
		}
	case len(args) != 1:
		return nil, c.errorf(call, "%s takes one argument", call.Name)
	}
	node := plan.Generate{Span: call.Span, Func: name, Outer: outer || namedOuter}
	if isOpaque(args[0]) {
		return nil, c.dependsOn(call, "the number of rows that "+call.Name+" gives", args[0], c.node)
	}
	parts, err := c.generatedParts(name, args[0].Type())
	if err != nil {
		return nil, c.at(call, err)
	}
	for _, part := range parts {
		node.Columns = append(node.Columns, c.newField(part.Name, part.Type))
	}
	s := &step{gives: node.Columns, reads: args, build: func(input plan.Node, reads []expr.Expr) plan.Node {
		node.Input, node.Arg = input, reads[0]
		return &node
	}}
	c.add(s)
	return s, nil
}

// generatedParts lists a generator's columns, under the names that the target gives them.
func (b *binder) generatedParts(name string, t batch.Type) (parts []batch.Field, err error) {
	element := "col"
	if name == "posexplode" {
		parts = []batch.Field{{Name: "pos", Type: batch.Int32.Type()}}
		if !b.Target.IsSpark() {
			element = "val"
		}
	}
	switch {
	case name == "inline" && t.Kind == batch.Array && t.Part(0).Kind == batch.Struct:
		return t.Part(0).Parts(), nil
	case name == "inline":
		return nil, fmt.Errorf("inline takes an array of structs, not %s", t)
	case t.Kind == batch.Array:
		return append(parts, batch.Field{Name: element, Type: t.Part(0)}), nil
	case t.Kind == batch.Map:
		return append(parts, t.Parts()...), nil
	}
	return nil, fmt.Errorf("%s takes an array or a map, not %s", name, t)
}

// jsonTuple gives one row for each, so it only computes columns.
func (c *clause) jsonTuple(call *syntax.Call, args []expr.Expr) (*step, error) {
	if len(args) < 2 {
		return nil, c.errorf(call, "json_tuple is written json_tuple(json, key, ...)")
	}
	s := &step{}
	for i, key := range args[1:] {
		e, err := c.apply(call, "json_field", args[0], key)
		if err != nil {
			return nil, err
		}
		s.gives, s.reads = append(s.gives, c.newField(fmt.Sprint("c", i), e.Type())), append(s.reads, e)
	}
	s.build = func(input plan.Node, reads []expr.Expr) plan.Node {
		columns := plan.Keep(input.Fields())
		for i, f := range s.gives {
			columns = append(columns, plan.Column{Name: f.Name, Expr: reads[i], ID: f.ID})
		}
		return selectAt(call, input, columns)
	}
	c.add(s)
	return s, nil
}

// stacked turns the arguments of stack into the array of structs that inline gives the same rows of.
func (c *clause) stacked(call *syntax.Call, args []expr.Expr) ([]expr.Expr, error) {
	if len(args) < 2 {
		return nil, c.errorf(call, "stack is written stack(rows, value, ...)")
	}
	const mostRows = 10_000
	n, err := c.integer(call.Args[0], "stack")
	if err == nil {
		err = c.at(call.Args[0], text.Within("the number of rows", n, 1, mostRows))
	}
	if err != nil {
		return nil, err
	}
	values, rows := args[1:], make([]expr.Expr, n)
	width := (len(values) + len(rows) - 1) / len(rows)
	for r := range rows {
		var fields []expr.Expr
		for i := range width {
			var value expr.Expr = expr.Literal{Value: batch.NullOf(batch.Type{})}
			if at := r*width + i; at < len(values) {
				value = values[at]
			}
			fields = append(fields, expr.Literal{Value: batch.Str(fmt.Sprint("col", i))}, value)
		}
		if rows[r], err = c.apply(call, "named_struct", fields...); err != nil {
			return nil, err
		}
	}
	array, err := c.apply(call, "array", rows...)
	return []expr.Expr{array}, err
}
