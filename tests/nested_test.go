package tests

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/runner/local"
)

type member struct {
	name  string
	value batch.Value
}

func structOf(fields ...member) batch.Value {
	row := oneRow(fields...)
	return batch.NestedValue(batch.StructOf(row.Fields...), row.Rows[0]...)
}

func arrayOf(elements ...batch.Value) batch.Value {
	return batch.NestedValue(batch.ArrayOf(elements[0].Type), elements...)
}

func oneRow(columns ...member) *testkit.Table {
	table := &testkit.Table{Rows: make([]batch.Tuple, 1)}
	for _, c := range columns {
		table.Fields = append(table.Fields, batch.Field{Name: c.name, Type: c.value.Type})
		table.Rows[0] = append(table.Rows[0], c.value)
	}
	return table
}

// shown lists a table's columns, and then its rows.
func shown(table *testkit.Table) (lines []string) {
	for _, f := range table.Fields {
		lines = append(lines, f.Name+" "+f.Type.String())
	}
	for _, row := range table.Rows {
		lines = append(lines, row.String())
	}
	return lines
}

func TestSparksListsAndMapsAreRead(t *testing.T) {
	table := testkit.ReadWhole(t, sparkWritten+"/nested.parquet")
	assert.Equal(t, []string{"id bigint", "tags array<bigint>", "pairs map<string,array<struct<is:bigint>>>"}, shown(table)[:3])
	require.Len(t, table.Rows, 200)
	for id, row := range table.Rows {
		assert.Equal(t, fmt.Sprintf("(%[1]d, [%[1]d, %[1]d], {id -> [{%[1]d}]})", id), row[:3].String())
	}
}

func TestAVariantIsOpaque(t *testing.T) {
	table := testkit.ReadWhole(t, sparkWritten+"/variant.parquet")
	assert.Equal(t, []string{"id bigint", "v opaque", "k bigint", "(0, NULL, 0)"}, shown(table)[:4])
}

func TestNestedSchemasAreMerged(t *testing.T) {
	narrow, wide := batch.Int(batch.Int32, 1), batch.Int(batch.Int64, 1<<40)
	dir := t.TempDir()
	oneRow(
		member{"s", structOf(member{"a", narrow}, member{"l", arrayOf(structOf(member{"x", narrow}))})},
		member{"gone", arrayOf(narrow)}, member{"mixed", narrow}, member{"deep", arrayOf(narrow)},
	).Save(t, dir, "p=1", "a.parquet")
	oneRow(
		member{"S", structOf(member{"L", arrayOf(structOf(member{"y", narrow}, member{"X", wide}))}, member{"z", batch.Str("z")})},
		member{"mixed", structOf(member{"a", narrow})}, member{"deep", arrayOf(arrayOf(narrow))},
	).Save(t, dir, "p=2", "a.parquet")

	assert.Equal(t, []string{
		"s struct<a:int,l:array<struct<x:bigint,y:int>>,z:string>", "gone array<int>", "mixed opaque", "deep opaque", "p int",
		"({1, [{1, null}], null}, [1], NULL, NULL, 1)",
		"({null, [{1099511627776, 1}], z}, NULL, NULL, NULL, 2)",
	}, shown(testkit.ReadWhole(t, dir)))
}

func TestANameWithADotIsNotAField(t *testing.T) {
	path := oneRow(member{"a", structOf(member{"b", batch.Str("field")})}, member{"a.b", batch.Str("column")}).Save(t, t.TempDir(), "a.parquet")

	assert.Equal(t, []string{"a struct<b:string>", "a.b string", "({field}, 'column')"}, shown(testkit.ReadWhole(t, path)))
	assert.Equal(t, []string{"`a`.`b` string", "a.b string", "('field', 'column')"}, shown(testkit.Read(t, path)))
}

func TestIntervalsAndVoidKeepTheirTypes(t *testing.T) {
	months := batch.Value{Type: batch.IntervalType(batch.Year, batch.Month), Word: -14}
	hours := batch.Value{Type: batch.IntervalType(batch.Hour, batch.Hour), Word: 3600e6}
	table := oneRow(member{"m", months}, member{"h.s", arrayOf(structOf(member{"h", hours}))}, member{"n", batch.NullOf(batch.Null.Type())})

	assert.Equal(t, table, testkit.ReadWhole(t, table.Save(t, t.TempDir(), "a.parquet")))
}

func TestANestedColumnsSizeCountsAllItsLeaves(t *testing.T) {
	pair := structOf(member{"a", batch.Str("a")}, member{"b", batch.Str("b")})
	path := oneRow(member{"s", pair}, member{"l", arrayOf(pair)}).Save(t, filepath.Join(t.TempDir(), "a.parquet"))
	src, err := source.Open(t.Context(), path, source.Options{Target: target.Spark})
	require.NoError(t, err)

	chunks := src.Files[0].Groups[0].Chunks
	for i, f := range src.Schema() {
		assert.Equal(t, chunks[2*i].Size()+chunks[2*i+1].Size(), src.StoredSize([]batch.Field{f}, src.Pieces), f.Name)
	}
}

func TestScenariosCarryListsAndBreakTiesByThem(t *testing.T) {
	dir := t.TempDir()
	for i, tag := range []string{"c", "a", "d", "b"} {
		oneRow(member{"k", integer(7)}, member{"tags", arrayOf(batch.Str(tag))}).Save(t, dir, "a", fmt.Sprint(i, ".parquet"))
	}
	for query, want := range map[string][]string{
		"order_by: [k], limit: 2":                       {"7\t[a]", "7\t[b]"},
		"top: {n: 1, partition_by: [k], order_by: [k]}": {"7\t[a]\t1"},
	} {
		p := prepare(t, dir, "tables: {a: {path: a}}\nquery: {from: a, "+query+"}")
		assert.Empty(t, p.Caveats)
		for _, arm := range p.Arms {
			got, _ := execute(t, &local.Engine{}, p, arm.Plan)
			assert.Equal(t, want, lines(got, true, cell), arm.Name)
		}
	}
}

func TestAVariantIsSaidToBeUnread(t *testing.T) {
	assert.Contains(t, hardTables["a variant"].prepare(t).Caveats[0], "The executor cannot read a.v (variant), so it is NULL")
}
