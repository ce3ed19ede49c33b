package target

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/calendar"
)

func (c Caster) appendText(dst, src *batch.Vector, i int) bool {
	if src.Type.Integer() {
		var buf [20]byte
		dst.AppendBytes(strconv.AppendInt(buf[:0], src.Words[i], 10))
	} else {
		dst.AppendBytes([]byte(c.Format(src.Value(i))))
	}
	return true
}

// Format is a value that is not NULL, cast to a string.
func (c Caster) Format(x batch.Value) string {
	switch t := x.Type; {
	case t.Text():
		return x.Bytes
	case t.Nested():
		return x.FormatNested(c.Format)
	case t.Float():
		return FormatFloat(batch.WordFloat(x.Word), floatWidth(t))
	case t.Kind == batch.Decimal:
		return c.formatDecimal(x)
	case t.Kind == batch.YearMonth && !c.Target.IsSpark():
		return x.IntervalFields()
	case t.Kind == batch.DayTime && !c.Target.IsSpark():
		whole, fraction, _ := strings.Cut(x.IntervalFields(), ".")
		return whole + "." + (fraction + "000000000")[:9]
	case t.Kind == batch.Bool && !c.Target.IsSpark():
		return strings.ToUpper(x.String())
	case t.Kind == batch.Date:
		return formatDate(x.Word)
	case t.Kind == batch.Timestamp || t.Kind == batch.TimestampNTZ:
		at := x.Time()
		if t.Kind == batch.Timestamp {
			at = at.In(c.Zone)
		}
		return formatDate(calendar.Days(at.Date())) + at.Format(" 15:04:05.999999")
	}
	return x.String()
}

func formatDate(days int64) string {
	year, month, day := calendar.Date(days)
	if year < 0 || year > 9999 {
		return fmt.Sprintf("%+05d-%02d-%02d", year, month, day)
	}
	return time.Unix(days*86400, 0).UTC().Format(time.DateOnly)
}

// formatDecimal drops trailing zeros for Hive. With ANSI off, Spark gives a very small number an exponent.
func (c Caster) formatDecimal(x batch.Value) string {
	const mostLeadingZeros = 6
	if !c.Target.IsSpark() {
		return x.Exact().String()
	}
	if c.strict() || x.Type.Scale <= mostLeadingZeros {
		return x.String()
	}
	unscaled := x.Unscaled().BigInt().String()
	digits := strings.TrimPrefix(unscaled, "-")
	exponent := len(digits) - 1 - x.Type.Scale
	if exponent >= -mostLeadingZeros {
		return x.String()
	}
	sign := strings.TrimSuffix(unscaled, digits)
	return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "E" + strconv.Itoa(exponent)
}

// FormatFloat writes a float of 32 or 64 bits as Java's toString does, with the fewest digits that tell it from others.
func FormatFloat(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case f < 0:
		return "-" + FormatFloat(size, bits)
	case math.IsInf(f, 0):
		return "Infinity"
	case f == 0 || size >= 1e-3 && size < 1e7:
		return withPoint(strconv.FormatFloat(f, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, bits), "e")
	if len(digits) == 1 { // The second digit is there in any case, and is the nearest one.
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(f, 'e', 1, bits), "e")
	}
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it.
	return digits + "E" + strconv.Itoa(power)
}

func withPoint(number string) string {
	if strings.Contains(number, ".") {
		return number
	}
	return number + ".0"
}

var lowBits = new(big.Int).SetUint64(math.MaxUint64)

// LowWord is the low 64 bits of n, as Java's longValue gives them.
func LowWord(n *big.Int) int64 { return int64(new(big.Int).And(n, lowBits).Uint64()) }
