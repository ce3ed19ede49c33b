package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

const sparkWritten = "testdata/spark_written"

// A reading is how Spark read one key of a table.
type reading struct {
	Table, Key, Where, Type string
	Folders                 []string // if set, the table is a copy of the file in each of these partitions
	Keys                    []struct {
		Value   string
		Rows    int64
		Reducer int
	}
}

func (r reading) path(t *testing.T, dir string) string {
	if r.Folders == nil {
		return filepath.Join(dir, r.Table)
	}
	data, err := os.ReadFile(filepath.Join(dir, r.Table))
	require.NoError(t, err)
	table := t.TempDir()
	for _, folder := range r.Folders {
		testkit.WriteFile(t, filepath.Join(table, "p="+folder, r.Table), data)
	}
	return table
}

// compared is a value as its collation sees it, since Spark may show any of a key's spellings.
func compared(x batch.Value) string { return string(x.Type.Collation.Fold([]byte(x.String()))) }

func (r reading) check(t *testing.T, path string) {
	typ, err := batch.ParseType(r.Type)
	require.NoError(t, err)
	want, loads := counts{}, make([]int64, target.DefaultReducers)
	for _, key := range r.Keys {
		want[compared(target.Spark.CastValue(batch.Str(key.Value), typ))] = key.Rows
		loads[key.Reducer] += key.Rows
	}
	require.NotEmpty(t, want)

	p, err := profile.Table(t.Context(), path, profile.Options{Keys: [][]string{{r.Key}}, Where: r.Where, Top: 100})
	require.NoError(t, err)
	profiled := counts{}
	for _, c := range p.Keys[0].Top {
		profiled[c.Value] = c.Count
	}
	assert.Equal(t, []string{typ.String()}, p.Keys[0].Types)
	assert.Equal(t, want, profiled)
	assert.Equal(t, loads, p.Keys[0].ReducerRows)

	question := scenarios.Question{Table: scenarios.Table{Path: path, Where: r.Where}, GroupBy: []string{r.Key}}
	prepared, err := question.Scenario().Prepare(t.Context(), scenarios.Options{})
	require.NoError(t, err)
	groups, run := execute(t, &local.Engine{}, prepared, prepared.Arms[0].Plan)
	executed := counts{}
	for _, row := range groups {
		executed[compared(row[0])] = row[1].Word
	}
	assert.Len(t, groups, len(want))
	assert.Equal(t, want, executed)
	assert.Equal(t, loads, firstShuffle(run))
}

func checkReadings(t *testing.T, dir string) {
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	var readings []reading
	require.NoError(t, json.Unmarshal(data, &readings))
	require.NotEmpty(t, readings)
	for _, r := range readings {
		t.Run(fmt.Sprint(r.Table, " ", r.Key, " ", r.Where, r.Folders), func(t *testing.T) { r.check(t, r.path(t, dir)) })
	}
}

func TestTablesAreReadAsSparkReadsThem(t *testing.T) { checkReadings(t, sparkWritten) }

func TestEveryStrategyHonoursACollation(t *testing.T) {
	const tables = "settings: {reducers: 5, hot_rows: 1}\ntables: {a: {path: collated.parquet}, b: {path: collated.parquet}}\n"
	// The column has A and a, two spellings each of İ, σ and ß, and four other words.
	for query, want := range map[string][]string{
		"join: {table: b, on: lcase}, aggregates: [count(*)]":                             {"20"},
		"aggregates: [count(distinct lcase)]":                                             {"8"},
		"where: lcase < 'b', aggregates: [min(lcase), max(lcase)]":                        {"'_'\t'a '"},
		"select: [lcase, plain], order_by: [lcase], limit: 4":                             {"'_'\t'_'", "'A'\t'A'", "'a'\t'a'", "'a '\t'a '"},
		"select: [lcase], where: lcase < 'b', top: {n: 2, rank: rank, order_by: [lcase]}": {"'A'\t2", "'_'\t1", "'a'\t2"},
	} {
		p := prepare(t, sparkWritten, tables+"query: {from: a, "+query+"}")
		for _, arm := range p.Arms {
			got, _ := execute(t, &local.Engine{}, p, arm.Plan)
			assert.Equal(t, want, lines(got, p.Query.Limit == 0, cell), "%s: %s", query, arm.Name)
		}
	}
}

func TestCollationsThatCannotBeMixedOrModelled(t *testing.T) {
	path := filepath.Join(sparkWritten, "collated.parquet")
	_, err := profile.Table(t.Context(), path, profile.Options{Join: &profile.JoinOptions{Table: path, On: [][2]string{{"lcase", "plain"}}}})
	require.ErrorContains(t, err, "Spark refuses to compare string collate UTF8_LCASE with string")

	for _, c := range []struct {
		key, target, declared string
		distinct              int64
		severity              profile.Severity
	}{
		{key: "lcase", distinct: 8, severity: profile.Info},
		{key: "icu", distinct: 12, severity: profile.Warning},
		{key: "lcase", target: "hive", distinct: 12},
		{key: "lcase", declared: "string", distinct: 12},
		{key: "plain", declared: "string collate utf8_lcase", distinct: 8, severity: profile.Info},
	} {
		opts := profile.Options{Keys: [][]string{{c.key}}, Target: c.target}
		if c.declared != "" {
			opts.Types = map[string]string{c.key: c.declared}
		}
		p, err := profile.Table(t.Context(), path, opts)
		require.NoError(t, err)
		assert.Equal(t, c.distinct, p.Keys[0].Distinct, c)
		assert.Equal(t, c.severity, findingOf(p, profile.Collation).Severity, c)
	}
}

// findingOf is empty if there is none of that kind.
func findingOf(p *profile.Profile, kind string) profile.Finding {
	i := slices.IndexFunc(p.Findings, func(f profile.Finding) bool { return f.Kind == kind })
	if i < 0 {
		return profile.Finding{}
	}
	return p.Findings[i]
}
