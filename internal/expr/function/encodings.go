package function

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	decodeText := computed("decode", "binary, charset | value, search, result, ...[, default]", 2, Any,
		strictOnHive(plainText(stringType, binaryType, stringType)), invoke(decodeCharset)).alsoOnHive()
	decodeText.Rewrite = func(s expr.Session, args []expr.Expr) (expr.Expr, error) {
		if len(args) > 2 {
			return decodeByCases(s, args)
		}
		args, result, err := decodeText.Check(s, args)
		return expr.Call{Func: &Lookup("decode").Function, Args: args, Result: result}, err
	}
	register(stringsGroup,
		computed("base64", "binary", 1, 1, strictOnHive(takes(stringType, binaryType)), invoke(toBase64)).alsoOnHive(),
		computed("unbase64", "text", 1, 1, anyText(binaryType, stringType), invoke(fromBase64)).alsoOnHive(),
		computed("hex", "number, text or binary", 1, 1, bindHex, invoke(toHex)).alsoOnHive(),
		computed("unhex", "text", 1, 1, anyText(binaryType, stringType), invoke(fromHex)).alsoOnHive(),
		computed("encode", "text, charset", 2, 2, strictOnHive(plainText(binaryType, stringType)), invoke(encodeCharset)).
			alsoOnHive(),
		decodeText,
	)
}

// toBase64 breaks lines as MIME does, except on Hive.
func toBase64(c *invocation) error {
	const bytesPerLine = 57
	if c.onHive() {
		return c.putBuilt(base64.StdEncoding.AppendEncode(c.buf, c.Bytes(0)))
	}
	out := c.buf
	for line := range slices.Chunk(c.Bytes(0), bytesPerLine) {
		if len(out) > 0 {
			out = append(out, "\r\n"...)
		}
		out = base64.StdEncoding.AppendEncode(out, line)
	}
	return c.putBuilt(out)
}

// fromBase64 skips characters that are not in the alphabet. Spark checks how the text ends, and Hive does not.
func fromBase64(c *invocation) error {
	onHive := c.onHive()
	digitsOf := func(s []byte) []byte {
		return bytes.Map(func(r rune) rune { return base64Digit(r, onHive) }, s)
	}
	body, tail, padded := bytes.Cut(c.Bytes(0), []byte("="))
	digits := digitsOf(body)
	left := len(digits) % 4
	wellPadded := left == 3 || left == 2 && bytes.HasPrefix(tail, []byte("="))
	if !onHive && (left == 1 || padded && (!wellPadded || len(digitsOf(tail)) > 0)) {
		return c.fails("IllegalArgumentException", c.Value(0).Label()+" does not end as Base64 does")
	}
	out, err := base64.RawStdEncoding.AppendDecode(c.buf, digits[:len(digits)-batch.Bit(left == 1)])
	if err != nil {
		return err
	}
	return c.putBuilt(out)
}

// base64Digit is negative for a character to skip.
func base64Digit(r rune, urlSafeToo bool) rune {
	switch {
	case r == '-' && urlSafeToo:
		return '+'
	case r == '_' && urlSafeToo:
		return '/'
	case r == '+', r == '/', r < utf8.RuneSelf && isAlphanumeric(byte(r)):
		return r
	}
	return -1
}

func isAlphanumeric(b byte) bool { return b-'0' < 10 || b-'a' < 26 || b-'A' < 26 }

func bindHex(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	switch t := args[0].Type(); {
	case t == binaryType:
		return args, stringType, nil
	case t.Integer(), t.Numeric() && s.Target.IsSpark():
		return takes(stringType, longType)(s, args)
	case !t.Text() && t.Kind != batch.Null && !s.Target.IsSpark():
		return nil, t, fmt.Errorf("in Hive it takes no %s", t)
	}
	return anyText(stringType, stringType)(s, args)
}

func toHex(c *invocation) error {
	if c.Args[0].Type.Integer() {
		return c.putBuilt(fmt.Appendf(c.buf, "%X", uint64(c.Int(0))))
	}
	return c.putBuilt(fmt.Appendf(c.buf, "%X", c.Bytes(0)))
}

func fromHex(c *invocation) error {
	digits := c.Bytes(0)
	if c.onHive() && bytes.ContainsAny(digits, "+-") {
		return c.refuses("digits with a sign")
	}
	if len(digits)%2 == 1 {
		digits = append([]byte("0"), digits...)
	}
	if out, err := hex.AppendDecode(c.buf, digits); err == nil {
		return c.putBuilt(out)
	}
	return c.putNull()
}

// charsets are the ones that Spark allows. Java writes UTF-32 with no byte order mark.
var charsets = map[string]encoding.Encoding{
	"US-ASCII":   encoding.Nop,
	"UTF-8":      encoding.Nop,
	"ISO-8859-1": charmap.ISO8859_1,
	"UTF-16":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-16BE":   unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-16LE":   unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-32":     utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

func (c *invocation) charset() (name string, _ encoding.Encoding, _ error) {
	name = strings.ToUpper(string(c.Bytes(1)))
	switch {
	case charsets[name] != nil:
		return name, charsets[name], nil
	case c.onHive():
		return name, nil, c.refuses("the charset " + c.Value(1).Label())
	}
	return name, nil, c.fails("INVALID_PARAMETER_VALUE.CHARSET", "it does not know the charset "+c.Value(1).Label())
}

func encodeCharset(c *invocation) error {
	name, charset, err := c.charset()
	if err != nil {
		return err
	}
	s := validText(c.Bytes(0))
	if len(s) == 0 {
		return c.putPart(nil)
	}
	out, err := charset.NewEncoder().Bytes(s)
	if err != nil || name == "US-ASCII" && !isASCII(s) {
		return c.fails("MALFORMED_CHARACTER_CODING", c.Value(0).Label()+" cannot be written in "+name)
	}
	return c.putBuilt(out)
}

func decodeCharset(c *invocation) error {
	name, charset, err := c.charset()
	if err != nil {
		return err
	}
	data := c.Bytes(0)
	if name == "UTF-32" {
		charset = utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	}
	out, err := charset.NewDecoder().Bytes(data)
	// The library writes U+FFFD for what it cannot read. One that the data really holds has the bytes FF and FD.
	substituted := charset != encoding.Nop && bytes.Count(out, []byte("\ufffd")) > countReplacementUnits(data)
	if err != nil || substituted || !utf8.Valid(out) || name == "US-ASCII" && !isASCII(data) {
		return c.fails("MALFORMED_CHARACTER_CODING", c.Value(0).Label()+" is not "+name)
	}
	return c.putBuilt(out)
}

func countReplacementUnits(data []byte) (count int) {
	for unit := range slices.Chunk(data, 2) {
		count += batch.Bit(string(unit) == "\xff\xfd" || string(unit) == "\xfd\xff")
	}
	return count
}

// decodeByCases is Oracle's form of decode: a CASE in which NULL equals NULL.
func decodeByCases(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	if !s.Target.IsSpark() {
		return nil, errors.New("in Hive 2.3, decode takes a binary value and a charset")
	}
	value, pairs := args[0], args[1:]
	otherwise := expr.Null(stringType)
	if len(pairs)%2 == 1 {
		otherwise, pairs = pairs[len(pairs)-1], pairs[:len(pairs)-1]
	}
	var tests, results []expr.Expr
	for pair := range slices.Chunk(pairs, 2) {
		equal, err := s.Compare("<=>", value, pair[0])
		if err != nil {
			return nil, err
		}
		tests, results = append(tests, equal), append(results, pair[1])
	}
	return s.Case(tests, append(results, otherwise))
}
