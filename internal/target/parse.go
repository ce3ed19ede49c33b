package target

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// parseNumbers casts strings to integers or floats, as the joins of mismatched ids do for every row.
// It returns the first row that is not valid, or -1.
func (c Caster) parseNumbers(dst, src *batch.Vector) (invalid int) {
	t, invalid := c.Target, -1
	if c.strict() {
		t = Spark
	}
	words, float, size := dst.SetWords(src.Len()), dst.Type.Float(), floatWidth(dst.Type)
	dst.Valid = mem.Resize(dst.Mem, dst.Valid, len(words))
	for i := range words {
		var w int64
		var ok bool
		if float {
			w, ok = t.parseFloat(src.Bytes(i), size)
		} else {
			w, ok = t.parseInt(src.Bytes(i))
			ok = ok && Wrap(w, dst.Type) == w
		}
		if !ok && !src.IsNull(i) {
			invalid = firstRow(invalid, i)
		}
		valid := batch.Bit(ok) &^ batch.Bit(src.IsNull(i))
		words[i], dst.Valid[i] = w&-int64(valid), uint8(valid)
	}
	if !dst.HasNulls() {
		dst.Valid = dst.Valid[:0]
	}
	return invalid
}

// appendParsed reads a string by the target's grammar.
func (c Caster) appendParsed(dst, src *batch.Vector, i int) bool {
	var x batch.Value
	var ok bool
	switch s, to := src.Bytes(i), dst.Type; {
	case to.Kind == batch.Decimal:
		n, ok := c.Target.parseDecimal(s, to)
		if ok {
			dst.AppendUnscaled(n)
		}
		return ok
	case to.Kind == batch.Bool && !c.Target.IsSpark():
		x.Word, ok = int64(batch.Bit(len(s) > 0)), true
	case to.Kind == batch.Bool:
		x.Word, ok = booleans[strings.ToLower(string(trim(s, true)))]
	case to.Interval():
		x, ok = parseInterval(string(s), to)
	case dated(to) && !c.Target.IsSpark():
		x.Word, ok = c.parseHiveTime(string(trim(s, false)), to)
	case dated(to):
		x.Word, ok = c.parseTime(string(trim(s, true)), to)
	default:
		var err error
		x, err = batch.ParseValue(to, string(s))
		ok = err == nil
	}
	if ok {
		dst.AppendValue(x)
	}
	return ok
}

var booleans = map[string]int64{"t": 1, "true": 1, "y": 1, "yes": 1, "1": 1, "f": 0, "false": 0, "n": 0, "no": 0, "0": 0}

// trim removes spaces and control bytes. Spark's integer cast counts DEL among them.
func trim(s []byte, del bool) []byte {
	blank := func(c byte) bool { return c <= ' ' || del && c == 0x7f }
	for len(s) > 0 && blank(s[0]) {
		s = s[1:]
	}
	for len(s) > 0 && blank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

// leadingDigits reads digits up to 2^63, and returns the rest.
func leadingDigits(s []byte) (n uint64, rest []byte) {
	for ; len(s) > 0 && s[0]-'0' <= 9 && n <= 1<<63/10; s = s[1:] {
		n = 10*n + uint64(s[0]-'0')
	}
	return n, s
}

// plainNumber is the common case, which needs no grammar: up to 15 digits and nothing else.
func plainNumber(s []byte) (int64, bool) {
	n, rest := leadingDigits(s)
	return int64(n), len(rest) == 0 && len(s) > 0 && len(s) <= 15
}

func (t Target) parseInt(s []byte) (int64, bool) {
	if t.IsSpark() {
		s = trim(s, true)
	}
	negative := len(s) > 0 && s[0] == '-'
	if negative || len(s) > 0 && s[0] == '+' {
		s = s[1:]
	}
	n, rest := leadingDigits(s)
	switch {
	case len(s) == 0, n > math.MaxInt64+uint64(batch.Bit(negative)):
		return 0, false
	case len(rest) == 0:
	case t.ANSI(), rest[0] != '.', len(bytes.TrimLeft(rest[1:], "0123456789")) > 0, len(s) == 1 && !t.IsSpark():
		return 0, false
	}
	if negative {
		return -int64(n), true
	}
	return int64(n), true
}

var javaFloat = regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0[xX]([[:xdigit:]]+\.?[[:xdigit:]]*|\.[[:xdigit:]]+)[pP][-+]?\d+)[dDfF]?$`)

// IsJavaDouble reports whether Java's Double.parseDouble accepts s. Hive's cast is that and no more.
func IsJavaDouble(s string) bool {
	_, ok := Hive.parseFloat([]byte(s), 64)
	return ok
}

func (t Target) parseFloat(s []byte, size int) (int64, bool) {
	if n, ok := plainNumber(s); ok && size == 64 {
		return batch.FloatWord(float64(n)), true
	}
	s = trim(s, false)
	unsigned := bytes.TrimLeft(s, "+-")
	switch {
	case len(unsigned) == 0 || len(s) > len(unsigned)+1:
		return 0, false
	case string(unsigned) == "NaN", t.IsSpark() && bytes.EqualFold(s, []byte("nan")):
		return batch.FloatWord(math.NaN()), true
	case string(unsigned) == "Infinity",
		t.IsSpark() && (bytes.EqualFold(unsigned, []byte("inf")) || bytes.EqualFold(unsigned, []byte("infinity"))):
		return batch.FloatWord(math.Inf(-batch.Bit(s[0] == '-'))), true
	case unsigned[0] > '9' || !javaFloat.Match(s):
		return 0, false
	}
	f, err := strconv.ParseFloat(string(bytes.TrimRight(s, "dDfF")), size)
	ok := err == nil || errors.Is(err, strconv.ErrRange)
	if f == 0 && !t.IsSpark() {
		return int64(math.Float64bits(f)), ok // Hive keeps -0.0 apart from 0.0.
	}
	return batch.FloatWord(f), ok
}

func (t Target) parseDecimal(s []byte, to batch.Type) (decimal128.Num, bool) {
	if w, ok := plainNumber(s); ok && to.Scale == 0 {
		return decimal128.FromI64(w), to.Holds(decimal128.FromI64(w))
	}
	number := strings.Trim(string(s), " ")
	if t.IsSpark() {
		number = ASCIIDigits(string(trim(s, false)))
	}
	n, _, ok := batch.ParseDecimal(to, number)
	return n, ok
}

// ASCIIDigits replaces the digits of other scripts, which Java reads in integers and decimals.
func ASCIIDigits(s string) string { return strings.Map(asciiDigit, s) }

// asciiDigit relies on each script's digits being a run of ten.
func asciiDigit(r rune) rune {
	for _, run := range unicode.Nd.R16 {
		if r >= rune(run.Lo) && r <= rune(run.Hi) {
			return '0' + (r-rune(run.Lo))%10
		}
	}
	return r
}
