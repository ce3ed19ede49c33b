package batch

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Collation is the differences between strings that Spark disregards when it compares or shuffles them.
// The zero value disregards none.
type Collation uint8

// The parts of a collation.
const (
	IgnoreCase Collation = 1 << iota
	TrimRight
)

var collationNames = []string{"UTF8_BINARY", "UTF8_LCASE", "UTF8_BINARY_RTRIM", "UTF8_LCASE_RTRIM"}

// ParseCollation knows Spark's own collations, and not those that it takes from ICU.
func ParseCollation(name string) (_ Collation, known bool) {
	i := slices.Index(collationNames, strings.ToUpper(strings.TrimSpace(name)))
	return Collation(max(i, 0)), i >= 0
}

func (c Collation) String() string { return collationNames[c] }

// Fold gives the bytes that Spark compares and hashes in place of s.
func (c Collation) Fold(s []byte) []byte {
	if c&TrimRight != 0 {
		s = bytes.TrimRight(s, " ")
	}
	if c&IgnoreCase == 0 {
		return s
	}
	if lowered, ok := lowerASCII(s); ok {
		return lowered
	}
	return bytes.Map(lower, bytes.ReplaceAll(s, []byte("İ"), []byte("i\u0307"))) // the one letter whose lower case is two
}

// lowerASCII copies s only if it has a capital. ok is false if s is not ASCII.
func lowerASCII(s []byte) (lowered []byte, ok bool) {
	var all byte
	capitals := 0
	for _, c := range s {
		all |= c
		capitals += Bit(c-'A' <= 'Z'-'A')
	}
	if all >= utf8.RuneSelf || capitals == 0 {
		return s, all < utf8.RuneSelf
	}
	return bytes.ToLower(s), true
}

// lower ignores a letter's place in the word, so both small sigmas are one.
func lower(r rune) rune {
	if r == 'ς' {
		return 'σ'
	}
	return unicode.ToLower(r)
}

// Key is the bytes by which row i of a vector in byte form is compared.
func (v *Vector) Key(i int) []byte {
	if v.Type.Collation == 0 {
		return v.Bytes(i)
	}
	return v.Type.Collation.Fold(v.Bytes(i))
}

// Folded has each row's Key. It is v itself unless v has a collation.
func (v *Vector) Folded() *Vector {
	if v.Type.Collation == 0 {
		return v
	}
	flat, folded := v.Flat(&Vector{}), NewVector(v.Type, nil)
	if flat.Len() == 0 {
		return flat
	}
	first, last := flat.Offsets[0], flat.Offsets[flat.Len()]
	data, isASCII := lowerASCII(flat.Data[first:last])
	if isASCII && v.Type.Collation == IgnoreCase { // No row changes its length, so all are folded at once.
		folded.Data, folded.Offsets = data, make([]uint32, len(flat.Offsets))
		for i, offset := range flat.Offsets {
			folded.Offsets[i] = offset - first
		}
	} else {
		for i := range flat.Len() {
			folded.AppendBytes(flat.Key(i))
		}
	}
	folded.Valid = flat.Valid
	return folded
}

// Folded has each column Folded.
func (b *Batch) Folded() *Batch {
	if !slices.ContainsFunc(b.Cols, func(v *Vector) bool { return v.Type.Collation != 0 }) {
		return b
	}
	folded := &Batch{Len: b.Len}
	for _, col := range b.Cols {
		folded.Cols = append(folded.Cols, col.Folded())
	}
	return folded
}
