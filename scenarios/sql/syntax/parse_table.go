package syntax

import "github.com/skewscope/skewscope/internal/target"

// from reads what follows FROM. A comma binds as tightly as JOIN does, in both engines.
func (p *parser) from() Table {
	start := p.start()
	table := p.joins(start, p.tablePrimary())
	for p.sees(",") {
		comma := p.take()
		right := p.tablePrimary()
		join := &Join{Span: p.since(start), OpSpan: comma.Span, How: target.Inner, Comma: true, Left: table, Right: right}
		table = p.joins(start, join)
	}
	for p.sees("LATERAL", "VIEW") {
		table = p.lateralView(table)
	}
	return table
}

// joins reads on from a first table. Only Hive lets a join follow LATERAL VIEW.
func (p *parser) joins(start int, left Table) Table {
	for {
		left = p.hiveLateralViews(left)
		join := p.joinOperator()
		if join == nil {
			return left
		}
		join.Left, join.Right = left, p.hiveLateralViews(p.tablePrimary())
		join.Span = p.since(start)
		if !join.Natural {
			p.joinCondition(join)
		}
		left = join
	}
}

func (p *parser) hiveLateralViews(table Table) Table {
	for p.hive && p.sees("LATERAL", "VIEW") {
		table = p.lateralView(table)
	}
	return table
}

func (p *parser) joinCondition(join *Join) {
	if p.accept("ON") {
		join.On = p.expr()
	} else if p.accept("USING") {
		join.Using = p.idents()
	}
	join.End = p.end
}

var joinTypes = map[string]target.How{
	"INNER": target.Inner, "CROSS": target.Inner, "LEFT": target.Left, "RIGHT": target.Right, "FULL": target.Full,
	"SEMI": target.Semi, "ANTI": target.Anti,
}

// joinOperator returns nil if no join is next.
func (p *parser) joinOperator() *Join {
	start := p.start()
	join := &Join{How: target.Inner, Natural: p.accept("NATURAL"), Cross: p.sees("CROSS")}
	if p.sees("LEFT", "SEMI") || p.sees("LEFT", "ANTI") {
		p.take()
	}
	if how, ok := joinTypes[p.peek().Key]; ok {
		p.take()
		join.How = how
	} else if !join.Natural && !p.sees("JOIN") {
		return nil
	}
	if join.How == target.Left || join.How == target.Right || join.How == target.Full {
		p.accept("OUTER")
	}
	p.expect("JOIN")
	join.OpSpan = p.since(start)
	if join.Natural && (join.Cross || !join.How.Pairs()) {
		p.failAt(join.OpSpan, "a cross, semi or anti join cannot be NATURAL")
	}
	return join
}

func (p *parser) tablePrimary() Table {
	start := p.start()
	lateral := !p.sees("LATERAL", "VIEW") && p.accept("LATERAL")
	var table Table
	switch {
	case p.seesSubquery():
		query := bracketed(p, p.query)
		table = &Derived{p.since(start), query, lateral}
	case p.sees("("):
		table = bracketed(p, func() Table { return p.joins(p.start(), p.tablePrimary()) })
	case p.sees("VALUES") && (p.ahead(1).Key == "-" || p.startsOperand(p.at+1)):
		return p.aliased(start, derivedValues(p.values()))
	case !isIdent(p.peek()) || p.startsClause(p.at) && p.startsOperand(p.at+1):
		p.expected("a table")
	default:
		table = p.namedTable(start, lateral)
	}
	if _, isCall := table.(*TableCall); lateral && !isCall && !isDerived(table) {
		p.failAt(p.since(start), "LATERAL takes a subquery or a function")
	}
	if p.sees("TABLESAMPLE", "(") {
		table = p.sample(start, table)
	}
	return p.aliased(start, table)
}

func isDerived(t Table) bool {
	_, ok := t.(*Derived)
	return ok
}

func (p *parser) namedTable(start int, lateral bool) Table {
	name := p.name()
	if p.sees("(") {
		call := p.tableCall(name)
		return &TableCall{p.since(start), call, lateral}
	}
	for n := range 2 {
		if (n == 0 || p.sees("FOR")) && p.ahead(n+1).Key == "AS" && p.ahead(n+2).Key == "OF" {
			p.unsupported("time travel (AS OF)")
		}
	}
	if p.sees("WITH", "(") {
		p.unsupported("a table with options (WITH)")
	}
	return &TableName{name}
}

func (p *parser) tableCall(name Name) *Call {
	if p.sees("(", "TABLE") && p.startsOperand(p.at+2) {
		p.unsupportedAt(p.ahead(1), "a table as an argument")
	}
	call := &Call{Name: functionName(name)}
	if !p.accept("(", ")") {
		call.Args = bracketedList(p, p.expr)
	}
	call.Span = p.since(name.Start)
	return call
}

// seesTableAlias reports whether an alias without AS is next.
func (p *parser) seesTableAlias() bool {
	return isIdent(p.peek()) && !joinWords[p.peek().Key] && !p.startsClause(p.at) && !p.seesScript()
}

func (p *parser) aliased(start int, table Table) Table {
	if p.sees("OUTER", "JOIN") {
		p.fail("OUTER JOIN needs LEFT, RIGHT or FULL before it")
	}
	if !p.accept("AS") && !p.seesTableAlias() {
		return table
	}
	if joinWords[p.peek().Key] {
		p.expected("an alias")
	}
	aliased := &Aliased{Table: table, Name: p.ident()}
	if p.sees("(") {
		aliased.Columns = p.idents()
	}
	aliased.Span = p.since(start)
	return aliased
}

func (p *parser) sample(start int, table Table) Table {
	p.take()
	s := bracketed(p, p.sampleMethod)
	if p.sees("REPEATABLE", "(") {
		p.take()
		s.Seed = bracketed(p, p.expr)
	}
	s.Span, s.Table = p.since(start), table
	return s
}

func (p *parser) sampleMethod() *Sampled {
	s := &Sampled{}
	if p.accept("BUCKET") {
		s.Bucket = p.integer()
		p.expect("OUT", "OF")
		at := p.peek()
		s.Buckets = p.integer()
		if s.Buckets == 0 || s.Bucket > s.Buckets {
			p.failAt(at, "there is no bucket %d out of %d", s.Bucket, s.Buckets)
		}
		if p.accept("ON") {
			s.On = p.exprs()
		}
		return s
	}
	if p.peek().Kind == WordToken && isDigit(p.peek().Text[0]) {
		p.unsupported("TABLESAMPLE by bytes")
	}
	size := p.expr()
	if p.expectOne("PERCENT", "ROWS") == "PERCENT" {
		s.Percent = size
	} else {
		s.Rows = size
	}
	return s
}

func (p *parser) lateralView(table Table) Table {
	if table == nil {
		p.unsupported("LATERAL VIEW without FROM")
	}
	p.expect("LATERAL", "VIEW")
	view := &LateralView{Table: table, Outer: p.accept("OUTER")}
	view.Call = p.tableCall(p.name())
	view.Name = p.ident() // Where the alias is left out, Spark too reads AS as one.
	if p.accept("AS") || p.seesTableAlias() {
		view.Columns = commaList(p, p.ident)
	}
	view.Span = p.since(table.Pos().Start)
	return view
}
