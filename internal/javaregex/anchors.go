package javaregex

import (
	"errors"
	"strconv"
	"unicode"
)

func (t *translator) lineEnds() charSet {
	if t.has(unixLines) {
		return span('\n', '\n')
	}
	return lineTerminators
}

func (t *translator) lineStart() string {
	switch {
	case !t.has(multiline):
		return `(?:\A)`
	case t.has(unixLines):
		return `(?:(?<![^\n])(?!\z))`
	}
	return `(?:(?:\A|(?<=[\n\u0085\u2028\u2029])|(?<=\r)(?!\n))(?!\z))`
}

// lineEnd matches at the end, and before the terminator of the last line or of any. It does not split \r\n.
func (t *translator) lineEnd(anyLine bool) string {
	terminator := `\r\n|(?<!\r)\n|[\r\u0085\u2028\u2029]`
	if t.has(unixLines) {
		terminator = `\n`
	}
	if anyLine {
		return `(?=\z|` + terminator + `)`
	}
	return `(?=(?:` + terminator + `)?\z)`
}

// For \b, a word is ASCII, but an accent that is written after any letter or digit also counts.
const (
	wordBefore = `(?<=[0-9A-Z_a-z]|[\p{L}\p{Nd}]\p{Mn}+)`
	wordAfter  = `(?=[0-9A-Z_a-z]|\p{Mn}(?<=[\p{L}\p{Nd}]\p{Mn}+))`
	boundary   = wordBefore + `(?!` + wordAfter + `)|(?!` + wordBefore + `)` + wordAfter
)

var fixedEscapes = map[rune]string{
	'A': `(?:\A)`, 'z': `(?:\z)`, 'b': `(?:` + boundary + `)`, 'B': `(?!` + boundary + `)`,
	'R': `(?:\r\n|[\n-\r\u0085\u2028\u2029])`,
}

// escapedAtom translates what follows a backslash outside a class.
func (t *translator) escapedAtom() (string, error) {
	switch r := t.next(); {
	case fixedEscapes[r] != "":
		t.insidePairs = t.insidePairs || r == 'B'
		return fixedEscapes[r], nil
	case r == 'Z':
		return t.lineEnd(false), nil
	case r >= '1' && r <= '9':
		number := int(r - '0')
		for unicode.IsDigit(t.peek()) && 10*number+int(t.peek()-'0') <= t.groups {
			number = 10*number + int(t.next()-'0')
		}
		return t.backReference(number)
	case r == 'k' && t.take("<"):
		name, err := t.until('>')
		if err != nil || t.names[name] == 0 {
			return "", errors.New(`\k names no earlier group`)
		}
		return t.backReference(t.names[name])
	default:
		set, _, err := t.escape(r)
		if err != nil {
			return "", err
		}
		return t.write(set)
	}
}

func (t *translator) backReference(number int) (string, error) {
	if t.has(ignoreCase) || t.behind || number > t.groups {
		return "", notModelled("a back reference that ignores case, looks behind or precedes its group")
	}
	return `(?:\` + strconv.Itoa(number) + `)`, nil
}
