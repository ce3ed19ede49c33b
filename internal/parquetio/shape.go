package parquetio

import (
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// The kinds of Shape that have parts.
const (
	List   = "list"
	Map    = "map"
	Struct = "struct"
)

const variant = "variant"

var opaque = batch.Opaque.Type()

// A Shape is a column's whole type, over all the files that have been added.
type Shape struct {
	Kind   string   // empty for a single value
	Name   string   // of a struct's field
	Parts  []*Shape // a list's element, a map's key and value, or a struct's fields
	Stored []*Leaf  // each different way that a single value is stored
	Mixed  bool     // files disagree about Kind, or a struct has two fields of one name

	layout // in the shape of one file's column
}

// Add takes in one more file's column.
func (s *Shape) Add(l *Leaf) {
	if l.shape != nil {
		s.merge(l.shape)
	} else {
		s.store(l)
	}
}

func (s *Shape) store(l *Leaf) {
	s.Mixed = s.Mixed || s.Kind != ""
	known := slices.ContainsFunc(s.Stored, func(other *Leaf) bool {
		return other.Type == l.Type && other.Collation == l.Collation && other.physical == l.physical &&
			other.Unusual == l.Unusual && other.SparkType == l.SparkType
	})
	if !known {
		s.Stored = append(s.Stored, l)
	}
}

func (s *Shape) merge(other *Shape) {
	for _, l := range other.Stored {
		s.store(l)
	}
	if other.Kind == "" {
		return
	}
	if s.Stored != nil || s.Kind != "" && s.Kind != other.Kind {
		s.Mixed = true
		return
	}
	s.Kind = other.Kind
	for i, part := range other.Parts {
		if s.Kind == Struct {
			s.Mixed = s.Mixed || other.field(part.Name) != i
			i = s.field(part.Name)
		}
		if i < 0 || i == len(s.Parts) {
			i, s.Parts = len(s.Parts), append(s.Parts, &Shape{Name: part.Name})
		}
		s.Parts[i].merge(part)
	}
}

// field is the position of a struct's field, or -1.
func (s *Shape) field(name string) int {
	return slices.IndexFunc(s.Parts, func(field *Shape) bool { return strings.EqualFold(field.Name, name) })
}

// Type covers every way that a single value is stored.
func (s *Shape) Type() (t batch.Type) {
	for _, l := range s.Stored {
		t = batch.Wider(t, l.Type)
	}
	return t
}
