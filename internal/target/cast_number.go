package target

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// castWords does the usual implicit casts of numbers a whole vector at a time. It reports false for any other.
func castWords(dst, src *batch.Vector) bool {
	from, to := src.Type, dst.Type
	if !Widens(from, to) || to.Kind == batch.Float32 {
		return false
	}
	if from.Float() || to.Integer() {
		dst.Convert(src)
		return true
	}
	scratch := batch.NewVector(batch.Int64.Type(), dst.Mem)
	defer func() { mem.Free(dst.Mem, scratch.Words) }()
	words, fit := src.UnscaledWords(scratch)
	magnitude := batch.MagnitudeBits(words)
	factor, safe := batch.ScaleFactor(max(to.Scale-from.Scale, 0), magnitude)
	switch {
	// Where both operands are exact, the quotient is correctly rounded.
	case fit && to.Float() && (from.Scale == 0 || magnitude <= 53 && from.Scale <= 22):
		floats, divisor := dst.SetWords(len(words)), math.Pow10(from.Scale)
		for i, w := range words {
			floats[i] = int64(math.Float64bits(float64(w) / divisor))
		}
		dst.SetValid(src.Valid)
	case fit && !to.Float() && safe:
		scaled := scratch.SetWords(len(words))
		for i, w := range words {
			scaled[i] = w * factor
		}
		scratch.Valid = src.Valid
		dst.SetUnscaled(scratch)
	default:
		return false
	}
	return true
}

func toBool(dst, src *batch.Vector, i int) bool {
	dst.AppendWord(int64(batch.Bit(src.Unscaled(i) != decimal128.Num{}))) // Zero is the same word in every type.
	return true
}

func toFloat(dst, src *batch.Vector, i int) bool {
	var f float64
	switch single := dst.Type.Kind == batch.Float32; {
	case src.Type.Kind == batch.Decimal:
		f, _ = strconv.ParseFloat(src.Value(i).String(), floatWidth(dst.Type)) // No decimal is out of a float's range.
	case src.Type.Float() && single:
		f = float64(float32(batch.WordFloat(src.Words[i])))
	case single:
		f = float64(float32(src.Words[i]))
	default:
		f = float64(src.Words[i])
	}
	dst.AppendWord(batch.FloatWord(f))
	return true
}

func floatWidth(t batch.Type) int {
	if t.Kind == batch.Float32 {
		return 32
	}
	return 64
}

// Wrap keeps as many low bits of w as an integer type has.
func Wrap(w int64, t batch.Type) int64 {
	spare := 64 - t.Bits()
	return w << spare >> spare
}

func (c Caster) toInteger(dst, src *batch.Vector, i int) bool {
	if src.Type.Float() {
		return c.appendTruncated(dst, batch.WordFloat(src.Words[i]))
	}
	n := src.Unscaled(i)
	if src.Type.Scale > 0 {
		n = n.ReduceScaleBy(int32(src.Type.Scale), false)
	}
	if !dst.Type.Holds(n) && (c.strict() || !c.Target.IsSpark() && src.Type.Kind == batch.Decimal) {
		return false
	}
	dst.AppendWord(Wrap(int64(n.LowBits()), dst.Type))
	return true
}

func (c Caster) appendTruncated(dst *batch.Vector, f float64) bool {
	// Java saturates at int or long, and then narrows.
	w := Saturate(f)
	fits := Wrap(w, dst.Type) == w && math.Abs(f) <= 1<<63
	if c.strict() && !fits {
		return false
	}
	if dst.Type.Kind != batch.Int64 {
		w = min(max(w, math.MinInt32), math.MaxInt32)
	}
	dst.AppendWord(Wrap(w, dst.Type))
	return true
}

// Saturate is Java's cast of a double to a long.
func Saturate(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= 1<<63:
		return math.MaxInt64
	}
	return int64(max(f, math.MinInt64))
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func (c Caster) toDecimal(dst, src *batch.Vector, i int) bool {
	if src.Type.Kind == batch.Float32 && !c.Target.IsSpark() {
		return appendFloatAsDecimal(dst, batch.WordFloat(src.Words[i]), 32)
	}
	if src.Type.Float() {
		return appendFloatAsDecimal(dst, batch.WordFloat(src.Words[i]), 64)
	}
	n, fits := batch.Rescale(src.Unscaled(i), src.Type.Scale, dst.Type)
	if fits {
		dst.AppendUnscaled(n)
	}
	return fits
}

// appendFloatAsDecimal goes by way of the number's text, as Java does. NaN is NULL even under ANSI rules.
func appendFloatAsDecimal(dst *batch.Vector, f float64, bits int) bool {
	if !finite(f) {
		dst.AppendNull()
		return true
	}
	n, _, fits := batch.ParseDecimal(dst.Type, FormatFloat(f, bits))
	if fits {
		dst.AppendUnscaled(n)
	}
	return fits
}

func integerBytes(dst, src *batch.Vector, i int) bool {
	all := binary.BigEndian.AppendUint64(nil, uint64(src.Words[i]))
	dst.AppendBytes(all[8-src.Type.Bits()/8:])
	return true
}

// castInterval counts an interval in its type's smallest unit.
func castInterval(dst, src *batch.Vector, i int) bool {
	from, to := src.Type, dst.Type
	if from.Interval() && to.Interval() {
		length := src.Words[i]
		if to.To != batch.Second {
			length -= length % to.To.Size()
		}
		dst.AppendWord(length)
		return true
	}
	if to.Interval() {
		x, fits := IntervalValue(to, src.Value(i).Exact().Mul(decimal.NewFromInt(to.To.Size())).Round(0))
		if fits {
			dst.AppendValue(x)
		}
		return fits
	}
	if from.To == batch.Second && to.Kind == batch.Decimal {
		return dst.AppendExact(decimal.New(src.Words[i], int32(to.Scale-6)).Round(0).BigInt())
	}
	count := big.NewInt(src.Words[i] / from.To.Size())
	return dst.AppendExact(decimal.NewFromBigInt(count, int32(to.Scale)).BigInt())
}
