package laxjson

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

// halfLead is the first byte of half of a surrogate pair.
const halfLead = 0xed

// A Printer writes JSON as Jackson does, with no spaces, and with each number in Java's form.
type Printer struct {
	// EscapePairs writes a character above U+FFFF as two escapes, as Jackson does when it writes bytes.
	EscapePairs bool
}

// Append adds a value.
func (p Printer) Append(dst []byte, v Value) []byte {
	switch v.Kind() {
	case String:
		return p.AppendString(dst, v.Text())
	case Array:
		return append(p.appendChildren(append(dst, '['), v), ']')
	case Object:
		return append(p.appendChildren(append(dst, '{'), v), '}')
	case Float:
		return appendFloat(dst, v.Float(64))
	case Integer:
		if string(v.Text()) == "-0" {
			return append(dst, '0')
		}
	case Null, Bool:
	}
	return append(dst, v.Text()...)
}

func (p Printer) appendChildren(dst []byte, v Value) []byte {
	for child := range v.Children() {
		dst = AppendComma(dst)
		if v.Kind() == Object {
			dst = append(p.AppendString(dst, child.Key()), ':')
		}
		dst = p.Append(dst, child)
	}
	return dst
}

// AppendComma adds a comma, unless dst is empty or has just opened an array or an object.
func AppendComma(dst []byte) []byte {
	if len(dst) == 0 || dst[len(dst)-1] == '[' || dst[len(dst)-1] == '{' {
		return dst
	}
	return append(dst, ',')
}

// Float is a number's value, in 32 or 64 bits.
func (v Value) Float(bits int) float64 {
	f, _ := strconv.ParseFloat(string(v.Text()), bits) // The parser checked it, and one that is too large becomes infinite.
	return f
}

func appendFloat(dst []byte, f float64) []byte {
	if f == 0 && math.Signbit(f) {
		return append(dst, "-0.0"...)
	}
	return AppendFloat(dst, batch.Double(f))
}

// AppendFloat adds a float or a double. One that is not finite goes in quotes.
func AppendFloat(dst []byte, x batch.Value) []byte {
	written := target.Spark.CastValue(x, batch.String.Type()).Bytes
	if f := batch.WordFloat(x.Word); math.IsNaN(f) || math.IsInf(f, 0) {
		return strconv.AppendQuote(dst, written)
	}
	return append(dst, written...)
}

// AppendString adds a string in quotes.
func (p Printer) AppendString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for len(s) > 0 {
		r, size := decodeRune(s)
		switch short := strings.IndexRune(escapedBytes, r); {
		case short >= 0:
			dst = append(dst, '\\', escapeLetters[short])
		case r < ' ', p.EscapePairs && utf16.IsSurrogate(r):
			dst = fmt.Appendf(dst, `\u%04X`, r)
		case p.EscapePairs && r > 0xffff:
			high, low := utf16.EncodeRune(r)
			dst = fmt.Appendf(dst, `\u%04X\u%04X`, high, low)
		default:
			dst = appendRune(dst, r)
		}
		s = s[size:]
	}
	return append(dst, '"')
}

// AppendText adds a string without quotes or escapes.
func AppendText(dst, s []byte) []byte {
	if utf8.Valid(s) {
		return append(dst, s...)
	}
	for len(s) > 0 {
		r, size := decodeRune(s)
		dst, s = appendRune(dst, r), s[size:]
	}
	return dst
}

// decodeRune also reads half of a surrogate pair.
func decodeRune(s []byte) (r rune, size int) {
	if len(s) >= 3 && s[0] == halfLead {
		return 0xd000 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f), 3
	}
	return utf8.DecodeRune(s)
}

// appendRune writes half of a pair as Java's encoder does.
func appendRune(dst []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(dst, '?')
	}
	return utf8.AppendRune(dst, r)
}
