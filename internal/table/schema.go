package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/internal/target"
)

// partition makes the table's files, with the values of their folders, and returns the partition columns.
func (t *Table) partition(l *lister, opts Options) ([]batch.Field, error) {
	var fields []batch.Field
	position := func(name string) int {
		return slices.IndexFunc(fields, func(f batch.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	settings := map[string][]setting{}
	for _, path := range l.paths {
		folders := l.segments(path)
		name := strings.Join(folders, "/")
		folders = slices.DeleteFunc(folders[:len(folders)-1], func(s string) bool { return !strings.Contains(s, "=") })
		f := &File{path: path, Name: name, Partition: strings.Join(folders, "/")}
		t.Files = append(t.Files, f)
		if _, seen := settings[f.Partition]; seen {
			continue
		}
		settings[f.Partition] = parsePartition(folders)
		for _, s := range settings[f.Partition] {
			if position(s.name) < 0 {
				fields = append(fields, batch.Field{Name: s.name})
			}
			if field := &fields[position(s.name)]; !opts.Target.IsSpark() {
				field.Type = batch.String.Type()
			} else if s.raw != NullPartition {
				field.Type = widerPartition(field.Type, inferType(s.raw))
			}
		}
	}
	for _, declared := range opts.PartitionTypes {
		if i := position(declared.Name); i >= 0 {
			fields[i].Type = declared.Type
		}
	}
	for name, declared := range opts.Declared {
		if i := position(name); i >= 0 {
			fields[i].Type = declared
		}
	}
	for _, f := range t.Files {
		for _, field := range fields {
			f.Values = append(f.Values, batch.NullOf(field.Type))
		}
		for _, s := range settings[f.Partition] {
			if i := position(s.name); s.raw != NullPartition {
				var err error
				if f.Values[i], err = partitionValue(fields[i].Type, s.raw); err != nil {
					return nil, fmt.Errorf("%s: folder %s: %w", f.path, s.name, err)
				}
			}
		}
	}
	return fields, nil
}

// mergeSchemas gives each column a type that covers every file. A folder's value hides a stored column of its name.
func (t *Table) mergeSchemas(files []*File, partitions []batch.Field, engine target.Target) error {
	inFolders := map[string]bool{}
	for _, p := range partitions {
		inFolders[strings.ToLower(p.Name)] = true
	}
	for _, f := range files {
		seen := make(map[string]*parquetio.Leaf, len(f.Leaves))
		for i := range f.Leaves {
			leaf := &f.Leaves[i]
			key := pathKey(leaf.Path)
			other := seen[key]
			if other != nil && (other.Name != leaf.Name || leaf.Nested == "" || f.Column(i) != f.Column(i-1)) {
				return fmt.Errorf("%s has both %q and %q, which SQL cannot tell apart", f.Path, other.Name, leaf.Name)
			}
			if other == nil && !inFolders[pathKey(leaf.Path[:1])] {
				t.column(leaf.Path).merge(leaf, f.Path, engine)
			}
			seen[key] = leaf
		}
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.noteMissing(files)
		if c.Nested != "" {
			c.Type = shapeType(&c.Shape, engine)
		}
	}
	for _, p := range partitions {
		c := t.column([]string{p.Name})
		c.Type, c.Partition = p.Type, true
	}
	t.nameColumns()
	return nil
}

// pathKey tells a struct's field from a column whose own name holds a dot.
func pathKey(path []string) string { return strings.ToLower(strings.Join(path, "\x00")) }

func (t *Table) column(path []string) *Column {
	key := pathKey(path)
	if _, ok := t.byPath[key]; !ok {
		t.byPath[key] = len(t.Columns)
		t.Columns = append(t.Columns, Column{Field: batch.Field{Name: strings.Join(path, ".")}, Path: path})
	}
	return &t.Columns[t.byPath[key]]
}

// nameColumns leaves each top-level column its own name. A field whose dotted name is taken gets one such as `a`.`b`.
func (t *Table) nameColumns() {
	topLevel := map[string]bool{}
	for _, c := range t.Columns {
		topLevel[pathKey(c.Path[:1])] = true
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		_, taken := t.byName[strings.ToLower(c.Name)]
		if len(c.Path) > 1 && (taken || topLevel[strings.ToLower(c.Name)]) {
			c.Name = "`" + strings.Join(c.Path, "`.`") + "`"
		}
		t.byName[strings.ToLower(c.Name)] = i
	}
}

func (c *Column) merge(leaf *parquetio.Leaf, path string, engine target.Target) {
	stored, modelled := storedType(leaf, engine)
	if !modelled {
		c.ICUCollation = leaf.Collation
	}
	c.Type, c.Nested = batch.Wider(c.Type, stored), cmp.Or(c.Nested, leaf.Nested)
	c.Shape.Add(leaf)
	c.Forms = tally(c.Forms, cmp.Or(leaf.Nested, stored.String()), path)
	c.Spellings = tally(c.Spellings, leaf.Name, path)
}

// storedType is a leaf's type with its collation, if the engine honours that and skewscope models it.
func storedType(leaf *parquetio.Leaf, engine target.Target) (stored batch.Type, modelled bool) {
	stored, modelled = leaf.Type, true
	if leaf.Collation != "" && engine.IsSpark() {
		stored.Collation, modelled = batch.ParseCollation(leaf.Collation)
	}
	return stored, modelled
}

func tally(forms []Form, name, path string) []Form {
	i := slices.IndexFunc(forms, func(f Form) bool { return f.Name == name })
	if i < 0 {
		return append(forms, Form{name, 1, path})
	}
	forms[i].Files++
	return forms
}

func (c *Column) noteMissing(files []*File) {
	missing := len(files)
	for _, form := range c.Forms {
		missing -= form.Files
	}
	if missing == 0 {
		return
	}
	i := slices.IndexFunc(files, func(f *File) bool {
		return !slices.ContainsFunc(f.Leaves, func(l parquetio.Leaf) bool { return slices.EqualFunc(l.Path, c.Path, strings.EqualFold) })
	})
	c.Forms = append(c.Forms, Form{"missing", missing, files[max(i, 0)].Path})
}

func (t *Table) declare(types map[string]batch.Type) error {
	for _, name := range slices.Sorted(maps.Keys(types)) {
		i, err := t.Find(name)
		if err != nil {
			return err
		}
		c := &t.Columns[i]
		if !batch.Convertible(c.Type, types[name]) {
			return fmt.Errorf("%s: column %q is stored as %s and cannot be read as %s", t.Path, name, c.Type, types[name])
		}
		c.Type, c.ICUCollation = types[name], ""
	}
	return nil
}

// locate records where each file keeps each column.
func (t *Table) locate(partitions int) {
	absent := make([]parquetio.Source, len(t.Columns)+len(t.structs))
	for i := range absent {
		absent[i].Constant = batch.NullOf(t.At(i).Type).Vector()
	}
	for _, f := range t.Files {
		f.sources = slices.Clone(absent)
		for i, leaf := range f.Leaves {
			if c, ok := t.byPath[pathKey(leaf.Path)]; ok && (leaf.Type.Kind != batch.Null || leaf.Nested != "") {
				f.sources[c] = f.Column(i)
			}
			if len(leaf.Path) == 1 {
				continue
			}
			if c, ok := t.structByName[pathKey(leaf.Path[:1])]; ok {
				f.sources[c] = f.Outermost(i)
			}
		}
		for i, value := range f.Values {
			f.sources[len(t.Columns)-partitions+i] = parquetio.Source{Constant: value.Vector()}
		}
	}
}
