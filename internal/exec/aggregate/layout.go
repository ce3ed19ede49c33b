package aggregate

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// Carried says where rows hold the states of calls. For a call's Result, it lists the columns of each accumulator.
type Carried map[batch.Field][][]int

// A Layout places the accumulators of some calls side by side, so that updating a group misses the cache once.
// Calls that need the same accumulator, such as sum and avg, share it.
type Layout struct {
	calls  []laidCall
	feeds  []feed
	slots  []slot
	stride int
}

type laidCall struct {
	plan.Call
	recipe *recipe // nil if the result cannot be computed
	slots  []int
}

// A feed is what one or more accumulators read: the rows and the arguments of a call, or the columns of a state.
type feed struct {
	filter   expr.Expr
	args     []expr.Expr
	distinct bool
	merge    bool
}

type slot struct {
	part
	feed   int
	offset int          // in a group's words
	types  []batch.Type // of its state's columns
}

// NewLayout prepares calls over rows with the given columns.
func NewLayout(s expr.Session, calls []plan.Call, input []batch.Field, carried Carried) (*Layout, error) {
	l := &Layout{calls: make([]laidCall, len(calls))}
	for c, call := range calls {
		l.calls[c].Call = call
		if call.Result.Type.Kind == batch.Opaque {
			continue
		}
		r, err := recipeOf(s, call)
		if err != nil {
			return nil, err
		}
		parts := r.parts()
		if call.Merge && len(carried[call.Result]) != len(parts) {
			return nil, fmt.Errorf("the plan merges %s, and its input has no such states", call.Result.Name)
		}
		l.calls[c].recipe = r
		for i, p := range parts {
			from := feed{filter: call.Filter, args: p.args, distinct: call.Distinct}
			if call.Merge {
				from = stateFeed(input, carried[call.Result][i])
			}
			l.calls[c].slots = append(l.calls[c].slots, l.place(p, from))
		}
	}
	return l, nil
}

func stateFeed(input []batch.Field, columns []int) feed {
	from := feed{merge: true}
	for _, c := range columns {
		from.args = append(from.args, expr.Ref(input[c]))
	}
	return from
}

// place finds or adds a slot.
func (l *Layout) place(p part, from feed) int {
	f := slices.IndexFunc(l.feeds, func(other feed) bool { return reflect.DeepEqual(other, from) })
	if f < 0 {
		f, l.feeds = len(l.feeds), append(l.feeds, from)
	}
	same := func(other slot) bool { return other.feed == f && other.kind == p.kind && other.sketch == p.sketch }
	if i := slices.IndexFunc(l.slots, same); i >= 0 {
		return i
	}
	acc := p.start(nil)
	l.slots = append(l.slots, slot{part: p, feed: f, offset: l.stride, types: acc.types()})
	l.stride += acc.words()
	return len(l.slots) - 1
}

// States describes rows that have the given keys and then the calls' states.
func (l *Layout) States(keys []batch.Field) ([]batch.Field, Carried) {
	fields, columns := slices.Clone(keys), make([][]int, len(l.slots))
	for i, s := range l.slots {
		for _, t := range s.types {
			columns[i] = append(columns[i], len(fields))
			fields = append(fields, batch.Field{Name: fmt.Sprint("state ", len(fields)), Type: t, ID: -1})
		}
	}
	carried := Carried{}
	for _, call := range l.calls {
		for _, i := range call.slots {
			carried[call.Result] = append(carried[call.Result], columns[i])
		}
	}
	return fields, carried
}
