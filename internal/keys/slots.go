package keys

import (
	"math/bits"
	"runtime"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// slots maps words to ids from 0, by open addressing with linear probing.
type slots struct {
	mem   *mem.Arena
	table []slot
	shift uint
	count int32
}

// Past cachedKeys, a batch's memory is first touched in a loop so short that many more cache misses overlap.
const cachedKeys = 1 << 17

type slot struct {
	word uint64
	next int32 // the id plus one, so that zeroed memory is an empty table
}

func home(word uint64, shift uint) uint64 { return fold(word, 0x9e3779b97f4a7c15) >> (shift & 63) }

// reserve makes room for more words. It keeps the table at most half full before a batch and never full after it.
func (s *slots) reserve(more int) {
	need := max(2*int(s.count), (int(s.count)+more)*4/3+1)
	if need <= len(s.table) {
		return
	}
	// Small tables quadruple: they rehash less often, and sparse ones mispredict less.
	if len(s.table) > 0 && need < 1<<17 {
		need *= 2
	}
	old := s.table
	s.table = nil
	s.resize(need)
	mask := uint64(len(s.table) - 1)
	for _, entry := range old {
		if entry.next != 0 {
			at := home(entry.word, s.shift)
			for s.table[at].next != 0 {
				at = (at + 1) & mask
			}
			s.table[at] = entry
		}
	}
	mem.Free(s.mem, old)
}

// resize empties the table and gives it at least n slots.
func (s *slots) resize(n int) {
	size := bits.Len(uint(max(n, 16) - 1))
	s.table, s.shift = mem.Extend(s.mem, s.table[:0], 1<<size, slot{}), uint(64-size)
}

// look tries one slot for each word: its home. It sets ids, to -1 where the word is not there, and lists those rows,
// but for the ones whose slot is empty unless all is 1.
//
// No branch depends on the data, so the processor overlaps the cache misses, and mispredicts nothing.
func (s *slots) look(words []uint64, ids, missed []int32, all int) []int32 {
	table, shift, n := s.table, s.shift, 0
	ids, missed = ids[:len(words)], missed[:len(words)]
	if s.count > cachedKeys {
		var touched int32
		for _, word := range words {
			touched += table[home(word, shift)].next
		}
		runtime.KeepAlive(touched)
	}
	for i, word := range words {
		entry := table[home(word, shift)]
		next := entry.next & -int32(batch.Bit(entry.word == word))
		ids[i], missed[n] = next-1, int32(i)
		n += batch.Bit(next == 0) & (batch.Bit(entry.next != 0) | all)
	}
	return missed[:n]
}

// insert sets ids, numbering unseen words as it meets them, and returns their rows. It overwrites rows.
func (s *slots) insert(words []uint64, ids, rows []int32) []int32 {
	s.reserve(len(words))
	table, shift, mask, count, added := s.table, s.shift, uint64(len(s.table)-1), s.count, 0
	for _, i := range s.look(words, ids, rows, 1) {
		word := words[i]
		for at := home(word, shift); ; at = (at + 1) & mask {
			entry := &table[at]
			if entry.next == 0 {
				ids[i], rows[added] = count, i
				count, added = count+1, added+1
				*entry = slot{word, count}
				break
			}
			if entry.word == word {
				ids[i] = entry.next - 1
				break
			}
		}
	}
	s.count = count
	return rows[:added]
}

// find sets ids, to -1 for a word that is absent. Each round moves the rows that are left on by a slot.
func (s *slots) find(words []uint64, ids, rows []int32) {
	if len(s.table) == 0 {
		s.resize(0)
	}
	table, shift, mask := s.table, s.shift, uint64(len(s.table)-1)
	rows = s.look(words, ids, rows, 0)
	for step := uint64(1); len(rows) > 0; step++ {
		n := 0
		for _, i := range rows {
			entry := table[(home(words[i], shift)+step)&mask]
			next := entry.next & -int32(batch.Bit(entry.word == words[i]))
			ids[i], rows[n] = next-1, i
			n += batch.Bit(next != entry.next)
		}
		rows = rows[:n]
	}
}
