// Package syntax reads Spark SQL and HiveQL into a tree, and prints such a tree. Every node knows its place in the file.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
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

// Position gives the line and the column, in characters, at which a span starts. Both count from 1.
func (s *Source) Position(at Span) (line, column int) {
	before := s.Text[:at.Start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// ErrUnsupported is behind an Error for a construct that an engine may take, and that skewscope does not.
var ErrUnsupported = errors.New("not supported")

// An Error is a mistake at one place in a Source.
type Error struct {
	Source *Source
	Span   Span
	Err    error
}

// Error is one line, which starts with the file, the line and the column.
func (e *Error) Error() string {
	line, column := e.Source.Position(e.Span)
	return fmt.Sprintf("%s:%d:%d: %v", e.Source.Name, line, column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error at a node.
func (s *Source) Errorf(at Node, format string, args ...any) error {
	return &Error{s, at.Pos(), fmt.Errorf(format, args...)}
}
