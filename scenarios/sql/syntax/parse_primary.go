package syntax

import "github.com/skewscope/skewscope/internal/text"

func (p *parser) primary() Expr {
	if constant := p.constant(); constant != nil {
		return constant
	}
	start := p.start()
	switch {
	case p.accept("*"):
		return p.star(start, nil)
	case p.seesSubquery():
		query := bracketed(p, p.query)
		return &Subquery{p.since(start), query}
	case p.sees("(") && p.token(p.closers[p.at]+1).Key == "->":
		return p.lambda(start, p.idents())
	case p.sees("("):
		return p.row()
	case !isIdent(p.peek()) || p.lacksOperand():
		p.missingOperand()
	case p.ahead(1).Key == "->":
		return p.lambda(start, []Ident{p.ident()})
	case p.sees("CASE") && (p.prefixes() || p.ahead(1).Key == "WHEN"):
		return p.caseWhen()
	case p.sees("EXISTS") && p.holdsQuery(p.at+1):
		p.take()
		query := bracketed(p, p.query)
		return &Exists{p.since(start), query}
	case p.sees("CAST", "(") || p.sees("TRY_CAST", "("):
		return p.cast()
	}
	return p.columnOrCall()
}

// lacksOperand reports whether the next word is a keyword, although it stands where a column of that name could.
func (p *parser) lacksOperand() bool {
	key := p.peek().Key
	isCall := (key == "AND" || key == "OR") && p.ahead(1).Key == "(" && p.ahead(1).Start == p.peek().End
	return beforeOperand[key] && p.startsOperand(p.at+1) && !isCall || beforeBy[key] && p.startsClause(p.at) || key == "NOT"
}

func (p *parser) missingOperand() {
	if p.at > 0 && p.tokens[p.at-1].Key == "," && (p.sees(")") || p.startsClause(p.at)) {
		p.failAt(p.tokens[p.at-1], "this comma has nothing after it; remove the trailing comma before %s", p.peek().Key)
	}
	if p.sees("SELECT") {
		p.fail("expected an expression, found SELECT; a subquery needs brackets of its own")
	}
	p.expected("an expression")
}

func (p *parser) star(start int, qualifier []string) Expr {
	star := &Star{Qualifier: qualifier}
	if p.sees("EXCEPT", "(") && !p.holdsQuery(p.at+1) {
		p.take()
		star.Except = bracketedList(p, p.name)
	}
	star.Span = p.since(start)
	return star
}

func (p *parser) lambda(start int, params []Ident) Expr {
	p.expect("->")
	p.nest()
	defer p.unnest()
	body := p.expr()
	return &Lambda{p.since(start), params, body}
}

// row reads several values in brackets, or brackets that only group.
func (p *parser) row() Expr {
	start := p.start()
	items := bracketedList(p, p.namedExpr)
	if p.hive && isRangeUnit(p.peek()) {
		p.computedInterval()
	}
	if len(items) > 1 {
		return &Row{p.since(start), items}
	}
	return p.plainItems(&Row{Items: items})[0]
}

// plainItems gives what is in brackets that make no struct.
func (p *parser) plainItems(row *Row) []Expr {
	for _, item := range row.Items {
		if named, ok := item.(*Named); ok {
			p.failAt(named, "this value cannot have the alias %s; is an operator or a comma missing?", text.Short(named.Name, 40))
		}
	}
	return row.Items
}

func (p *parser) namedExpr() Expr {
	start := p.start()
	e := p.expr()
	bare := isIdent(p.peek()) && (p.ahead(1).Key == "," || p.ahead(1).Key == ")")
	if !bare && !p.accept("AS") {
		return e
	}
	name := p.ident()
	return &Named{p.since(start), e, name.Text}
}

func (p *parser) caseWhen() Expr {
	start := p.take().Start
	p.nest()
	defer p.unnest()
	c := &Case{}
	if !p.sees("WHEN") {
		c.Operand = p.expr()
	}
	p.expect("WHEN")
	next := "WHEN"
	for next == "WHEN" {
		cond := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, When{cond, p.expr()})
		next = p.expectOne("WHEN", "ELSE", "END")
	}
	if next == "ELSE" {
		c.Else = p.expr()
		p.expect("END")
	}
	c.Span = p.since(start)
	return c
}

func (p *parser) cast() Expr {
	word := p.take()
	cast := bracketed(p, func() *Cast {
		arg := p.expr()
		p.expect("AS")
		return &Cast{Arg: arg, To: p.dataType(), Try: word.Key == "TRY_CAST"}
	})
	cast.Span = p.since(word.Start)
	return cast
}

func (p *parser) columnOrCall() Expr {
	start := p.start()
	if p.sees("IDENTIFIER", "(") {
		p.unsupported("IDENTIFIER with anything but a constant")
	}
	parts := []string{p.ident().Text}
	for p.accept(".") {
		if p.accept("*") {
			return p.star(start, parts)
		}
		parts = append(parts, p.ident().Text)
	}
	name := Name{p.since(start), parts}
	if p.sees("(") {
		return p.call(name)
	}
	return &Column{name}
}
