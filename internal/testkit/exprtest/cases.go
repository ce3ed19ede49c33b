// Package exprtest holds expressions to the real engines' answers. The cases are lines of a text file:
//
//	# A comment.
//	columns: n int, s string, a array<int>
//	row: 1, 'x', array(1, 2)
//	row: NULL, NULL, NULL
//	zone: America/Los_Angeles
//	upper(s) || n
//	spark: a[n]
//	refused: soundex(s, 1)
//
// "columns:" starts a new table, and each value of a "row:" is cast to its column's type. "zone:" holds until the next one.
// Any other line is a case. "spark:" keeps a case from Hive, and "hive:" keeps it from Spark. "refused:" marks one
// that must not bind. A case that skewscope refuses for Hive is not put to Hive.
package exprtest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Table is a few rows, with each value in SQL.
type Table struct {
	Names, Types []string
	Rows         [][]string
}

// A Case is an expression over a table.
type Case struct {
	Table *Table
	Zone  string // empty for UTC
	SQL   string
	Mark  string // spark, hive, refused, random, or empty
	Place string // where it came from
}

// Read loads the cases of some files.
func Read(t testing.TB, files ...string) (cases []Case) {
	t.Helper()
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		cases = append(cases, Parse(t, file, string(data))...)
	}
	return cases
}

// Parse is Read for one file's text.
func Parse(t testing.TB, file, text string) (cases []Case) {
	t.Helper()
	table, zone := &Table{Rows: [][]string{nil}}, ""
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		place := fmt.Sprintf("%s:%d", file, i+1)
		switch mark, rest, _ := strings.Cut(line, ": "); {
		case line == "" || line[0] == '#':
		case mark == "columns":
			table = &Table{}
			for _, column := range split(rest, "(<", ")>") {
				name, typeName, _ := strings.Cut(column, " ")
				table.Names, table.Types = append(table.Names, name), append(table.Types, typeName)
			}
		case mark == "row":
			row := split(rest, "([", ")]")
			require.Len(t, row, len(table.Names), place)
			table.Rows = append(table.Rows, row)
		case mark == "zone":
			zone = rest
		case mark == "spark" || mark == "hive" || mark == "refused":
			cases = append(cases, Case{table, zone, rest, mark, place})
		default:
			cases = append(cases, Case{table, zone, line, "", place})
		}
	}
	return cases
}

// split cuts at the commas that are outside quotes and brackets.
func split(s, openers, closers string) (parts []string) {
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '\'':
			quoted = !quoted
		case quoted:
		case strings.IndexByte(openers, c) >= 0:
			depth++
		case strings.IndexByte(closers, c) >= 0:
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(s[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(s[start:]))
}

// cell is one value in SQL, with its column's type.
func (table *Table) cell(row, column int) string {
	return fmt.Sprintf("CAST(%s AS %s)", table.Rows[row][column], table.Types[column])
}
