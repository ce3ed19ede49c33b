package local

import (
	"context"
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A fragment is the operators that one task runs, with no shuffle among them. A Union has one for each input.
type fragment struct {
	name   string
	fields []batch.Field // as they are laid out, with aggregate states spelled out
	reads  []*exchange
	tasks  func() []task // called once the inputs are written
	run    func(t *task, out batch.Sink) error
}

// An operator returns the sink for its input, and a function to call at the input's end, or nil.
type operator func(t *task, out batch.Sink) (in batch.Sink, finish func() error)

// then adds an operator that puts out the given fields.
func (f fragment) then(fields []batch.Field, op operator) *fragment {
	before := f.run
	f.fields, f.run = fields, func(t *task, out batch.Sink) error {
		in, finish := op(t, out)
		if err := before(t, in); err != nil || finish == nil {
			return err
		}
		return finish()
	}
	return &f
}

// named adds a step to the stage's name.
func (f *fragment) named(step string) *fragment {
	if f.name != "" {
		step = f.name + ", " + step
	}
	f.name = step
	return f
}

type compiler struct {
	*execution
	ctx    context.Context
	shared map[*plan.Exchange]*exchange
}

func (x *execution) compile(ctx context.Context, to *answer) error {
	fragments, err := (&compiler{x, ctx, map[*plan.Exchange]*exchange{}}).node(x.Plan)
	for _, f := range fragments {
		x.addStage(f, to)
	}
	return err
}

func (x *execution) addStage(f *fragment, to destination) int {
	for _, e := range f.reads {
		e.readers++
	}
	x.stages = append(x.stages, &stage{f, to})
	return len(x.stages) - 1
}

func (c *compiler) node(n plan.Node) ([]*fragment, error) {
	switch n := n.(type) {
	case *plan.Scan:
		return c.scan(n)
	case *plan.Exchange:
		return c.exchange(n)
	case *plan.Join:
		return c.join(n)
	case *plan.Union:
		var all []*fragment
		for _, input := range n.Inputs {
			fragments, err := c.node(input)
			if err != nil {
				return nil, err
			}
			all = append(all, fragments...)
		}
		return all, nil
	case *plan.Filter:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(f.fields, filter(n, f.fields)) })
	case *plan.Project:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(n.Fields(), project(n, f.fields)) })
	case *plan.Replicate:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(n.Fields(), replicate(n, f.fields)) })
	case *plan.Expand:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(n.Fields(), expand(n, f.fields)) })
	case *plan.Aggregate:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(aggregate(n, f.fields)).named("aggregate") })
	case *plan.Top:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(f.fields, top(n, f.fields)).named("top") })
	case *plan.Window:
		return c.over(n.Input, func(f *fragment) *fragment { return f.then(n.Fields(), window(n, f.fields)).named("window") })
	case *plan.Sort:
		return c.over(n.Input, func(f *fragment) *fragment {
			if n.Merge {
				return merge(n, f).named("merge")
			}
			return f.then(f.fields, sortRows(n, f.fields)).named("sort")
		})
	}
	panic(fmt.Sprintf("local: unknown node %T", n))
}

func (c *compiler) over(input plan.Node, extend func(*fragment) *fragment) ([]*fragment, error) {
	fragments, err := c.node(input)
	for i, f := range fragments {
		fragments[i] = extend(f)
	}
	return fragments, err
}

func (c *compiler) scan(n *plan.Scan) ([]*fragment, error) {
	src, ok := c.Tables[n.Table]
	if !ok {
		return nil, text.Unknown("table", n.Table, nil)
	}
	pieces := src.Pieces
	if n.Blocks > 0 {
		pieces = src.Blocks(n.Blocks)
	}
	if n.Prune != nil {
		narrowed, err := src.Narrow(c.ctx, n.Prune)
		if err != nil {
			return nil, err
		}
		pieces = narrowed.Pieces
	}
	f := &fragment{name: "scan " + n.Table, fields: n.Columns}
	f.tasks = func() (tasks []task) {
		for i, split := range table.Splits(pieces, c.Mappers) {
			tasks = append(tasks, task{Task: runner.Task{Index: i}, pieces: split})
		}
		return tasks
	}
	f.run = func(t *task, out batch.Sink) error {
		t.Work[runner.ScannedBytes] = src.StoredSize(n.Columns, t.pieces)
		t.BytesIn += t.Work[runner.ScannedBytes]
		scan := src.Scanner(n.Columns, t.mem, func(b *batch.Batch) error {
			t.RowsIn += int64(b.Len)
			t.Work[runner.ScannedValues] += int64(b.Len * len(b.Cols))
			return out(b)
		})
		for _, piece := range t.pieces {
			if err := scan(t.ctx, piece); err != nil {
				return err
			}
		}
		return nil
	}
	return []*fragment{f}, nil
}
