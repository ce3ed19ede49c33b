package batch

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/shopspring/decimal"
)

// Convertible reports whether Convert accepts the pair of types.
func Convertible(from, to Type) bool {
	dated := func(t Type) bool { return t.Kind == Date || t.Instant() }
	return from == to || from.Kind == Null || to.Text() || dated(from) && dated(to) ||
		from.Numeric() && to.Numeric() && (to.Float() || !from.Float())
}

// Convert replaces the contents with the rows of the flat vector src, in v's own type.
// It returns the first row whose value changed on the way, or -1. A value that does not fit at all becomes NULL.
func (v *Vector) Convert(src *Vector) (changed int) {
	v.Reset()
	from, to := src.Type, v.Type
	sameWords := from.Integer() && to.Integer() && from.Kind <= to.Kind || from.Float() && to.Kind == Float64
	if from == to || sameWords || from.Text() && to.Text() && to.Kind != Char {
		v.Append(src)
		return -1
	}
	convert := converter(from, to)
	changed = -1
	for i := range src.Len() {
		if src.IsNull(i) {
			v.AppendNull()
		} else if !convert(v, src, i) && changed < 0 {
			changed = i
		}
	}
	return changed
}

// converter returns a function that appends row i of src to dst and reports whether the value is intact.
func converter(from, to Type) func(dst, src *Vector, i int) bool {
	switch {
	case from.Kind == Null:
		return nil
	case !Convertible(from, to):
		panic(fmt.Sprintf("batch: no conversion from %s to %s", from, to))
	case to.Text():
		return toText
	case to.Float():
		return toFloat
	case to.Numeric():
		return toExact
	}
	return toTime
}

func toText(dst, src *Vector, i int) bool {
	var buf [20]byte
	switch {
	case src.Type.Text():
		dst.AppendBytes(bytes.TrimRight(src.Bytes(i), " ")) // Only char comes here, and its padding has no meaning.
	case src.Type.Integer():
		dst.AppendBytes(strconv.AppendInt(buf[:0], src.Words[i], 10))
	default:
		dst.AppendBytes([]byte(src.Value(i).String()))
	}
	return true
}

func toFloat(dst, src *Vector, i int) bool {
	var f float64
	intact := true
	switch t := src.Type; {
	case t.Float():
		f = WordFloat(src.Words[i])
	case t.Integer():
		f = float64(src.Words[i])
		intact = f < 1<<63 && int64(f) == src.Words[i]
	case t.Precision <= 15: // Both operands are exact, so the quotient is correctly rounded.
		f = float64(src.Words[i]) / math.Pow10(t.Scale)
	default:
		d := decimal.NewFromBigInt(src.Unscaled(i).BigInt(), -int32(t.Scale))
		f = d.InexactFloat64()
		intact = decimal.NewFromFloat(f).Equal(d)
	}
	if dst.Type.Kind == Float32 {
		f, intact = float64(float32(f)), intact && float64(float32(f)) == f
	}
	dst.AppendWord(FloatWord(f))
	return intact
}

func toExact(dst, src *Vector, i int) bool {
	n, fits := Rescale(src.Unscaled(i), src.Type.Scale, dst.Type)
	if !fits {
		dst.AppendNull()
		return false
	}
	dst.AppendUnscaled(n)
	lost := int32(src.Type.Scale - dst.Type.Scale)
	return lost <= 0 || n.IncreaseScaleBy(lost) == src.Unscaled(i)
}

// Rescale gives an unscaled value the scale of another type. For a decimal it rounds, and for an integer it cuts.
func Rescale(n decimal128.Num, scale int, to Type) (_ decimal128.Num, fits bool) {
	switch up := int32(to.Scale - scale); {
	case up > 0 && n != decimal128.Num{} && (up == MaxPrecision || !n.FitsInPrecision(MaxPrecision-up)):
		return n, false
	case up > 0:
		n = n.IncreaseScaleBy(up)
	case up < 0:
		n = n.ReduceScaleBy(-up, to.Kind == Decimal)
	}
	return n, to.Holds(n)
}

func toTime(dst, src *Vector, i int) bool {
	at := src.Value(i).Time()
	x := TimeValue(dst.Type, at)
	dst.AppendWord(x.Word)
	return x.Time().Equal(at)
}
