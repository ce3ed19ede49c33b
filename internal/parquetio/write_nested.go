package parquetio

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// A shredder takes one part of a nested value apart into its leaves' entries. It is the reverse of an assembler.
type shredder struct {
	typ      batch.Type
	required bool  // as a map's key is
	level    uint8 // the definition level at which it is not NULL
	repeats  uint8 // the repetition level of the innermost list or map that holds it
	parts    []*shredder
	leaves   []*columnWriter // all that lie under it
}

// newShredder also returns the field's place in the schema, laid out as Spark does it.
func newShredder(f batch.Field, s shredder, depth int, a *mem.Arena) (*shredder, schema.Node, error) {
	if depth > maxDepth {
		return nil, nil, fmt.Errorf("its type is nested past the limit of %d levels", maxDepth)
	}
	s.typ = f.Type
	repetition := parquet.Repetitions.Required
	if !s.required {
		repetition = parquet.Repetitions.Optional
		s.level++
	}
	if !f.Type.Nested() {
		leaf := newColumnWriter(f.Type, a)
		leaf.level, leaf.repeats = s.level, s.repeats
		s.leaves = []*columnWriter{leaf}
		physical, logical := storage(f.Type)
		node, err := schema.NewPrimitiveNodeLogical(f.Name, repetition, logical, physical, wideBytes, -1)
		return &s, node, err
	}
	inner := shredder{level: s.level, repeats: s.repeats}
	if f.Type.Kind != batch.Struct {
		inner.level, inner.repeats, depth = s.level+1, s.repeats+1, depth+1
	}
	var children schema.FieldList
	for i, field := range f.Type.Parts() {
		inner.required = f.Type.Kind == batch.Map && i == 0
		part, child, err := newShredder(field, inner, depth+1, a)
		if err != nil {
			return nil, nil, err
		}
		s.parts, s.leaves, children = append(s.parts, part), append(s.leaves, part.leaves...), append(children, child)
	}
	node, err := groupNode(f, repetition, children)
	return &s, node, err
}

func groupNode(f batch.Field, repetition parquet.Repetition, children schema.FieldList) (schema.Node, error) {
	var name string
	var logical schema.LogicalType
	switch {
	case len(children) == 0:
		return nil, errors.New("it has a struct with no fields, which Parquet cannot hold")
	case f.Type.Kind == batch.Struct:
		return schema.NewGroupNode(f.Name, repetition, children, -1)
	case f.Type.Kind == batch.Array:
		name, logical = "list", schema.NewListLogicalType()
	default:
		name, logical = "key_value", schema.MapLogicalType{}
	}
	entries, err := schema.NewGroupNode(name, parquet.Repetitions.Repeated, children, -1)
	if err != nil {
		return nil, err
	}
	return schema.NewGroupNodeLogical(f.Name, repetition, schema.FieldList{entries}, logical, -1)
}

// add takes in a top-level column's rows.
func (s *shredder) add(v *batch.Vector) error {
	if !s.typ.Nested() {
		return s.leaves[0].add(v)
	}
	var element []byte
	for row := range v.Len() {
		element = v.AppendElement(element[:0], row)
		if _, err := s.shred(element, 0); err != nil {
			return err
		}
	}
	for _, leaf := range s.leaves {
		if err := leaf.addDense(&leaf.dense); err != nil {
			return err
		}
		leaf.dense.Reset()
	}
	return nil
}

// shred takes the element that data starts with, whose first entry in each leaf has the given repetition level.
func (s *shredder) shred(data []byte, repeats uint8) (rest []byte, err error) {
	inner, null := batch.EnterElement(data)
	switch {
	case null && s.required:
		return nil, errors.New("a map has a NULL key, which Parquet cannot hold")
	case null:
		s.addEntries(s.level-1, repeats)
		return inner, nil
	case !s.typ.Nested():
		s.addEntries(s.level, repeats)
		return s.leaves[0].dense.TakeElement(data), nil
	}
	for count := 0; ; count++ {
		if rest, ended := batch.LeaveElement(inner); ended {
			if count == 0 {
				s.addEntries(s.level, repeats)
			}
			return rest, nil
		}
		if count == len(s.parts) {
			repeats = s.repeats + 1
		}
		if inner, err = s.parts[count%len(s.parts)].shred(inner, repeats); err != nil {
			return nil, err
		}
	}
}

func (s *shredder) addEntries(level, repeats uint8) {
	for _, leaf := range s.leaves {
		leaf.addEntry(level, repeats)
	}
}
