// Package syntax reads Spark SQL and HiveQL into a tree, and prints such a tree. Every node knows its place in the file.
package syntax

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/skewscope/skewscope/internal/text"
)

// A Span is bytes Start to End-1 of a Source's Text. What a variable put there has the span of its ${reference}.
type Span struct{ Start, End int }

// Pos returns the span. Nodes embed a Span, and so have this method.
func (s Span) Pos() Span { return s }

// A Source is SQL as its author wrote it, with its variables not yet filled in.
type Source struct {
	Name string // of the file; empty for the value of a flag
	Text string
}

// Decode makes a Source of a file's bytes. UTF-16 with a byte order mark is converted. Anything else is kept byte for
// byte, since bytes that are not UTF-8 do no harm in a comment.
func Decode(name string, data []byte) (*Source, error) {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		converted, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
		if err != nil || len(data)%2 == 1 {
			return nil, fmt.Errorf("%s: it starts as UTF-16 does, but is cut short or damaged", text.Safe(name))
		}
		data = converted
	}
	const sniffed = 64
	if bytes.IndexByte(data[:min(len(data), sniffed)], 0) >= 0 {
		const message = "%s: it has zero bytes, so it is not SQL, or is UTF-16 without a byte order mark; save SQL as UTF-8"
		return nil, fmt.Errorf(message, text.Safe(name))
	}
	return &Source{name, string(data)}, nil
}

// Position gives the line and the column, in characters, at which a span starts. Both count from 1.
func (s *Source) Position(at Span) (line, column int) {
	before := s.Text[:min(at.Start, len(s.Text))]
	breaks := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	return breaks + 1, utf8.RuneCountInString(lastLine(before)) + 1
}

func lastLine(s string) string {
	return strings.TrimPrefix(s[strings.LastIndexAny(s, "\r\n")+1:], byteOrderMark)
}

// Errorf returns an Error at a node.
func (s *Source) Errorf(at Node, format string, args ...any) error {
	return &Error{s, at.Pos(), fmt.Errorf(format, args...)}
}
