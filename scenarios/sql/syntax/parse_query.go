package syntax

import "github.com/skewscope/skewscope/internal/text"

func (p *parser) query() *Query {
	start := p.start()
	return p.queryAfter(start, p.with())
}

func (p *parser) with() []CTE {
	if p.sees("WITH", "RECURSIVE") && p.ahead(2).Key != "AS" && p.ahead(2).Key != "(" {
		p.unsupported("WITH RECURSIVE")
	}
	if !p.accept("WITH") {
		return nil
	}
	return commaList(p, p.cte)
}

func (p *parser) cte() CTE {
	if p.sees("SELECT") && p.ahead(1).Key != "AS" && p.tokens[p.at-1].Key == "," {
		p.failAt(p.tokens[p.at-1], "this comma has nothing after it; remove the trailing comma before SELECT")
	}
	cte := CTE{Name: p.ident()}
	if p.sees("(") && !p.holdsQuery(p.at) {
		cte.Columns = p.idents()
	}
	if !p.sees("(") {
		p.expect("AS")
	}
	cte.Query = bracketed(p, p.query)
	cte.Span = p.since(cte.Name.Start)
	return cte
}

// queryAfter reads the rest of a query whose WITH has been read.
func (p *parser) queryAfter(start int, with []CTE) *Query {
	bodyStart := p.start()
	return p.finishQuery(start, with, p.setOperations(bodyStart, p.queryPrimary()))
}

// finishQuery reads the clauses that come after a body.
func (p *parser) finishQuery(start int, with []CTE, body Body) *Query {
	q := &Query{With: with, Body: body}
	first := p.peek()
	if p.accept("ORDER", "BY") {
		q.OrderBy = commaList(p, p.sortItem)
	}
	if p.accept("CLUSTER", "BY") {
		q.ClusterBy = p.keys()
	}
	if p.accept("DISTRIBUTE", "BY") {
		q.DistributeBy = p.keys()
	}
	if p.accept("SORT", "BY") {
		q.SortBy = commaList(p, p.sortItem)
	}
	partial := q.DistributeBy != nil || q.SortBy != nil
	if q.OrderBy != nil && (partial || q.ClusterBy != nil) || q.ClusterBy != nil && partial {
		p.failAt(first, "of ORDER BY, CLUSTER BY, DISTRIBUTE BY and SORT BY, only the last two go together")
	}
	if s, ok := body.(*Select); ok {
		s.Windows = append(s.Windows, p.namedWindows()...)
	}
	p.limit(q)
	q.Span = p.since(start)
	if inner, ok := body.(*Query); ok && q.bare() {
		return inner
	}
	return q
}

func (p *parser) limit(q *Query) {
	if p.accept("LIMIT") && !p.accept("ALL") {
		q.Limit = p.expr()
		if p.hive && p.accept(",") {
			q.Offset, q.Limit = q.Limit, p.expr()
			return
		}
	}
	if p.accept("OFFSET") {
		q.Offset = p.expr()
	}
}

// bare reports whether a query is only its body.
func (q *Query) bare() bool {
	lists := len(q.With) + len(q.OrderBy) + len(q.SortBy) + len(q.DistributeBy) + len(q.ClusterBy)
	return lists == 0 && q.Limit == nil && q.Offset == nil
}

// setOperations reads on from a first operand. INTERSECT binds tighter than the others in Spark, but not in Hive.
func (p *parser) setOperations(start int, left Body) Body {
	for setOperators[p.peek().Key] {
		op := p.setOperator()
		rightStart := p.start()
		right := p.queryPrimary()
		for !p.hive && op.Op != "INTERSECT" && p.sees("INTERSECT") {
			inner := p.setOperator()
			inner.Left, inner.Right = right, p.queryPrimary()
			inner.Span = p.since(rightStart)
			right = inner
		}
		op.Span, op.Left, op.Right = p.since(start), left, right
		left = op
	}
	return left
}

func (p *parser) setOperator() *SetOp {
	word := p.take()
	op := &SetOp{Op: word.Key, All: p.acceptOne("ALL", "DISTINCT") == "ALL"}
	if op.Op == "MINUS" {
		op.Op = "EXCEPT"
	}
	op.OpSpan = p.since(word.Start)
	return op
}

func (p *parser) queryPrimary() Body {
	start := p.start()
	switch {
	case p.sees("SELECT"):
		return p.selectBody(start, nil)
	case p.accept("FROM"):
		return p.fromFirst(start, p.from())
	case p.accept("TABLE"):
		table := &TableName{p.name()}
		return selectAll(p.since(start), table)
	case p.sees("VALUES"):
		values := p.values()
		if table, ok := p.aliased(start, derivedValues(values)).(*Aliased); ok {
			return selectAll(table.Span, table)
		}
		return values
	case p.seesScript():
		p.unsupported(p.peek().Key + " ... USING")
	case !p.sees("("):
		p.expected("a query, such as SELECT")
	}
	q := bracketed(p, p.query)
	if q.bare() {
		return q.Body
	}
	return q
}

// fromFirst reads what follows a FROM clause that starts a query.
func (p *parser) fromFirst(start int, from Table) Body {
	if p.sees("SELECT") || p.hive || p.seesScript() {
		return p.selectBody(start, from)
	}
	return selectAll(p.since(start), from)
}

// seesScript reports whether MAP or REDUCE starts a query that pipes its rows through a program.
func (p *parser) seesScript() bool {
	return (p.sees("MAP") || p.sees("REDUCE")) && p.startsOperand(p.at+1) && !joinWords[p.ahead(1).Key] && !p.startsClause(p.at+1)
}

func selectAll(at Span, from Table) *Select {
	return &Select{Span: at, Items: []Item{{Span: at, Expr: &Star{Span: at}}}, From: from}
}

func (p *parser) values() *Values {
	start := p.take().Start
	rows := [][]Expr{p.valuesRow()}
	for p.accept(",") {
		rowStart := p.start()
		row := p.valuesRow()
		if len(row) != len(rows[0]) {
			p.failAt(p.since(rowStart), "this row has %s, and the first has %d", text.Plural(len(row), "value"), len(rows[0]))
		}
		rows = append(rows, row)
	}
	return &Values{p.since(start), rows}
}

func (p *parser) valuesRow() []Expr {
	e := p.expr()
	row, ok := e.(*Row)
	if !ok {
		return []Expr{e}
	}
	for i, item := range row.Items {
		if named, ok := item.(*Named); ok {
			row.Items[i] = named.Arg // Spark ignores these aliases.
		}
	}
	return row.Items
}

func derivedValues(v *Values) Table {
	return &Derived{Span: v.Span, Query: &Query{Span: v.Span, Body: v}}
}
