// Package javaregex matches regular expressions as Java 21 does, which is how Spark and Hive read them.
//
// A pattern is translated into one that leaves nothing to a dialect: every class is a list of ranges, and every anchor
// is spelled out. A backtracking library then runs it.
package javaregex

import (
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// Limits on one pattern.
const (
	MaxDepth     = 200             // of groups or classes inside each other
	MaxMatchTime = 5 * time.Second // on one value

	maxTranslatedBytes = 4 << 20
	maxBacktracking    = 16 << 20 // entries on the library's stack
)

// A Regexp is a compiled pattern. It serves one goroutine.
type Regexp struct {
	source      string
	program     *regexp2.Regexp
	groups      int
	names       map[string]int
	insidePairs bool

	runes   []rune
	offsets []int // where each rune starts in the text, and then its length
}

// Compile reads a pattern. It fails if Java would, or if the pattern has a construct that is not modelled.
func Compile(pattern string) (*Regexp, error) {
	t := translator{rest: []rune(expandQuotes(pattern)), names: map[string]int{}}
	translated, err := t.pattern()
	if err != nil {
		return nil, fmt.Errorf("regular expression %.80q: %w", pattern, err)
	}
	program, err := regexp2.Compile(translated, regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		return nil, fmt.Errorf("regular expression %.80q is not modelled", pattern)
	}
	if t.backtracks {
		program.MatchTimeout = MaxMatchTime
	}
	insidePairs := t.insidePairs || t.negates && matchesEmpty(translated)
	return &Regexp{source: pattern, program: program, groups: t.groups, names: t.names, insidePairs: insidePairs}, nil
}

// matchesEmpty reports whether a translated pattern matches an empty text, or cannot be tried by itself.
func matchesEmpty(translated string) bool {
	program, err := regexp2.Compile(translated, regexp2.OptionMaxBacktrackingStackSize(maxBacktracking))
	if err != nil {
		return true
	}
	program.MatchTimeout = MaxMatchTime
	found, err := program.MatchString("")
	return found || err != nil
}

// Groups is the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Matches reports whether any part of text matches.
func (re *Regexp) Matches(text []byte) (bool, error) {
	if err := re.decode(text); err != nil {
		return false, err
	}
	found, err := re.program.MatchRunes(re.runes)
	return found, re.explain(err)
}

// A Match is valid until the function that it was passed to returns.
type Match struct {
	text    []byte
	offsets []int
	view    regexp2.MatchView
}

// Span is the bytes that the whole pattern matched.
func (m Match) Span() (start, end int) {
	index, length, _ := m.view.GroupRange(0)
	return m.offsets[index], m.offsets[index+length]
}

// Group is what a group captured. It is nil if the group took no part.
func (m Match) Group(number int) []byte {
	index, length, ok := m.view.GroupRange(number)
	if !ok {
		return nil
	}
	return m.text[m.offsets[index]:m.offsets[index+length]]
}

// Each passes on the matches that Matcher.find gives in turn, until visit returns false.
func (re *Regexp) Each(text []byte, visit func(Match) bool) error {
	if err := re.decode(text); err != nil {
		return err
	}
	splitsPair := false
	err := re.program.FindRunesMatches(re.runes, -1, func(view regexp2.MatchView) bool {
		if !visit(Match{text, re.offsets, view}) {
			return false
		}
		// After an empty match, Java moves on by one UTF-16 unit, which can be half a character.
		index, length, _ := view.GroupRange(0)
		splitsPair = length == 0 && index < len(re.runes) && re.runes[index] > 0xffff
		return !splitsPair
	})
	if splitsPair {
		return fmt.Errorf("regular expression %.80q: an empty match before a character above U+FFFF is not modelled", re.source)
	}
	return re.explain(err)
}

func (re *Regexp) decode(text []byte) error {
	re.runes, re.offsets = re.runes[:0], re.offsets[:0]
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r > 0xffff && re.insidePairs {
			return fmt.Errorf("regular expression %.80q is not modelled on a text with a character above U+FFFF", re.source)
		}
		re.runes = append(re.runes, r)
		re.offsets = append(re.offsets, at)
		at += size
	}
	re.offsets = append(re.offsets, len(text))
	return nil
}

// explain replaces the library's error, which quotes the whole value.
func (re *Regexp) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("regular expression %.80q backtracks too much: the limit for one value is %v", re.source, MaxMatchTime)
}
