package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type charRange struct{ low, high rune }

// A charSet is ranges in ascending order that do not touch.
type charSet []charRange

var (
	spaces          = pairs("\t\r  ")
	alphanumerics   = pairs("09AZaz")
	lineTerminators = pairs("\n\n\r\r\u0085\u0085\u2028\u2029")

	escapeClasses = map[rune]charSet{
		'd': pairs("09"),
		's': spaces,
		'w': pairs("09AZ__az"),
		'h': pairs("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"),
		'v': pairs("\n\r\u0085\u0085\u2028\u2029"),
	}
	posixClasses = map[string]charSet{
		"Lower": pairs("az"), "Upper": pairs("AZ"), "Alpha": pairs("AZaz"), "Digit": pairs("09"), "Alnum": alphanumerics,
		"ASCII": pairs("\x00\x7f"), "Punct": pairs("!/:@[`{~"), "Graph": pairs("!~"), "Print": pairs(" ~"),
		"Blank": pairs("\t\t  "), "Cntrl": pairs("\x00\x1f\x7f\x7f"), "XDigit": pairs("09AFaf"), "Space": spaces,
	}
)

func span(low, high rune) charSet { return charSet{{low, high}} }

// pairs takes the first and last character of each range in turn.
func pairs(ends string) (set charSet) {
	for pair := range slices.Chunk([]rune(ends), 2) {
		set = append(set, charRange{pair[0], pair[1]})
	}
	return set
}

func fromTables(tables ...*unicode.RangeTable) charSet {
	var set charSet
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, charRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, charRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.merged()
}

// merged makes a set of ranges in any order. It sorts them in place.
func (s charSet) merged() (set charSet) {
	slices.SortFunc(s, func(a, b charRange) int { return cmp.Compare(a.low, b.low) })
	for _, r := range s {
		if last := len(set) - 1; last >= 0 && r.low <= set[last].high+1 {
			set[last].high = max(set[last].high, r.high)
		} else {
			set = append(set, r)
		}
	}
	return set
}

func union(sets ...charSet) charSet { return slices.Concat(sets...).merged() }

func (s charSet) negated() (set charSet) {
	var next rune
	for _, r := range s {
		if r.low > next {
			set = append(set, charRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		set = append(set, charRange{next, unicode.MaxRune})
	}
	return set
}

func (s charSet) intersection(other charSet) charSet {
	return union(s.negated(), other.negated()).negated()
}

func (s charSet) shifted(by rune) (set charSet) {
	for _, r := range s {
		set = append(set, charRange{r.low + by, r.high + by})
	}
	return set
}

func (s charSet) contains(c rune) bool {
	return slices.ContainsFunc(s, func(r charRange) bool { return r.low <= c && c <= r.high })
}

// String writes the set in the library's syntax.
func (s charSet) String() string {
	switch {
	case len(s) == 0:
		return `(?!)`
	case len(s) == 1 && s[0].low == s[0].high:
		return character(s[0].low)
	}
	var out strings.Builder
	for _, r := range s {
		out.WriteString(character(r.low) + "-" + character(r.high))
	}
	return "[" + out.String() + "]"
}

func character(r rune) string {
	if r > 0xffff {
		return string(r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}
