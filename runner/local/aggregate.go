package local

import (
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A layout places an aggregate's accumulators side by side, so that updating a group misses the cache once.
// Calls that need the same accumulator, such as sum and avg, share it.
type layout struct {
	*plan.Aggregate
	keys   []int
	slots  []slot
	stride int
}

type slot struct {
	accumulator
	offset int   // in a group's words
	inputs []int // the argument or, to merge, the state's columns
	merge  bool
}

func aggregate(n *plan.Aggregate, input []batch.Field) ([]batch.Field, operator) {
	l := &layout{Aggregate: n, keys: batch.Positions(input, n.Keys)}
	states := slices.Clone(n.Keys)
	for _, call := range n.Calls {
		for _, acc := range accumulatorsOf(call) {
			if l.find(acc, call.Merge) >= 0 {
				continue
			}
			s := slot{accumulator: acc, offset: l.stride, merge: call.Merge}
			if call.Merge {
				s.inputs = batch.Positions(input, acc.fields())
			} else if acc.kind != countRows {
				s.inputs = batch.Positions(input, []batch.Field{acc.arg})
			}
			l.slots, l.stride, states = append(l.slots, s), l.stride+acc.words(), append(states, acc.fields()...)
		}
	}
	fields := states
	if n.Phase == plan.Final {
		fields = n.Fields()
	}
	return fields, func(t *task, out batch.Sink) (batch.Sink, func() error) {
		g := &grouper{
			layout: l, t: t, out: out, table: keys.NewTable(batch.Types(n.Keys), t.mem), texts: make([]texts, len(l.slots)),
			scratch: batch.New(batch.Types(input), t.mem), columns: batch.New(batch.Types(fields[len(n.Keys):]), t.mem),
		}
		if n.Phase == plan.Combine {
			g.checkEvery = t.target.AggregateCheck()
		}
		if len(n.Keys) == 0 {
			g.update(g.table.Insert(&batch.Batch{Len: 1})[:0], nil, 1)
		}
		return t.counting(runner.GroupedRows, g.add), g.flush
	}
}

func (l *layout) find(acc accumulator, merge bool) int {
	return slices.IndexFunc(l.slots, func(s slot) bool { return s.accumulator == acc && s.merge == merge })
}

// A grouper is one task's hash aggregation.
type grouper struct {
	*layout
	t     *task
	out   batch.Sink
	table *keys.Table
	state []int64
	texts []texts // by slot

	checkEvery, seen int
	abandoned        bool

	picked           batch.Batch
	scratch, columns *batch.Batch
	args             []*batch.Vector
	sequence         []int32
}

func (g *grouper) add(b *batch.Batch) error {
	if g.abandoned {
		return g.passOn(b)
	}
	n := b.Len
	if g.checkEvery > 0 {
		n = min(n, g.checkEvery-g.seen%g.checkEvery)
	}
	if n < b.Len {
		var part batch.Batch
		part.View(b, 0, n)
		if err := g.add(&part); err != nil {
			return err
		}
		part.View(b, n, b.Len)
		return g.add(&part)
	}
	ids := g.table.Insert(g.picked.Pick(b, g.keys))
	g.update(ids, b, g.table.Len())
	if g.seen += n; n == 0 || g.checkEvery == 0 || g.seen%g.checkEvery != 0 || 2*g.table.Len() <= g.seen {
		return nil
	}
	err := g.flush()
	g.abandoned = true
	return err
}

// passOn makes each row a group of its own.
func (g *grouper) passOn(b *batch.Batch) error {
	g.state, g.sequence = g.state[:0], mem.Resize(g.t.mem, g.sequence, b.Len)
	for i := range g.texts {
		g.texts[i].reset()
	}
	g.update(batch.Sequence(g.sequence, 0), b, b.Len)
	return g.emit(g.picked.Pick(b, g.keys), 0)
}

func (g *grouper) update(ids []int32, b *batch.Batch, groups int) {
	g.state = mem.Extend(g.t.mem, g.state, groups*g.stride, 0)
	for i, s := range g.slots {
		if s.words() == 0 {
			g.texts[i].grow(g.t.mem, groups)
		}
		if len(ids) == 0 {
			continue
		}
		g.args = g.args[:0]
		for _, c := range s.inputs {
			if s.kind == countValues && !s.merge {
				g.args = append(g.args, b.Cols[c]) // It reads only the null mask.
			} else {
				g.args = append(g.args, b.Cols[c].Flat(g.scratch.Cols[c]))
			}
		}
		switch view := (states{g.state[min(s.offset, len(g.state)):], g.stride}); {
		case s.words() == 0:
			g.texts[i].update(g.t.mem, ids, g.args[0], s.kind == least)
		case s.merge:
			s.mergeStates(view, ids, g.args)
		default:
			s.addValues(view, ids, g.args)
		}
	}
}

func (g *grouper) flush() error {
	if g.abandoned {
		return nil
	}
	g.t.hold(g.table.Keys)
	g.t.HeldBytes += 8 * int64(len(g.state))
	g.t.Work[runner.Groups] += int64(g.table.Len())
	first := 0
	return g.table.Keys.Chunks(func(keys *batch.Batch) error {
		first += keys.Len
		return g.emit(keys, first-keys.Len)
	})
}

// emit puts out the groups from first, whose keys are given.
func (g *grouper) emit(keys *batch.Batch, first int) error {
	state := g.state[first*g.stride:]
	if g.Phase == plan.Final {
		for c, call := range g.Calls {
			if err := g.result(g.columns.Cols[c], call, first, keys.Len); err != nil {
				return fmt.Errorf("%s(%s): %w", call.Func, argument(call).Name, err)
			}
		}
	} else {
		columns := g.columns.Cols
		for i, s := range g.slots {
			if s.words() == 0 {
				g.texts[i].export(columns[0], first, keys.Len)
				columns = columns[1:]
			}
			for w := range s.words() {
				states{state[s.offset+w:], g.stride}.export(columns[w].SetWords(keys.Len))
			}
			columns = columns[s.words():]
		}
	}
	return g.out(&batch.Batch{Len: keys.Len, Cols: slices.Concat(keys.Cols, g.columns.Cols)})
}

// result computes a call for n groups from first.
func (g *grouper) result(out *batch.Vector, call plan.Call, first, n int) error {
	view := func(acc accumulator) states {
		return states{g.state[first*g.stride+g.slots[g.find(acc, call.Merge)].offset:], g.stride}
	}
	switch accs := accumulatorsOf(call); {
	case accs[0].words() == 0:
		g.texts[g.find(accs[0], call.Merge)].export(out, first, n)
	case call.Func == "count":
		view(accs[0]).export(out.SetWords(n))
	default:
		return accs[0].finish(out, call, view(accs[0]), view(accs[1]), n, g.t.target)
	}
	return nil
}
