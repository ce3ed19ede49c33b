package yamlfile

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skewscope/skewscope/internal/text"
)

type (
	// Count is a whole number such as 10M.
	Count int64
	// Share is from 0 to 1, such as 30%.
	Share float64
	// Number is any number.
	Number float64
	// Size is bytes, such as 10MiB.
	Size int64
	// List is a YAML list, or names on one line with commas between them.
	List []string
)

func parsed[T ~int64 | ~float64, P int64 | float64](n *yaml.Node, into *T, parse func(string) (P, error)) error {
	value, err := parse(n.Value)
	*into = T(value)
	return At(n.Line, err)
}

func (c *Count) UnmarshalYAML(n *yaml.Node) error  { return parsed(n, c, text.ParseCount) }
func (s *Share) UnmarshalYAML(n *yaml.Node) error  { return parsed(n, s, text.ParseShare) }
func (f *Number) UnmarshalYAML(n *yaml.Node) error { return parsed(n, f, text.ParseNumber) }
func (s *Size) UnmarshalYAML(n *yaml.Node) error   { return parsed(n, s, text.ParseSize) }

func (l *List) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return n.Decode((*[]string)(l))
	}
	*l = Split(n.Value)
	return nil
}

// Split cuts at the commas that are outside brackets and quotes, and trims the parts.
func Split(s string) []string {
	var parts []string
	depth, quote, start := 0, rune(0), 0
	for i, r := range s {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(s[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(s[start:]))
}

// Marshal writes a value as YAML with two-space indents.
func Marshal[T any](value T) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return out.String(), err
}
