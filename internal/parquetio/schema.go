package parquetio

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/skewscope/skewscope/internal/batch"
)

const maxDepth = 100

// A node is an element of the schema with its children, which the footer lists after it.
type node struct {
	*format.SchemaElement
	children []node
}

func (n node) primitive() bool { return len(n.children) == 0 && n.Type.Valid }
func (n node) repeated() bool  { return n.RepetitionType.V == format.Repeated }

// readNode returns the first element's subtree, and the elements that follow it.
func readNode(schema []format.SchemaElement, depth int) (n node, rest []format.SchemaElement, err error) {
	if len(schema) == 0 || depth > maxDepth {
		return n, nil, errors.New("the schema is malformed")
	}
	n, rest = node{SchemaElement: &schema[0]}, schema[1:]
	for range n.NumChildren.V {
		var child node
		if child, rest, err = readNode(rest, depth+1); err != nil {
			return n, nil, err
		}
		n.children = append(n.children, child)
	}
	return n, rest, nil
}

func leavesOf(schema []format.SchemaElement, spark sparkNotes) ([]Leaf, error) {
	if len(schema) > MaxColumns {
		return nil, fmt.Errorf("more than %d columns", MaxColumns)
	}
	root, _, err := readNode(schema, 0)
	if err != nil {
		return nil, err
	}
	w := schemaWalk{spark: spark, leaves: make([]Leaf, 0, len(schema)-1)}
	for _, child := range root.children {
		w.visit(child, Leaf{})
	}
	return w.leaves, nil
}

type schemaWalk struct {
	spark  sparkNotes
	leaves []Leaf
}

// visit is given what the node's parents have settled about the leaves under it.
func (w *schemaWalk) visit(n node, leaf Leaf) {
	if leaf.Nested == "" {
		leaf.Path = append(slices.Clip(leaf.Path), n.Name)
		leaf.Name = strings.Join(leaf.Path, ".")
		if leaf.Nested = w.nesting(n, leaf.Name); leaf.Nested != "" {
			leaf.shape = w.shape(n, leaf.Name)
		}
	}
	if n.RepetitionType.V != format.Required {
		leaf.level++
	}
	if n.primitive() {
		leaf.describe(n.SchemaElement)
		leaf.calendar = w.spark.calendarOf(&leaf)
		if leaf.Type.Kind == batch.String {
			leaf.Collation = w.spark.collations[leaf.Name]
		}
		w.leaves = append(w.leaves, leaf)
	}
	for _, child := range n.children {
		w.visit(child, leaf)
	}
}

// nesting says why a node is neither a plain value nor a struct, if it is not.
func (w *schemaWalk) nesting(n node, path string) string {
	switch kind := w.kind(n, path); {
	case n.repeated() && kind != Map:
		return List
	case kind == Struct:
		return ""
	default:
		return kind
	}
}

// kind is that of one of the node's values. It is empty for a primitive that Spark reads as such.
func (w *schemaWalk) kind(n node, path string) string {
	switch annotation(n.SchemaElement).(type) {
	case *format.MapType:
		return Map
	case *format.ListType:
		return List
	case *format.VariantType:
		return variant
	}
	if own := w.spark.types[path]; own != "" || n.primitive() {
		return own
	}
	return Struct
}

func (w *schemaWalk) shape(n node, path string) *Shape {
	if n.repeated() { // With no annotation, a repeated field is a list of its values.
		return &Shape{Kind: List, Parts: []*Shape{w.valueShape(n, path+".element")}}
	}
	return w.valueShape(n, path)
}

func (w *schemaWalk) valueShape(n node, path string) *Shape {
	s := &Shape{Kind: w.kind(n, path)}
	switch {
	case s.Kind == "":
		leaf := &Leaf{}
		leaf.describe(n.SchemaElement)
		s.Stored = []*Leaf{leaf}
	case s.Kind == Struct:
		for _, child := range n.children {
			field := w.shape(child, path+"."+child.Name)
			field.Name = child.Name
			s.Parts = append(s.Parts, field)
		}
	case s.Kind == List && len(n.children) == 1:
		s.Parts = []*Shape{w.element(n, path+".element")}
	case s.Kind == Map && len(n.children) == 1 && len(n.children[0].children) == 2:
		pair := n.children[0].children
		s.Parts = []*Shape{w.shape(pair[0], path+".key"), w.shape(pair[1], path+".value")}
	case s.Kind == List || s.Kind == Map:
		return &Shape{Stored: []*Leaf{{Unusual: "an incomplete " + s.Kind}}}
	default:
		return &Shape{Stored: []*Leaf{{SparkType: s.Kind}}}
	}
	return s
}

// element follows the format's rules for older writers, whose repeated field is the element and does not wrap it.
func (w *schemaWalk) element(list node, path string) *Shape {
	repeated := list.children[0]
	if len(repeated.children) != 1 || repeated.children[0].repeated() || repeated.Name == "array" || repeated.Name == list.Name+"_tuple" {
		return w.valueShape(repeated, path)
	}
	return w.shape(repeated.children[0], path)
}
