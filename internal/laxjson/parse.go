package laxjson

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Past these limits Jackson, the engines' parser, takes a text to be faulty.
const (
	MaxDepth        = 1000
	maxNumberLength = 1000
)

// A Parser says what is allowed beyond the standard. It serves one goroutine.
type Parser struct {
	SingleQuotes      bool
	ControlCharacters bool // inside strings
	NonNumbers        bool // NaN and Infinity
	AnyEscape         bool // a backslash before any character

	rest  []byte
	nodes []node
}

// Parse reads the value that text starts with, or returns nil. The result is valid until the next call.
func (p *Parser) Parse(text []byte) Value {
	p.rest, p.nodes = text, p.nodes[:0]
	if !p.value(nil, 0) {
		return nil
	}
	if kind := p.nodes[0].kind; (kind == Integer || kind == Float) && len(p.rest) > 0 && !isSpace(p.rest[0]) {
		return nil
	}
	return p.nodes
}

// IsBlank reports whether text has only white space.
func IsBlank(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return !isSpace(b) })
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

// peek skips white space. It is 0 at the end.
func (p *Parser) peek() byte {
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		if !isSpace(p.rest[0]) {
			return p.rest[0]
		}
	}
	return 0
}

func (p *Parser) take(b byte) bool {
	found := p.peek() == b
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (p *Parser) value(key []byte, depth int) (ok bool) {
	at := len(p.nodes)
	p.nodes = append(p.nodes, node{})
	n := node{key: key}
	switch next := p.peek(); {
	case p.take('{'):
		n.kind, ok = Object, p.children('}', depth+1)
	case p.take('['):
		n.kind, ok = Array, p.children(']', depth+1)
	case next == '"' || next == '\'':
		n.kind = String
		n.text, ok = p.quoted()
	default:
		n.kind, n.text, ok = p.word()
	}
	n.size = len(p.nodes) - at
	p.nodes[at] = n
	return ok
}

func (p *Parser) children(closing byte, depth int) bool {
	if depth > MaxDepth {
		return false
	}
	if p.take(closing) {
		return true
	}
	for {
		var key []byte
		if closing == '}' {
			var ok bool
			if key, ok = p.quoted(); !ok || !p.take(':') {
				return false
			}
		}
		if !p.value(key, depth) {
			return false
		}
		if !p.take(',') {
			return p.take(closing)
		}
	}
}

var (
	words      = map[string]Kind{"null": Null, "true": Bool, "false": Bool}
	nonNumbers = []string{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"}
)

// IsNonNumber reports whether text is a way to write NaN or an infinity.
func IsNonNumber(text string) bool { return slices.Contains(nonNumbers, text) }

func (p *Parser) word() (kind Kind, text []byte, ok bool) {
	size := bytes.IndexAny(p.rest, ",]} \t\r\n")
	if size < 0 {
		size = len(p.rest)
	}
	text, p.rest = p.rest[:size], p.rest[size:]
	if kind, ok = words[string(text)]; ok {
		return kind, text, true
	}
	if p.NonNumbers && IsNonNumber(string(text)) {
		return Float, text, true
	}
	kind, ok = numberKind(text)
	return kind, text, ok && len(text) <= maxNumberLength
}

func numberKind(text []byte) (kind Kind, ok bool) {
	skipDigits := func() bool {
		size := len(text)
		text = bytes.TrimLeft(text, "0123456789")
		return len(text) < size
	}
	skip := func(choices string) bool {
		found := len(text) > 0 && strings.IndexByte(choices, text[0]) >= 0
		if found {
			text = text[1:]
		}
		return found
	}
	skip("-")
	kind, ok = Integer, skip("0") || skipDigits()
	if ok && skip(".") {
		kind, ok = Float, skipDigits()
	}
	if ok && skip("eE") {
		skip("+-")
		kind, ok = Float, skipDigits()
	}
	return kind, ok && len(text) == 0
}

// quoted copies the string only if it has an escape.
func (p *Parser) quoted() (text []byte, ok bool) {
	quote := p.peek()
	if quote != '"' && (quote != '\'' || !p.SingleQuotes) {
		return nil, false
	}
	p.rest = p.rest[1:]
	for i := 0; i < len(p.rest); i++ {
		switch b := p.rest[i]; {
		case b == quote && text == nil:
			text, p.rest = p.rest[:i], p.rest[i+1:]
			return text, true
		case b == quote:
			text, p.rest = append(text, p.rest[:i]...), p.rest[i+1:]
			return text, true
		case b < ' ' && !p.ControlCharacters:
			return nil, false
		case b == '\\':
			text, p.rest = append(text, p.rest[:i]...), p.rest[i:]
			if text, ok = p.escape(text); !ok {
				return nil, false
			}
			i = -1
		}
	}
	return nil, false
}

// The letters that can follow a backslash, and what each stands for.
const escapeLetters, escapedBytes = `"\bfnrt`, "\"\\\b\f\n\r\t"

func (p *Parser) escape(dst []byte) (_ []byte, ok bool) {
	if len(p.rest) < 2 {
		return nil, false
	}
	letter := p.rest[1]
	if letter == 'u' {
		return p.unicodeEscape(dst)
	}
	p.rest = p.rest[2:]
	if i := strings.IndexByte(escapeLetters, letter); i >= 0 {
		return append(dst, escapedBytes[i]), true
	}
	return append(dst, letter), letter == '/' || letter == '\'' && p.SingleQuotes || p.AnyEscape
}

const unitEscapeSize = len(`\u0000`)

func (p *Parser) unicodeEscape(dst []byte) (_ []byte, ok bool) {
	r, ok := unitEscape(p.rest)
	if !ok {
		return nil, false
	}
	p.rest = p.rest[unitEscapeSize:]
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(dst, r), true
	}
	second, _ := unitEscape(p.rest)
	if pair := utf16.DecodeRune(r, second); pair != utf8.RuneError {
		p.rest = p.rest[unitEscapeSize:]
		return utf8.AppendRune(dst, pair), true
	}
	return append(dst, halfLead, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f), true
}

func unitEscape(text []byte) (unit rune, ok bool) {
	if len(text) < unitEscapeSize || !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[2:unitEscapeSize]), 16, 16)
	return rune(n), err == nil
}
