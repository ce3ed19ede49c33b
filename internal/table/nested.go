package table

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/internal/target"
)

var opaque = batch.Opaque.Type()

// Schema is the top-level columns as SQL sees them, with whole types. A column is Opaque, and is scanned as NULL,
// if any part of it cannot be read.
func (t *Table) Schema() []batch.Field { return slices.Clone(t.schema) }

// Lookup finds a column of any type by its name, or a whole top-level struct. Case does not matter.
func (t *Table) Lookup(name string) (f batch.Field, ok bool) {
	i, ok := t.position(name)
	if !ok {
		return f, false
	}
	return t.At(i).Field, true
}

// At is the column at a position. Whole structs come after the last of Columns.
func (t *Table) At(position int) *Column {
	if position < len(t.Columns) {
		return &t.Columns[position]
	}
	return &t.structs[position-len(t.Columns)]
}

// Members lists the positions in Columns of a whole struct's fields, or any other column's own position.
func (t *Table) Members(position int) []int {
	if position < len(t.Columns) {
		return []int{position}
	}
	return t.At(position).members
}

// PositionOf finds a field of Schema or of Columns by its name. It must exist.
func (t *Table) PositionOf(f batch.Field) int {
	// Both have one name only if some files hold a struct under it and others do not. The whole is then Opaque.
	if i, ok := t.structByName[pathKey([]string{f.Name})]; ok && f.Type == opaque {
		return i
	}
	return t.Position(f.Name)
}

// gatherStructs puts the flattened fields together again.
func (t *Table) gatherStructs() {
	all := make([]int, len(t.Columns))
	for i := range all {
		all[i] = i
	}
	for _, members := range t.groupByName(all, 0) {
		path := t.Columns[members[0]].Path
		field := batch.Field{Name: path[0], Type: t.gatheredType(members, 1)}
		t.schema = append(t.schema, field)
		if len(members) > 1 || len(path) > 1 {
			t.structByName[pathKey(path[:1])] = len(t.Columns) + len(t.structs)
			t.structs = append(t.structs, Column{Field: field, Path: path[:1], Nested: parquetio.Struct, members: members})
		}
	}
}

// groupByName groups columns by one part of their paths, in order of first appearance.
func (t *Table) groupByName(columns []int, depth int) (groups [][]int) {
	byName := map[string]int{}
	for _, c := range columns {
		key := pathKey(t.Columns[c].Path[depth : depth+1])
		if _, ok := byName[key]; !ok {
			byName[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[byName[key]] = append(groups[byName[key]], c)
	}
	return groups
}

// gatheredType is the type of the value that some columns make up, whose paths start with the same depth names.
func (t *Table) gatheredType(members []int, depth int) batch.Type {
	endsHere := slices.ContainsFunc(members, func(c int) bool { return len(t.Columns[c].Path) == depth })
	switch {
	case endsHere && len(members) > 1: // It is a struct in only some files.
		return opaque
	case endsHere:
		return t.Columns[members[0]].Type
	}
	var fields []batch.Field
	for _, group := range t.groupByName(members, depth) {
		fields = append(fields, batch.Field{Name: t.Columns[group[0]].Path[depth], Type: t.gatheredType(group, depth+1)})
	}
	return nestedType(parquetio.Struct, fields)
}

func shapeType(s *parquetio.Shape, engine target.Target) batch.Type {
	switch {
	case s.Mixed:
		return opaque
	case s.Kind == "":
		return singleType(s.Stored, engine)
	}
	parts := make([]batch.Field, len(s.Parts))
	for i, part := range s.Parts {
		parts[i] = batch.Field{Name: part.Name, Type: shapeType(part, engine)}
	}
	return nestedType(s.Kind, parts)
}

// singleType covers the ways that files store a value. Those that only Spark knows have nothing in common with others.
func singleType(leaves []*parquetio.Leaf, engine target.Target) (t batch.Type) {
	for _, leaf := range leaves {
		if leaf.Type == opaque || leaf.SparkType != leaves[0].SparkType {
			return opaque
		}
		stored, _ := storedType(leaf, engine)
		t = batch.Wider(t, stored)
	}
	return t
}

func nestedType(kind string, parts []batch.Field) batch.Type {
	switch {
	case len(parts) == 0 || slices.Contains(batch.Types(parts), opaque):
		return opaque
	case kind == parquetio.List:
		return batch.ArrayOf(parts[0].Type)
	case kind == parquetio.Map:
		return batch.MapOf(parts[0].Type, parts[1].Type)
	}
	return batch.StructOf(parts...)
}
