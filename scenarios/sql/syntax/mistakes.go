package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/skewscope/skewscope/internal/text"
)

// A failure carries the first error up the parser's stack, as a panic that run recovers.
type failure struct{ err error }

func (p *parser) failAt(at Node, format string, args ...any) {
	panic(failure{p.src.Errorf(at, format, args...)})
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.peek(), format, args...) }

func (p *parser) unsupported(construct string) { p.unsupportedAt(p.peek(), construct) }

func (p *parser) unsupportedAt(at Node, construct string) {
	p.failAt(at, "%s is %w", construct, ErrUnsupported)
}

func (p *parser) tooDeep(at Node) {
	p.failAt(at, "this is nested more than %d levels deep, which is the limit", MaxDepth)
}

// expected fails at the next token. It names the cause where the token shows one.
func (p *parser) expected(what string) {
	token := p.peek()
	if construct := p.foreignConstruct(); construct != "" {
		p.unsupported(construct)
	}
	switch {
	case token.Kind == StrayToken:
		p.fail("%s", strayCause(token.Text))
	case token.Key == "/*+":
		p.fail("a hint must come straight after SELECT")
	case token.Kind == EndToken:
		p.fail("expected %s, found %s", what, p.endName())
	case token.Kind == StringToken: // It may be a password.
		p.fail("expected %s, found a string", what)
	case what == p.endName() && p.src.Name != "" && token.Kind == WordToken && statementWords[token.Key] && token.Key != "FROM":
		p.fail("expected %s, found %s; is a semicolon missing before it?", what, token.Key)
	}
	p.fail("expected %s, found %q", what, text.Short(token.Text, 40))
}

func (p *parser) endName() string {
	if p.src.Name == "" {
		return "the end of the text"
	}
	return "the end of the statement"
}

// foreignConstruct names the construct that the next token starts, if it is one that no rule takes.
func (p *parser) foreignConstruct() string {
	switch key := p.peek().Key; {
	case key == "|>":
		return "pipe syntax (|>)"
	case key == "=>":
		return "a named argument (=>)"
	case key == "?":
		return "a parameter marker (?)"
	case key == ":" && isIdent(p.ahead(1)):
		return "a parameter marker or a path into a variant (:name)"
	case (key == "PIVOT" || key == "UNPIVOT" || key == "QUALIFY") && p.startsClause(p.at):
		return key
	}
	return ""
}

func strayCause(character string) string {
	r, _ := utf8.DecodeRuneInString(character)
	narrow := width.Narrow.String(character)
	switch {
	case strings.ContainsRune("‘’“”", r):
		return fmt.Sprintf("%c is a smart quote, as a word processor writes; use a plain ' or \"", r)
	case r == '\u00A0':
		return "this is a no-break space (U+00A0); use a plain space"
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		return fmt.Sprintf("this is an invisible character (%U); delete it, or use a plain space", r)
	case r == 0:
		return "this is a zero byte; if the file is UTF-16, save it as UTF-8"
	case len(narrow) == 1 && narrow != character:
		return fmt.Sprintf("%c is a full-width character, as a Chinese keyboard types; use the plain %s", r, narrow)
	case r == '。' || r == '、':
		return fmt.Sprintf("%c is full-width punctuation, as a Chinese keyboard types; use a plain dot or comma", r)
	case unicode.IsLetter(r):
		return fmt.Sprintf("a name with %c in it needs backquotes", r)
	case r == '#':
		return "# does not start a comment; use --"
	case r == '{' || r == '$':
		return fmt.Sprintf("%c has no meaning here; a variable is written as ${name}", r)
	}
	return fmt.Sprintf("the character %q has no meaning here", r)
}

// alternatives writes keywords and symbols as "A, B or C".
func alternatives(keys []string) string {
	shown := make([]string, len(keys))
	for i, key := range keys {
		shown[i] = key
		if !isWordByte(key[0]) {
			shown[i] = `"` + key + `"`
		}
	}
	last := len(shown) - 1
	if last == 0 {
		return shown[0]
	}
	return strings.Join(shown[:last], ", ") + " or " + shown[last]
}
