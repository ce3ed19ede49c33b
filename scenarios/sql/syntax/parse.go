package syntax

import (
	"slices"

	"github.com/skewscope/skewscope/internal/target"
)

// MaxDepth is how deeply brackets, subqueries, CASEs, types and prefix operators may be nested in each other.
const MaxDepth = 200

// Options says how to read a Source.
type Options struct {
	Target    target.Target     // empty for Spark
	Variables map[string]string // for ${name}, until a SET gives another value
}

func (o Options) variables() *variables {
	return &variables{given: o.Variables, set: map[string]string{}, hive: isHive(o.Target)}
}

// Parse reads a script. Any error is an *Error.
func Parse(src *Source, opts Options) (*Script, error) {
	script := &Script{Source: src}
	vars := opts.variables()
	for tokens, err := range Cut(src, opts.Target) {
		if err != nil {
			return nil, err
		}
		text, err := vars.expand(src, tokens)
		if err != nil {
			return nil, err
		}
		statement, err := run(src, opts, text, (*parser).statement)
		if err != nil {
			return nil, err
		}
		if set, ok := statement.(*Set); ok {
			vars.apply(set)
		}
		if statement != nil {
			script.Statements = append(script.Statements, statement)
		}
	}
	return script, nil
}

// ParseExpr reads one expression.
func ParseExpr(src *Source, opts Options) (Expr, error) { return parsePart(src, opts, (*parser).expr) }

// ParseItem reads one expression, which may have an alias.
func ParseItem(src *Source, opts Options) (Item, error) { return parsePart(src, opts, (*parser).item) }

// ParseList reads items with commas between them.
func ParseList(src *Source, opts Options) ([]Item, error) {
	return parsePart(src, opts, func(p *parser) []Item { return commaList(p, p.item) })
}

// ParseType reads a type.
func ParseType(src *Source, opts Options) (Type, error) {
	return parsePart(src, opts, (*parser).dataType)
}

func parsePart[T any](src *Source, opts Options, rule func(*parser) T) (T, error) {
	text, err := opts.variables().expand(src, slices.Collect(Tokens(src.Text, opts.Target)))
	if err != nil {
		var none T
		return none, err
	}
	return run(src, opts, text, rule)
}

// run reads the whole of a text by one rule of the grammar.
func run[T any](src *Source, opts Options, text expansion, rule func(*parser) T) (result T, err error) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	p := &parser{src: src, engine: opts.Target, hive: isHive(opts.Target), text: text, closers: map[int]int{}}
	p.readTokens()
	parsed := rule(p)
	if p.peek().Kind != EndToken {
		p.expected(p.endName())
	}
	return parsed, nil
}
