package function

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	tests := orBinary(plainText(boolType, stringType), takes(boolType, binaryType), 0, 1)
	finds := plainText(intType, stringType, stringType, intType)
	edits := plainText(stringType, stringType)
	picks := typedOnHive(strictOnHive(plainText(stringType, stringType, stringType, intType)))
	register(stringsGroup,
		computed("startswith", "text, prefix", 2, 2, tests, invoke(testText(bytes.HasPrefix))),
		computed("endswith", "text, suffix", 2, 2, tests, invoke(testText(bytes.HasSuffix))),
		computed("contains", "text, part", 2, 2, tests, invoke(testText(bytes.Contains))),
		computed("instr", "text, part", 2, 2, finds, invoke(findPart)).alsoOnHive(),
		computed("locate", "part, text[, start]", 2, 3, finds, invoke(locatePart)).
			takingNull().alsoOnHive().calledOnSpark("position"),
		computed("find_in_set", "text, list", 2, 2, finds, invoke(findInSet)).alsoOnHive(),
		computed("replace", "text, part[, replacement]", 2, 3, hiveTakes(3, edits), invoke(replacePart)).alsoOnHive(),
		computed("translate", "text, from, to", 3, 3, strictOnHive(edits), invokePrepared(prepareTranslate)).alsoOnHive(),
		computed("substring_index", "text, delimiter, count", 3, 3, picks, invoke(substringIndex)).alsoOnHive(),
		computed("split_part", "text, delimiter, number", 3, 3, picks, invoke(splitPart)),
		computed("levenshtein", "text, text[, limit]", 2, 3, strictOnHive(hiveTakes(2, finds)),
			invoke(inUTF16OnHive(editDistance))).alsoOnHive(),
		computed("soundex", "text", 1, 1, takesStrings(stringType), invoke(soundex)).alsoOnHive(),
		computed("mask", "text[, upper, lower, digit, other]", 1, 5, hiveTakes(1, bindMask), invoke(maskText)).
			takingNull().alsoOnHive(),
	)
}

func testText(test func(s, part []byte) bool) func(*invocation) error {
	return func(c *invocation) error { return c.putBool(test(c.Bytes(0), c.Bytes(1))) }
}

// putPosition gives where part first is in s, at or after start. Both count characters from 1, and 0 is nowhere.
func (c *invocation) putPosition(s, part []byte, start int) error {
	from := charOffset(s, start-1)
	at := bytes.Index(s[from:], part)
	switch {
	case start < 1 || at < 0:
		return c.putInt(0)
	case len(part) == 0 && c.onHive() && start > 1:
		return c.refuses("an empty part with a start")
	case len(part) == 0:
		return c.putInt(1)
	}
	return c.putInt(charCount(s[:from+at]) + 1)
}

func findPart(c *invocation) error { return c.putPosition(c.Bytes(0), c.Bytes(1), 1) }

func locatePart(c *invocation) error {
	switch noText := c.IsNull(0) || c.IsNull(1); {
	case len(c.Args) == 3 && c.IsNull(2) && (!noText || !c.onHive()):
		return c.putInt(0)
	case noText:
		return c.putNull()
	}
	return c.putPosition(c.Bytes(1), c.Bytes(0), c.intOr(2, 1))
}

func findInSet(c *invocation) error {
	position := 0
	for item := range bytes.SplitSeq(c.Bytes(1), []byte(",")) {
		position++
		if bytes.Equal(item, c.Bytes(0)) {
			return c.putInt(position)
		}
	}
	return c.putInt(0)
}

func replacePart(c *invocation) error {
	s, part, replacement := c.Bytes(0), c.Bytes(1), c.bytesOr(2, nil)
	switch {
	case len(part) == 0 && c.onHive():
		return c.refuses("an empty part")
	case len(part) == 0:
		return c.putPart(s)
	}
	out := c.buf
	for len(out) <= MaxValueBytes {
		before, after, found := bytes.Cut(s, part)
		out = append(out, before...)
		if !found {
			break
		}
		out, s = append(out, replacement...), after
	}
	return c.putBuilt(out)
}

func prepareTranslate(expr.Env, expr.Call) func(*invocation) error {
	var from, to string
	var changes map[rune]rune
	return func(c *invocation) error {
		if from != string(c.Bytes(1)) || to != string(c.Bytes(2)) {
			from, to = string(c.Bytes(1)), string(c.Bytes(2))
			changes = translation([]rune(from), []rune(to), c.onHive())
		}
		out := c.buf
		for _, r := range string(validText(c.Bytes(0))) {
			if changed, ok := changes[r]; ok {
				r = changed
			}
			if r != deleted {
				out = utf8.AppendRune(out, r)
			}
		}
		return c.putBuilt(out)
	}
}

const deleted = -1

// translation keeps the first change for each character. Spark also deletes one that would become U+0000.
func translation(from, to []rune, keepsZero bool) map[rune]rune {
	changes := map[rune]rune{}
	for i := len(from) - 1; i >= 0; i-- {
		changes[from[i]] = deleted
		if i < len(to) && (to[i] != 0 || keepsZero) {
			changes[from[i]] = to[i]
		}
	}
	return changes
}

// substringIndex counts delimiters that overlap.
func substringIndex(c *invocation) error {
	s, delimiter, count := c.Bytes(0), c.Bytes(1), c.Int(2)
	if len(delimiter) == 0 || count == 0 {
		return c.putPart(nil)
	}
	if c.onHive() && count < 0 && overlaps(s, delimiter) {
		return c.refuses("delimiters that overlap")
	}
	if count > 0 {
		at := -1
		for ; count > 0; count-- {
			next := bytes.Index(s[at+1:], delimiter)
			if next < 0 {
				return c.putPart(s)
			}
			at += 1 + next
		}
		return c.putPart(s[:at])
	}
	end := len(s) + 1
	for ; count < 0; count++ {
		at := bytes.LastIndex(s[:end-1], delimiter)
		if at < 0 {
			return c.putPart(s)
		}
		end = at + len(delimiter)
	}
	return c.putPart(s[end:])
}

// overlaps reports whether two places where part occurs in s share a byte.
func overlaps(s, part []byte) bool {
	for at := bytes.Index(s, part); at >= 0; at = bytes.Index(s, part) {
		s = s[at+1:]
		if bytes.Contains(s[:min(len(s), 2*len(part)-2)], part) {
			return true
		}
	}
	return false
}

func splitPart(c *invocation) error {
	s, delimiter, number := c.Bytes(0), c.Bytes(1), int(c.Int(2))
	switch {
	case number == 0:
		return c.fails("INVALID_INDEX_OF_ZERO", "parts are numbered from 1, or from -1 at the end")
	case len(delimiter) == 0 && (number == 1 || number == -1):
		return c.putPart(s)
	case len(delimiter) == 0:
		return c.putPart(nil)
	case number < 0:
		number += bytes.Count(s, delimiter) + 2
	}
	for part := range bytes.SplitSeq(s, delimiter) {
		if number == 1 {
			return c.putPart(part)
		}
		number--
	}
	return c.putPart(nil)
}

// MaxEditLength bounds the texts of levenshtein, whose time grows with the product of their lengths.
const MaxEditLength = 20_000

func editDistance(c *invocation) error {
	a, b := c.Bytes(0), c.Bytes(1)
	if max(charCount(a), charCount(b)) > MaxEditLength {
		return fmt.Errorf("levenshtein is given a text of more than %d characters, which is skewscope's limit", MaxEditLength)
	}
	distance := levenshtein.ComputeDistance(string(a), string(b))
	if distance > c.intOr(2, distance) {
		return c.putInt(-1)
	}
	return c.putInt(distance)
}

// soundexCodes has the digit of each letter. A vowel is 0, and parts two equal digits. H and W are 7, and do not.
const soundexCodes = "01230127022455012623017202"

func soundex(c *invocation) error {
	s := c.Bytes(0)
	if c.onHive() {
		if !isASCII(s) {
			return c.refuses("text that is not ASCII")
		}
		s = bytes.Join(bytes.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }), nil)
	}
	letter := func(b byte) byte { return b&^('a'-'A') - 'A' }
	if len(s) == 0 || letter(s[0]) >= 26 {
		return c.putPart(s)
	}
	out, last := []byte{'A' + letter(s[0])}, soundexCodes[letter(s[0])]
	for _, b := range s[1:] {
		code := byte('0')
		if letter(b) < 26 {
			code = soundexCodes[letter(b)]
		}
		if code == '7' {
			continue
		}
		if code != '0' && code != last {
			out = append(out, code)
		}
		last = code
	}
	return c.putBuilt(append(out, "000"...)[:4])
}

func bindMask(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	for i := 1; i < len(args); i++ {
		if t := args[i].Type(); t != stringType && t.Kind != batch.Null {
			return nil, t, fmt.Errorf("argument %d is %s, and must be a string", i+1, t)
		}
		x, err := constantArgument(s, args, i, stringType)
		if err == nil && !x.Null && utf16Length([]byte(x.Bytes)) != 1 {
			err = fmt.Errorf("argument %d must be one character, or NULL to keep such characters", i+1)
		}
		if err != nil {
			return nil, stringType, err
		}
	}
	return takesStrings(stringType)(s, args)
}

func maskText(c *invocation) error {
	if c.IsNull(0) {
		return c.putNull()
	}
	out := c.buf
	for _, r := range string(validText(c.Bytes(0))) {
		var mask []byte
		switch {
		case r > 0xffff: // Java sees two halves, which are not letters.
			mask = bytes.Repeat(c.bytesOr(4, nil), utf16.RuneLen(r))
		case unicode.IsUpper(r):
			mask = c.bytesOr(1, []byte("X"))
		case unicode.IsLower(r):
			mask = c.bytesOr(2, []byte("x"))
		case unicode.IsDigit(r):
			mask = c.bytesOr(3, []byte("n"))
		default:
			mask = c.bytesOr(4, nil)
		}
		if len(mask) == 0 {
			out = utf8.AppendRune(out, r)
		}
		out = append(out, mask...)
	}
	return c.putBuilt(out)
}
