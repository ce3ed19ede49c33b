package sql

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/expr/function"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// checkExpressions fails if the plan has an expression that the dialect's engine lacks, or gives another type.
func (w *writer) checkExpressions() (err error) {
	if For(w.Target) == w.Dialect {
		return nil
	}
	session := expr.Session{Target: w.engine()}
	var foreign func(e expr.Expr) bool
	foreign = func(e expr.Expr) bool {
		if m, ok := e.(expr.Macro); ok {
			return expr.Has(m.Body, foreign)
		}
		if !portable(session, e) {
			err = fmt.Errorf("%s does not compute %s as %s does", w.Engine(), expr.String(e), w.Target.Engine())
		}
		return err != nil
	}
	for n := range plan.All(w.Root) {
		for _, e := range plan.Exprs(n) {
			if expr.Has(e, foreign) {
				return err
			}
		}
	}
	return nil
}

// portable reports whether another engine's session gives e's own step the same type.
func portable(s expr.Session, e expr.Expr) bool {
	var again expr.Expr
	var err error
	switch e := e.(type) {
	case expr.Literal:
		return e.Value.Null || !e.Type().Interval() && (!e.Type().Nested() || e.Value.Bytes != "")
	case expr.Cast:
		return e.Length == 0 && (e.Arg.Type().Collation != 0 || e.To.Collation != 0 || s.Caster(false).CanCast(e.Arg.Type(), e.To))
	case expr.Like:
		return !e.IgnoreCase && e.Escape == '\\'
	case expr.Arith:
		again, err = s.Arithmetic(e.Op, e.Left, e.Right)
		return err == nil && again.Type() == e.Type() && !e.Try
	case expr.Call:
		entry := function.Lookup(e.Func.Name)
		if entry == nil { // It is an operator, and Hive's LIKE takes only one pattern.
			return !strings.Contains(e.Func.Name, "like")
		}
		again, err = entry.Call(s, e.Args...)
		return err == nil && again.Type() == e.Type()
	default:
		return true
	}
}
