package sql

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/table"
)

// A declaration makes a table readable under a name. It creates nothing that owns the files, and replaces no table.
type declaration struct {
	name, statements string
}

// columnList declares the columns, with the fields of a struct gathered under it.
func (d Dialect) columnList(columns []table.Column, depth int) []string {
	var list []string
	for len(columns) > 0 {
		name, members := columns[0].Path[depth], []table.Column(nil)
		columns = slices.DeleteFunc(slices.Clone(columns), func(c table.Column) bool {
			same := strings.EqualFold(c.Path[depth], name)
			if same {
				members = append(members, c)
			}
			return same
		})
		typeName := d.typeName(members[0].Type)
		if inner := slices.DeleteFunc(members, func(c table.Column) bool { return len(c.Path) == depth+1 }); len(inner) > 0 {
			typeName = "STRUCT<" + strings.Join(d.columnList(inner, depth+1), ", ") + ">"
		}
		list = append(list, quoteName(name)+[]string{" ", ": "}[min(depth, 1)]+typeName)
	}
	return list
}

func (d Dialect) columns(src *source.Source, keep func(table.Column) bool) string {
	kept := slices.DeleteFunc(slices.Clone(src.Columns), func(c table.Column) bool { return c.Nested != "" || !keep(c) })
	return strings.Join(d.columnList(kept, 0), ", ")
}

func location(path string) (string, error) {
	abs, err := filepath.Abs(path)
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), err
}

var globCharacter = regexp.MustCompile(`[*?\[\]{}\\]`)

func (d Dialect) declare(name string, src *source.Source) (declaration, error) {
	if d == Hive {
		return hiveTable(name, src)
	}
	path, err := location(src.Path)
	root, rootErr := location(src.Locate(""))
	options := "path " + quoteString(globCharacter.ReplaceAllString(path, `\$0`))
	partitioned := slices.ContainsFunc(src.Columns, func(c table.Column) bool { return c.Partition })
	switch {
	case src.Glob && partitioned:
		options = "path " + quoteString(path) + ", basePath " + quoteString(root)
	case src.Glob:
		options = "path " + quoteString(path) + ", recursiveFileLookup 'true'"
	case !partitioned && slices.ContainsFunc(src.Files, func(f *table.File) bool { return strings.Contains(f.Name, "/") }):
		options += ", recursiveFileLookup 'true'"
	}
	view := alias("skewscope_" + name)
	return declaration{view, fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s (%s)\nUSING parquet OPTIONS (%s);\n",
		view, d.columns(src, func(table.Column) bool { return true }), options)}, cmp.Or(err, rootErr)
}

// hiveTable declares an external table. A plain folder or file makes a temporary one. Hive 2 cannot partition those,
// so any other layout gets a lasting entry in the catalog, named by its contents.
func hiveTable(name string, src *source.Source) (declaration, error) {
	columns := Hive.columns(src, func(c table.Column) bool { return !c.Partition })
	partitions := slices.DeleteFunc(slices.Clone(src.Columns), func(c table.Column) bool { return !c.Partition })
	root, err := location(src.Locate(""))
	if err != nil {
		return declaration{}, err
	}
	whole := src.Locate("") == filepath.Clean(src.Path) // It is a folder.
	nested := slices.ContainsFunc(src.Files, func(f *table.File) bool { return strings.Contains(f.Name, "/") })
	if len(partitions) == 0 && (whole && !nested || len(src.Files) == 1) {
		view := alias(fmt.Sprintf("skewscope_%s_%06x", name, xxh3.HashString(columns+root+src.Files[0].Name)>>40))
		statements := fmt.Sprintf("CREATE TEMPORARY EXTERNAL TABLE IF NOT EXISTS %s (%s)\nSTORED AS PARQUET LOCATION %s;\n", view, columns, quoteString(root))
		if !whole || nested {
			statements += fmt.Sprintf("ALTER TABLE %s SET LOCATION %s;\n", view, quoteString(root+"/"+src.Files[0].Name))
		}
		return declaration{view, statements}, nil
	}
	parts := hivePartitions(src, partitions, root, whole)
	keys := Hive.columnList(partitions, 0)
	if parts.numbered {
		keys = append(keys, "`skewscope_part` INT")
	}
	definition := fmt.Sprintf("(%s)\nPARTITIONED BY (%s)\nSTORED AS PARQUET LOCATION %s", columns, strings.Join(keys, ", "), quoteString(root))
	view := alias(fmt.Sprintf("skewscope_%s_%012x", name, xxh3.HashString(definition+fmt.Sprint(parts))>>16))
	statements := fmt.Sprintf("CREATE EXTERNAL TABLE IF NOT EXISTS %s %s;\n", view, definition)
	if len(parts.adds) > 0 {
		statements += fmt.Sprintf("ALTER TABLE %s ADD IF NOT EXISTS\n  %s;\n", view, strings.Join(parts.adds, "\n  "))
	}
	for _, move := range parts.moves {
		statements += fmt.Sprintf("ALTER TABLE %s %s;\n", view, move)
	}
	return declaration{view, statements}, nil
}

type partitionList struct {
	adds, moves []string
	numbered    bool // a further key tells apart folders, or files, that have the same values
}

// hivePartitions makes a partition of each folder or, for a glob, of each file. A partition has to be added at a
// folder, and can then be pointed at a file.
func hivePartitions(src *source.Source, columns []table.Column, root string, folders bool) (list partitionList) {
	list.numbered = !folders || slices.ContainsFunc(src.Files, func(f *table.File) bool {
		return path.Dir(f.Name) != f.Partition || slices.ContainsFunc(f.Values, func(x batch.Value) bool { return x.Null })
	})
	seen := map[string]bool{}
	for _, f := range src.Files {
		folder := path.Dir(f.Name)
		if !list.numbered && seen[folder] {
			continue
		}
		seen[folder] = true
		var spec []string
		for i, c := range columns {
			value := f.Values[i].String()
			if f.Values[i].Null {
				value = table.NullPartition
			}
			spec = append(spec, quoteName(c.Name)+" = "+quoteString(value))
		}
		if list.numbered {
			spec = append(spec, fmt.Sprintf("`skewscope_part` = %d", len(list.adds)))
		}
		partition := "PARTITION (" + strings.Join(spec, ", ") + ")"
		if list.adds = append(list.adds, partition+" LOCATION "+quoteString(root+"/"+folder)); list.numbered {
			list.moves = append(list.moves, partition+" SET LOCATION "+quoteString(root+"/"+f.Name))
		}
	}
	return list
}
