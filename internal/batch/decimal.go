package batch

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/shopspring/decimal"
)

// A decimal too wide for a word is 16 big-endian bytes with the sign bit flipped, so that bytes sort as numbers do.
const (
	wideSize = 16
	signBit  = 1 << 63
)

func encodeWide(n decimal128.Num) (b [16]byte) {
	binary.BigEndian.PutUint64(b[:], uint64(n.HighBits())^signBit)
	binary.BigEndian.PutUint64(b[8:], n.LowBits())
	return b
}

func decodeWide(b []byte) decimal128.Num {
	if len(b) == 0 {
		return decimal128.Num{}
	}
	return decimal128.New(int64(binary.BigEndian.Uint64(b)^signBit), binary.BigEndian.Uint64(b[8:]))
}

// Unscaled is row i of a flat integer or decimal vector, without its scale.
func (v *Vector) Unscaled(i int) decimal128.Num {
	if v.Type.Variable() {
		return decodeWide(v.Bytes(i))
	}
	return decimal128.FromI64(v.Words[i])
}

// AppendUnscaled adds one value to an integer or decimal vector that can hold it.
func (v *Vector) AppendUnscaled(n decimal128.Num) {
	if !v.Type.Variable() {
		v.AppendWord(int64(n.LowBits()))
		return
	}
	b := encodeWide(n)
	v.AppendBytes(b[:])
}

// Holds reports whether an integer or decimal type has room for the unscaled value n.
func (t Type) Holds(n decimal128.Num) bool {
	if t.Kind == Decimal {
		return n.FitsInPrecision(int32(t.Precision))
	}
	w, spare := int64(n.LowBits()), 64-t.Bits()
	return n == decimal128.FromI64(w) && w<<spare>>spare == w
}

// UnscaledWords gives the rows of a flat integer or decimal vector as words, if all fit. A NULL is 0.
// It uses scratch for a wide decimal.
func (v *Vector) UnscaledWords(scratch *Vector) (words []int64, fit bool) {
	if !v.Type.Variable() {
		return v.Words, true
	}
	scratch.Type = Int64.Type()
	words = scratch.SetWords(v.Len())
	var lost uint64
	for i := range words {
		words[i] = 0
		if b := v.Bytes(i); len(b) == wideSize {
			words[i] = int64(binary.BigEndian.Uint64(b[8:]))
			lost |= binary.BigEndian.Uint64(b) ^ signBit ^ uint64(words[i]>>63)
		}
	}
	return words, lost == 0
}

// SetUnscaled replaces the contents with the rows of a vector in word form, which v's type must be able to hold.
func (v *Vector) SetUnscaled(src *Vector) {
	v.Reset()
	if !v.Type.Variable() {
		copy(v.SetWords(len(src.Words)), src.Words)
		v.SetValid(src.Valid)
		return
	}
	ends, data, at := v.growOffsets(len(src.Words)), v.growData(wideSize*len(src.Words)), 0
	for i, w := range src.Words {
		binary.BigEndian.PutUint64(data[at:], uint64(w>>63)^signBit)
		binary.BigEndian.PutUint64(data[at+8:], uint64(w))
		if !src.IsNull(i) {
			at += wideSize
		}
		ends[i] = uint32(at)
	}
	v.Data = v.Data[:at]
	v.SetValid(src.Valid)
}

// MagnitudeBits is a number of bits b such that no word is further from zero than 2^b.
func MagnitudeBits(words []int64) int {
	var all int64
	for _, w := range words {
		all |= w ^ w>>63
	}
	return bits.Len64(uint64(all))
}

// ScaleFactor is 10^digits, if words of the given MagnitudeBits can be multiplied by it, and two such products added.
func ScaleFactor(digits, magnitudeBits int) (factor int64, safe bool) {
	if digits > WordPrecision {
		return 0, false
	}
	factor = int64(math.Pow10(digits))
	return factor, magnitudeBits+bits.Len64(uint64(factor)) < 62
}

// Exact is an integer or decimal value as a number of any size.
func (x Value) Exact() decimal.Decimal {
	return decimal.NewFromBigInt(x.Unscaled().BigInt(), -int32(x.Type.Scale))
}

// AppendExact adds an unscaled value to an integer or decimal vector, or reports that there is no room for it.
func (v *Vector) AppendExact(unscaled *big.Int) (fits bool) {
	if unscaled.BitLen() > 127 {
		return false
	}
	n := decimal128.FromBigInt(unscaled)
	if !v.Type.Holds(n) {
		return false
	}
	v.AppendUnscaled(n)
	return true
}
