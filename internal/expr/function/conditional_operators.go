package function

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	var all []Entry
	add := func(name, usage string, args int, onHive bool, rewrite rewriter) {
		entry := rewrittenAs(name, usage, args, args, rewrite)
		entry.OnHive = onHive
		all = append(all, entry)
	}
	for op, name := range expr.TryNames {
		add(name, "a, b", 2, false, func(s expr.Session, args []expr.Expr) (expr.Expr, error) {
			return s.TryArithmetic(op, args[0], args[1])
		})
	}
	add("mod", "a, b", 2, true, func(s expr.Session, args []expr.Expr) (expr.Expr, error) {
		return s.Arithmetic("%", args[0], args[1])
	})
	for name, op := range map[string]string{"negative": "-", "positive": "+"} {
		add(name, "number", 1, true, func(s expr.Session, args []expr.Expr) (expr.Expr, error) { return s.Unary(op, args[0]) })
	}
	for _, to := range []batch.Type{
		boolType, batch.Int8.Type(), batch.Int16.Type(), intType, longType, batch.Float32.Type(), doubleType,
		batch.DecimalType(10, 0), dateType, timestampType, stringType, binaryType,
	} {
		add(to.Kind.String(), "value", 1, to.Kind != batch.Decimal, func(s expr.Session, args []expr.Expr) (expr.Expr, error) {
			return s.Cast(args[0], to, false)
		})
	}
	add("typeof", "value", 1, false, func(_ expr.Session, args []expr.Expr) (expr.Expr, error) {
		return expr.Literal{Value: batch.Str(args[0].Type().String())}, nil
	})
	register("Operators and casts", all...)
}
