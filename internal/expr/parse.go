package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on an expression's text.
const (
	MaxLength = 64 << 10
	maxDepth  = 200
)

// Syntax is an expression that has been read but not yet tied to columns.
type Syntax struct {
	op   string // an operator or keyword in capitals, a function in lower case, or a kind of leaf
	text string
	args []*Syntax
}

const (
	nameLeaf   = "<name>"
	numberLeaf = "<number>"
	stringLeaf = "<string>"
)

func node(op string, args ...*Syntax) *Syntax { return &Syntax{op: op, args: args} }

// Parse reads the part of SQL's expression grammar that Spark and Hive share.
func Parse(source string) (*Syntax, error) {
	if len(source) > MaxLength {
		return nil, fmt.Errorf("an expression is longer than the limit of %d bytes", MaxLength)
	}
	tokens, err := lex(source)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens}
	s := p.or()
	if p.peek().kind != endToken {
		p.fail("the end")
	}
	return s, p.err
}

// Conjuncts splits a condition at its outermost ANDs.
func (s *Syntax) Conjuncts() []*Syntax {
	if s.op != "AND" {
		return []*Syntax{s}
	}
	return append(s.args[0].Conjuncts(), s.args[1].Conjuncts()...)
}

// parser keeps its first error and then sees only the end, so that no rule has to check for one.
type parser struct {
	tokens []token
	depth  int
	err    error
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) stop(err error) *Syntax {
	if p.err == nil {
		p.err = err
	}
	p.tokens = []token{{}}
	return node("NULL")
}

func (p *parser) fail(want string) *Syntax {
	if p.peek().kind == endToken {
		return p.stop(fmt.Errorf("expected %s at the end", want))
	}
	return p.stop(fmt.Errorf("expected %s before %q", want, p.peek().text))
}

// accept takes the next token if it is one of the keywords or symbols, and returns which.
func (p *parser) accept(options ...string) string {
	t := p.peek()
	word := strings.ToUpper(t.text)
	if t.kind != wordToken && t.kind != symbolToken || !slices.Contains(options, word) {
		return ""
	}
	p.next()
	return word
}

func (p *parser) expect(word string) {
	if p.accept(word) == "" {
		p.fail(word)
	}
}

func (p *parser) chain(operand func() *Syntax, ops ...string) *Syntax {
	s := operand()
	for op := p.accept(ops...); op != ""; op = p.accept(ops...) {
		s = node(op, s, operand())
	}
	return s
}

func (p *parser) nested(rule func() *Syntax) *Syntax {
	if p.depth++; p.depth > maxDepth {
		return p.stop(errors.New("the expression is nested too deeply"))
	}
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) or() *Syntax      { return p.chain(p.and, "OR") }
func (p *parser) and() *Syntax     { return p.chain(p.not, "AND") }
func (p *parser) sum() *Syntax     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *Syntax { return p.chain(p.signed, "*", "/", "%") }

func (p *parser) not() *Syntax {
	if p.accept("NOT") != "" {
		return node("NOT", p.nested(p.not))
	}
	return p.predicate()
}

func (p *parser) predicate() *Syntax {
	s := p.sum()
	switch op := p.accept("=", "==", "<>", "!=", "<", "<=", ">", ">="); op {
	case "":
	case "==":
		return node("=", s, p.sum())
	case "!=":
		return node("<>", s, p.sum())
	default:
		return node(op, s, p.sum())
	}
	is, negated := p.accept("IS") != "", p.accept("NOT") != ""
	switch {
	case is:
		p.expect("NULL")
		s = node("ISNULL", s)
	case p.accept("IN") != "":
		p.expect("(")
		s = node("IN", append([]*Syntax{s}, p.arguments()...)...)
	case p.accept("LIKE") != "":
		s = node("LIKE", s, p.sum())
	case p.accept("BETWEEN") != "":
		low := p.sum()
		p.expect("AND")
		s = node("BETWEEN", s, low, p.sum())
	case negated:
		return p.fail("IN, LIKE or BETWEEN")
	}
	if negated {
		return node("NOT", s)
	}
	return s
}

func (p *parser) arguments() []*Syntax {
	if p.accept(")") != "" {
		return nil
	}
	args := []*Syntax{p.nested(p.or)}
	for p.accept(",") != "" {
		args = append(args, p.nested(p.or))
	}
	p.expect(")")
	return args
}

func (p *parser) signed() *Syntax {
	if p.accept("-") == "" {
		return p.primary()
	}
	if p.peek().kind == numberToken {
		return &Syntax{op: numberLeaf, text: "-" + p.next().text}
	}
	return node("-", &Syntax{op: numberLeaf, text: "0"}, p.nested(p.signed))
}

func (p *parser) primary() *Syntax {
	switch word := p.accept("(", "NULL", "TRUE", "FALSE", "CASE"); word {
	case "":
	case "(":
		s := p.nested(p.or)
		p.expect(")")
		return s
	case "CASE":
		p.expect("WHEN")
		return p.nested(p.cases)
	default:
		return node(word)
	}
	switch p.peek().kind {
	case numberToken:
		return &Syntax{op: numberLeaf, text: p.next().text}
	case stringToken, dateToken:
		return &Syntax{op: stringLeaf, text: p.next().text}
	case wordToken, quotedNameToken:
		return p.named(p.next())
	default:
		return p.fail("a column or a value")
	}
}

func (p *parser) cases() *Syntax {
	cond := p.or()
	p.expect("THEN")
	then, otherwise := p.or(), node("NULL")
	if p.accept("WHEN") != "" {
		return node("if", cond, then, p.nested(p.cases))
	}
	if p.accept("ELSE") != "" {
		otherwise = p.or()
	}
	p.expect("END")
	return node("if", cond, then, otherwise)
}

// named reads what starts with a name: a typed constant, a call or a column.
func (p *parser) named(first token) *Syntax {
	name := strings.ToLower(first.text)
	switch {
	case (name == "date" || name == "timestamp") && p.peek().kind == stringToken:
		return &Syntax{op: "cast", text: name, args: []*Syntax{p.primary()}}
	case p.accept("(") == "":
	case name == "cast" || name == "try_cast":
		return p.cast(name)
	default:
		return node(name, p.arguments()...)
	}
	s := &Syntax{op: nameLeaf, text: first.text}
	for p.accept(".") != "" {
		if kind := p.peek().kind; kind != wordToken && kind != quotedNameToken {
			return p.fail("a field's name")
		}
		s.text += "." + p.next().text
	}
	return s
}

func (p *parser) cast(name string) *Syntax {
	s := node(name, p.nested(p.or))
	p.expect("AS")
	if s.text = p.next().text; p.accept("(") != "" {
		var sizes []string
		for _, size := range p.arguments() {
			sizes = append(sizes, size.text)
		}
		s.text += "(" + strings.Join(sizes, ",") + ")"
	}
	p.expect(")")
	return s
}
