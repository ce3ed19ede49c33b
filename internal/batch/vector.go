package batch

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/skewscope/skewscope/internal/mem"
)

// A Vector is one column of a batch, in one of three forms: words, bytes, or indexes into a dictionary.
//
// A NULL row holds zero or no bytes, so kernels can hash, compare and add without branching on it.
// In dictionary form it points at a NULL entry.
type Vector struct {
	Type  Type
	Valid []uint8 // 1 for a value and 0 for NULL; empty when no row is NULL

	Words []int64

	Offsets []uint32 // row i is Data[Offsets[i]:Offsets[i+1]]
	Data    []byte

	Index []int32
	Dict  *Vector // never in dictionary form itself; while the pointer is the same, so are the entries

	Mem *mem.Arena // where the buffers grow
}

// NewVector returns an empty vector.
func NewVector(t Type, a *mem.Arena) *Vector { return &Vector{Type: t, Mem: a} }

// Len is the number of rows.
func (v *Vector) Len() int {
	switch {
	case v.Dict != nil:
		return len(v.Index)
	case v.Type.Variable():
		return max(len(v.Offsets)-1, 0)
	}
	return len(v.Words)
}

// Reset empties the vector and keeps its buffers.
func (v *Vector) Reset() {
	v.Valid, v.Words, v.Offsets, v.Data, v.Index, v.Dict = v.Valid[:0], v.Words[:0], v.Offsets[:0], v.Data[:0], v.Index[:0], nil
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Valid) > 0 && v.Valid[i] == 0 }

// HasNulls reports whether any row is NULL.
func (v *Vector) HasNulls() bool { return bytes.IndexByte(v.Valid, 0) >= 0 }

// Bytes is row i of a vector in byte form.
func (v *Vector) Bytes(i int) []byte { return v.Data[v.Offsets[i]:v.Offsets[i+1]] }

// Slice is a read-only view of rows lo to hi-1.
func (v *Vector) Slice(lo, hi int) Vector {
	s := Vector{Type: v.Type, Dict: v.Dict}
	if len(v.Valid) > 0 {
		s.Valid = v.Valid[lo:hi]
	}
	switch {
	case lo == hi:
		s.Dict = nil
	case v.Dict != nil:
		s.Index = v.Index[lo:hi]
	case v.Type.Variable():
		s.Offsets, s.Data = v.Offsets[lo:hi+1], v.Data
	default:
		s.Words = v.Words[lo:hi]
	}
	return s
}

// Size is the counted size of rows lo to hi-1 written out: 8 bytes a word, or 4 plus the length.
func (v *Vector) Size(lo, hi int) int64 {
	if !v.Type.Variable() || hi == lo {
		return int64(8 * (hi - lo))
	}
	size := int64(4 * (hi - lo))
	if v.Dict == nil {
		return size + int64(v.Offsets[hi]-v.Offsets[lo])
	}
	for _, entry := range v.Index[lo:hi] {
		size += int64(v.Dict.Offsets[entry+1] - v.Dict.Offsets[entry])
	}
	return size
}

// Flat returns v, or its expansion into scratch if it is in dictionary form.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if v.Dict == nil {
		return v
	}
	scratch.Reset()
	scratch.Type = v.Type
	scratch.Append(v)
	return scratch
}

// Append adds every row of src to a flat vector.
func (v *Vector) Append(src *Vector) {
	old, n := v.Len(), src.Len()
	if n == 0 {
		return
	}
	if valid := v.growValid(old, n, src.HasNulls()); valid != nil {
		copy(valid, src.Valid)
	}
	switch {
	case src.Dict != nil:
		v.gather(src.Dict, src.Index)
	case v.Type.Variable():
		first, last := src.Offsets[0], src.Offsets[n]
		ends := v.growOffsets(n)
		shift := uint32(len(v.Data)) - first
		for i, end := range src.Offsets[1:] {
			ends[i] = end + shift
		}
		copy(v.growData(int(last-first)), src.Data[first:last])
	default:
		v.Words = mem.Resize(v.Mem, v.Words, old+n)
		copy(v.Words[old:], src.Words)
	}
}

// AppendRows adds the listed rows of src to a flat vector.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	if valid := v.growValid(v.Len(), len(rows), len(src.Valid) > 0); valid != nil {
		Gather(valid, src.Valid, rows)
	}
	if src.Dict != nil {
		v.Index = mem.Resize(v.Mem, v.Index, len(rows))
		Gather(v.Index, src.Index, rows)
		src, rows = src.Dict, v.Index
	}
	v.gather(src, rows)
}

// Take replaces the contents with the listed rows of src. A dictionary stays one.
func (v *Vector) Take(src *Vector, rows []int32) {
	v.Reset()
	if src.Dict == nil {
		v.AppendRows(src, rows)
		return
	}
	v.Dict, v.Index = src.Dict, mem.Resize(v.Mem, v.Index, len(rows))
	Gather(v.Index, src.Index, rows)
	v.takeValid(src, rows)
}

// Point replaces the contents with the listed rows of a flat vector, without copying them. dict must not change.
func (v *Vector) Point(dict *Vector, rows []int32) {
	v.Reset()
	v.Dict, v.Index = dict, mem.Resize(v.Mem, v.Index, len(rows))
	copy(v.Index, rows)
	v.takeValid(dict, rows)
}

func (v *Vector) takeValid(src *Vector, rows []int32) {
	if len(src.Valid) == 0 {
		return
	}
	v.Valid = mem.Resize(v.Mem, v.Valid, len(rows))
	Gather(v.Valid, src.Valid, rows)
	if !v.HasNulls() {
		v.Valid = v.Valid[:0]
	}
}

// Gather sets dst[i] to src[rows[i]].
func Gather[T mem.Number](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func (v *Vector) gather(src *Vector, rows []int32) {
	if !v.Type.Variable() {
		old := len(v.Words)
		v.Words = mem.Resize(v.Mem, v.Words, old+len(rows))
		Gather(v.Words[old:], src.Words, rows)
		return
	}
	ends, from := v.growOffsets(len(rows))[:len(rows)], src.Offsets
	at := len(v.Data)
	end, longest := at, uint32(0)
	for i, row := range rows {
		size := from[row+1] - from[row]
		end, longest = end+int(size), max(longest, size)
		ends[i] = uint32(end)
	}
	v.growData(end - at)
	if longest > shortCopy || int(from[len(from)-1])+shortCopy > cap(src.Data) {
		for i, row := range rows {
			CopyShort(v.Data, at, src.Data, int(from[row]), int(ends[i])-at)
			at = int(ends[i])
		}
		return
	}
	// Both buffers are now known to have room for every move, and checking each would double its cost.
	dst, data := unsafe.Pointer(unsafe.SliceData(v.Data)), unsafe.Pointer(unsafe.SliceData(src.Data))
	for i, row := range rows {
		moveShort((*[shortCopy]byte)(unsafe.Add(dst, at)), (*[shortCopy]byte)(unsafe.Add(data, from[row])))
		at = int(ends[i])
	}
}

const shortCopy = 32

func moveShort(d, s *[shortCopy]byte) {
	*(*[16]byte)(d[:]), *(*[16]byte)(d[16:]) = [16]byte(s[:]), [16]byte(s[16:])
}

// CopyShort copies n bytes, and may overwrite the 32 bytes of dst that follow.
// A fixed-size move is several times faster than a call to memmove for strings of key length.
func CopyShort(dst []byte, at int, src []byte, from, n int) {
	if n > shortCopy || at+shortCopy > cap(dst) || from+shortCopy > cap(src) {
		copy(dst[at:at+n], src[from:from+n])
	} else {
		moveShort((*[shortCopy]byte)(dst[at:at+shortCopy]), (*[shortCopy]byte)(src[from:from+shortCopy]))
	}
}

// growValid makes room for n rows after old ones. It returns their part of the mask if the caller has nulls to write.
func (v *Vector) growValid(old, n int, nulls bool) []uint8 {
	if !nulls {
		if len(v.Valid) > 0 {
			v.Valid = mem.Extend(v.Mem, v.Valid, old+n, 1)
		}
		return nil
	}
	v.Valid = mem.Resize(v.Mem, mem.Extend(v.Mem, v.Valid, old, 1), old+n)
	return v.Valid[old:]
}

func (v *Vector) growOffsets(n int) []uint32 {
	old := max(len(v.Offsets), 1)
	v.Offsets = mem.Resize(v.Mem, v.Offsets, old+n)
	v.Offsets[0] = 0
	return v.Offsets[old:]
}

func (v *Vector) growData(n int) []byte {
	old := len(v.Data)
	if old+n > math.MaxInt32 {
		panic(mem.ErrLimit)
	}
	v.Data = mem.Resize(v.Mem, v.Data, old+n+shortCopy)[:old+n] // The spare room is for fixed-size moves.
	return v.Data[old:]
}

// AppendWord adds one value to a vector in word form.
func (v *Vector) AppendWord(w int64) {
	n := len(v.Words)
	v.growValid(n, 1, false)
	v.Words = mem.Resize(v.Mem, v.Words, n+1)
	v.Words[n] = w
}

// AppendBytes adds one value to a vector in byte form.
func (v *Vector) AppendBytes(b []byte) {
	v.growValid(v.Len(), 1, false)
	copy(v.growData(len(b)), b)
	v.growOffsets(1)[0] = uint32(len(v.Data))
}

// AppendRow adds row i of a flat vector.
func (v *Vector) AppendRow(src *Vector, i int) {
	switch {
	case src.IsNull(i):
		v.AppendNull()
	case v.Type.Variable():
		v.AppendBytes(src.Bytes(i))
	default:
		v.AppendWord(src.Words[i])
	}
}

// AppendNull adds one NULL to a flat vector.
func (v *Vector) AppendNull() {
	n := v.Len()
	if v.Type.Variable() {
		v.AppendBytes(nil)
	} else {
		v.AppendWord(0)
	}
	v.Valid = mem.Extend(v.Mem, v.Valid, n+1, 1)
	v.Valid[n] = 0
}

// SetWords replaces the contents with n words for the caller to fill, none of them NULL.
func (v *Vector) SetWords(n int) []int64 {
	v.Reset()
	v.Words = mem.Resize(v.Mem, v.Words, n)
	return v.Words
}

// SetValid gives the vector a copy of a null mask. The caller zeroes the NULL rows.
func (v *Vector) SetValid(valid []uint8) {
	v.Valid = mem.Resize(v.Mem, v.Valid[:0], len(valid))
	copy(v.Valid, valid)
}

// Repeat replaces the contents with n copies of the only row of one.
func (v *Vector) Repeat(one *Vector, n int) {
	v.Reset()
	v.Dict, v.Index = one, mem.Extend(v.Mem, v.Index, n, 0)
	if one.IsNull(0) {
		v.Valid = mem.Extend(v.Mem, v.Valid, n, 0)
	}
}
