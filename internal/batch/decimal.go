package batch

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// A decimal too wide for a word is 16 big-endian bytes with the sign bit flipped, so that bytes sort as numbers do.
const signBit = 1 << 63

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
