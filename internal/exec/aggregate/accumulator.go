// Package aggregate computes SQL's aggregate functions, over groups and over window frames.
//
// A function is a recipe: an accumulator that takes in rows, and a way to turn its state into the result.
package aggregate

import (
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
)

// An accumulator keeps some words for each group, which are all zero before any row. It serves one goroutine.
// Every vector that it is given is flat.
type accumulator interface {
	words() int
	add(s states, ids []int32, args []*batch.Vector)

	// types lists the columns that carry a state to the next stage. export writes them, and merge reads them.
	types() []batch.Type
	export(s states, groups int, columns []*batch.Vector)
	merge(s states, ids []int32, columns []*batch.Vector)
}

// A combiner can add one of its states to another in constant time.
type combiner interface {
	// combine adds to state the rows of a later one.
	combine(state, later []int64)
}

// states is one accumulator's words in every group.
type states struct {
	words  []int64
	stride int
}

func (s states) of(id int32) []int64 { return s.words[int(id)*s.stride:] }

func (s states) export(dst []int64) {
	for i := range dst {
		dst[i] = s.words[i*s.stride]
	}
}

type kind int

const (
	countKind kind = iota
	exactSumKind
	floatSumKind
	leastKind
	greatestKind
	andKind
	orKind
	xorKind
	momentsKind
	coMomentsKind
	firstKind
	lastKind
	leastByKind
	greatestByKind
	listKind
	setKind
	countsKind
	sketchKind
)

// A part is an accumulator and what it is given of each row.
type part struct {
	kind   kind
	args   []expr.Expr
	sketch sketch // of a sketchKind
}

func (p part) start(a *mem.Arena) accumulator {
	types := expr.Types(p.args)
	switch p.kind {
	case countKind:
		return count{inWords{tick{}}}
	case exactSumKind:
		return inWords{exactSum{wide: types[0].Variable()}}
	case floatSumKind:
		return inWords{floatSum{}}
	case leastKind, greatestKind:
		if types[0].Variable() {
			return newPick(p.kind, types, a)
		}
		return inWords{extreme{least: p.kind == leastKind}}
	case andKind, orKind, xorKind:
		return inWords{bitwise{p.kind}}
	case momentsKind:
		return inWords{moments{}}
	case coMomentsKind:
		return inWords{coMoments{}}
	case firstKind, lastKind, leastByKind, greatestByKind:
		return newPick(p.kind, types, a)
	case listKind:
		return newList(types[0], a)
	case setKind, countsKind:
		return newBag(types[0], p.kind == countsKind, a)
	case sketchKind:
		return inWords{p.sketch}
	}
	panic(fmt.Sprintf("aggregate: unknown accumulator %d", p.kind))
}

// A figure is a running value that its words hold in full.
type figure interface {
	combiner
	words() int
	add(s states, ids []int32, args []*batch.Vector)
}

// inWords is the accumulator of a figure. Each word travels as a column.
type inWords struct{ figure }

func (f inWords) types() []batch.Type {
	types := make([]batch.Type, f.words())
	for w := range types {
		types[w] = batch.Int64.Type()
	}
	return types
}

func (f inWords) export(s states, groups int, columns []*batch.Vector) {
	for w, col := range columns {
		states{s.words[w:], s.stride}.export(col.SetWords(groups))
	}
}

func (f inWords) merge(s states, ids []int32, columns []*batch.Vector) {
	later := make([]int64, len(columns))
	for i, id := range ids {
		for w, col := range columns {
			later[w] = col.Words[i]
		}
		f.combine(s.of(id), later)
	}
}

// A keeper is an accumulator that holds values beside its words.
type keeper interface {
	size() int64
	forget()
}
