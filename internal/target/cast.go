package target

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// CanCast reports whether Cast accepts the pair of types.
func CanCast(from, to batch.Type) bool {
	return batch.Convertible(from, to) || from.Text() && to.Kind != batch.Null || from.Float() && to.Integer()
}

// A CastError is a value whose cast fails the query.
type CastError struct {
	Value batch.Value
	To    batch.Type
}

func (e *CastError) Error() string {
	return fmt.Sprintf("Spark fails this query (CAST_INVALID_INPUT): %s cannot be cast to %s; "+
		"with ANSI mode off it becomes NULL, which --target spark-legacy models", e.Value.Label(), e.To)
}

// Cast replaces the contents of dst with the flat vector src cast to dst's type. A value that fails becomes NULL;
// it is for the caller to fail the query under ANSI rules.
func (t Target) Cast(dst, src *batch.Vector) {
	var cast func(i int) bool
	switch from, to := src.Type, dst.Type; {
	case from.Text() && (to.Integer() || to.Float()):
		t.parseNumbers(dst, src)
		return
	case from.Text() && !to.Text():
		cast = func(i int) bool { return t.appendParsed(dst, src.Bytes(i)) }
	case from.Float() && to.Integer():
		cast = func(i int) bool { return t.appendTruncated(dst, batch.WordFloat(src.Words[i])) }
	case to.Text() && (from.Float() || from.Kind == batch.Decimal):
		cast = func(i int) bool { dst.AppendBytes([]byte(t.format(src.Value(i)))); return true }
	default:
		dst.Convert(src)
		return
	}
	dst.Reset()
	for i := range src.Len() {
		if src.IsNull(i) || !cast(i) {
			dst.AppendNull()
		}
	}
}

// CastValue is Cast for one value.
func (t Target) CastValue(x batch.Value, to batch.Type) batch.Value {
	dst := batch.NewVector(to, nil)
	t.Cast(dst, x.Vector())
	return dst.Value(0)
}

func (t Target) appendTruncated(dst *batch.Vector, f float64) bool {
	limit := math.Ldexp(1, dst.Type.Bits()-1)
	if f = math.Trunc(f); f >= -limit && f < limit {
		dst.AppendWord(int64(f))
		return true
	}
	if t.ANSI() {
		return false
	}
	// Java saturates at int or long, and then narrows.
	wide, spare := max(dst.Type.Bits(), 32), 64-dst.Type.Bits()
	var w int64
	if f >= math.Ldexp(1, wide-1) {
		w = 1<<(wide-1) - 1
	} else if !math.IsNaN(f) {
		w = int64(max(f, -math.Ldexp(1, wide-1)))
	}
	dst.AppendWord(w << spare >> spare)
	return true
}

// format writes a float as Java's toString does. Hive also drops a decimal's trailing zeros.
func (t Target) format(x batch.Value) string {
	f, size := batch.WordFloat(x.Word), 32<<batch.Bit(x.Type.Kind == batch.Float64)
	point := func(s string) string {
		if strings.Contains(s, ".") {
			return s
		}
		return s + ".0"
	}
	switch {
	case !x.Type.Float() && (t.IsSpark() || x.Type.Scale == 0):
		return x.String()
	case !x.Type.Float():
		return strings.TrimSuffix(strings.TrimRight(x.String(), "0"), ".")
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(x.String(), "+") + "inity"
	case f == 0 || math.Abs(f) >= 1e-3 && math.Abs(f) < 1e7:
		return point(strconv.FormatFloat(f, 'f', -1, size))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, size), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it.
	return point(digits) + "E" + strconv.Itoa(power)
}
