package expr

import (
	"fmt"
	"regexp"
	"strings"
)

type tokenKind int

const (
	endToken tokenKind = iota
	dateToken
	numberToken
	wordToken
	quotedNameToken
	stringToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string
}

// The groups are in the order of the kinds. A bare date is text, since nobody means dt=2026-01-01 as a subtraction.
var tokenPattern = regexp.MustCompile(`^\s*(?:(\d{4}-\d\d-\d\d\b)|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([\pL_][\pL\pN_]*)|` +
	"(`(?:[^`]|``)*`)" + `|('(?s:[^'\\]|\\.|'')*'|"(?s:[^"\\]|\\.|"")*")|(<>|<=|>=|!=|==|[-+*/%(),.=<>]))`)

var unescaper = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t", `\r`, "\r")

func lex(source string) ([]token, error) {
	var tokens []token
	for strings.TrimSpace(source) != "" {
		m := tokenPattern.FindStringSubmatch(source)
		if m == nil {
			return nil, fmt.Errorf("cannot read on from %q", strings.TrimSpace(source))
		}
		source = source[len(m[0]):]
		t := token{kind: dateToken}
		for m[t.kind] == "" {
			t.kind++
		}
		if t.text = m[t.kind]; t.kind == quotedNameToken || t.kind == stringToken {
			quote := t.text[:1]
			parts := strings.Split(t.text[1:len(t.text)-1], quote+quote)
			if t.text = strings.Join(parts, quote); t.kind == stringToken {
				t.text = unescaper.Replace(t.text)
			}
		}
		tokens = append(tokens, t)
	}
	return append(tokens, token{}), nil
}
