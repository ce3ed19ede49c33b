package aggregate

import (
	"errors"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
)

// A bag counts each group's distinct values that are not NULL. A second argument says how often a row counts.
// Its state travels as a map from value to count, or as an array if the counts do not matter.
// Its word is the last of a chain of entries, plus one.
type bag struct {
	counted  bool
	mem      *mem.Arena
	entries  *keys.Table // of a group and a value
	counts   []int64
	previous []int32 // plus one

	staged  *batch.Batch // groups and values that have yet to be looked up
	weights *batch.Vector
	tally   tally
	one     []byte
	joined  []byte
}

func newBag(value batch.Type, counted bool, a *mem.Arena) *bag {
	types := []batch.Type{batch.Int32.Type(), value}
	return &bag{
		counted: counted, mem: a, entries: keys.NewTable(types, a), tally: tally{mem: a},
		staged: batch.New(types, a), weights: batch.NewVector(batch.Int64.Type(), a),
	}
}

func (*bag) words() int { return 1 }

func (b *bag) values() *batch.Vector { return b.entries.Keys.Cols[1] }

func (b *bag) types() []batch.Type {
	if b.counted {
		return []batch.Type{batch.MapOf(b.values().Type, b.weights.Type)}
	}
	return []batch.Type{batch.ArrayOf(b.values().Type)}
}

// weight is how often a row counts.
func weight(args []*batch.Vector, i int) int64 {
	switch {
	case args[0].IsNull(i):
		return 0
	case len(args) > 1:
		return args[1].Words[i]
	}
	return 1
}

var errNegativeFrequency = errors.New("a percentile's frequency is below 0")

// checkWeights refuses arguments that a part cannot take.
func (p part) checkWeights(args []*batch.Vector) error {
	if p.kind == countsKind && len(args) > 1 && slices.ContainsFunc(args[1].Words, func(w int64) bool { return w < 0 }) {
		return errNegativeFrequency
	}
	return nil
}

func (b *bag) add(s states, ids []int32, args []*batch.Vector) {
	for i, id := range ids {
		if w := weight(args, i); w > 0 {
			b.staged.Cols[1].AppendRow(args[0], i)
			b.weights.AppendWord(w)
			b.stage(s, id)
		}
	}
	b.flush(s)
}

func (b *bag) merge(s states, ids []int32, columns []*batch.Vector) {
	for i, id := range ids {
		for data := columns[0].Bytes(i); len(data) > 0; {
			data = b.staged.Cols[1].TakeElement(data)
			if b.counted {
				data = b.weights.TakeElement(data)
			} else {
				b.weights.AppendWord(1)
			}
			b.stage(s, id)
		}
	}
	b.flush(s)
}

// stage ends a row whose value and weight are in place.
func (b *bag) stage(s states, group int32) {
	b.staged.Cols[0].AppendWord(int64(group))
	b.staged.Len++
	if b.staged.Len == batch.Rows {
		b.flush(s)
	}
}

func (b *bag) flush(s states) {
	for i, entry := range b.entries.Insert(b.staged) {
		if int(entry) >= len(b.counts) {
			b.counts = mem.Extend(b.mem, b.counts, b.entries.Len(), 0)
			b.previous = mem.Resize(b.mem, b.previous, b.entries.Len())
		}
		if b.counts[entry] == 0 {
			state := s.of(int32(b.staged.Cols[0].Words[i]))
			b.previous[entry], state[0] = int32(state[0]), int64(entry)+1
		}
		b.counts[entry] += b.weights.Words[i]
	}
	b.staged.Reset()
	b.weights.Reset()
}

func (b *bag) export(s states, groups int, columns []*batch.Vector) {
	counts := batch.Vector{Type: b.weights.Type, Words: b.counts}
	columns[0].Reset()
	for id := range int32(groups) {
		b.joined = b.joined[:0]
		for entry := int32(s.of(id)[0]); entry != 0; entry = b.previous[entry-1] {
			b.one = b.values().AppendElement(b.one[:0], int(entry-1))
			if b.counted {
				b.one = counts.AppendElement(b.one, int(entry-1))
			}
			b.joined = appendBytes(b.mem, b.joined, b.one)
		}
		columns[0].AppendBytes(b.joined)
	}
}

// tallied puts a group's values in order. The result is valid until the next call.
func (b *bag) tallied(state []int64) *tally {
	values, rows := b.values(), b.tally.rows[:0]
	for entry := int32(state[0]); entry != 0; entry = b.previous[entry-1] {
		rows = mem.Extend(b.mem, rows, len(rows)+1, entry-1)
	}
	slices.SortFunc(rows, func(i, j int32) int { return values.CompareRows(int(i), values, int(j)) })
	b.tally.reset(values, rows)
	for rank, entry := range rows {
		b.tally.add(rank, b.counts[entry])
	}
	return &b.tally
}

func (b *bag) size() int64 { return b.entries.Keys.Size(0, b.entries.Len()) }

func (b *bag) forget() {
	b.entries.Reset(batch.Rows)
	b.counts = b.counts[:0]
}
