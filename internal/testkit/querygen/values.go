package querygen

import "fmt"

func (g *generator) literal(k kind) string {
	return pick(g, [...][]string{
		integer: {"0", "1", "2", "3", "5"},
		text:    {"'a'", "'b'", "''", "'ab'"},
		decimal: {"1.5", "0.25", "2.00"},
		boolean: {"true", "false"},
		date:    {"DATE '2024-02-29'", "DATE '2024-02-01'"},
	}[k]...)
}

// column makes do with a constant if the scope has no column of the kind.
func (g *generator) column(s scope, k kind) string {
	if columns := s.ofKind(k); len(columns) > 0 {
		return pick(g, columns...).sql
	}
	return g.literal(k)
}

// comparison favours the operators that keep the most rows, since an empty answer shows little.
func (g *generator) comparison() string {
	return pick(g, "=", "<>", "<>", "<>", "<", "<=", "<=", ">", ">=", ">=")
}

// value never fails.
func (g *generator) value(s scope, k kind, depth int) string {
	if depth == 0 || g.percent(55) {
		return g.column(s, k)
	}
	operand := func() string { return g.value(s, k, depth-1) }
	switch roll := g.IntN(100); {
	case roll < 20:
		return fmt.Sprintf("coalesce(%s, %s)", operand(), g.literal(k))
	case roll < 35:
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", g.condition(s, 0), operand(), operand())
	case roll < 42:
		return fmt.Sprintf("CASE WHEN %s THEN %s END", g.condition(s, 0), operand())
	case k == text:
		return pick(g, "upper("+operand()+")", "concat("+operand()+", "+g.literal(k)+")", "substr("+operand()+", 1, 1)")
	case k == boolean:
		return "(" + g.condition(s, depth-1) + ")"
	case k == date:
		return fmt.Sprintf("date_add(%s, 1)", operand())
	case k == integer && roll < 55:
		return fmt.Sprintf("(%s %% 3)", operand())
	}
	return fmt.Sprintf("(%s %s %s)", operand(), pick(g, "+", "-", "*"), pick(g, g.column(s, integer), g.literal(k)))
}

func (g *generator) condition(s scope, depth int) string {
	if depth > 0 && g.percent(35) {
		return fmt.Sprintf("%s(%s %s %s)",
			pick(g, "", "", "NOT "), g.condition(s, depth-1), pick(g, "AND", "OR", "OR"), g.condition(s, depth-1))
	}
	c := pick(g, s...)
	switch roll := g.IntN(100); {
	case roll < 20:
		return c.sql + pick(g, " IS NULL", " IS NOT NULL", " IS NOT NULL")
	case roll < 30:
		return fmt.Sprintf("%s %sIN (%s, %s)", c.sql, pick(g, "", "NOT "), g.literal(c.kind), g.literal(c.kind))
	case roll < 40 && c.kind == integer:
		return fmt.Sprintf("CASE WHEN %s = 0 THEN 1 ELSE 7 %% %s END < 2", c.sql, c.sql)
	case roll < 40 && c.kind == text:
		return c.sql + " LIKE 'a%'"
	case roll < 55 && len(s.ofKind(c.kind)) > 1:
		return fmt.Sprintf("%s %s %s", c.sql, g.comparison(), g.value(s, c.kind, depth))
	}
	return fmt.Sprintf("%s %s %s", g.value(s, c.kind, depth), g.comparison(), g.literal(c.kind))
}

func (g *generator) aggregate(s scope, k kind) string {
	call := func(name string, args ...string) string {
		sql := fmt.Sprintf("%s(%s%s)", name, pick(g, "", "", "DISTINCT "), list(args))
		if !g.hive && g.percent(15) {
			sql += " FILTER (WHERE " + g.condition(s, 0) + ")"
		}
		return sql
	}
	arg := g.value(s, k, 1)
	switch roll := g.IntN(100); {
	case k == integer && roll < 20:
		return pick(g, "count(*)", "count(*)", "(count(*) + 1)")
	case k == integer && roll < 45:
		return call("count", pick(g, s...).sql)
	case k == integer && roll < 50:
		return fmt.Sprintf("count(DISTINCT %s, %s)", pick(g, s...).sql, g.column(s, text))
	case k == integer && roll < 55 && !g.hive:
		return "size(" + call(pick(g, "collect_list", "collect_set"), arg) + ")"
	case k == integer && roll < 62:
		return "coalesce(" + call("sum", arg) + ", 0)"
	case k == integer && roll < 85:
		return call("sum", arg)
	case k == decimal && roll < 70:
		return call(pick(g, "sum", "avg"), arg)
	case k == boolean && roll < 50:
		return call(pick(g, "bool_and", "bool_or"), arg)
	}
	return call(pick(g, "min", "max"), arg)
}

// window orders by every column if it counts rows, so that only equal rows tie.
func (g *generator) window(s scope, k kind, counts bool) string {
	var partition string
	if g.percent(75) {
		partition = "PARTITION BY " + pick(g, s...).sql + pick(g, " ", " ", ", "+g.value(s, text, 1)+" ")
	}
	arg := g.column(s, k)
	call := pick(g, "min", "max") + "(" + arg + ")"
	if k == integer || k == decimal {
		call = pick(g, call, "sum("+arg+")")
	}
	if k == integer && g.percent(25) {
		call = "count(" + pick(g, s...).sql + ")"
	}
	order := "ORDER BY " + g.orderBy(scope{pick(g, s...)})
	if counts {
		order = "ORDER BY " + g.orderBy(s)
	}
	frame := ""
	switch roll := g.IntN(100); {
	case k == integer && roll < 30 && counts:
		call = pick(g, "row_number()", "ntile(3)")
	case k == integer && roll < 30:
		call = pick(g, "rank()", "dense_rank()")
	case counts && roll < 60:
		call = pick(g, "lag("+arg+")", "lead("+arg+", 2)", "first_value("+arg+")")
	case counts:
		frame = " ROWS " + g.frame()
	case roll < 55:
		order = ""
	case roll < 80 && len(s.ofKind(integer)) > 0 && !g.hive:
		order, frame = "ORDER BY "+g.orderBy(scope{pick(g, s.ofKind(integer)...)}), " RANGE "+g.frame()
	}
	return fmt.Sprintf("%s OVER (%s%s%s)", call, partition, order, frame)
}

func (g *generator) frame() string {
	from := pick(g, "UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW")
	return "BETWEEN " + from + " AND " + pick(g, "CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING")
}
