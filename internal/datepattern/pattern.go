// Package datepattern prints and parses times by Java's patterns, such as yyyy-MM-dd HH:mm:ss.
//
// Spark uses Java's strict DateTimeFormatter, and Hive 2.3 the older and lenient SimpleDateFormat.
package datepattern

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// A Use is what a pattern is compiled for. The uses differ in the letters that they allow.
type Use int

// The uses.
const (
	SparkPrinting Use = iota
	SparkParsing
	HivePrinting
	HiveParsing
)

func (u Use) hive() bool { return u == HivePrinting || u == HiveParsing }

// longestRun is how often each letter that is modelled may be repeated.
var longestRun = map[Use]map[byte]int{
	SparkPrinting: {
		'y': 6, 'M': 4, 'L': 4, 'd': 2, 'D': 3, 'Q': 4, 'q': 3, 'E': 4, 'a': 1, 'H': 2, 'k': 2, 'h': 2, 'K': 2, 'm': 2, 's': 2,
		'S': 9, 'X': 5, 'x': 5, 'Z': 3,
	},
	SparkParsing: {
		'y': 6, 'M': 4, 'L': 4, 'd': 2, 'D': 3, 'a': 1, 'H': 2, 'k': 2, 'h': 2, 'K': 2, 'm': 2, 's': 2,
		'S': 9, 'X': 5, 'x': 5, 'Z': 3,
	},
	HivePrinting: {
		'y': 9, 'M': 9, 'd': 9, 'D': 9, 'E': 9, 'u': 9, 'a': 9, 'H': 9, 'k': 9, 'h': 9, 'K': 9, 'm': 9, 's': 9,
		'S': 9, 'X': 3, 'Z': 3,
	},
	HiveParsing: {'y': 9, 'M': 9, 'd': 9, 'H': 9, 'm': 9, 's': 9, 'S': 9},
}

// maxLength bounds the work for each row, and how deep optional sections nest.
const maxLength = 1000

// A token is a run of one letter, a bracket of an optional section, or else literal text.
type token struct {
	letter  byte
	count   int
	literal string
	// reserved is how many digits a number leaves for those of a fixed width that follow it with nothing between.
	reserved int
}

// A Pattern is compiled for one use.
type Pattern struct {
	use    Use
	tokens []token
}

// Compile reads a pattern. It refuses what the engine refuses, and letters that are not modelled.
func Compile(pattern string, use Use) (*Pattern, error) {
	if len(pattern) > maxLength {
		return nil, fmt.Errorf("a date pattern may have at most %d bytes", maxLength)
	}
	p := &Pattern{use: use}
	for rest := pattern; rest != ""; {
		next, size, err := firstToken(rest, use)
		if err != nil {
			return nil, fmt.Errorf("the pattern %q: %w", pattern, err)
		}
		p.tokens, rest = append(p.tokens, next), rest[size:]
	}
	if !p.balanced() {
		return nil, fmt.Errorf("the pattern %q has a ] with no [ before it", pattern)
	}
	if use == SparkParsing {
		reserveDigits(p.tokens)
	}
	return p, nil
}

// MustCompile is Compile for a pattern that is known to be good.
func MustCompile(pattern string, use Use) *Pattern {
	p, err := Compile(pattern, use)
	if err != nil {
		panic(err)
	}
	return p
}

func firstToken(s string, use Use) (_ token, size int, err error) {
	first := s[0]
	switch {
	case first == '\'':
		return quoted(s)
	case first >= 'a' && first <= 'z' || first >= 'A' && first <= 'Z':
		run := token{letter: first, count: len(s) - len(strings.TrimLeft(s, s[:1]))}
		return run, run.count, run.check(use)
	case !use.hive() && (first == '[' || first == ']'):
		return token{letter: first}, 1, nil
	case !use.hive() && strings.ContainsAny(s[:1], "{}#"):
		return token{}, 0, fmt.Errorf("%c is reserved, and must be in quotes", first)
	}
	_, size = utf8.DecodeRuneInString(s)
	return token{literal: s[:size]}, size, nil
}

// quoted reads text in single quotes. Two quotes together, inside or outside, stand for one.
func quoted(s string) (_ token, size int, err error) {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] != '\'':
		case strings.HasPrefix(s[i:], "''"):
			i++
		case i == 1:
			return token{literal: "'"}, 2, nil
		default:
			return token{literal: strings.ReplaceAll(s[1:i], "''", "'")}, i + 1, nil
		}
	}
	return token{}, 0, errors.New("a quote is not closed")
}

func (t token) check(use Use) error {
	run := strings.Repeat(string(t.letter), t.count)
	switch {
	case !use.hive() && strings.IndexByte("YWwuec", t.letter) >= 0:
		return fmt.Errorf("since version 3, Spark has no week-based letters such as %s; y is the year", run)
	case use == SparkParsing && strings.IndexByte("EFQq", t.letter) >= 0:
		return fmt.Errorf("in Spark, %s can be printed but not parsed", run)
	case use == HiveParsing && t.letter == 'y' && t.count <= 2:
		return fmt.Errorf("%s is not modelled, since Hive picks the century by the day on which it runs", run)
	case t.count > longestRun[use][t.letter]:
		return fmt.Errorf("%s is not valid, or is not modelled", run)
	}
	return nil
}

func (p *Pattern) balanced() bool {
	open := 0
	for _, t := range p.tokens {
		if open += t.nesting(); open < 0 {
			return false
		}
	}
	return true
}

// nesting is 1 where an optional section starts, and -1 where it ends.
func (t token) nesting() int {
	switch t.letter {
	case '[':
		return 1
	case ']':
		return -1
	}
	return 0
}

// numeric reports whether a token stands for a whole number.
func (t token) numeric() bool {
	if strings.IndexByte("MLQq", t.letter) >= 0 {
		return t.count <= 2
	}
	return strings.IndexByte("ydDuHkhKms", t.letter) >= 0
}

// A Parsed is the time that a text gives.
type Parsed struct {
	Face time.Time      // what the clocks show, in UTC
	Zone *time.Location // nil unless the text gives an offset
}

// Parse reads a text. ok is false if it does not fit the pattern, or is not a real time.
func (p *Pattern) Parse(text []byte) (_ Parsed, ok bool) {
	if p.use.hive() {
		return p.parseLeniently(text)
	}
	return p.parseStrictly(text)
}

// cutFolded removes a prefix, in any case.
func cutFolded(text []byte, prefix string) (rest []byte, ok bool) {
	if len(text) < len(prefix) || !strings.EqualFold(string(text[:len(prefix)]), prefix) {
		return text, false
	}
	return text[len(prefix):], true
}

// cutMonth removes a month's name, or its first three letters.
func cutMonth(text []byte, full bool) (month int, rest []byte, ok bool) {
	for month := time.January; month <= time.December; month++ {
		if rest, ok := cutFolded(text, shortened(month.String(), full)); ok {
			return int(month), rest, true
		}
	}
	return 0, text, false
}

func shortened(name string, full bool) string {
	if full {
		return name
	}
	return name[:3]
}

// countDigits is how many digits a text starts with, up to a limit.
func countDigits(text []byte, limit int) (n int) {
	for n < len(text) && n < limit && text[n] >= '0' && text[n] <= '9' {
		n++
	}
	return n
}

// numberOf reads digits. Past any field's range, the value stops growing.
func numberOf(digits []byte) (n int) {
	for _, digit := range digits {
		n = min(10*n+int(digit-'0'), 1<<40)
	}
	return n
}
