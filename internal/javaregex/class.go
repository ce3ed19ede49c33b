package javaregex

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// notSingle stands in for the character of an escape that means a whole class.
const notSingle = -1

// class reads what follows an opening square bracket.
func (t *translator) class() (charSet, error) {
	t.depth++
	if t.depth > MaxDepth {
		return nil, fmt.Errorf("classes are nested more than %d deep", MaxDepth)
	}
	negate := t.take("^")
	set, err := t.classUnion(true)
	for err == nil && t.take("&&") {
		var other charSet
		other, err = t.classUnion(false)
		set = set.intersection(other)
	}
	t.next()
	t.depth--
	if negate {
		set = set.negated()
	}
	return set, err
}

// classUnion reads up to a ] or &&. A ] that comes first in the class stands for itself.
func (t *translator) classUnion(first bool) (charSet, error) {
	var ranges charSet
	for count := 0; ; count++ {
		r := t.peek()
		ends := r == ']' && (count > 0 || !first) || r == '&' && len(t.rest) > 1 && t.rest[1] == '&'
		switch {
		case r == endOfPattern:
			return nil, errors.New("a [ is not closed")
		case ends && count == 0:
			return nil, notModelled("&& with nothing on one side")
		case ends:
			return ranges.merged(), nil
		}
		member, err := t.classMember()
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, member...)
	}
}

func (t *translator) classMember() (charSet, error) {
	if t.take("[") {
		return t.class()
	}
	set, low, err := t.classCharacter()
	if err != nil || low == notSingle || t.peek() != '-' || len(t.rest) < 2 || t.rest[1] == ']' || t.rest[1] == '[' {
		return set, err
	}
	t.next()
	t.peek()
	_, high, err := t.classCharacter()
	if err == nil && high < low {
		err = errors.New("a range of characters runs backwards")
	}
	return t.folded(span(low, high)), err
}

func (t *translator) classCharacter() (set charSet, single rune, err error) {
	r := t.next()
	if r == '\\' {
		return t.escape(t.next())
	}
	return t.folded(span(r, r)), r, nil
}

var controlEscapes = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f', 'a': '\a', 'e': 0x1b}

// escape reads an escape that starts with letter, and that means a character or a class.
func (t *translator) escape(letter rune) (set charSet, single rune, err error) {
	if letter < unicode.MaxASCII {
		set = escapeClasses[unicode.ToLower(letter)]
	}
	if letter == 'p' || letter == 'P' {
		if set, err = t.property(); err != nil {
			return nil, notSingle, err
		}
	}
	switch {
	case set != nil && unicode.IsUpper(letter):
		return set.negated(), notSingle, nil
	case set != nil:
		return set, notSingle, nil
	}
	single, err = t.escapedCharacter(letter)
	if err == nil && utf16.IsSurrogate(single) {
		err = notModelled("half of a surrogate pair")
	}
	return t.folded(span(single, single)), single, err
}

func (t *translator) escapedCharacter(letter rune) (rune, error) {
	switch {
	case letter == endOfPattern:
		return 0, errors.New("the pattern ends with a backslash")
	case controlEscapes[letter] != 0:
		return controlEscapes[letter], nil
	case letter == 'c' && len(t.rest) > 0:
		return t.next() ^ 64, nil
	case letter == '0':
		return t.octal()
	case letter == 'x' && t.take("{"):
		digits, err := t.until('}')
		if err != nil {
			return 0, err
		}
		return codePoint(digits)
	case letter == 'x':
		return t.hexadecimal(2)
	case letter == 'u':
		return t.utf16Escape()
	case strings.ContainsRune("GXN", letter):
		return 0, notModelled(`\` + string(letter))
	case alphanumerics.contains(letter):
		return 0, fmt.Errorf(`\%c is not an escape that Java knows here`, letter)
	}
	return letter, nil
}

func (t *translator) octal() (rune, error) {
	var value rune
	digits := 0
	for ; digits < 3 && len(t.rest) > 0 && t.rest[0] >= '0' && t.rest[0] <= '7' && value < 0o40; digits++ {
		value = 8*value + t.next() - '0'
	}
	if digits == 0 {
		return 0, errors.New(`\0 needs octal digits`)
	}
	return value, nil
}

func (t *translator) utf16Escape() (rune, error) {
	first, err := t.hexadecimal(4)
	if err != nil || !utf16.IsSurrogate(first) || !t.take(`\u`) {
		return first, err
	}
	second, err := t.hexadecimal(4)
	if pair := utf16.DecodeRune(first, second); pair != unicode.ReplacementChar {
		return pair, err
	}
	return first, err
}

func (t *translator) hexadecimal(count int) (rune, error) {
	if len(t.rest) < count {
		return 0, errors.New("a hexadecimal escape is cut short")
	}
	digits := string(t.rest[:count])
	t.rest = t.rest[count:]
	return codePoint(digits)
}

func codePoint(digits string) (rune, error) {
	value, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || value > unicode.MaxRune {
		return 0, fmt.Errorf("%q is not the hexadecimal number of a character", digits)
	}
	return rune(value), nil
}

// property reads what follows \p.
func (t *translator) property() (set charSet, err error) {
	name := string(t.next())
	if name == "{" {
		if name, err = t.until('}'); err != nil {
			return nil, err
		}
	}
	bare := strings.TrimPrefix(name, "Is")
	switch {
	case t.has(ignoreCase) && (name == "Lower" || name == "Upper"):
		return posixClasses["Alpha"], nil
	case t.has(ignoreCase) && (bare == "Ll" || bare == "Lu" || bare == "Lt"):
		return fromTables(unicode.Ll, unicode.Lu, unicode.Lt), nil
	case posixClasses[name] != nil:
		return posixClasses[name], nil
	case unicode.Categories[bare] != nil:
		return fromTables(unicode.Categories[bare]), nil
	case name == "IsAlphabetic":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase), nil
	}
	for _, prefix := range []string{"Is", "script=", "sc="} {
		if script, ok := strings.CutPrefix(name, prefix); ok && unicode.Scripts[script] != nil {
			return fromTables(unicode.Scripts[script]), nil
		}
	}
	return nil, notModelled(`\p{` + name + `}`)
}

// folded adds the other case of each letter, if case is ignored. Without (?u), only ASCII letters have one.
func (t *translator) folded(set charSet) charSet {
	if !t.has(ignoreCase) {
		return set
	}
	if !t.has(unicodeCase) {
		lower, upper := set.intersection(span('a', 'z')), set.intersection(span('A', 'Z'))
		return union(set, lower.shifted('A'-'a'), upper.shifted('a'-'A'))
	}
	fold := func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
	single := len(set) == 1 && set[0].low == set[0].high
	var others charSet
	for _, cased := range unicode.CaseRanges {
		for r := rune(cased.Lo); r <= rune(cased.Hi); r++ {
			if set.contains(unicode.ToUpper(r)) || set.contains(fold(r)) || single && fold(r) == fold(set[0].low) {
				others = append(others, charRange{r, r})
			}
		}
	}
	return union(set, others)
}
