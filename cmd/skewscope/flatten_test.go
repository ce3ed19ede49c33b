package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// A flatTree has an entry for each node of a document, under a path such as .scenarios[0].name.
// A list's entry is its length, so that a list cannot grow unnoticed. A mapping's entry says nothing of its fields.
type flatTree map[string]string

// flattenJSON keeps each value's type and its text. JSON is YAML, so one parser reads both.
func flattenJSON(t *testing.T, data []byte) flatTree {
	tree := flatTree{}
	tree.add("", parseDocument(t, data), func(n *yaml.Node) string { return n.Tag + " " + n.Value })
	return tree
}

// flattenYAML keeps what each value means, since a user may write 4k or $rows for 4000.
// It has its own reading of those forms, so that it does not share a mistake with the reader under test.
func flattenYAML(t *testing.T, data []byte) flatTree {
	root := parseDocument(t, data)
	var file struct{ Params map[string]string }
	require.NoError(t, root.Decode(&file))
	tree := flatTree{}
	tree.add("", root, func(n *yaml.Node) string {
		if number, ok := plainNumber(n.Value, file.Params); ok {
			return strconv.FormatFloat(number, 'g', -1, 64)
		}
		return n.Value
	})
	return tree
}

func parseDocument(t *testing.T, data []byte) *yaml.Node {
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal(data, &document))
	return document.Content[0]
}

func (tree flatTree) add(path string, n *yaml.Node, scalar func(*yaml.Node) string) {
	switch n.Kind {
	case yaml.MappingNode:
		tree[path] = "a mapping"
		for pair := range slices.Chunk(n.Content, 2) {
			tree.add(path+"."+pair[0].Value, pair[1], scalar)
		}
	case yaml.SequenceNode:
		tree[path] = fmt.Sprintf("a list of %d", len(n.Content))
		for i, item := range n.Content {
			tree.add(fmt.Sprintf("%s[%d]", path, i), item, scalar)
		}
	default:
		// A join's one pair of columns may be written without brackets.
		if strings.HasSuffix(path, ".join.on") {
			tree.add(path, &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{n}}, scalar)
			return
		}
		tree[path] = scalar(n)
	}
}

// plainNumber reads the forms that the stored files use: 1_000, 1e2, 4k, 30%, $rows and $rows / 10.
func plainNumber(s string, params map[string]string) (float64, bool) {
	if dividend, divisor, found := strings.Cut(s, " / "); found {
		above, aboveOK := plainNumber(dividend, params)
		below, belowOK := plainNumber(divisor, params)
		return above / below, aboveOK && belowOK
	}
	if name, found := strings.CutPrefix(s, "$"); found {
		return plainNumber(params[name], nil)
	}
	digits := strings.NewReplacer("_", "", "k", "e3", "%", "e-2").Replace(s)
	number, err := strconv.ParseFloat(digits, 64)
	return number, err == nil
}
