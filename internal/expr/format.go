package expr

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// A Style is the parts of SQL that differ between engines.
type Style struct {
	Column  func(batch.Field) string
	Literal func(batch.Value) string
	Cast    func(arg string, to batch.Type, try bool) string
	Random  func(args []string) string
	// Macro writes a call. If it is nil, the body is written in the call's place.
	Macro func(m Macro, args []string) string
}

// String writes e for people to read.
func String(e Expr) string {
	return Style{
		Column:  func(f batch.Field) string { return f.Name },
		Literal: batch.Value.Label,
		Cast:    func(arg string, to batch.Type, _ bool) string { return fmt.Sprintf("CAST(%s AS %s)", arg, to) },
		Random:  func(args []string) string { return "random(" + strings.Join(args, ", ") + ")" },
	}.Format(e)
}

// Operand is Format, in brackets where an operator next to it could change its meaning.
func (s Style) Operand(e Expr) string {
	switch e := e.(type) {
	case Compare, Arith, Logic, Not, IsNull, In, Like:
		return "(" + s.Format(e) + ")"
	case Macro:
		if s.Macro == nil {
			return s.inside(e).Operand(e.Body)
		}
	default:
	}
	return s.Format(e)
}

// Term is Format for one of several conditions joined by AND or OR.
func (s Style) Term(e Expr) string {
	switch e.(type) {
	case Compare, Not, IsNull, Like:
		return s.Format(e)
	default:
		if in, ok := e.(In); ok && len(in.Args) == 1 {
			return s.Format(e)
		}
		return s.Operand(e)
	}
}

func (s Style) inside(m Macro) Style {
	inner := s
	inner.Column = func(f batch.Field) string { return s.Operand(m.Args[batch.Positions(m.Params, []batch.Field{f})[0]]) }
	return inner
}

func (s Style) all(exprs []Expr, format func(Expr) string) []string {
	parts := make([]string, len(exprs))
	for i, e := range exprs {
		parts[i] = format(e)
	}
	return parts
}

// Format writes e as SQL.
func (s Style) Format(e Expr) string {
	switch e := e.(type) {
	case ColumnRef:
		return s.Column(e.Field)
	case Literal:
		return s.Literal(e.Value)
	case Cast:
		return s.Cast(s.Format(e.Arg), e.To, e.Try)
	case Compare:
		return s.Operand(e.Left) + " " + e.Op + " " + s.Operand(e.Right)
	case Arith:
		return s.Operand(e.Left) + " " + e.Op + " " + s.Operand(e.Right)
	case Logic:
		return strings.Join(s.all(e.Args, s.Term), " "+e.Op+" ")
	case Not:
		if test, ok := e.Arg.(IsNull); ok {
			return s.Operand(test.Arg) + " IS NOT NULL"
		}
		return "NOT " + s.Operand(e.Arg)
	case IsNull:
		return s.Operand(e.Arg) + " IS NULL"
	case In:
		return s.in(e)
	case Like:
		return s.Operand(e.Arg) + " LIKE " + s.Literal(batch.Str(e.Pattern))
	case If:
		out := "CASE"
		var last Expr = e
		for branch, ok := e, true; ok; branch, ok = last.(If) {
			out, last = out+" WHEN "+s.Format(branch.Cond)+" THEN "+s.Format(branch.Then), branch.Else
		}
		return out + " ELSE " + s.Format(last) + " END"
	case Bucket:
		return fmt.Sprintf("pmod(hash(%s), %d)", strings.Join(s.all(e.Args, s.Format), ", "), e.N)
	case Random:
		return s.Random(s.all(e.Args, s.Format))
	case Band:
		out := "CASE"
		for i := len(e.Bounds); i > 0; i-- {
			out += fmt.Sprintf(" WHEN %s >= %s THEN %d", s.Operand(e.Arg), s.Literal(e.Bounds[i-1]), i)
		}
		return out + " ELSE 0 END"
	case Call:
		return e.Func.Name + "(" + strings.Join(s.all(e.Args, s.Format), ", ") + ")"
	case Unknown:
		return e.Name + "(" + strings.Join(s.all(e.Args, s.Format), ", ") + ")"
	case Macro:
		if s.Macro == nil {
			return s.inside(e).Format(e.Body)
		}
		return s.Macro(e, s.all(e.Args, s.Format))
	}
	panic(fmt.Sprintf("expr: unknown expression %T", e))
}

// in spells a composite key out, because the engines compare rows that hold NULL differently.
func (s Style) in(e In) string {
	keys := make([]string, len(e.Keys))
	for k, key := range e.Keys {
		if len(key) == 1 {
			keys[k] = s.Literal(key[0])
			continue
		}
		tests := make([]Expr, len(key))
		for i, x := range key {
			tests[i] = Compare{"=", e.Args[i], Literal{x}}
		}
		keys[k] = s.Operand(And(tests...))
	}
	if len(e.Args) == 1 {
		return s.Operand(e.Args[0]) + " IN (" + strings.Join(keys, ", ") + ")"
	}
	return strings.Join(keys, " OR ")
}
