// Package keys hashes rows and numbers distinct keys. Its hash is skewscope's own, not any engine's.
package keys

import (
	"encoding/binary"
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
	packed        bool // whether the last Words were of several columns, and lost no bit of any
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
		hashBytes(dst, v.Folded())
	} else {
		copy(dst, mem.Cast[uint64](v.Words))
	}
	for i, valid := range v.Valid {
		dst[i] ^= nullWord & (uint64(valid) - 1)
	}
}

// short is the most bytes that are handled as two words, with no call and no branch on their length.
const short = 16

var shortMasks = func() (masks [short + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

// shortWords reads short bytes, and keeps the first size of them.
func shortWords(data []byte, from, size int) (a, b uint64) {
	window, masks := (*[short]byte)(data[from:from+short]), &shortMasks[size]
	return binary.LittleEndian.Uint64(window[:]) & masks[0], binary.LittleEndian.Uint64(window[8:]) & masks[1]
}

func hashBytes(dst []uint64, v *batch.Vector) {
	if len(dst) == 0 {
		return
	}
	offsets, data := v.Offsets[:len(dst)+1], v.Data[:cap(v.Data)]
	for i := range dst {
		from := int(offsets[i])
		size, source := int(offsets[i+1])-from, data
		if size > short {
			dst[i] = xxh3.Hash(data[from : from+size])
			continue
		} else if from+short > len(data) {
			var padded [short]byte
			copy(padded[:], data[from:])
			source, from = padded[:], 0
		}
		a, b := shortWords(source, from, size)
		dst[i] = fold(a^hashSeed, b^hashOdd) + uint64(size)*hashOdd
	}
}

// Words reduces each row to one word, which is the key itself if it can be. The result is valid until the next call.
//
// Columns share the word's bits evenly, and what does not fit in a column's share is hashed into the whole.
func (h *Hasher) Words(b *batch.Batch) []uint64 {
	if h.packed = false; len(b.Cols) == 1 {
		return h.column(0, b.Cols[0])
	}
	h.hashes = mem.Extend(h.mem, h.hashes[:0], b.Len, 0)
	words, width := h.hashes, uint(64/max(len(b.Cols), 2))&63
	var lost uint64
	for c, col := range b.Cols {
		odd, half, mask := Mix(uint64(c)+hashSeed)|1, uint64(1)<<width>>1, uint64(1)<<width-1
		for i, w := range h.column(c, col)[:len(words)] {
			rest := (w + half) >> width // Small negative numbers fit too.
			words[i] = bits.RotateLeft64(words[i], int(width)) ^ w&mask ^ fold(rest, odd)
			lost |= rest
		}
	}
	h.packed = lost == 0
	return words
}

// Part is the partition, below n, of a row with the given word. It shares no bits with a Table's choice of slot.
func Part(word uint64, n int) int32 {
	return int32(uint64(uint32(fold(word^hashSeed, hashOdd))) * uint64(n) >> 32)
}

// Spread sets parts to each row's Part.
func (h *Hasher) Spread(parts []int32, b *batch.Batch, n int) {
	for i, word := range h.Words(b) {
		parts[i] = Part(word, n)
	}
}
