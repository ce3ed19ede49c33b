package keys

import (
	"bytes"
	"runtime"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A Table numbers distinct keys from 0, in the order that it meets them. NULL is a key like any other.
//
// Each key is reduced to a word, and the word is looked up. Unless the word is the key itself, the stored key is then
// compared with the row's; a row that differs tries the next word.
type Table struct {
	Keys *batch.Batch // by id

	mem    *mem.Arena
	slots  slots
	hasher *Hasher
	exact  bool // each key so far is its word

	ids, rows []int32
	flat      batch.Vector

	// A key that is one dictionary column is looked up once per entry.
	dict            *batch.Vector
	dictIDs, wanted []int32
	dictInserts     bool
	entries         *batch.Batch
}

// NewTable returns an empty table whose buffers live in a.
func NewTable(types []batch.Type, a *mem.Arena) *Table {
	return &Table{
		Keys: batch.New(types, a), mem: a, slots: slots{mem: a}, hasher: NewHasher(a),
		exact: !slices.ContainsFunc(types, batch.Type.Variable), flat: batch.Vector{Mem: a}, entries: batch.New(types, a),
	}
}

// Len is the number of keys.
func (t *Table) Len() int { return t.Keys.Len }

// Reset empties the table and sizes it for about n keys.
func (t *Table) Reset(n int) {
	t.Keys.Reset()
	t.dict, t.slots.count = nil, 0
	t.slots.resize(2 * n)
}

// Insert returns each row's id, adding the keys that are new. The result is valid until the next call.
func (t *Table) Insert(b *batch.Batch) []int32 { return t.lookup(b, true) }

// Find returns each row's id, or -1. The result is valid until the next call.
func (t *Table) Find(b *batch.Batch) []int32 { return t.lookup(b, false) }

func (t *Table) lookup(b *batch.Batch, insert bool) []int32 {
	if len(b.Cols) == 0 && t.Len() > 0 {
		t.ids = mem.Extend(t.mem, t.ids[:0], b.Len, 0)
		return t.ids
	} else if len(b.Cols) == 1 && b.Cols[0].Dict != nil {
		return t.lookupEntries(b.Cols[0], insert)
	}
	if insert && !t.dictInserts {
		t.dict = nil
	}
	return t.lookupRows(b, insert)
}

// FindWords is Find for a caller that has the rows' Words already.
func (t *Table) FindWords(b *batch.Batch, words []uint64) []int32 {
	t.hasher.packed = false
	return t.lookupWords(b, words, false)
}

func (t *Table) lookupRows(b *batch.Batch, insert bool) []int32 {
	return t.lookupWords(b, t.hasher.Words(b), insert)
}

func (t *Table) lookupWords(b *batch.Batch, words []uint64, insert bool) []int32 {
	t.ids = mem.Resize(t.mem, t.ids[:0], b.Len)
	if b.Len == 0 {
		return t.ids
	}
	exact := t.exact && (t.hasher.packed || len(b.Cols) == 1 && !slices.Contains(b.Cols[0].Words, nullWord))
	if t.rows = mem.Resize(t.mem, t.rows[:0], b.Len); insert {
		t.exact = exact
		t.Keys.AppendRows(b, t.slots.insert(words, t.ids, t.rows))
	} else {
		t.slots.find(words, t.ids, t.rows)
	}
	if !exact && t.Len() > 0 && !t.allEqual(b) {
		t.settle(b, words, insert)
	}
	return t.ids
}

// allEqual reports whether every row that has an id has that id's key.
func (t *Table) allEqual(b *batch.Batch) bool {
	for c, col := range b.Cols {
		stored := t.Keys.Cols[c]
		if len(col.Valid) > 0 || len(stored.Valid) > 0 {
			var differ int
			for i, id := range t.ids {
				differ |= (batch.Bit(col.IsNull(i)) ^ batch.Bit(stored.IsNull(int(id&^(id>>31))))) &^ int(id>>31)
			}
			if differ != 0 {
				return false
			}
		}
		if !equalValues(col.Flat(&t.flat), stored, t.ids) {
			return false
		}
	}
	return true
}

// equalValues compares a row that has no id with key 0, and masks the result, which is cheaper than a branch.
func equalValues(col, stored *batch.Vector, ids []int32) bool {
	if col.Type.Collation != 0 {
		return equalKeys(col, stored, ids)
	}
	if col.Type.Variable() {
		return equalBytes(col, stored, ids)
	}
	var differ int64
	words, known := col.Words[:len(ids)], stored.Words
	for i, id := range ids {
		differ |= (words[i] ^ known[id&^(id>>31)]) &^ int64(id>>31)
	}
	return differ == 0
}

func equalKeys(col, stored *batch.Vector, ids []int32) bool {
	for i, id := range ids {
		if id >= 0 && !bytes.Equal(col.Key(i), stored.Key(int(id))) {
			return false
		}
	}
	return true
}

func equalBytes(col, stored *batch.Vector, ids []int32) bool {
	var differ uint64
	offsets, known := col.Offsets[:len(ids)+1], stored.Offsets
	data, knownData := col.Data[:cap(col.Data)], stored.Data[:cap(stored.Data)]
	if len(known) > cachedKeys && len(knownData) > 0 {
		var touched byte
		for _, id := range ids {
			touched += knownData[min(int(known[id&^(id>>31)]), len(knownData)-1)]
		}
		runtime.KeepAlive(touched)
	}
	for i, id := range ids {
		at := id &^ (id >> 31)
		from, knownFrom := int(offsets[i]), int(known[at])
		size, knownSize := int(offsets[i+1])-from, int(known[at+1])-knownFrom
		if size > short || from+short > len(data) || knownFrom+short > len(knownData) {
			differ |= uint64(batch.Bit(id >= 0 && !bytes.Equal(data[from:from+size], knownData[knownFrom:knownFrom+knownSize])))
			continue
		}
		a, b := shortWords(data, from, size)
		x, y := shortWords(knownData, knownFrom, size)
		differ |= (a ^ x | (b ^ y) | uint64(size^knownSize)) &^ uint64(id>>31)
	}
	return differ == 0
}

// settle handles a collision of 64-bit words, which is rare enough to take row by row.
func (t *Table) settle(b *batch.Batch, words []uint64, insert bool) {
	for i := range t.ids {
		row, id := b.Row(i), t.ids[i:i+1]
		for word := words[i] + 1; id[0] >= 0 && row.Compare(t.Keys.Row(int(id[0]))) != 0; word++ {
			if !insert {
				t.slots.find([]uint64{word}, id, t.rows)
			} else if len(t.slots.insert([]uint64{word}, id, t.rows)) > 0 {
				t.Keys.AppendRow(row)
			}
		}
	}
}

const (
	unasked = -2
	asking  = -3
)

func (t *Table) lookupEntries(v *batch.Vector, insert bool) []int32 {
	// An insert may add a key that an earlier Find recorded as absent.
	if v.Dict != t.dict || insert != t.dictInserts {
		t.dict, t.dictInserts = v.Dict, insert
		t.dictIDs = mem.Extend(t.mem, t.dictIDs[:0], v.Dict.Len(), unasked)
	}
	t.wanted = mem.Resize(t.mem, t.wanted[:0], len(v.Index))
	known, n := t.dictIDs, 0
	for _, entry := range v.Index {
		if known[entry] == unasked {
			known[entry], t.wanted[n] = asking, entry
			n++
		}
	}
	if n > 0 {
		t.entries.Take(batch.Of(v.Dict), t.wanted[:n])
		for i, id := range t.lookupRows(t.entries, insert) {
			known[t.wanted[i]] = id
		}
	}
	t.ids = mem.Resize(t.mem, t.ids[:0], len(v.Index))
	batch.Gather(t.ids, known, v.Index)
	return t.ids
}
