package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

// A formula is an expression on a random table with bigint keys, and the same in Go. In text, # is the columns' prefix.
type formula struct {
	text   string
	column int
	result batch.Kind
	of     func(batch.Value) batch.Value // never given NULL
}

var formulas = []formula{
	{"#k % 5", colKey, batch.Int64, func(x batch.Value) batch.Value { return integer(int(x.Word % 5)) }},
	{"nullif(abs(#v), 3)", colInt, batch.Int64, func(x batch.Value) batch.Value {
		size := max(x.Word, -x.Word)
		if size == 3 {
			return batch.NullOf(x.Type)
		}
		return integer(int(size))
	}},
	{"upper(substr(#s, 1, 3))", colText, batch.String, func(x batch.Value) batch.Value {
		return batch.Str(strings.ToUpper(x.Bytes[:min(len(x.Bytes), 3)]))
	}},
}

func (d dice) formula() formula { return formulas[d.IntN(len(formulas))] }

func (f formula) on(prefix string) string { return strings.ReplaceAll(f.text, "#", prefix) }

// stored is the table with the formula's values in a last column.
func (f formula) stored(table *testkit.Table, prefix string) *testkit.Table {
	out := &testkit.Table{Fields: append(slices.Clone(table.Fields), batch.Field{Name: f.on(prefix), Type: f.result.Type()})}
	for _, row := range table.Rows {
		x := batch.NullOf(f.result.Type())
		if !row[f.column].Null {
			x = f.of(row[f.column])
		}
		out.Rows = append(out.Rows, append(slices.Clone(row), x))
	}
	return out
}

var colComputed = len(columnNames)

// computedCalls aggregates a table whose last two columns are the key's formula and another one.
func (d dice) computedCalls(other formula) (string, []refCall) {
	list, calls := d.withDistincts(d.calls())
	if d.IntN(2) == 0 {
		list, calls = list+", 'count(distinct "+other.on("")+")'", append(calls, refCall{"distinct", colComputed + 1})
	}
	return list, calls
}

func computedGroupCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	key, other := d.formula(), d.formula()
	a := other.stored(key.stored(d.keyed(t, dir, "a", "", "bigint", d.shape(sizes...)), ""), "")
	where, kept := d.filter(a.Rows, "v", colInt)
	list, calls := d.computedCalls(other)
	return randomCase{
		tables: []string{"a"}, query: fmt.Sprintf("from: a, group_by: ['%s', p], aggregates: [%s]%s", key.on(""), list, where),
		want: refAggregate(kept, []int{colComputed, colPart}, calls),
	}
}

func computedJoinCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	key, other, how, s := d.formula(), d.formula(), d.how(), d.shape(sizes...)
	a := other.stored(key.stored(d.keyed(t, dir, "a", "", "bigint", s), ""), "")
	b := key.stored(d.keyed(t, dir, "b", "r", "bigint", d.otherSide(s)), "r")
	joined := refJoin(a.Rows, b.Rows, [2]int{len(a.Fields), len(b.Fields)}, [][2]int{{colComputed, colComputed}}, how, false)
	where, joined := d.filter(joined, "v", colInt)
	c := randomCase{tables: []string{"a", "b"}}
	c.query = fmt.Sprintf("from: a, join: {table: b, on: '%s = %s', how: %s}%s", key.on(""), key.on("r"), how, where)
	if d.IntN(2) == 0 {
		list, calls := d.computedCalls(other)
		c.query, c.want = c.query+", group_by: [p], aggregates: ["+list+"]", refAggregate(joined, []int{colPart}, calls)
		return c
	}
	for _, row := range joined { // The answer has only stored columns.
		right := row[len(a.Fields):]
		c.want = append(c.want, slices.Concat(row[:colComputed], right[:min(len(right), colComputed)]))
	}
	return c
}

// Each formula is also stored, under its own text, in a second pair of tables.
func TestAComputedKeyIsProfiledAsAStoredOneIs(t *testing.T) {
	for seed, f := range formulas {
		d, computed, stored := seeded(seed), t.TempDir(), t.TempDir()
		for name, rows := range map[string]int{"a": 2 * batch.Rows, "b": 60} {
			d.store(t, f.stored(d.keyed(t, computed, name, "", "bigint", shape{rows, 50, 0.4, 0.1}), ""), stored, name)
		}
		var profiles []*profile.Profile
		for _, dir := range []string{computed, stored} {
			p, err := profile.Table(t.Context(), filepath.Join(dir, "a"), profile.Options{
				Keys: [][]string{{f.on("")}, {"p", f.on("")}}, Where: "id % 7 <> 1", Target: "hive", Reducers: 9,
				Join: &profile.JoinOptions{Table: filepath.Join(dir, "b"), On: [][2]string{{f.on(""), f.on("")}}, How: "left"},
			})
			require.NoError(t, err)
			for _, k := range p.Keys {
				k.ReducerBytes = nil // The stored column takes room.
			}
			for i, finding := range p.Findings {
				p.Findings[i].Next = strings.ReplaceAll(finding.Next, dir, "")
			}
			profiles = append(profiles, p)
		}
		got, want := profiles[0], profiles[1]
		assert.Equal(t, []string{f.on("")}, got.Computed)
		assert.Empty(t, want.Computed)
		assert.Equal(t, want.Keys, got.Keys)
		assert.Equal(t, want.Columns, got.Columns)
		assert.Equal(t, want.Join.Load, got.Join.Load)
		assert.NotEmpty(t, got.Findings)
		assert.Equal(t, want.Findings, got.Findings)
	}
}

func TestKeysMayBeTakenFromListsMapsAndStructs(t *testing.T) {
	dir := t.TempDir()
	text := batch.String.Type()
	oneRow(
		member{"s", structOf(member{"tags", arrayOf(batch.Str("x"), batch.Str("y"))}, member{"n", integer(1)})},
		member{"m", batch.NestedValue(batch.MapOf(text, text), batch.Str("k"), batch.Str("v"))},
	).Save(t, dir, "a.parquet")
	for key, want := range map[string]string{"s.tags[1]": "y", "size(s.tags) + s.n": "3", "m['k']": "v", "m.k": "v", "string(s)": "{[x, y], 1}"} {
		p, err := profile.Table(t.Context(), dir, profile.Options{Keys: [][]string{{key}}, Where: "array_contains(s.tags, 'x')"})
		require.NoError(t, err, key)
		assert.Equal(t, want, p.Keys[0].Top[0].Value, key)

		question := scenarios.Question{Table: scenarios.Table{Path: dir}, GroupBy: []string{key}}
		prepared, err := question.Scenario().Prepare(t.Context(), scenarios.Options{})
		require.NoError(t, err, key)
		got, _ := execute(t, &local.Engine{}, prepared, prepared.Arms[0].Plan)
		assert.Equal(t, want, got[0][0].String(), key)
		assert.Equal(t, []string{key}, prepared.Key.Columns)
	}
}

// A filter guards a key that would fail on the rows that it leaves out, even where only a salt is being chosen.
func TestAKeyIsComputedOnlyForWantedRows(t *testing.T) {
	dir := t.TempDir()
	testkit.New(t, "id int, n int", 300, func(i int) []string { return []string{fmt.Sprint(i), fmt.Sprint(i % 2)} }).Save(t, dir, "a.parquet")
	for query, rows := range map[string]int{"group_by: [6 / n]": 1, "join: {table: b, on: 6 / n = id}": 150} {
		p := prepare(t, dir, "tables: {a: {path: a.parquet}, b: {path: a.parquet}}\nquery: {from: a, where: a.n <> 0, "+query+"}")
		for _, arm := range p.Arms {
			if arm.Name == "unpruned" { // It filters last on purpose.
				continue
			}
			got, _ := execute(t, &local.Engine{}, p, arm.Plan)
			assert.Len(t, got, rows, arm.Name)
		}
	}
}

// With no two rows alike, the map side sends every copy. Spark makes one for each distinct column and one for the
// other calls, and spreads them. Hive makes one for each distinct column, and sends a group's to one reducer.
func TestSeveralDistinctsCopyEachRowAsTheTargetDoes(t *testing.T) {
	const rows = 100
	dir := t.TempDir()
	testkit.New(t, "g int, a int, b int", rows, func(i int) []string { return []string{"1", fmt.Sprint(i), fmt.Sprint(i)} }).Save(t, dir, "a.parquet")
	for engine, want := range map[string]struct {
		strategy string
		records  int64
		spread   bool
	}{"spark": {"group-first", 2*rows + 1, true}, "hive": {scenarios.Naive, 2 * rows, false}} {
		question := scenarios.Question{Table: scenarios.Table{Path: dir}, GroupBy: []string{"g"}, Distinct: []string{"a", "b"}}
		s := question.Scenario()
		s.Target = engine
		p, err := s.Prepare(t.Context(), scenarios.Options{})
		require.NoError(t, err)
		require.Equal(t, want.strategy, p.Default)

		arm := p.Arms[slices.IndexFunc(p.Arms, func(arm scenarios.Arm) bool { return arm.Name == p.Default })]
		_, run := execute(t, &local.Engine{}, p, arm.Plan)
		var records, most int64
		for _, task := range run.Stages[1].Tasks {
			records, most = records+task.RowsIn, max(most, task.RowsIn)
		}
		assert.Equal(t, want.records, records, engine)
		assert.Equal(t, want.spread, most < records/10, engine)
	}
}
