package aggregate

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A pick chooses one row of each group, among those whose last argument is not NULL. Its result is the first argument.
// Its word is the row's place in kept, plus one.
type pick struct {
	kind        kind
	kept, spare *batch.Batch // rows that were ever chosen
}

func newPick(k kind, types []batch.Type, a *mem.Arena) *pick {
	return &pick{k, batch.New(types, a), batch.New(types, a)}
}

func (*pick) words() int { return 1 }

func (p *pick) types() []batch.Type { return p.kept.Types() }

func (p *pick) keys() *batch.Vector { return p.kept.Cols[len(p.kept.Cols)-1] }

// replaces reports whether a later row, whose key is row i of keys, is chosen over the one in a state.
func (p *pick) replaces(state []int64, keys *batch.Vector, i int) bool {
	if state[0] == 0 || p.kind == firstKind || p.kind == lastKind {
		return state[0] == 0 || p.kind == lastKind
	}
	order := keys.CompareRows(i, p.keys(), int(state[0]-1))
	if order == 0 {
		return p.kind == leastByKind || p.kind == greatestByKind
	}
	return order < 0 == (p.kind == leastKind || p.kind == leastByKind)
}

func (p *pick) add(s states, ids []int32, args []*batch.Vector) {
	keys := args[len(args)-1]
	for i, id := range ids {
		if state := s.of(id); !keys.IsNull(i) && p.replaces(state, keys, i) {
			keep(p.kept, args, i)
			state[0] = int64(p.kept.Len)
		}
	}
	if groups := len(s.words)/s.stride + 1; p.kept.Len > 2*groups+batch.Rows {
		p.compact(s)
	}
}

// compact forgets the rows that no group has chosen any longer.
func (p *pick) compact(s states) {
	p.spare.Reset()
	for at := 0; at < len(s.words); at += s.stride {
		if row := s.words[at]; row != 0 {
			keep(p.spare, p.kept.Cols, int(row-1))
			s.words[at] = int64(p.spare.Len)
		}
	}
	p.kept, p.spare = p.spare, p.kept
}

func (p *pick) merge(s states, ids []int32, columns []*batch.Vector) { p.add(s, ids, columns) }

func (p *pick) combine(state, later []int64) {
	if later[0] != 0 && p.replaces(state, p.keys(), int(later[0]-1)) {
		state[0] = later[0]
	}
}

func (p *pick) export(s states, groups int, columns []*batch.Vector) {
	for c, col := range columns {
		col.Reset()
		for id := range int32(groups) {
			p.appendChosen(col, c, s.of(id))
		}
	}
}

func (p *pick) appendChosen(out *batch.Vector, column int, state []int64) {
	if state[0] == 0 {
		out.AppendNull()
	} else {
		out.AppendRow(p.kept.Cols[column], int(state[0]-1))
	}
}

func keep(kept *batch.Batch, columns []*batch.Vector, row int) {
	kept.Len++
	for c, col := range columns {
		kept.Cols[c].AppendRow(col, row)
	}
}

func (p *pick) size() int64 { return p.kept.Size(0, p.kept.Len) }

func (p *pick) forget() { p.kept.Reset() }
