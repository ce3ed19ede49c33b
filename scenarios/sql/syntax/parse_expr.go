package syntax

import "unicode/utf8"

// The levels of precedence, loosest first.
const (
	lambdaLevel = iota
	orLevel
	andLevel
	notLevel
	predicateLevel
	compareLevel
	bitOrLevel
	xorLevel
	bitAndLevel
	shiftLevel // and Hive's ||
	addLevel
	multiplyLevel
	hiveXorLevel
	unaryLevel
	primaryLevel
)

var (
	sparkLevels = map[string]int{
		"=": compareLevel, "<>": compareLevel, "<": compareLevel, "<=": compareLevel, ">": compareLevel, ">=": compareLevel,
		"<=>": compareLevel, "|": bitOrLevel, "^": xorLevel, "&": bitAndLevel, "<<": shiftLevel, ">>": shiftLevel,
		">>>": shiftLevel, "+": addLevel, "-": addLevel, "||": addLevel,
		"*": multiplyLevel, "/": multiplyLevel, "%": multiplyLevel, "DIV": multiplyLevel,
	}
	hiveLevels = map[string]int{"||": shiftLevel, "^": hiveXorLevel}
	synonyms   = map[string]string{"==": "=", "!=": "<>", "!<": ">=", "!>": "<="}
)

// operatorLevel is 0 for what is not a binary operator.
func operatorLevel(op string, hive bool) int {
	if hive && hiveLevels[op] != 0 {
		return hiveLevels[op]
	}
	return sparkLevels[op]
}

func (p *parser) expr() Expr { return p.logic("OR", p.conjunction) }

func (p *parser) exprs() []Expr { return commaList(p, p.expr) }

func (p *parser) conjunction() Expr { return p.logic("AND", p.negation) }

func (p *parser) logic(op string, operand func() Expr) Expr {
	start := p.start()
	first := operand()
	if !p.sees(op) {
		return first
	}
	args := []Expr{first}
	for p.accept(op) {
		args = append(args, operand())
	}
	return &Logic{p.since(start), op, args}
}

func (p *parser) negation() Expr {
	if !p.sees("!") && !p.sees("NOT") {
		return p.predicate()
	}
	start := p.take().Start
	p.nest()
	defer p.unnest()
	arg := p.negation()
	return &Unary{p.since(start), "NOT", arg}
}

var predicateWords = wordSet("BETWEEN IN LIKE ILIKE RLIKE REGEXP")

func (p *parser) predicate() Expr {
	start := p.start()
	arg := p.value()
	if p.accept("IS") {
		return p.is(start, arg)
	}
	not := predicateWords[p.ahead(1).Key] && p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		high := p.value()
		return &Between{p.since(start), arg, low, high, not}
	case p.accept("IN"):
		in := &In{Arg: arg, Not: not}
		if p.seesSubquery() {
			in.Query = bracketed(p, p.query)
		} else {
			in.List = bracketedList(p, p.expr)
		}
		in.Span = p.since(start)
		return in
	case predicateWords[p.peek().Key]:
		return p.like(start, arg, not)
	}
	return arg
}

func (p *parser) is(start int, arg Expr) Expr {
	not := p.accept("NOT")
	what := p.expectOne("NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT")
	if what != "DISTINCT" {
		return &Is{p.since(start), arg, not, what}
	}
	p.expect("FROM")
	other := p.value()
	same := &Binary{p.since(start), "<=>", arg, other}
	if not {
		return same
	}
	return &Unary{same.Span, "NOT", same}
}

func (p *parser) like(start int, arg Expr, not bool) Expr {
	like := &Like{Op: p.take().Key, Arg: arg, Not: not}
	if like.Op == "REGEXP" {
		like.Op = "RLIKE"
	}
	if like.Op != "RLIKE" && p.ahead(1).Key == "(" {
		like.Quantifier = p.acceptOne("ANY", "SOME", "ALL")
	}
	if like.Quantifier == "SOME" {
		like.Quantifier = "ANY"
	}
	if like.Quantifier != "" {
		like.Patterns = bracketedList(p, p.expr)
	} else {
		like.Patterns = []Expr{p.value()}
	}
	if like.Op != "RLIKE" && like.Quantifier == "" && p.ahead(1).Kind == StringToken && p.accept("ESCAPE") {
		at := p.peek()
		like.Escape = p.stringValue()
		if utf8.RuneCountInString(like.Escape) != 1 {
			p.failAt(at, "ESCAPE takes one character")
		}
	}
	like.Span = p.since(start)
	return like
}

// value reads an expression that has no AND, OR, NOT or predicate outside brackets.
func (p *parser) value() Expr { return p.binary(compareLevel) }

// binary reads operators of a level or tighter.
func (p *parser) binary(lowest int) Expr {
	start := p.start()
	left := p.unary()
	for {
		op := p.peek().Key
		if usual, ok := synonyms[op]; ok {
			op = usual
		}
		level := operatorLevel(op, p.hive)
		if level < lowest {
			return left
		}
		p.take()
		right := p.binary(level + 1)
		left = &Binary{p.since(start), op, left, right}
	}
}

func (p *parser) unary() Expr {
	isSign := p.sees("-") && p.ahead(1).Kind == NumberToken
	if isSign || !p.sees("-") && !p.sees("+") && !p.sees("~") {
		return p.postfix()
	}
	op := p.take()
	p.nest()
	defer p.unnest()
	arg := p.unary()
	return &Unary{p.since(op.Start), op.Key, arg}
}

func (p *parser) postfix() Expr {
	start := p.start()
	e := p.primary()
	for {
		switch {
		case p.accept("["):
			p.nest()
			index := p.value()
			p.unnest()
			p.expect("]")
			e = &Index{p.since(start), e, index}
		case p.accept("."):
			field := p.ident()
			e = &Member{p.since(start), e, field.Text}
		case p.accept("::"):
			to := p.dataType()
			e = &Cast{Span: p.since(start), Arg: e, To: to}
		case p.sees("COLLATE") && p.startsOperand(p.at+1):
			p.take()
			collation := p.ident()
			e = &Collate{p.since(start), e, collation.Text}
		default:
			return e
		}
	}
}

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
	if p.hive && intervalUnit(p.peek()) != "" {
		p.unsupported("an interval whose length is an expression")
	}
	if len(items) > 1 {
		return &Row{p.since(start), items}
	}
	if named, ok := items[0].(*Named); ok {
		p.failAt(Span{named.Arg.Pos().End, named.End}, "one value in brackets cannot have an alias; is an operator or a comma missing?")
	}
	return items[0]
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
