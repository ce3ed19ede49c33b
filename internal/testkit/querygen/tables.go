package querygen

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skewscope/skewscope/internal/testkit"
)

// A kind is the types that can stand for each other in a query.
type kind int

const (
	integer kind = iota
	text
	decimal
	boolean
	date
)

// Every table has these columns. Their values are few, so that rows often match, and each column has NULLs.
var storedColumns = []struct {
	name, sqlType string
	kind          kind
	values        []string
}{
	{"k", "int", integer, []string{"0", "1", "1", "2", "3", "4"}},
	{"j", "int", integer, []string{"-1", "0", "1", "2", "2", "5", "7"}},
	{"n", "bigint", integer, []string{"0", "1", "2", "3", "6", "10"}},
	{"s", "string", text, []string{"a", "a", "b", "ab", "", "1", "B"}},
	{"m", "decimal(7,2)", decimal, []string{"0.00", "1.00", "1.50", "2.25", "-3.10"}},
	{"f", "boolean", boolean, []string{"true", "false"}},
	{"d", "date", date, []string{"2024-01-31", "2024-02-29", "2024-03-01"}},
}

var storedTables = []struct {
	name string
	rows int
}{{"big", 22}, {"mid", 13}, {"few", 7}, {"nothing", 0}}

// cells gives a table's rows as text. Every fifth row repeats the one before.
func cells(rows int) [][]string {
	random := rand.New(rand.NewPCG(uint64(rows), 0))
	all := make([][]string, rows)
	for i := range all {
		if i%5 == 4 {
			all[i] = all[i-1]
			continue
		}
		for _, c := range storedColumns {
			value := c.values[random.IntN(len(c.values))]
			if random.IntN(7) == 0 {
				value = testkit.Null
			}
			all[i] = append(all[i], value)
		}
	}
	return all
}

// Schema is the columns of every table, as CREATE TABLE lists them.
func Schema() string {
	var columns []string
	for _, c := range storedColumns {
		columns = append(columns, c.name+" "+c.sqlType)
	}
	return strings.Join(columns, ", ")
}

// WriteTables returns a new folder that has a folder for each table, in row groups of a few rows.
func WriteTables(t testing.TB) string {
	dir := t.TempDir()
	for _, table := range storedTables {
		rows := cells(table.rows)
		path := filepath.Join(dir, table.name, "part-0.parquet")
		testkit.New(t, Schema(), len(rows), func(i int) []string { return rows[i] }).Write(t, path, 4, table.rows > 10)
	}
	return dir
}

// CreateTables returns statements with which an engine makes the same tables. They name no path, and may be run again.
func CreateTables(format string) (statements []string) {
	for _, table := range storedTables {
		var selects []string
		for _, row := range cells(max(table.rows, 1)) {
			values := make([]string, len(row))
			for i, c := range storedColumns {
				value := strconv.Quote(row[i])
				switch {
				case row[i] == testkit.Null:
					value = "NULL"
				case c.kind == boolean: // Hive takes any text that is not empty as true.
					value = row[i]
				}
				values[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", value, c.sqlType, c.name)
			}
			selects = append(selects, "SELECT "+strings.Join(values, ", "))
		}
		statements = append(statements, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s %s AS SELECT * FROM (%s) u LIMIT %d",
			table.name, format, strings.Join(selects, " UNION ALL "), table.rows))
	}
	return statements
}
