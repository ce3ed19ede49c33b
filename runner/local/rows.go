package local

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// rowList is an empty list with room for a batch's rows.
func (t *task) rowList() []int32 { return mem.Make[int32](t.mem, batch.Rows)[:0] }

func filter(n *plan.Filter, input []batch.Field) operator {
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		return t.env(input).Filter(n.Cond, len(input), out), nil
	}
}

func project(n *plan.Project, input []batch.Field) operator {
	exprs := make([]expr.Expr, len(n.Columns))
	for i, c := range n.Columns {
		exprs[i] = c.Expr
	}
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		compute := t.env(input).Project(exprs)
		return func(b *batch.Batch) error {
			computed, err := compute(b)
			if err != nil {
				return err
			}
			return out(computed)
		}, nil
	}
}

func replicate(n *plan.Replicate, input []batch.Field) operator {
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		times, flat := t.env(input).Compile(n.Times), batch.NewVector(n.Times.Type(), t.mem)
		copies, numbers := batch.New(batch.Types(input), t.mem), batch.NewVector(n.Number.Type, t.mem)
		rows := t.rowList()
		flush := func(b *batch.Batch) error {
			copies.Take(b, rows)
			err := out(&batch.Batch{Len: len(rows), Cols: append(slices.Clip(copies.Cols), numbers)})
			rows = rows[:0]
			return err
		}
		return func(b *batch.Batch) error {
			v, err := times(b)
			if err != nil {
				return err
			}
			words := numbers.SetWords(batch.Rows)
			for i, count := range v.Flat(flat).Words {
				for number := range count {
					if len(rows) == batch.Rows {
						if err := flush(b); err != nil {
							return err
						}
					}
					words[len(rows)], rows = number, append(rows, int32(i))
				}
			}
			numbers.Words = words[:len(rows)]
			return flush(b)
		}, nil
	}
}

func expand(n *plan.Expand, input []batch.Field) operator {
	sets := make([]*plan.Project, len(n.Sets))
	for s, set := range n.Sets {
		columns := plan.Keep(input)
		for i, f := range input {
			if slices.Contains(n.Keys, f) && !slices.Contains(set, f) {
				columns[i].Expr = expr.Literal{Value: batch.NullOf(f.Type)}
			}
		}
		sets[s] = &plan.Project{Columns: append(columns, plan.Column{Name: n.Number.Name, Expr: expr.Int(s)})}
	}
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		sinks := make([]batch.Sink, len(sets))
		for s, set := range sets {
			sinks[s], _ = project(set, input)(t, out)
		}
		return func(b *batch.Batch) error {
			for _, sink := range sinks {
				if err := sink(b); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
}
