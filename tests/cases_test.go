package tests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
)

// A randomCase is a query on random tables, and the reference's answer.
type randomCase struct {
	tables  []string
	query   string
	want    rows
	ordered bool
	lenient bool // a cast may fail, so ANSI mode must be off
}

// A maker writes a case's tables, of one of the given sizes, into dir.
type maker func(t *testing.T, d dice, dir string, sizes []int) randomCase

var makers = map[string]maker{
	"group": groupCase, "join": joinCase, "mismatch": mismatchCase, "cross": crossCase, "chain": chainCase,
	"order": orderCase, "top": topCase, "window": windowCase, "union": unionCase, "sets": setsCase,
	"computed group": computedGroupCase, "computed join": computedJoinCase,
}

var columnNames = []string{"id", "k", "p", "v", "f", "s", "m"}

func (c randomCase) file(d dice, target string, reducers int) string {
	file := fmt.Sprintf("target: %s\nsettings: {reducers: %d, mappers: %d, broadcast_limit: %s}\nquery: {%s}\ntables:\n",
		target, reducers, oneOf(d, 1, 2, 16), oneOf(d, "0", "1MB"), c.query)
	for _, name := range c.tables {
		file += fmt.Sprintf("  %[1]s: {path: %[1]s}\n", name)
	}
	return file
}

func (d dice) keyed(t *testing.T, dir, name, prefix, keyType string, s shape) *testkit.Table {
	t.Helper()
	table := d.table(t, prefix, s, keyType, func(n int) string { return keyValue(keyType, n) })
	d.store(t, table, dir, name)
	return table
}

func names(columns []int) string {
	var all []string
	for _, c := range columns {
		all = append(all, columnNames[c])
	}
	return "[" + strings.Join(all, ", ") + "]"
}

func (d dice) keys() []int { return [][]int{{colKey}, {colKey}, {colKey, colPart}, {}}[d.IntN(4)] }

func (d dice) calls() (list string, calls []refCall) {
	list, calls = "count(*)", []refCall{{"rows", colID}}
	for range 4 {
		call := refCall{oneOf(d, "count", "sum", "avg", "min", "max"), oneOf(d, colInt, colFloat, colMoney)}
		if call.function != "sum" && call.function != "avg" && d.IntN(2) == 0 {
			call.column = oneOf(d, colText, colKey)
		}
		list, calls = fmt.Sprintf("%s, %s(%s)", list, call.function, columnNames[call.column]), append(calls, call)
	}
	return list, calls
}

// withDistincts adds up to three distinct counts, and sometimes leaves only those.
func (d dice) withDistincts(list string, calls []refCall) (string, []refCall) {
	n := d.IntN(4)
	if n > 0 && d.IntN(4) == 0 {
		list, calls = "", nil
	}
	for range n {
		column := oneOf(d, colText, colInt, colKey, colMoney)
		list, calls = list+", count(distinct "+columnNames[column]+")", append(calls, refCall{"distinct", column})
	}
	return strings.TrimPrefix(list, ", "), calls
}

// filter returns a where clause on one of the columns, and the rows that it keeps.
func (d dice) filter(all rows, name string, column int) (string, rows) {
	if d.IntN(3) > 0 {
		return "", all
	}
	return fmt.Sprintf(", where: '%[1]s IS NULL OR %[1]s %% 3 <> 0'", name),
		slices.DeleteFunc(slices.Clone(all), func(row batch.Tuple) bool { return !row[column].Null && row[column].Word%3 == 0 })
}

func groupCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	where, kept := d.filter(d.keyed(t, dir, "a", "", oneOf(d, keyTypes...), d.shape(sizes...)).Rows, "v", colInt)
	keys := d.keys()
	list, calls := d.calls()
	list, calls = d.withDistincts(list, calls)
	return randomCase{tables: []string{"a"}, query: fmt.Sprintf("from: a, group_by: %s, aggregates: [%s]%s", names(keys), list, where), want: refAggregate(kept, keys, calls)}
}

func (d dice) how() string { return oneOf(d, "inner", "left", "right", "full", "semi", "anti") }

func (d dice) joined(a, b *testkit.Table, numeric bool) randomCase {
	on, pairs, how := "k = rk", [][2]int{{colKey, colKey}}, d.how()
	if d.IntN(3) == 0 {
		on, pairs = on+", p = rp", append(pairs, [2]int{colPart, colPart})
	}
	name, column := "v", colInt
	if how != "semi" && how != "anti" && d.IntN(2) == 0 {
		name, column = "rv", len(a.Fields)+colInt
	}
	where, want := d.filter(refJoin(a.Rows, b.Rows, [2]int{len(a.Fields), len(b.Fields)}, pairs, how, numeric), name, column)
	return randomCase{tables: []string{"a", "b"}, query: fmt.Sprintf("from: a, join: {table: b, on: [%s], how: %s}%s", on, how, where), want: want}
}

// otherSide is small where the first table is large, so that the join stays small.
func (d dice) otherSide(first shape) shape {
	s := d.shape(0, 1, 12, 40)
	if first.rows > 1000 {
		s.rows = min(s.rows, 3)
	}
	return s
}

func joinCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	keyType, shapes := oneOf(d, keyTypes...), [2]shape{d.shape(sizes...)}
	if shapes[1] = d.otherSide(shapes[0]); d.IntN(3) == 0 {
		slices.Reverse(shapes[:])
	}
	return d.joined(d.keyed(t, dir, "a", "", keyType, shapes[0]), d.keyed(t, dir, "b", "r", keyType, shapes[1]), false)
}

func mismatchCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	leftType, s := oneOf(d, "string", "string", "int", "double"), d.shape(sizes...)
	a := d.table(t, "", s, leftType, func(n int) string {
		if leftType == "string" && d.IntN(3) == 0 {
			return "u" + strconv.Itoa(n)
		}
		return strconv.Itoa(n)
	})
	d.store(t, a, dir, "a")
	c := d.joined(a, d.keyed(t, dir, "b", "r", "bigint", d.otherSide(s)), true)
	c.lenient = true
	return c
}

func crossCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	s := d.shape(sizes...)
	a, b := d.keyed(t, dir, "a", "", "int", s), d.keyed(t, dir, "b", "r", "date", d.otherSide(s))
	list, calls := d.calls()
	return randomCase{
		tables: []string{"a", "b"}, query: "from: a, join: {table: b, how: cross}, group_by: [rk], aggregates: [" + list + "]",
		want: refAggregate(refJoin(a.Rows, b.Rows, [2]int{}, nil, "inner", false), []int{len(a.Fields) + colKey}, calls),
	}
}

func chainCase(t *testing.T, d dice, dir string, _ []int) randomCase {
	a := d.keyed(t, dir, "a", "", "bigint", d.shape(0, 5, 90))
	c, width, joins := randomCase{tables: []string{"a", "b", "c"}, want: a.Rows}, len(a.Fields), ""
	for _, name := range c.tables[1:] {
		other, column, how := d.keyed(t, dir, name, name, "bigint", d.shape(0, 4, 9)), oneOf(d, colKey, colKey, colInt), oneOf(d, "inner", "left", "left", d.how())
		c.want = refJoin(c.want, other.Rows, [2]int{width, len(other.Fields)}, [][2]int{{column, colKey}}, how, false)
		if joins += fmt.Sprintf("{table: %[1]s, on: %[2]s = %[1]sk, how: %[3]s}, ", name, columnNames[column], how); how != "semi" && how != "anti" {
			width += len(other.Fields)
		}
	}
	c.query = "from: a, joins: [" + joins + "]"
	return c
}

func (d dice) orderBy() (list string, by []refOrder) {
	for _, column := range d.Perm(4)[:oneOf(d, 1, 1, 2)] {
		o := refOrder{colInt + column, d.IntN(2) == 0, d.IntN(2) == 0}
		list += fmt.Sprintf("%s %s nulls %s, ", columnNames[o.column], []string{"asc", "desc"}[batch.Bit(o.desc)], []string{"first", "last"}[batch.Bit(o.nullsLast)])
		by = append(by, o)
	}
	return "order_by: [" + list + "]", by
}

func orderCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	a := d.keyed(t, dir, "a", "", oneOf(d, keyTypes...), d.shape(sizes...))
	list, by := d.orderBy()
	limit := oneOf(d, 0, 1, 10, 100000)
	c := randomCase{tables: []string{"a"}, query: fmt.Sprintf("from: a, %s, limit: %d", list, limit), want: refSort(a.Rows, by), ordered: limit > 0}
	if limit > 0 {
		c.want = c.want[:min(limit, len(c.want))]
	} else if d.IntN(2) == 0 {
		c.query = "from: a, cluster_by: [k, s]"
	}
	return c
}

func topCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	a, keys := d.keyed(t, dir, "a", "", oneOf(d, keyTypes...), d.shape(sizes...)), d.keys()
	list, by := d.orderBy()
	rank, n := d.IntN(3), oneOf(d, 1, 3, 50)
	c := randomCase{tables: []string{"a"}, query: fmt.Sprintf("from: a, top: {n: %d, rank: %s, partition_by: %s, %s}", n, []string{"row_number", "rank", "dense_rank"}[rank], names(keys), list)}
	for _, row := range refWindow(a.Rows, keys, by, 1, colID) {
		if position := row[len(a.Fields)+rank]; position.Word <= int64(n) {
			c.want = append(c.want, append(row[:len(a.Fields)], position))
		}
	}
	return c
}

func windowCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	a, keys := d.keyed(t, dir, "a", "", oneOf(d, keyTypes...), d.shape(sizes...)), d.keys()
	list, by := d.orderBy()
	n, column := oneOf(d, 1, 2, 7, 500), oneOf(d, colInt, colText)
	functions := fmt.Sprintf("'row_number(), rank(), dense_rank(), percent_rank(), cume_dist(), ntile(%[1]d), lag(%[2]s, %[1]d), lead(%[2]s, %[1]d), first_value(%[2]s), last_value(%[2]s)'", n, columnNames[column])
	return randomCase{
		tables: []string{"a"}, query: fmt.Sprintf("from: a, window: {functions: %s, partition_by: %s, %s}", functions, names(keys), list),
		want: refWindow(a.Rows, keys, by, n, column),
	}
}

func unionCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	where, kept := d.filter(slices.Concat(d.keyed(t, dir, "a", "", "int", d.shape(sizes...)).Rows, d.keyed(t, dir, "b", "", "bigint", d.shape(sizes...)).Rows), "v", colInt)
	for _, row := range kept { // The tables' decimals may differ in width.
		if !row[colMoney].Null {
			row[colMoney], _ = batch.ParseValue(batch.DecimalType(9, 2), row[colMoney].String())
		}
	}
	keys := d.keys()
	list, calls := d.calls()
	return randomCase{tables: []string{"a", "b"}, query: fmt.Sprintf("union: [a, b], group_by: %s, aggregates: [%s]%s", names(keys), list, where), want: refAggregate(kept, keys, calls)}
}

func setsCase(t *testing.T, d dice, dir string, sizes []int) randomCase {
	a, keys := d.keyed(t, dir, "a", "", oneOf(d, keyTypes...), d.shape(sizes...)), []int{colKey, colPart}
	form := oneOf(d, "grouping: cube", "grouping: rollup", "grouping_sets: [[p], [k], []]")
	list, calls := d.calls()
	c := randomCase{tables: []string{"a"}, query: fmt.Sprintf("from: a, group_by: [k, p], %s, aggregates: [%s]", form, list)}
	for _, set := range [][]int{keys, {colKey}, {colPart}, {}} {
		if len(a.Rows) == 0 || len(set) == 2 && strings.Contains(form, "sets") || slices.Equal(set, []int{colPart}) && strings.Contains(form, "rollup") {
			continue
		}
		for _, row := range refAggregate(a.Rows, set, calls) {
			full := batch.Tuple{null, null}
			for i, column := range set {
				full[column-colKey] = row[i]
			}
			c.want = append(c.want, append(full, row[len(set):]...))
		}
	}
	return c
}
