package parquetio

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"
)

const maxDepth = 100

// A node is an element of the schema with its children, which the footer lists after it.
type node struct {
	*format.SchemaElement
	children []node
	layout
}

// A layout says where in one file a value is stored.
type layout struct {
	first, end int   // the range of its leaves
	level      int32 // the definition level at which it is not NULL
	repeats    int32 // the repetition level of the innermost list or map that holds it
}

func (n node) primitive() bool { return n.NumChildren.V <= 0 && n.Type.Valid }
func (n node) repeated() bool  { return n.RepetitionType.V == format.Repeated }

type schemaWalk struct {
	rest   []format.SchemaElement
	spark  sparkNotes
	leaves []Leaf
}

func leavesOf(schema []format.SchemaElement, spark sparkNotes) ([]Leaf, error) {
	if len(schema) > MaxColumns {
		return nil, fmt.Errorf("more than %d columns", MaxColumns)
	}
	w := schemaWalk{rest: schema, spark: spark, leaves: make([]Leaf, 0, len(schema))}
	root, err := w.readNode(layout{}, 0)
	if err != nil {
		return nil, err
	}
	for _, child := range root.children {
		whole := w.shape(child, notePath("", child.Name))
		w.flatten(whole, []string{child.Name})
		for i := child.first; i < child.end && whole.Kind == Struct; i++ {
			w.leaves[i].outermost = whole
		}
	}
	return w.leaves, nil
}

// readNode takes the next element's subtree.
func (w *schemaWalk) readNode(parent layout, depth int) (node, error) {
	if len(w.rest) == 0 || depth > maxDepth {
		return node{}, errors.New("the schema is malformed")
	}
	n := node{SchemaElement: &w.rest[0], layout: parent}
	w.rest, n.first = w.rest[1:], len(w.leaves)
	if depth > 0 && n.RepetitionType.V != format.Required {
		n.level++
	}
	if depth > 0 && n.repeated() {
		n.repeats++
	}
	if depth > 0 && n.primitive() {
		leaf := Leaf{level: n.level, repeats: n.repeats}
		leaf.describe(n.SchemaElement)
		leaf.calendar = w.spark.calendarOf(&leaf)
		w.leaves = append(w.leaves, leaf)
	}
	for range n.NumChildren.V {
		child, err := w.readNode(n.layout, depth+1)
		if err != nil {
			return n, err
		}
		n.children = append(n.children, child)
	}
	n.end = len(w.leaves)
	return n, nil
}

// flatten names the leaves. Each field of a struct is a column of its own, and a list or a map is one column.
func (w *schemaWalk) flatten(s *Shape, path []string) {
	if s.Kind == Struct {
		for _, field := range s.Parts {
			w.flatten(field, append(slices.Clip(path), field.Name))
		}
		return
	}
	nested := s.Kind
	if nested == "" {
		nested = s.Stored[0].Nested
	}
	for i := s.first; i < s.end; i++ {
		leaf := &w.leaves[i]
		leaf.Path, leaf.Name, leaf.Nested = path, strings.Join(path, "."), nested
		if s.Kind != "" || s.Stored[0] != leaf {
			leaf.shape = s
		}
	}
}

// kind is that of one of the node's values. It is empty for a primitive.
func (w *schemaWalk) kind(n node, path string) string {
	switch annotation(n.SchemaElement).(type) {
	case *format.MapType:
		return Map
	case *format.ListType:
		return List
	case *format.VariantType:
		return variant
	}
	switch {
	case w.spark.types[path] == variant:
		return variant
	case n.primitive():
		return ""
	}
	return Struct
}

func (w *schemaWalk) shape(n node, path string) *Shape {
	if !n.repeated() {
		return w.valueShape(n, path)
	}
	// With no annotation, a repeated field is a list of its values.
	list := &Shape{Kind: List, Parts: []*Shape{w.valueShape(n, notePath(path, "element"))}, layout: n.layout}
	list.level, list.repeats = n.level-1, n.repeats-1
	return list
}

func (w *schemaWalk) valueShape(n node, path string) *Shape {
	s := &Shape{Kind: w.kind(n, path), layout: n.layout}
	wrapsEntries := len(n.children) == 1 && n.children[0].repeated()
	switch {
	case s.Kind == "":
		w.spark.annotate(&w.leaves[n.first], path)
		s.Stored = []*Leaf{&w.leaves[n.first]}
	case s.Kind == Struct:
		for _, child := range n.children {
			field := w.shape(child, notePath(path, child.Name))
			field.Name = child.Name
			s.Parts = append(s.Parts, field)
		}
	case s.Kind == List && wrapsEntries:
		s.Parts = []*Shape{w.element(n, notePath(path, "element"))}
	case s.Kind == Map && wrapsEntries && len(n.children[0].children) == 2:
		pair := n.children[0].children
		s.Parts = []*Shape{w.shape(pair[0], notePath(path, "key")), w.shape(pair[1], notePath(path, "value"))}
	case s.Kind == variant:
		s.Kind, s.Stored = "", []*Leaf{{Nested: variant, SparkType: variant, Type: opaque}}
	default:
		s.Kind, s.Stored = "", []*Leaf{{Nested: s.Kind, Unusual: "an incomplete " + s.Kind, Type: opaque}}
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
