package function

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(stringsGroup,
		computed("lower", "text", 1, 1, bindCase, changeCase(cases.Lower, 'A'), "lcase").alsoOnHive(),
		computed("upper", "text", 1, 1, bindCase, changeCase(cases.Upper, 'a'), "ucase").alsoOnHive(),
		computed("initcap", "text", 1, 1, strictOnHive(plainText(stringType, stringType)), invokePrepared(prepareInitcap)).
			alsoOnHive(),
	)
}

// bindCase drops a change of case that is directly inside another, as Spark's optimizer does. So lower(upper('ß')) is 'ß'.
func bindCase(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	inner, isCall := args[0].(expr.Call)
	if isCall && s.Target.IsSpark() && (inner.Func.Name == "lower" || inner.Func.Name == "upper") {
		args[0] = inner.Args[0]
	}
	return anyText(stringType, stringType)(s, args)
}

// changeCase follows Unicode's full mappings, in which one letter can become several. In ASCII, it changes the 26
// letters that start at first.
func changeCase(newCaser func(language.Tag, ...cases.Option) cases.Caser, first byte) kernelMaker {
	return invokePrepared(func(expr.Env, expr.Call) func(*invocation) error {
		caser := newCaser(language.Und)
		return func(c *invocation) error {
			s := c.Bytes(0)
			if !isASCII(s) {
				return c.putBuilt(caser.Bytes(validText(s)))
			}
			c.buf = append(c.buf, s...)
			for i, b := range c.buf {
				if b-first < 26 {
					c.buf[i] ^= 'a' - 'A'
				}
			}
			return c.putPart(c.buf)
		}
	})
}

// validText puts U+FFFD in place of each faulty sequence, as Java does when it reads UTF-8.
func validText(s []byte) []byte {
	if utf8.Valid(s) {
		return s
	}
	var out []byte
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		for size < len(s) && !utf8.FullRune(s[:size+1]) { // The start of a character that is cut short counts once.
			size++
		}
		out, s = utf8.AppendRune(out, r), s[size:]
	}
	return out
}

// prepareInitcap capitalizes what follows a space. Hive takes any white space, and maps one letter to one.
func prepareInitcap(env expr.Env, _ expr.Call) func(*invocation) error {
	lower, title := cases.Lower(language.Und), cases.Title(language.Und)
	if !env.Target.IsSpark() {
		return func(c *invocation) error {
			out, starts := c.buf, true
			for _, r := range string(lower.Bytes(validText(c.Bytes(0)))) {
				if starts {
					r = unicode.ToTitle(r)
				}
				out, starts = utf8.AppendRune(out, r), isJavaWhitespace(r)
			}
			return c.putBuilt(out)
		}
	}
	return func(c *invocation) error {
		out := c.buf
		for word := range bytes.SplitAfterSeq(validText(c.Bytes(0)), oneSpace) {
			first := word[:charOffset(word, 1)]
			out = append(out, title.Bytes(first)...)
			out = append(out, lower.Bytes(word)[len(lower.Bytes(first)):]...) // A sigma's form depends on what precedes it.
		}
		return c.putBuilt(out)
	}
}

func isJavaWhitespace(r rune) bool {
	nonBreaking := r == 0xa0 || r == 0x2007 || r == 0x202f
	return r >= '\t' && r <= '\r' || r >= 0x1c && r <= 0x1f || unicode.Is(unicode.Z, r) && !nonBreaking
}
