package querygen

import "fmt"

// correlation is the columns that a subquery may read: often the outer query's, and sometimes none.
func (g *generator) correlation(s scope) scope {
	if g.percent(65) {
		return s
	}
	return nil
}

func (g *generator) subqueryValue(s scope, k kind) string {
	switch {
	case k == boolean && g.percent(80):
		return g.subqueryTest(s)
	case g.percent(20):
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", g.subqueryTest(s), g.value(s, k, 0), g.value(s, k, 0))
	}
	return g.scalarSubquery(s, k)
}

// scalarSubquery has at most one row.
func (g *generator) scalarSubquery(s scope, k kind) string {
	if g.percent(15) {
		return "(" + g.selection([]kind{k}, g.correlation(s)) + " ORDER BY c0 DESC LIMIT 1)"
	}
	return "(" + g.grouped([]kind{k}, g.correlation(s), false) + ")"
}

func (g *generator) subqueryCondition(s scope) string {
	test := g.subqueryTest(s)
	switch roll := g.IntN(100); {
	case roll < 15:
		return fmt.Sprintf("(%s OR %s)", test, g.condition(s, 1))
	case roll < 22:
		return fmt.Sprintf("NOT (%s %s %s)", test, pick(g, "AND", "OR"), g.condition(s, 1))
	case g.spend(15):
		return fmt.Sprintf("(%s %s %s)", test, pick(g, "AND", "OR"), g.subqueryTest(s))
	}
	return test
}

func (g *generator) subqueryTest(s scope) string {
	not := pick(g, "", "NOT ")
	switch roll := g.IntN(100); {
	case roll < 30:
		return fmt.Sprintf("%sEXISTS (%s)", not, g.query(g.kinds(2), g.correlation(s)))
	case roll < 60:
		k := g.kind()
		return fmt.Sprintf("%s %sIN (%s)", g.column(s, k), not, g.query([]kind{k}, g.correlation(s)))
	case roll < 70:
		kinds := []kind{g.kind(), g.kind()}
		return fmt.Sprintf("(%s, %s) %sIN (%s)", g.column(s, kinds[0]), g.column(s, kinds[1]), not, g.query(kinds, g.correlation(s)))
	}
	k := g.kind()
	return fmt.Sprintf("%s %s %s", g.column(s, k), g.comparison(), g.scalarSubquery(s, k))
}

// hiveSubqueryTest reads one table, and is correlated only by an equality.
func (g *generator) hiveSubqueryTest(s scope) string {
	from, inner := g.table()
	not := pick(g, "", "NOT ")
	if g.percent(50) {
		return fmt.Sprintf("%sEXISTS (SELECT 1 FROM %s WHERE %s = %s)", not, from, g.column(inner, integer), g.column(s, integer))
	}
	return fmt.Sprintf("%s %sIN (SELECT %s FROM %s WHERE %s)",
		g.column(s, integer), not, g.column(inner, integer), from, g.condition(inner, 0))
}
