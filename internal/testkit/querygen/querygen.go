// Package querygen writes random typed queries over a few small tables, for tests that compare answers.
//
// Each query has one right answer. A LIMIT or a window that counts rows orders them by every column, no double is
// summed, and an expression that may fail is either guarded or computed for every row of the answer.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Query is a statement, and whether it fixes the order of its rows.
type Query struct {
	SQL     string
	Ordered bool
}

// Spark returns the query that a seed stands for.
func Spark(seed int) Query { return newGenerator(seed, false).statement() }

// Hive returns a query that Hive 2.3 can run without its cost-based optimizer. It gives only integers and strings.
func Hive(seed int) Query { return newGenerator(seed, true).statement() }

type generator struct {
	*rand.Rand
	hive    bool
	aliases int
	budget  int // how many more subqueries and joins the statement may have
	views   []view
}

// A view is a name from WITH.
type view struct {
	name  string
	kinds []kind
}

type column struct {
	sql  string
	kind kind
}

// A scope is the columns that an expression may read.
type scope []column

func (s scope) names() []string {
	names := make([]string, len(s))
	for i, c := range s {
		names[i] = c.sql
	}
	return names
}

func (s scope) ofKind(k kind) scope {
	return slices.DeleteFunc(slices.Clone(s), func(c column) bool { return c.kind != k })
}

func (s scope) isReadBy(sql string) bool {
	return slices.ContainsFunc(s, func(c column) bool { return strings.Contains(sql, c.sql) })
}

func newGenerator(seed int, hive bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), hive: hive}
	g.budget = 2 + g.IntN(4)
	if hive {
		g.budget = 2
	}
	return g
}

func (g *generator) percent(n int) bool { return g.IntN(100) < n }

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

// spend says yes that often, while the statement may still grow.
func (g *generator) spend(percent int) bool {
	if g.budget == 0 || !g.percent(percent) {
		return false
	}
	g.budget--
	return true
}

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprintf("t%d", g.aliases)
}

func (g *generator) kind() kind {
	if g.hive {
		return pick(g, integer, integer, text)
	}
	return pick(g, integer, integer, integer, integer, integer, text, text, decimal, boolean, date)
}

func (g *generator) kinds(most int) []kind {
	kinds := make([]kind, 1+g.IntN(most))
	for i := range kinds {
		kinds[i] = g.kind()
	}
	return kinds
}

func list(items []string) string { return strings.Join(items, ", ") }

// outputs names the columns of a query, which are c0, c1 and so on.
func outputs(prefix string, kinds []kind) (s scope) {
	for i, k := range kinds {
		s = append(s, column{fmt.Sprintf("%sc%d", prefix, i), k})
	}
	return s
}

func selectList(kinds []kind, item func(kind) string) string {
	items := make([]string, len(kinds))
	for i, k := range kinds {
		items[i] = fmt.Sprintf("%s AS c%d", item(k), i)
	}
	return list(items)
}

func (g *generator) statement() Query {
	var with string
	if g.spend(15) {
		v := view{"w", g.kinds(4)}
		with = fmt.Sprintf("WITH %s AS (%s) ", v.name, g.query(v.kinds, nil))
		g.views = append(g.views, v)
	}
	kinds := g.kinds(4)
	switch {
	case !g.hive && g.percent(8):
		return Query{SQL: with + g.mayFail()}
	case g.percent(25):
		return Query{SQL: with + g.ordered(kinds, nil, g.percent(60)), Ordered: true}
	}
	return Query{SQL: with + g.query(kinds, nil)}
}

// mayFail computes, for every row, something that fails on some rows.
func (g *generator) mayFail() string {
	from, s := g.table()
	inner, innerScope := g.table()
	risky := pick(g,
		fmt.Sprintf("6 %% %s", g.column(s, integer)),
		fmt.Sprintf("CAST(%s AS int)", g.column(s, text)),
		fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", g.column(innerScope, integer), inner, g.condition(innerScope, 1)),
		fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", g.column(innerScope, integer), inner, g.link(innerScope, s)),
	)
	return fmt.Sprintf("SELECT %s AS c0, %s AS c1 FROM %s WHERE %s", g.column(s, integer), risky, from, g.condition(s, 1))
}

// query gives columns of the given kinds. If outer has columns, it is correlated with them.
func (g *generator) query(kinds []kind, outer scope) string {
	switch {
	case g.spend(12):
		return g.setOperation(kinds, outer)
	case g.spend(8):
		return g.ordered(kinds, outer, true)
	case g.percent(30):
		return g.grouped(kinds, outer, g.percent(80))
	}
	return g.selection(kinds, outer)
}

func (g *generator) setOperation(kinds []kind, outer scope) string {
	operators := []string{"UNION ALL", "UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"}
	if g.hive {
		return g.selection(kinds, nil) + " " + pick(g, operators[:2]...) + " " + g.selection(kinds, nil)
	}
	return fmt.Sprintf("(%s) %s (%s)", g.query(kinds, outer), pick(g, operators...), g.query(kinds, pick(g, outer, nil)))
}

func (g *generator) ordered(kinds []kind, outer scope, limited bool) string {
	sql := g.query(kinds, outer)
	if g.hive || strings.Contains(sql, " ORDER BY c") {
		sql = fmt.Sprintf("SELECT * FROM (%s) %s", sql, g.alias())
	}
	sql += " ORDER BY " + g.orderBy(outputs("", kinds))
	if limited {
		sql += fmt.Sprintf(" LIMIT %d", pick(g, 1, 2, 3, 7))
	}
	if limited && !g.hive && len(outer) == 0 && g.percent(30) {
		sql += fmt.Sprintf(" OFFSET %d", 1+g.IntN(3))
	}
	return sql
}

func (g *generator) orderBy(s scope) string {
	keys := s.names()
	g.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	for i := range keys {
		keys[i] += pick(g, "", "", " DESC", " NULLS LAST", " DESC NULLS FIRST")
	}
	return list(keys)
}

func (g *generator) selection(kinds []kind, outer scope) string {
	rows, s := g.rows(outer)
	counted := false
	items := selectList(kinds, func(k kind) string {
		switch {
		case !g.hive && g.spend(15):
			return g.subqueryValue(s, k)
		case g.percent(12):
			// Two windows that count rows could pair up the numbers of equal rows in any way.
			counts := !counted && g.percent(50)
			counted = counted || counts
			return g.window(s, k, counts)
		case len(outer) > 0 && !g.hive && g.percent(10):
			return g.value(slices.Concat(s, outer), k, 1)
		}
		return g.value(s, k, 2)
	})
	distinct := ""
	if g.percent(12) && !g.hive {
		distinct = "DISTINCT "
	}
	return "SELECT " + distinct + items + rows
}

// grouped has one row unless it is keyed.
func (g *generator) grouped(kinds []kind, outer scope, keyed bool) string {
	rows, s := g.rows(outer)
	var keys scope
	for _, k := range g.kinds(3) {
		key := column{g.value(s, k, pick(g, 0, 0, 1)), k}
		// A constant could be read as a position in the select list.
		if keyed && s.isReadBy(key.sql) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	clause, hasSets := g.groupBy(keys, len(outer) == 0)
	if g.hive { // It refuses, or fails on, some aggregates of a key's columns.
		s = append(slices.DeleteFunc(s, func(c column) bool { return scope{c}.isReadBy(clause) }), column{"7", integer})
	}
	item := func(k kind) string {
		switch {
		case hasSets && k == integer && !g.hive && g.percent(30):
			return pick(g, "grouping_id()", fmt.Sprintf("grouping(%s)", pick(g, keys...).sql))
		case len(keys.ofKind(k)) > 0 && g.percent(45):
			return pick(g, keys.ofKind(k)...).sql
		}
		return g.aggregate(s, k)
	}
	sql := "SELECT " + selectList(kinds, item) + rows + clause
	if g.percent(18) && (!g.hive || len(keys) > 0) {
		tested := g.aggregate(s, integer)
		if g.hive && strings.Contains(tested, "DISTINCT") { // It takes DISTINCT only in the select list.
			tested = "count(*)"
		}
		sql += fmt.Sprintf(" HAVING %s %s %s", tested, g.comparison(), g.literal(integer))
	}
	return sql
}

func (g *generator) groupBy(keys scope, setsAllowed bool) (clause string, hasSets bool) {
	names := keys.names()
	switch {
	case len(keys) == 0:
		return "", false
	case !setsAllowed || g.percent(70):
		return " GROUP BY " + list(names), false
	case g.percent(60):
		return " GROUP BY " + list(names) + pick(g, " WITH ROLLUP", " WITH CUBE"), true
	}
	sets := []string{"(" + list(names) + ")"}
	for range 1 + g.IntN(3) {
		sets = append(sets, "("+list(slices.DeleteFunc(slices.Clone(names), func(string) bool { return g.percent(50) }))+")")
	}
	return " GROUP BY " + list(names) + " GROUPING SETS (" + list(sets) + ")", true
}
