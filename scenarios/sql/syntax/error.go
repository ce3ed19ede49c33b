package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/skewscope/skewscope/internal/text"
)

// ErrUnsupported is behind an Error for a construct that an engine may take, and that skewscope does not.
var ErrUnsupported = errors.New("not supported")

// An Error is a mistake at one place in a Source.
type Error struct {
	Source *Source
	Span   Span
	Err    error
}

// Error is one line. It starts with the file, the line and the column, if the Source is a file.
func (e *Error) Error() string {
	if e.Source == nil || e.Source.Name == "" {
		return e.Err.Error()
	}
	line, column := e.Source.Position(e.Span)
	return fmt.Sprintf("%s:%d:%d: %v", text.Safe(e.Source.Name), line, column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Excerpt is two lines, safe to print: the one with the mistake, and a caret under its place. Credentials are hidden, and a
// long line is cut. There is no line break at the end.
func (e *Error) Excerpt() string {
	const lineWidth, leastAfter = 100, 30
	if e.Source == nil {
		return ""
	}
	script, at := redact(e.Source.Text, min(e.Span.Start, len(e.Source.Text)))
	rest := script[at:]
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	before, after := printable(lastLine(script[:at])), printable(rest)
	room := lineWidth - min(runewidth.StringWidth(after), leastAfter)
	if excess := runewidth.StringWidth(before) - room; excess > 0 {
		before = runewidth.TruncateLeft(before, excess+1, "…")
	}
	indent := runewidth.StringWidth(before)
	return before + runewidth.Truncate(after, lineWidth-indent, "…") + "\n" + strings.Repeat(" ", indent) + "^"
}

func printable(s string) string {
	return text.Safe(strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\t", "    "))
}
