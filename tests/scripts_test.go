package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/sql"
)

// A hardTable is one that a script could misread. Each of its scripts has the given text, or is refused with it.
// The engine tests run all that are written.
type hardTable struct {
	make        func(t *testing.T, dir string)
	path, query string // of the tables a and b, within dir; by default all of it, grouped by k
	spark, hive string
	refusedFor  []string // the strategies that are refused, if not all
}

const refused = "refused: "

func fromSpark(name string) func(*testing.T, string) {
	return func(t *testing.T, dir string) {
		data, err := os.ReadFile(filepath.Join(sparkWritten, name))
		require.NoError(t, err)
		testkit.WriteFile(t, filepath.Join(dir, name), data)
	}
}

// sinkInPlace has a log that names the files where they are.
func sinkInPlace(t *testing.T, dir string) {
	all(column("p=1/a", "k int", "1", "2"), column("p=1/orphan", "k int", "1"))(t, dir)
	info, err := os.Stat(filepath.Join(dir, "p=1", "a"))
	require.NoError(t, err)
	const entry = `{"path":"file://%s/p=1/a","size":%d,"isDir":false,"modificationTime":0,"blockReplication":1,"blockSize":4096,"action":"add"}`
	other("_spark_metadata/0", "v1\n"+fmt.Sprintf(entry, dir, info.Size()))(t, dir)
}

func named(names ...string) func(*testing.T, string) {
	return func(t *testing.T, dir string) {
		table := &testkit.Table{}
		for _, name := range append([]string{"k"}, names...) {
			table.Fields = append(table.Fields, batch.Field{Name: name, Type: batch.Int32.Type()})
		}
		table.Rows = append(table.Rows, slices.Repeat(batch.Tuple{batch.Int(batch.Int32, 7)}, len(table.Fields)))
		table.Save(t, dir, "a")
	}
}

func hotTimes(t *testing.T, dir string) {
	const noon = 12 * 3600e6
	times := append(slices.Repeat([]int64{noon + 500_000}, 12), noon, 1)
	raw(t, filepath.Join(dir, "a"), schema.NewTimeLogicalType(false, schema.TimeUnitMicros), -1, times)
}

const (
	selfJoin   = "join: {table: b, on: k}"
	hotJoin    = "join: {table: b, on: k = id, how: left}"
	listsSpark = "`tags` ARRAY<BIGINT>, `pairs` MAP<STRING, ARRAY<STRUCT<`is`: BIGINT>>>"
)

func withLists(query string) hardTable {
	return hardTable{make: fromSpark("nested.parquet"), query: query, spark: listsSpark, hive: listsSpark}
}

var hardTables = map[string]hardTable{
	"lists in a join": withLists(hotJoin),
	"lists beside NULL keys": {
		make: fromSpark("nested.parquet"), query: hotJoin + ", where: a.k IS NULL OR a.k > 100", spark: listsSpark,
		hive: refused + "Hive has no NULL of a list or map type", refusedFor: []string{"bypass", "split-hot"},
	},
	"lists in a chain":  withLists("joins: [{table: b, on: k = id}, {table: c, on: a.n = id, how: left}]"),
	"lists in an order": withLists("order_by: [n desc, id], limit: 20"),
	"lists in a top":    withLists("top: {n: 3, partition_by: [k], order_by: [id]}"),
	"lists in a window": withLists("window: {functions: 'rank(), lag(n)', partition_by: [k], order_by: [id]}"),
	"keys from lists":   withLists("join: {table: b, on: 'tags[0] % 3 = pairs[''id''][0].is', how: left}"),
	"lists in a sample": withLists("sample: {size: 20%}"),
	"a variant":         {make: fromSpark("variant.parquet"), query: hotJoin, spark: "`v` variant", hive: refused + "has Spark's type variant"},
	"a collation": {
		make: fromSpark("collated.parquet"), query: "join: {table: b, on: lcase}, select: [a.lcase, b.plain]",
		spark: "`lcase` STRING COLLATE UTF8_LCASE", hive: refused + "has a collation",
	},
	"an old date": {make: fromSpark("legacy.parquet"), query: "where: d = '0001-01-01', aggregates: [count(*)]", spark: "DATE '0001-01-01'", hive: "DATE"},
	"times": {
		make: hotTimes, query: "where: k > '12:00:00', group_by: [k], aggregates: [count(*)]",
		spark: "TIME '12:00:00'", hive: refused + "has the type TIME",
	},
	"times in folders": {
		make: column("p=12%3A30%3A00/a", "k int", "1"), query: "where: p = '12:30:00', group_by: [p], aggregates: [count(*)]",
		spark: "TIME '12:30:00'", hive: refused + "has the type TIME",
	},
	"unused times in folders": {make: column("p=12%3A30%3A00/a", "k int", "1"), spark: "(`k` INT)", hive: "`p` STRING"},
	"nanoseconds":             {make: nanos, spark: refused + "nanoseconds", hive: refused + "nanoseconds"},
	"unused nanoseconds":      {make: nanos, query: "aggregates: [count(*)]", spark: "skewscope_none", hive: "skewscope_none"},
	"a UUID": {
		make: stored("a", schema.UUIDLogicalType{}, 16, parquet.FixedLenByteArray("0123456789abcdef")), query: "aggregates: [count(k)]",
		spark: "BINARY", hive: "BINARY",
	},
	"int and bigint":   {make: all(plain, column("b", "k int", "2")), spark: "BIGINT", hive: "BIGINT"},
	"float and double": {make: all(column("a", "k double", "1.5"), column("b", "k float", "1.5")), spark: "DOUBLE", hive: "DOUBLE"},
	"int and double":   {make: all(column("a", "k double", "1.5"), column("b", "k int", "2")), spark: "DOUBLE", hive: refused + "is stored as int"},
	"two decimals": {
		make: all(column("a", "k decimal(5,1)", "1.5"), column("b", "k decimal(20,3)", "1.5")), spark: "DECIMAL(20,3)", hive: refused + "is stored as decimal(5,1)",
	},
	"number and string":   {make: all(plain, column("b", "k string", "x")), spark: refused + "is stored as bigint", hive: refused + "is stored as bigint"},
	"Null and bigint":     {make: all(plain, nullFile), spark: "BIGINT", hive: "BIGINT"},
	"Null and string":     {make: all(column("a", "k string", "x"), nullFile), spark: refused + "the Null type", hive: "STRING"},
	"a newline in a name": {make: named("a\nb"), query: selfJoin, spark: "  SELECT `k`, `a\nb` AS", hive: refused + "has a name that Hive cannot read"},
	"names that a shell splits": {
		make: named("a;b", "it's", "a\r\nb", "a\n--b", "a/*b", "${x}"), query: selfJoin,
		spark: `IDENTIFIER('\u0060a\u003Bb\u0060')`, hive: refused + "has a name that Hive cannot read",
	},
	"an unused odd name": {make: named("a b"), spark: "`a b` INT", hive: "(`k` INT)"},
	"a file with brackets": {
		make: all(column("x [1].parquet", "k int", "1"), column("x (1).parquet", "k int", "2"), column("x 1.parquet", "k int", "3")),
		path: "x [1].parquet", spark: `x \u005C[1\u005C].parquet`, hive: `x \[1\].parquet`,
	},
	"a file that only a pattern names": {
		make: all(column("it's a", "k int", "1"), column("it-s a", "k int", "2")), path: "it's a", spark: `it\u0027s a`, hive: refused + "may match other files",
	},
	"a folder with brackets": {
		make: all(column("t[1]/a", "k int", "1"), column("t[1]/b", "k int", "1"), column("t1/a", "k int", "2")),
		path: "t[1]", spark: `t\u005C[1\u005C]`, hive: refused + "would take for a pattern",
	},
	"files beside partitions": {make: all(plain, column("p=1/a", "k bigint", "5")), spark: refused + "Spark would miss some", hive: "skewscope_part"},
	"a NULL partition of dates": {
		make:  all(column("p=2026-01-01/a", "k int", "1"), column("p=__HIVE_DEFAULT_PARTITION__/a", "k int", "1", "2")),
		query: "group_by: [p], aggregates: [count(*)]", spark: "`p` DATE", hive: "AS DATE)",
	},
	"a file being copied":      {make: all(plain, column("b._COPYING_", "k bigint", "5")), spark: "USING parquet", hive: "/a.parquet'"},
	"two folders of one value": {make: all(column("p=7/a", "k int", "1"), column("p=007/a", "k int", "1")), spark: "`p` INT", hive: "skewscope_part"},
	"a sink":                   {make: sinkInPlace, spark: "USING parquet", hive: "/p=1/a'"},
	"a partition of a sink":    {make: sinkInPlace, path: "p=1", spark: refused + "would also read uncommitted files", hive: "/p=1/a'"},
	"a moved sink": {
		make:  func(t *testing.T, dir string) { require.NoError(t, os.CopyFS(dir, os.DirFS(sparkWritten+"/sink"))) },
		spark: refused + "has been moved", hive: "skewscope_part",
	},
}

func (h hardTable) prepare(t *testing.T) *scenarios.Prepared {
	dir, query := t.TempDir(), h.query
	h.make(t, dir)
	if query == "" {
		query = "group_by: [k], aggregates: [count(*)]"
	}
	table := "{path: " + strconv.Quote(filepath.Join(dir, h.path)) + "}"
	return prepare(t, dir, fmt.Sprintf("settings: {reducers: 5, broadcast_limit: 0, hot_rows: 11}\ntables: {a: %[1]s, b: %[1]s, c: %[1]s}\nquery: {from: a, %s}", table, query))
}

func TestScriptsReadHardTablesOrAreRefused(t *testing.T) {
	for name, h := range hardTables {
		t.Run(name, func(t *testing.T) {
			p := h.prepare(t)
			for _, arm := range p.Arms {
				for d, want := range map[sql.Dialect]string{sql.Spark: h.spark, sql.Hive: h.hive} {
					script, err := p.SQL(arm, d)
					reason, isRefused := strings.CutPrefix(want, refused)
					switch {
					case !isRefused:
						require.NoError(t, err, arm.Name)
						assert.Contains(t, script, want, arm.Name)
					case h.refusedFor == nil || slices.Contains(h.refusedFor, arm.Name):
						require.ErrorContains(t, err, reason, arm.Name)
					default:
						require.NoError(t, err, arm.Name)
					}
				}
			}
		})
	}
}

func TestScriptsSelectListsInTheirPlaces(t *testing.T) {
	p := hardTables["lists in a join"].prepare(t)
	script, err := p.SQL(p.Arms[0], sql.Spark)
	require.NoError(t, err)
	assert.Regexp(t, "(?s)\nSELECT\\s+t1.`id`,\\s+t1.`tags`,\\s+t1.`pairs`,\\s+t1.`k`,.*t2.`b_id`,\\s+t2.`b_tags`,\\s+t2.`b_pairs`,", script)
}
