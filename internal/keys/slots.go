package keys

import (
	"math/bits"

	"github.com/skewscope/skewscope/internal/mem"
)

// slots maps words to ids from 0, by open addressing with linear probing.
type slots struct {
	mem   *mem.Arena
	table []slot
	shift uint
	count int32
}

type slot struct {
	word uint64
	next int32 // the id plus one, so that zeroed memory is an empty table
}

func (s *slots) home(word uint64) uint64 { return fold(word, 0x9e3779b97f4a7c15) >> (s.shift & 63) }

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
			at := s.home(entry.word)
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

// insert sets ids, numbering unseen words as it meets them, and lists their positions in fresh.
func (s *slots) insert(words []uint64, ids, fresh []int32) []int32 {
	s.reserve(len(words))
	s.warm(words)
	table, mask, count, added := s.table, uint64(len(s.table)-1), s.count, 0
	ids = ids[:len(words)]
	for i, word := range words {
		for at := s.home(word); ; at = (at + 1) & mask {
			entry := &table[at]
			if entry.next == 0 {
				ids[i], fresh[added] = count, int32(i)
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
	return fresh[:added]
}

// find sets ids, to -1 for a word that is absent.
func (s *slots) find(words []uint64, ids []int32) {
	if len(s.table) == 0 {
		s.resize(0)
	}
	s.warm(words)
	table, mask := s.table, uint64(len(s.table)-1)
	ids = ids[:len(words)]
	for i, word := range words {
		at := s.home(word)
		for table[at].word != word && table[at].next != 0 {
			at = (at + 1) & mask
		}
		ids[i] = table[at].next - 1
	}
}

// warm loads each word's slot when the table is too large for the cache. With no branch between the loads the
// processor overlaps their misses, which it cannot do across a mispredicted probe.
//
//go:noinline
func (s *slots) warm(words []uint64) (sum int32) {
	const cached = 1 << 15
	if table := s.table; len(table) > cached {
		for _, word := range words {
			sum += table[s.home(word)].next
		}
	}
	return sum
}
