package syntax

import (
	"cmp"
	"unicode/utf8"
)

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
	negated := p.sees("!") || p.sees("NOT")
	if !negated && p.hive {
		return p.hiveEquality()
	}
	if !negated {
		return p.predicate()
	}
	start := p.take().Start
	p.nest()
	defer p.unnest()
	arg := p.negation()
	return &Unary{p.since(start), "NOT", arg}
}

// hiveEquality reads = and its kin, which Hive binds more loosely than IN, LIKE, BETWEEN and the other comparisons.
func (p *parser) hiveEquality() Expr {
	start := p.start()
	left := p.predicate()
	for op := p.operator(); op == "=" || op == "<>" || op == "<=>"; op = p.operator() {
		p.take()
		right := p.predicate()
		left = &Binary{p.since(start), op, left, right}
	}
	return left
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
	case p.sees("<") || p.sees("<=") || p.sees(">") || p.sees(">="): // Only in Hive, where value leaves these.
		op := p.take().Key
		right := p.value()
		return &Binary{p.since(start), op, arg, right}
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

// value reads an operand of a predicate.
func (p *parser) value() Expr {
	if p.hive {
		return p.binary(bitOrLevel)
	}
	return p.binary(compareLevel)
}

// operator is the next token's key, in the usual spelling if it is an operator that has several.
func (p *parser) operator() string { return cmp.Or(synonyms[p.peek().Key], p.peek().Key) }

// binary reads operators of a level or tighter.
func (p *parser) binary(lowest int) Expr {
	start := p.start()
	left := p.unary()
	if p.hive && p.ahead(1).Key != "DISTINCT" && p.ahead(2).Key != "DISTINCT" && p.accept("IS") {
		left = p.is(start, left) // Hive reads a + b IS NULL as a + (b IS NULL).
	}
	for {
		op := p.operator()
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
			index := p.expr()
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
