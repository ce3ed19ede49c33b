package syntax

import (
	"slices"
	"strings"
)

// selectBody reads SELECT and its clauses. from is nil unless FROM came first.
func (p *parser) selectBody(start int, from Table) *Select {
	if p.seesScript() {
		p.unsupported(p.peek().Key + " ... USING")
	}
	p.expect("SELECT")
	s := &Select{Hints: p.hints(), From: from}
	if p.sees("TRANSFORM", "(") {
		switch p.token(p.closers[p.at+1] + 1).Key {
		case "USING", "ROW", "RECORDWRITER":
			p.unsupported("TRANSFORM ... USING")
		}
	}
	if p.prefixes() {
		s.Distinct = p.acceptOne("DISTINCT", "ALL") == "DISTINCT"
	}
	s.Items = commaList(p, p.item)
	if from == nil && p.accept("FROM") {
		s.From = p.from()
	}
	for p.sees("LATERAL", "VIEW") {
		s.From = p.lateralView(s.From)
	}
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.sees("GROUP", "BY") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	s.Windows = p.namedWindows()
	s.Span = p.since(start)
	return s
}

func (p *parser) hints() (hints []Hint) {
	for p.accept("/*+") {
		hints = append(hints, p.hint())
		for !p.accept("*/") {
			p.accept(",")
			hints = append(hints, p.hint())
		}
	}
	return hints
}

func (p *parser) hint() Hint {
	if !isIdent(p.peek()) {
		p.expected("the name of a hint")
	}
	name := p.ident()
	hint := Hint{Name: strings.ToUpper(name.Text)}
	if p.sees("(") {
		hint.Args = bracketedList(p, p.expr)
	}
	hint.Span = p.since(name.Start)
	return hint
}

func (p *parser) item() Item {
	start := p.start()
	item := Item{Expr: p.expr()}
	hasAs := p.accept("AS")
	switch {
	case p.sees("("):
		item.Names = p.idents()
	case p.peek().Kind == StringToken:
		p.fail("an alias is a name and not a string; put it in backquotes")
	case hasAs && p.sees("FROM") && p.startsOperand(p.at+1):
		p.expected("an alias")
	case hasAs || isIdent(p.peek()) && !p.startsClause(p.at):
		item.Names = []Ident{p.ident()}
	}
	item.Span = p.since(start)
	if item.Names != nil && !hasAs && (p.sees("(") || p.sees(".") || p.sees("AS")) {
		p.failAt(item.Names[0], "expected a comma before this, or only an alias")
	}
	return item
}

func (p *parser) namedWindows() []NamedWindow {
	if !p.accept("WINDOW") {
		return nil
	}
	return commaList(p, func() NamedWindow {
		name := p.ident()
		p.expect("AS")
		return NamedWindow{name, p.window()}
	})
}

func (p *parser) groupBy() *GroupBy {
	start := p.start()
	p.expect("GROUP", "BY")
	next := p.ahead(1)
	if p.sees("ALL") && (next.Kind == EndToken || next.Key == ")" || p.startsClause(p.at+1)) {
		p.take()
		return &GroupBy{Span: p.since(start), All: true}
	}
	itemsStart := p.start()
	g := &GroupBy{Items: commaList(p, func() Group { return p.group(p.hive && p.sees("(", ")")) })}
	allPlain := !slices.ContainsFunc(g.Items, func(item Group) bool { return item.Kind != Plain })
	switch {
	case allPlain && p.accept("WITH", "ROLLUP"):
		g.Items = []Group{{Span: p.since(itemsStart), Kind: Rollup, Groups: g.Items}}
	case allPlain && p.accept("WITH", "CUBE"):
		g.Items = []Group{{Span: p.since(itemsStart), Kind: Cube, Groups: g.Items}}
	case allPlain && p.sees("GROUPING", "SETS"):
		for _, item := range g.Items {
			g.Listed = append(g.Listed, item.Exprs...)
		}
		g.Items = []Group{p.group(false)}
	}
	g.Span = p.since(start)
	return g
}

// group reads one item of GROUP BY. With lists, brackets hold a list of keys, and otherwise they make a struct.
func (p *parser) group(lists bool) Group {
	start := p.start()
	var g Group
	switch {
	case p.sees("ROLLUP", "(") || p.sees("CUBE", "("):
		g.Kind = Cube
		if p.take().Key == "ROLLUP" {
			g.Kind = Rollup
		}
		g.Groups = bracketedList(p, func() Group { return p.groupingSet(true) })
	case p.accept("GROUPING", "SETS"):
		g.Kind = GroupingSets
		g.Groups = bracketedList(p, func() Group { return p.group(true) })
	default:
		return p.groupingSet(lists)
	}
	g.Span = p.since(start)
	return g
}

func (p *parser) groupingSet(lists bool) Group {
	start := p.start()
	if lists && p.accept("(", ")") {
		return Group{Span: p.since(start)}
	}
	exprs := []Expr{p.expr()}
	if row, ok := exprs[0].(*Row); ok && lists && row.Start == start {
		exprs = p.plainItems(row)
	}
	return Group{Span: p.since(start), Exprs: exprs}
}
