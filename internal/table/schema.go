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
			key := strings.ToLower(leaf.Name)
			if other := seen[key]; other != nil && (other.Name != leaf.Name || leaf.Nested == "") {
				return fmt.Errorf("%s has both %q and %q, which SQL cannot tell apart", f.Path, other.Name, leaf.Name)
			} else if other == nil && !inFolders[key] {
				t.column(leaf.Name).merge(leaf, f.Path, engine)
			}
			seen[key] = leaf
		}
	}
	for i := range t.Columns {
		t.Columns[i].noteMissing(files)
	}
	for _, p := range partitions {
		c := t.column(p.Name)
		c.Path, c.Type, c.Partition = []string{p.Name}, p.Type, true
	}
	return nil
}

func (t *Table) column(name string) *Column {
	key := strings.ToLower(name)
	if _, ok := t.byName[key]; !ok {
		t.byName[key] = len(t.Columns)
		t.Columns = append(t.Columns, Column{Field: batch.Field{Name: name}})
	}
	return &t.Columns[t.byName[key]]
}

func (c *Column) merge(leaf *parquetio.Leaf, path string, engine target.Target) {
	stored := leaf.Type
	if leaf.Collation != "" && engine.IsSpark() {
		var modelled bool
		if stored.Collation, modelled = batch.ParseCollation(leaf.Collation); !modelled {
			c.ICUCollation = leaf.Collation
		}
	}
	c.Path, c.Type, c.Nested = leaf.Path, batch.Wider(c.Type, stored), cmp.Or(c.Nested, leaf.Nested)
	c.Shape.Add(leaf)
	c.Forms = tally(c.Forms, cmp.Or(leaf.Nested, stored.String()), path)
	c.Spellings = tally(c.Spellings, leaf.Name, path)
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
		return !slices.ContainsFunc(f.Leaves, func(l parquetio.Leaf) bool { return strings.EqualFold(l.Name, c.Name) })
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
	absent := make([]parquetio.Source, len(t.Columns))
	for i, c := range t.Columns {
		absent[i].Constant = batch.NullOf(c.Type).Vector()
	}
	for _, f := range t.Files {
		f.sources = slices.Clone(absent)
		for i, leaf := range f.Leaves {
			if leaf.Type.Kind != batch.Null {
				f.sources[t.byName[strings.ToLower(leaf.Name)]] = parquetio.Source{Leaf: i}
			}
		}
		for i, value := range f.Values {
			f.sources[len(t.Columns)-partitions+i] = parquetio.Source{Constant: value.Vector()}
		}
	}
}
