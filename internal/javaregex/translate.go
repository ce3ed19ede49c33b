package javaregex

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// flags are the modes that (?i) and the like switch on.
type flags uint8

const (
	ignoreCase flags = 1 << iota
	unixLines
	multiline
	dotAll
	unicodeCase
	comments
)

var flagLetters = map[rune]flags{'i': ignoreCase, 'd': unixLines, 'm': multiline, 's': dotAll, 'u': unicodeCase, 'x': comments}

// endOfPattern is what peek and next give when nothing is left.
const endOfPattern = -1

// A translator reads Java's syntax by recursive descent.
type translator struct {
	rest  []rune
	flags flags
	depth int
	size  int // of the classes written so far

	groups     int
	names      map[string]int
	behind     bool // inside a look-behind
	backtracks bool // the pattern has a choice to go back on
}

func notModelled(what string) error { return fmt.Errorf("%s is not modelled", what) }

// expandQuotes rewrites each \Q...\E as escaped characters, which is also Java's first step.
func expandQuotes(pattern string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(pattern, '\\')
		if at < 0 || at == len(pattern)-1 {
			return out.String() + pattern
		}
		if pattern[at+1] != 'Q' {
			out.WriteString(pattern[:at+2])
			pattern = pattern[at+2:]
			continue
		}
		out.WriteString(pattern[:at])
		var quoted string
		quoted, pattern, _ = strings.Cut(pattern[at+2:], `\E`)
		for _, r := range quoted {
			fmt.Fprintf(&out, `\x{%x}`, r)
		}
	}
}

func (t *translator) has(f flags) bool { return t.flags&f != 0 }

// peek looks at the next character that is not part of a comment.
func (t *translator) peek() rune {
	for inComment := false; t.has(comments) && len(t.rest) > 0; t.rest = t.rest[1:] {
		r := t.rest[0]
		if !inComment && r != '#' && !spaces.contains(r) {
			break
		}
		inComment = r == '#' || inComment && !t.lineEnds().contains(r)
	}
	if len(t.rest) == 0 {
		return endOfPattern
	}
	return t.rest[0]
}

// next takes one character, whatever it is.
func (t *translator) next() rune {
	if len(t.rest) == 0 {
		return endOfPattern
	}
	r := t.rest[0]
	t.rest = t.rest[1:]
	return r
}

// take skips prefix if it comes next.
func (t *translator) take(prefix string) bool {
	t.peek()
	found := len(t.rest) >= len(prefix) && string(t.rest[:len(prefix)]) == prefix
	if found {
		t.rest = t.rest[len(prefix):]
	}
	return found
}

// until takes the text up to a closing character, and that character.
func (t *translator) until(closing rune) (string, error) {
	at := slices.Index(t.rest, closing)
	if at < 0 {
		return "", fmt.Errorf("a %c is missing", closing)
	}
	text := string(t.rest[:at])
	t.rest = t.rest[at+1:]
	return text, nil
}

func (t *translator) pattern() (string, error) {
	out, err := t.alternatives()
	if err == nil && t.peek() != endOfPattern {
		return "", errors.New("a ) closes no group")
	}
	return out, err
}

func (t *translator) alternatives() (string, error) {
	var out strings.Builder
	for t.peek() != endOfPattern && t.peek() != ')' {
		if t.take("|") {
			t.backtracks = true
			out.WriteByte('|')
			continue
		}
		atom, err := t.atom()
		if err == nil && atom != "" {
			atom, err = t.quantified(atom)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(atom)
	}
	return out.String(), nil
}

// atom translates the smallest thing that a quantifier can follow. It is empty for a change of flags.
func (t *translator) atom() (string, error) {
	switch r := t.next(); r {
	case '(':
		return t.group()
	case '[':
		set, err := t.class()
		if err != nil {
			return "", err
		}
		return t.write(set)
	case '\\':
		return t.escapedAtom()
	case '.':
		if t.has(dotAll) {
			return t.write(charSet{}.negated())
		}
		return t.write(t.lineEnds().negated())
	case '^':
		return t.lineStart(), nil
	case '$':
		return t.lineEnd(t.has(multiline)), nil
	case '*', '+', '?':
		return "", fmt.Errorf("%c has nothing to repeat", r)
	case '{':
		return "", notModelled("a { that follows nothing to repeat")
	default:
		return t.write(t.folded(span(r, r)))
	}
}

func (t *translator) write(set charSet) (string, error) {
	out := set.String()
	t.size += len(out)
	if t.size > maxTranslatedBytes {
		return "", errors.New("the pattern is too large")
	}
	return out, nil
}

var repetition = regexp.MustCompile(`^(\d{1,9})(?:,(\d{0,9}))?$`)

func (t *translator) quantified(atom string) (string, error) {
	var count string
	switch t.peek() {
	case '*', '+', '?':
		count = string(t.next())
	case '{':
		t.next()
		bounds, err := t.until('}')
		if err != nil || !validBounds(bounds) {
			return "", errors.New(`a { must start a count such as {2,5}; write \{ for the character`)
		}
		count = "{" + bounds + "}"
	default:
		return atom, nil
	}
	if t.behind && (count == "*" || count == "+" || strings.HasSuffix(count, ",}")) {
		return "", notModelled("a look-behind of unlimited length")
	}
	t.backtracks = true
	switch {
	case t.take("?"):
		return atom + count + "?", nil
	case !t.take("+"):
		return atom + count, nil
	case t.behind:
		return "", notModelled("a possessive count inside a look-behind")
	}
	return "(?>" + atom + count + ")", nil
}

func validBounds(bounds string) bool {
	parts := repetition.FindStringSubmatch(bounds)
	if parts == nil {
		return false
	}
	least, _ := strconv.Atoi(parts[1]) // The pattern allows only digits.
	most, err := strconv.Atoi(parts[2])
	return err != nil || least <= most
}

// group translates what follows an opening bracket.
func (t *translator) group() (string, error) {
	outerFlags, outerBehind := t.flags, t.behind
	opening, err := t.groupOpening()
	if err != nil || opening == "" {
		return "", err
	}
	t.depth++
	if t.depth > MaxDepth {
		return "", fmt.Errorf("groups are nested more than %d deep", MaxDepth)
	}
	// The library reads a look-behind from right to left, which changes what such a group holds.
	if t.behind && (opening == "(" || opening == "(?>") {
		return "", notModelled("a capturing or atomic group inside a look-behind")
	}
	body, err := t.alternatives()
	if err != nil {
		return "", err
	}
	if !t.take(")") {
		return "", errors.New("a group is not closed")
	}
	t.depth--
	t.flags, t.behind = outerFlags, outerBehind
	return opening + body + ")", nil
}

var groupName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*$`)

// groupOpening is empty for a group that only sets flags.
func (t *translator) groupOpening() (string, error) {
	for _, kind := range []string{"?:", "?=", "?!", "?>", "?<=", "?<!"} {
		if t.take(kind) {
			t.behind = t.behind || kind[1] == '<'
			return "(" + kind, nil
		}
	}
	switch {
	case t.take("?<"):
		name, err := t.until('>')
		if err != nil || !groupName.MatchString(name) || t.names[name] != 0 {
			return "", errors.New("a group's name must be letters and digits, and be used once")
		}
		t.names[name] = t.groups + 1
	case t.take("?"):
		return t.setFlags()
	}
	t.groups++
	return "(", nil
}

func (t *translator) setFlags() (opening string, err error) {
	for on := true; ; {
		switch r := t.next(); {
		case r == ')':
			return "", nil
		case r == ':':
			return "(?:", nil
		case r == '-' && on:
			on = false
		case flagLetters[r] != 0 && on:
			t.flags |= flagLetters[r]
		case flagLetters[r] != 0:
			t.flags &^= flagLetters[r]
		case r == 'U' || r == 'c':
			return "", notModelled("the flag " + string(r))
		default:
			return "", errors.New("(? is followed by an unknown flag")
		}
	}
}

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
