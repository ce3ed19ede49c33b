package function

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// Spark counts characters by their first bytes alone, so these agree with it on text that is not valid UTF-8.

// charSize is the length of the character that s starts with.
func charSize(s []byte) int {
	switch lead := s[0]; {
	case lead < 0xc2 || lead > 0xf4:
		return 1
	case lead < 0xe0:
		return min(2, len(s))
	case lead < 0xf0:
		return min(3, len(s))
	}
	return min(4, len(s))
}

func charCount(s []byte) (count int) {
	for ; len(s) > 0; s = s[charSize(s):] {
		count++
	}
	return count
}

// charOffset is where the text that follows n characters starts.
func charOffset(s []byte, n int) (offset int) {
	for ; n > 0 && offset < len(s); n-- {
		offset += charSize(s[offset:])
	}
	return offset
}

func isASCII(s []byte) bool {
	var all byte
	for _, b := range s {
		all |= b
	}
	return all < utf8.RuneSelf
}

// units measures an argument in characters, or in bytes if it is binary.
type units struct{ bytes bool }

func (c *invocation) units() units { return units{c.Args[0].Type == binaryType} }

func (u units) count(s []byte) int {
	if u.bytes {
		return len(s)
	}
	return charCount(s)
}

func (u units) offset(s []byte, n int) int {
	if u.bytes {
		return min(max(n, 0), len(s))
	}
	return charOffset(s, n)
}

// slice is SQL's SUBSTRING. Positions count from 1, or from the end if they are negative.
func (u units) slice(s []byte, position, length int) []byte {
	start := max(position-1, 0)
	if position < 0 {
		start = u.count(s) + position
	}
	s = s[u.offset(s, start):]
	return s[:u.offset(s, length+min(start, 0))]
}

// utf16Length is the length of valid text as a Java string, in which a character above U+FFFF counts twice.
func utf16Length(s []byte) (length int) {
	for _, r := range string(s) {
		length += utf16.RuneLen(r)
	}
	return length
}

func hasSupplementary(s []byte) bool {
	return slices.ContainsFunc(s, func(b byte) bool { return b >= 0xf0 })
}
