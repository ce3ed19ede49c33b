// Package sorting orders the rows of a batch.
//
// Rows are sorted by one 64-bit digit of their key at a time, and only the runs that tie go on to the next digit.
package sorting

import (
	"math/bits"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A Key is one column to sort by.
type Key struct {
	Column          int
	Desc, NullsLast bool
}

// Keys is a sort order.
type Keys []Key

// Compare orders row i of a against row j of b. Both batches are flat.
func (keys Keys) Compare(a *batch.Batch, i int, b *batch.Batch, j int) int {
	for _, k := range keys {
		left, right := a.Cols[k.Column], b.Cols[k.Column]
		order, reverse := left.CompareRows(i, right, j), k.Desc
		if order == 0 {
			continue
		}
		if left.IsNull(i) || right.IsNull(j) {
			reverse = k.NullsLast
		}
		if reverse {
			return -order
		}
		return order
	}
	return 0
}

// Breaks sets dst[i] to 1 where row order[i] of a flat batch differs from the one before it, and leaves the rest.
func (keys Keys) Breaks(dst []uint8, b *batch.Batch, order []int32) {
	for _, k := range keys {
		v := b.Cols[k.Column]
		if v.Type.Variable() || v.Type.Float() || len(v.Valid) > 0 {
			for i := 1; i < len(order); i++ {
				dst[i] |= uint8(batch.Bit(v.CompareRows(int(order[i-1]), v, int(order[i])) != 0))
			}
			continue
		}
		for i, words := 1, v.Words; i < len(order); i++ {
			dst[i] |= uint8(batch.Bit(words[order[i-1]] != words[order[i]]))
		}
	}
}

const (
	digitBytes = 7 // of a string; the eighth byte says how many of them there are
	hasMore    = digitBytes + 1
)

// digit is the depth-th digit of a value that is not NULL.
func (k Key) digit(v *batch.Vector, row, depth int) uint64 {
	var d uint64
	switch {
	case v.Type.Variable():
		rest := v.Key(row)[depth*digitBytes:]
		for i, c := range rest[:min(len(rest), digitBytes)] {
			d |= uint64(c) << (56 - 8*i)
		}
		d |= uint64(min(len(rest), hasMore))
	case v.Type.Float():
		d = uint64(batch.FloatOrder(v.Words[row])) ^ 1<<63
	default:
		d = uint64(v.Words[row]) ^ 1<<63
	}
	return d ^ -uint64(batch.Bit(k.Desc))
}

// Prefixes gives each row of a flat batch a number, such that a smaller number means an earlier row.
func (keys Keys) Prefixes(dst []uint64, b *batch.Batch) {
	if len(keys) == 0 {
		clear(dst)
		return
	}
	k, v := keys[0], b.Cols[keys[0].Column]
	if v.Type.Variable() || v.Type.Float() {
		for i := range dst {
			dst[i] = k.digit(v, i, 0)
		}
	} else {
		flip := 1<<63 ^ -uint64(batch.Bit(k.Desc))
		for i, w := range v.Words {
			dst[i] = uint64(w) ^ flip
		}
	}
	null := -uint64(batch.Bit(k.NullsLast))
	for i, valid := range v.Valid {
		dst[i] = null ^ (dst[i]^null)&-uint64(valid)
	}
}

// RowBytes is what a Sorter holds for each row.
const RowBytes = 36

type entry struct {
	digit uint64
	row   int32
}

// A Sorter keeps its buffers between sorts. It serves one goroutine.
type Sorter struct {
	Mem  *mem.Arena
	Stop func() bool // if set, asked now and then whether to give up

	rows           *batch.Batch
	keys           Keys
	entries, spare []entry
	order          []int32
}

// Sort returns the rows of a flat batch in order, ties as they came. The result is valid until the next call.
func (s *Sorter) Sort(b *batch.Batch, keys Keys) []int32 {
	s.rows, s.keys = b, keys
	s.entries, s.spare = mem.Resize(s.Mem, s.entries[:0], b.Len), mem.Resize(s.Mem, s.spare[:0], b.Len)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	s.sort(s.entries, 0, 0)
	s.order = mem.Resize(s.Mem, s.order[:0], b.Len)
	for i, e := range s.entries {
		s.order[i] = e.row
	}
	return s.order
}

// sort orders entries that are equal up to the given digit of the given key.
func (s *Sorter) sort(entries []entry, key, depth int) {
	const deepest = 32 // Past this, long equal strings are cheaper to compare whole.
	if len(entries) < 2 || key == len(s.keys) || len(entries) > batch.Rows && s.Stop != nil && s.Stop() {
		return
	}
	if depth > deepest {
		slices.SortStableFunc(entries, func(a, b entry) int { return s.keys[key:].Compare(s.rows, int(a.row), s.rows, int(b.row)) })
		return
	}
	k := s.keys[key]
	v := s.rows.Cols[k.Column]
	if depth == 0 && len(v.Valid) > 0 {
		var nulls []entry
		nulls, entries = s.splitNulls(entries, v, k.NullsLast)
		s.sort(nulls, key+1, 0)
	}
	for i := range entries {
		entries[i].digit = k.digit(v, int(entries[i].row), depth)
	}
	s.byDigit(entries)
	for lo, hi := 0, 0; lo < len(entries); lo = hi {
		digit := entries[lo].digit
		for hi = lo + 1; hi < len(entries) && entries[hi].digit == digit; hi++ {
		}
		switch {
		case hi-lo == 1:
		case v.Type.Variable() && byte(digit)^-byte(batch.Bit(k.Desc)) == hasMore:
			s.sort(entries[lo:hi], key, depth+1)
		default:
			s.sort(entries[lo:hi], key+1, 0)
		}
	}
}

func (s *Sorter) splitNulls(entries []entry, v *batch.Vector, last bool) (nulls, values []entry) {
	n, later := 0, s.spare[:0]
	for _, e := range entries {
		if (v.Valid[e.row] == 1) == last {
			entries[n] = e
			n++
		} else {
			later = append(later, e)
		}
	}
	copy(entries[n:], later)
	if last {
		return entries[n:], entries[:n]
	}
	return entries[:n], entries[n:]
}

// byDigit is a radix sort from the highest bit that differs, finished by insertion.
func (s *Sorter) byDigit(entries []entry) {
	const small, radixBits = 32, 11
	if len(entries) <= small {
		insertionSort(entries)
		return
	}
	lo, hi := entries[0].digit, entries[0].digit
	for _, e := range entries {
		lo, hi = min(lo, e.digit), max(hi, e.digit)
	}
	if lo == hi {
		return
	}
	size := min(bits.Len(uint(len(entries)))-1, radixBits)
	shift := uint(max(bits.Len64(hi-lo)-size, 0)) & 63
	var buckets [1 << radixBits]int32
	ends, spare := buckets[:1<<size], s.spare[:len(entries)]
	for _, e := range entries {
		ends[(e.digit-lo)>>shift]++
	}
	var start int32
	for i, count := range ends {
		ends[i], start = start, start+count
	}
	for _, e := range entries {
		bucket := (e.digit - lo) >> shift
		spare[ends[bucket]] = e
		ends[bucket]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range ends {
		if end-start > 1 && shift > 0 {
			s.byDigit(entries[start:end])
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && e.digit < entries[j-1].digit; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
