package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// rows writes FROM and WHERE.
func (g *generator) rows(outer scope) (string, scope) {
	var from string
	var s scope
	var conds []string
	if len(outer) > 0 && g.spend(20) {
		from, s = g.derived(outer)
	} else {
		from, s, conds = g.joins()
		if len(outer) > 0 {
			conds = append(conds, g.link(s, outer))
		}
	}
	if g.percent(30) {
		conds = append(conds, g.condition(s, 2))
	}
	switch {
	case g.hive && g.spend(30):
		conds = append(conds, g.hiveSubqueryTest(s))
	case !g.hive && g.spend(35):
		conds = append(conds, g.subqueryCondition(s))
	}
	if len(conds) == 0 {
		return " FROM " + from, s
	}
	g.Shuffle(len(conds), func(i, j int) { conds[i], conds[j] = conds[j], conds[i] })
	return " FROM " + from + " WHERE " + strings.Join(conds, " AND "), s
}

func (g *generator) table() (string, scope) {
	alias := g.alias()
	if len(g.views) > 0 && g.percent(50) {
		v := pick(g, g.views...)
		return v.name + " " + alias, outputs(alias+".", v.kinds)
	}
	var s scope
	for _, c := range storedColumns {
		if !g.hive || c.kind == integer || c.kind == text {
			s = append(s, column{alias + "." + c.name, c.kind})
		}
	}
	table := pick(g, storedTables[:len(storedTables)-1]...)
	if g.percent(3) {
		table = storedTables[len(storedTables)-1]
	}
	return table.name + " " + alias, s
}

func (g *generator) derived(outer scope) (string, scope) {
	kinds := append(g.kinds(3), integer)
	sql, alias := g.query(kinds, outer), g.alias()
	return "(" + sql + ") " + alias, outputs(alias+".", kinds)
}

func (g *generator) relation() (string, scope) {
	if g.spend(22) {
		return g.derived(nil)
	}
	return g.table()
}

// joins also returns the conditions that its comma joins leave for WHERE.
func (g *generator) joins() (from string, s scope, conds []string) {
	from, s = g.relation()
	if g.percent(8) {
		view, added := g.lateralView(s)
		return from + view, slices.Concat(s, added), nil
	}
	for range 2 {
		if !g.spend(40) {
			break
		}
		if !g.hive && g.percent(10) {
			right, added := g.derived(s)
			from, s = from+" JOIN LATERAL "+right, slices.Concat(s, added)
			continue
		}
		right, added := g.relation()
		how := pick(g, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN",
			"LEFT SEMI JOIN", "LEFT ANTI JOIN", "CROSS JOIN")
		if g.hive && how == "LEFT ANTI JOIN" {
			how = "LEFT JOIN"
		}
		from += " " + how + " " + right
		switch {
		case how != "CROSS JOIN":
			from += " ON " + g.on(s, added)
		case g.percent(70):
			conds = append(conds, g.link(s, added))
		}
		if !strings.Contains(how, "SEMI") && !strings.Contains(how, "ANTI") {
			s = slices.Concat(s, added)
		}
	}
	return from, s, conds
}

func (g *generator) on(left, right scope) string {
	cond := g.link(left, right)
	if g.percent(25) {
		cond += " AND " + g.condition(pick(g, left, right), 1)
	}
	return cond
}

// link is a condition between two sides.
func (g *generator) link(a, b scope) string {
	k := g.kind()
	if len(a.ofKind(k)) == 0 || len(b.ofKind(k)) == 0 {
		k = integer
	}
	compare := func(op string, k kind) string { return fmt.Sprintf("%s %s %s", g.column(a, k), op, g.column(b, k)) }
	switch roll := g.IntN(100); {
	case roll < 42:
		return compare("=", k)
	case roll < 50:
		return compare("<=>", k)
	case roll < 58:
		return compare("=", k) + " AND " + compare("=", integer)
	case roll < 68 || g.hive:
		return fmt.Sprintf("%s %% 3 = coalesce(%s, 0)", g.column(a, integer), g.column(b, integer))
	case roll < 78:
		return compare("=", k) + " AND " + compare(g.comparison(), integer)
	case roll < 88:
		return compare(g.comparison(), k)
	case roll < 94:
		return "(" + compare("=", k) + " OR " + compare("=", integer) + ")"
	}
	common := compare("=", k)
	return fmt.Sprintf("(%s AND %s OR %s AND %s)", common, g.condition(a, 0), g.condition(b, 0), common)
}

func (g *generator) lateralView(s scope) (string, scope) {
	alias := g.alias()
	array := fmt.Sprintf("array(%s, %s)", g.column(s, integer), g.column(s, integer))
	added := scope{{alias + "." + alias + "v", integer}}
	if g.percent(50) {
		array, added[0].kind = fmt.Sprintf("split(%s, 'b')", g.column(s, text)), text
	}
	call, names := "explode", alias+"v"
	if g.percent(30) {
		call, names = "posexplode", alias+"p, "+names
		added = append(added, column{alias + "." + alias + "p", integer})
	}
	return fmt.Sprintf(" LATERAL VIEW %s%s(%s) %s AS %s", pick(g, "", "OUTER "), call, array, alias, names), added
}
