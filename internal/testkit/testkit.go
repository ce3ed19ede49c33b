// Package testkit makes the small Parquet files that tests read.
package testkit

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/parquetio"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/yamlfile"
)

// Null stands for NULL in a row of text.
const Null = "<null>"

// A Table is rows held in memory.
type Table struct {
	Fields []batch.Field
	Rows   []batch.Tuple
}

// New makes a table from a schema such as "id bigint, name string" and a function that gives each row as text.
func New(t testing.TB, schema string, rows int, row func(i int) []string) *Table {
	t.Helper()
	table := &Table{}
	for _, column := range yamlfile.Split(schema) {
		at := strings.LastIndex(column, " ")
		typ, err := batch.ParseType(column[at+1:])
		require.NoError(t, err)
		table.Fields = append(table.Fields, batch.Field{Name: column[:at], Type: typ})
	}
	for i := range rows {
		var tuple batch.Tuple
		for c, cell := range row(i) {
			x := batch.NullOf(table.Fields[c].Type)
			if cell != Null {
				var err error
				if x, err = batch.ParseValue(x.Type, cell); err != nil {
					t.Fatal(err)
				}
			}
			tuple = append(tuple, x)
		}
		table.Rows = append(table.Rows, tuple)
	}
	return table
}

// Column makes a table of one column.
func Column(t testing.TB, schema string, values ...string) *Table {
	t.Helper()
	return New(t, schema, len(values), func(i int) []string { return values[i : i+1] })
}

// Batch holds the rows as columns.
func (table *Table) Batch() *batch.Batch {
	b := batch.New(batch.Types(table.Fields), nil)
	for _, row := range table.Rows {
		b.AppendRow(row)
	}
	return b
}

// Write stores the table in row groups of the given size, and returns the path.
func (table *Table) Write(t testing.TB, path string, groupRows int, dictionary bool) string {
	t.Helper()
	opts := parquetio.WriteOptions{GroupRows: int64(groupRows)}
	if dictionary {
		opts.Dictionary = batch.Names(table.Fields)
	}
	var file bytes.Buffer
	w, err := parquetio.NewWriter(&file, table.Fields, opts)
	require.NoError(t, err)
	require.NoError(t, w.Write(table.Batch()))
	require.NoError(t, w.Close())
	return WriteFile(t, path, file.Bytes())
}

// Save is Write with one row group and no dictionary.
func (table *Table) Save(t testing.TB, path ...string) string {
	t.Helper()
	return table.Write(t, filepath.Join(path...), 1<<20, false)
}

// WriteFile makes the folders too, and returns the path.
func WriteFile(t testing.TB, path string, data []byte) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, data, 0o666))
	return path
}

// Read loads the columns of a table that can be profiled.
func Read(t testing.TB, path string) *Table {
	t.Helper()
	return read(t, path, (*source.Source).Fields)
}

// ReadWhole loads a table as SQL sees it, with its arrays, maps and structs.
func ReadWhole(t testing.TB, path string) *Table {
	t.Helper()
	return read(t, path, (*source.Source).Schema)
}

func read(t testing.TB, path string, fields func(*source.Source) []batch.Field) *Table {
	t.Helper()
	src, err := source.Open(t.Context(), path, source.Options{Target: target.Spark})
	require.NoError(t, err)
	table := &Table{Fields: fields(src)}
	scan := src.Scanner(table.Fields, nil, func(b *batch.Batch) error {
		for i := range b.Len {
			table.Rows = append(table.Rows, b.Row(i))
		}
		return nil
	})
	for _, piece := range src.Pieces {
		require.NoError(t, scan(t.Context(), piece))
	}
	return table
}

// Files maps each file under dir, but for hidden ones, to its contents.
func Files(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}
