package sql

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zeebo/xxh3"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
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

var (
	globCharacter = regexp.MustCompile(`[*?\[\]{}\\]`)
	notInURI      = regexp.MustCompile(`[\s"<>\\^{|}\[\]\x60]|%[^0-9A-Fa-f]`)
	notInLoad     = regexp.MustCompile(`[^\pL\pN/:._=() +,-]|-\B`) // LOAD reads no escapes, but takes a wildcard.
)

// Pattern is a table's location for Spark, which reads every path as a pattern.
func Pattern(path string) string {
	if table.IsGlob(path) {
		return table.Location(path)
	}
	return globCharacter.ReplaceAllString(table.Location(path), `\$0`)
}

// Name quotes a dotted name's parts.
func Name(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = quoteName(part)
	}
	return strings.Join(quoted, ".")
}

// View gives a table a name in a Spark session, with the columns that Spark finds.
func View(name, path string) string {
	create := "CREATE OR REPLACE TEMPORARY VIEW " + quoteName(name)
	if table.InCatalog(path) {
		if strings.EqualFold(name, path) {
			return ""
		}
		return create + " AS SELECT * FROM " + Name(strings.Split(path, ".")...) + ";\n"
	}
	options := "path " + quoteString(Pattern(path)) + ", mergeSchema 'true'"
	if base, _ := doublestar.SplitPattern(table.Location(path)); table.IsGlob(path) {
		options += ", basePath " + quoteString(base)
	}
	return create + " USING parquet OPTIONS (" + options + ");\n"
}

func (d Dialect) declare(name string, src *source.Source) declaration {
	if src.InCatalog() {
		return declaration{name: Name(strings.Split(src.Path, ".")...)}
	} else if d == Hive {
		return hiveTable(name, src)
	}
	options := "path " + quoteString(Pattern(src.Path))
	partitioned := slices.ContainsFunc(src.Columns, func(c table.Column) bool { return c.Partition })
	switch {
	case src.Glob && partitioned:
		options += ", basePath " + quoteString(table.Location(src.Locate("")))
	case src.Glob, !partitioned && slices.ContainsFunc(src.Files, func(f *table.File) bool { return strings.Contains(f.Name, "/") }):
		options += ", recursiveFileLookup 'true'"
	}
	view := alias("skewscope_" + name)
	return declaration{view, fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s (%s)\nUSING parquet OPTIONS (%s);\n",
		view, d.columns(src, func(table.Column) bool { return true }), options)}
}

// hiveTable declares an external table. A plain folder makes a temporary one. Hive 2 cannot partition those or point
// them at a file, so any other layout gets a lasting entry in the catalog, named by its contents.
func hiveTable(name string, src *source.Source) declaration {
	columns := Hive.columns(src, func(c table.Column) bool { return !c.Partition })
	partitions := slices.DeleteFunc(slices.Clone(src.Columns), func(c table.Column) bool { return !c.Partition })
	root := table.Location(src.Locate(""))
	whole := root == table.Location(src.Path) // It is a folder.
	nested := slices.ContainsFunc(src.Files, func(f *table.File) bool { return strings.Contains(f.Name, "/") })
	if len(partitions) == 0 && (whole && !nested || len(src.Files) == 1 && notInURI.MatchString(root+src.Files[0].Name)) {
		view := alias(fmt.Sprintf("skewscope_%s_%06x", name, xxh3.HashString(columns+root+src.Files[0].Name)>>40))
		if whole && !nested {
			return declaration{view, fmt.Sprintf("CREATE TEMPORARY EXTERNAL TABLE IF NOT EXISTS %s (%s)\nSTORED AS PARQUET LOCATION %s;\n", view, columns, quoteString(root))}
		}
		return declaration{view, comment("Hive cannot point a table at a file with this path, so it is copied. Keep LOCAL: without it the file is moved.") +
			fmt.Sprintf("CREATE TEMPORARY TABLE IF NOT EXISTS %[1]s (%[2]s)\nSTORED AS PARQUET;\nLOAD DATA LOCAL INPATH '%[3]s' OVERWRITE INTO TABLE %[1]s;\n",
				view, columns, notInLoad.ReplaceAllString(root+"/"+src.Files[0].Name, "?"))}
	}
	parts := hivePartitions(src, partitions, root, whole)
	keys := Hive.columnList(partitions, 0)
	if parts.numbered {
		keys = append(keys, "`skewscope_part` INT")
	}
	definition := fmt.Sprintf("(%s)\nPARTITIONED BY (%s)\nSTORED AS PARQUET LOCATION %s", columns, strings.Join(keys, ", "), quoteString(root))
	view := alias(fmt.Sprintf("skewscope_%s_%012x", name, xxh3.HashString(definition+fmt.Sprint(parts))>>16))
	statements := fmt.Sprintf("CREATE EXTERNAL TABLE IF NOT EXISTS %s %s;\n", view, definition)
	var changes string
	if len(parts.adds) > 0 {
		changes = fmt.Sprintf("ALTER TABLE %s ADD IF NOT EXISTS\n  %s;\n", view, strings.Join(parts.adds, "\n  "))
	}
	for _, move := range parts.moves {
		changes += fmt.Sprintf("ALTER TABLE %s %s;\n", view, move)
	}
	if slices.ContainsFunc(src.Files, func(f *table.File) bool { return f.Values.HasNull() }) {
		const setting = "SET hive.exec.default.partition.name="
		changes = comment("Hive refuses to add the NULL partition under its usual name.") + setting + "skewscope_unused;\n" + changes + setting + table.NullPartition + ";\n"
	}
	if statements += changes; parts.numbered && slices.ContainsFunc(src.Files, func(f *table.File) bool { return notInURI.MatchString(root + f.Name) }) {
		statements = comment("Hive cannot point a partition at a file whose path has a space or a bracket. Give skewscope the whole folder and a filter instead.") + statements
	}
	return declaration{view, statements}
}

type partitionList struct {
	adds, moves []string
	numbered    bool // a further key tells apart folders, or files, that have the same values
}

// hivePartitions makes a partition of each folder or, for a glob, of each file. A partition has to be added at a
// folder, and can then be pointed at a file.
func hivePartitions(src *source.Source, columns []table.Column, root string, folders bool) (list partitionList) {
	list.numbered = !folders || slices.ContainsFunc(src.Files, func(f *table.File) bool { return path.Dir(f.Name) != f.Partition })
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

// stored is how a query reads a table's column. It also notes what an engine cannot read.
func (w *writer) stored(src *source.Source, column int) string {
	c := src.Columns[column]
	value := Name(c.Path...)
	switch fromEnd := len(src.Columns) - column; {
	case c.Type.Kind == batch.TimestampNS:
		w.remark("Column " + c.Name + " holds nanoseconds, which neither engine reads: rewrite it in microseconds first.")
	case c.Partition:
		if w.Dialect == Hive && c.Type.Text() && slices.ContainsFunc(src.Files, func(f *table.File) bool { return f.Values[len(f.Values)-fromEnd].Null }) {
			return fmt.Sprintf("nullif(%s, %s)", value, quoteString(table.NullPartition))
		}
	case strings.ContainsAny(c.Name, " ,;{}()="):
		w.lacks(Hive, "Hive 2 cannot read a Parquet column with a name like "+c.Name+": rename it first.")
	case len(src.Files) > 0 && slices.ContainsFunc(src.Files[0].Leaves, func(l parquetio.Leaf) bool { return l.Name == c.Name && l.IntegerCoded() }):
		w.lacks(Hive, "Column "+c.Name+" is a "+c.Type.String()+" stored as an integer, which Hive 2 cannot read.")
	}
	return value
}
