// Package keys hashes rows and numbers distinct keys. Its hash is skewscope's own, not any engine's.
package keys

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// Stored digests depend on these.
const (
	nullWord = 0x5bd1e9955bd1e995 // stands for NULL where a word is needed
	hashSeed = 0x243f6a8885a308d3
	hashOdd  = 0xd6e8feb86659fd93
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Mix is the finalizer of SplitMix64 (Steele, Lea and Flood, 2014): every input bit reaches every output bit.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Hasher hashes rows. Equal rows hash alike whether or not their columns are dictionaries.
type Hasher struct {
	mem           *mem.Arena
	hashes, words []uint64
	memos         []batch.Memo[uint64]
}

// NewHasher returns a hasher whose buffers live in a.
func NewHasher(a *mem.Arena) *Hasher { return &Hasher{mem: a} }

// Hash returns a hash for each row. The result is valid until the next call.
func (h *Hasher) Hash(b *batch.Batch) []uint64 {
	h.hashes = mem.Resize(h.mem, h.hashes[:0], b.Len)
	hashes := h.hashes
	mem.Fill(hashes, hashSeed)
	for c, col := range b.Cols {
		for i, w := range h.column(c, col)[:len(hashes)] {
			hashes[i] = fold(hashes[i]^w, hashOdd)
		}
	}
	return hashes
}

// column reduces each row to a word: itself where it is one.
func (h *Hasher) column(c int, v *batch.Vector) []uint64 {
	if v.Dict == nil && !v.Type.Variable() && len(v.Valid) == 0 {
		return mem.Cast[uint64](v.Words)
	}
	for len(h.memos) <= c {
		h.memos = append(h.memos, batch.Memo[uint64]{Mem: h.mem})
	}
	h.words = mem.Resize(h.mem, h.words[:0], v.Len())
	h.memos[c].Map(h.words, v, wordsOf)
	return h.words
}

func wordsOf(dst []uint64, v *batch.Vector) {
	if v.Type.Variable() {
		for i := range dst {
			dst[i] = xxh3.Hash(v.Bytes(i))
		}
	} else {
		copy(dst, mem.Cast[uint64](v.Words))
	}
	for i, valid := range v.Valid {
		dst[i] ^= nullWord & (uint64(valid) - 1)
	}
}

// Spread sets parts to a partition below n for each row. It shares no bits with a Table's choice of slot.
func (h *Hasher) Spread(parts []int32, b *batch.Batch, n int) {
	if len(b.Cols) > 1 {
		for i, hash := range h.Hash(b) {
			parts[i] = int32(uint64(uint32(hash)) * uint64(n) >> 32)
		}
		return
	}
	for i, w := range h.column(0, b.Cols[0]) {
		parts[i] = int32(uint64(uint32(fold(w^hashSeed, hashOdd))) * uint64(n) >> 32)
	}
}
