package javaregex

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

	groups      int
	names       map[string]int
	behind      bool // inside a look-behind
	negates     bool // the pattern has a negative look-ahead or look-behind
	backtracks  bool // the pattern has a choice to go back on
	insidePairs bool // in Java, it can match between the halves of a surrogate pair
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
		groupsBefore := t.groups
		atom, err := t.atom()
		if err == nil && atom != "" {
			atom, err = t.quantified(atom, t.groups > groupsBefore)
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
	// Java measures a look-behind in UTF-16 units.
	t.insidePairs = t.insidePairs || t.behind && len(set) > 0 && set[len(set)-1].high > 0xffff
	out := set.String()
	t.size += len(out)
	if t.size > maxTranslatedBytes {
		return "", errors.New("the pattern is too large")
	}
	return out, nil
}

var repetition = regexp.MustCompile(`^(\d{1,9})(?:,(\d{0,9}))?$`)

func (t *translator) quantified(atom string, captures bool) (string, error) {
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
	if err := t.checkCount(atom, count, captures); err != nil {
		return "", err
	}
	t.backtracks = true
	switch {
	case t.take("?"):
		return atom + count + "?", nil
	case !t.take("+"):
		return atom + count, nil
	case t.behind || captures:
		return "", notModelled("a possessive count on a capturing group, or inside a look-behind,")
	}
	return "(?>" + atom + count + ")" + barrier, nil
}

// barrier always matches. It stops the library from merging an atomic loop with a loop around it.
const barrier = `(?!\z.)`

// checkCount refuses the repetitions that Java and the library treat differently.
func (t *translator) checkCount(atom, count string, captures bool) error {
	isGroup, hasBounds := atom[0] == '(', count[0] == '{'
	switch {
	case t.behind && (count == "*" || count == "+" || strings.HasSuffix(count, ",}")):
		return notModelled("a look-behind of unlimited length")
	case t.behind && isGroup && hasBounds:
		return notModelled("a repeated group inside a look-behind")
	case hasBounds && (atom == fixedEscapes['R'] || captures && matchesEmpty(atom)):
		return notModelled(`a count in braces on \R, or on a group that can capture nothing,`)
	}
	return nil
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
	groupsBefore := t.groups
	body, err := t.alternatives()
	switch {
	case err != nil:
		return "", err
	case !t.take(")"):
		return "", errors.New("a group is not closed")
	case t.groups > groupsBefore && (opening == "(?!" || opening == "(?>"): // Java keeps what a failed attempt captured there.
		return "", notModelled("a capturing group inside an atomic group or a negative look-ahead")
	}
	t.depth--
	t.flags, t.behind = outerFlags, outerBehind
	if opening == "(?>" {
		return "(?:(?>" + body + ")" + barrier + ")", nil
	}
	return opening + body + ")", nil
}

var groupName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]*$`)

// groupOpening is empty for a group that only sets flags.
func (t *translator) groupOpening() (string, error) {
	for _, kind := range []string{"?:", "?=", "?!", "?>", "?<=", "?<!"} {
		if t.take(kind) {
			t.behind = t.behind || kind[1] == '<'
			t.negates = t.negates || strings.HasSuffix(kind, "!")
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
