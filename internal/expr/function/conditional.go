package function

import (
	"errors"
	"fmt"
	"math"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

// rewriter is the type of an Entry's Rewrite.
type rewriter = func(expr.Session, []expr.Expr) (expr.Expr, error)

// rewrittenAs is the entry of a function that is another way to write some expression.
func rewrittenAs(name, usage string, least, most int, rewrite rewriter) Entry {
	return Entry{Function: expr.Function{Name: name}, Usage: usage, Min: least, Max: most, Rewrite: rewrite}
}

func init() {
	register("Conditions and NULLs",
		rewrittenAs("if", "condition, then, else", 3, 3, rewriteIf).alsoOnHive(),
		rewrittenAs("coalesce", "value, ...", 1, Any, rewriteCoalesce).alsoOnHive(),
		rewrittenAs("nvl", "value, default", 2, 2, rewriteCoalesce).alsoOnHive(),
		rewrittenAs("ifnull", "value, default", 2, 2, rewriteCoalesce),
		rewrittenAs("nvl2", "value, if not NULL, if NULL", 3, 3, rewriteNvl2),
		rewrittenAs("nullifzero", "number", 1, 1, rewriteNullIfZero),
		rewrittenAs("zeroifnull", "number", 1, 1, rewriteZeroIfNull),
		rewrittenAs("isnull", "value", 1, 1, rewriteIsNull).alsoOnHive(),
		rewrittenAs("isnotnull", "value", 1, 1, rewriteIsNotNull).alsoOnHive(),
		rewrittenAs("equal_null", "value, other", 2, 2, rewriteEqualNull),
		rewrittenAs("assert_true", "condition[, message]", 1, 2, rewriteAssert),
		Entry{Function: nullIf, Usage: "value, other", Min: 2, Max: 2, OnHive: true},
		Entry{Function: isNaN, Usage: "number", Min: 1, Max: 1},
		Entry{Function: nanOr, Usage: "number, default", Min: 2, Max: 2},
		Entry{Function: extremeOf("greatest", 1), Usage: "value, value, ...", Min: 2, Max: Any, OnHive: true},
		Entry{Function: extremeOf("least", -1), Usage: "value, value, ...", Min: 2, Max: Any, OnHive: true},
		Entry{Function: raiseError, Usage: "message", Min: 1, Max: 1},
	)
}

func rewriteIf(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.Case(args[:1], args[1:])
}

func rewriteCoalesce(s expr.Session, args []expr.Expr) (expr.Expr, error) { return s.Coalesce(args...) }

func rewriteIsNull(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.IsNull(args[0]), nil
}

func rewriteIsNotNull(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.Not(s.IsNull(args[0]))
}

func rewriteEqualNull(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.Compare("<=>", args[0], args[1])
}

func rewriteNvl2(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	present, err := rewriteIsNotNull(s, args)
	if err != nil {
		return nil, err
	}
	return s.Case([]expr.Expr{present}, args[1:])
}

var nullIf = expr.Function{
	Name: "nullif", TakesNull: true, Branches: true,
	Expand: func(s expr.Session, x expr.Expr, other []expr.Expr) (expr.Expr, error) {
		alike := x.Type() == other[0].Type() || x.Type().Numeric() && other[0].Type().Numeric()
		if !alike && !s.Target.IsSpark() {
			return nil, fmt.Errorf("in Hive nullif takes two values of one kind, not %s and %s", x.Type(), other[0].Type())
		}
		equal, err := s.Compare("=", x, other[0])
		if err != nil {
			return nil, err
		}
		return s.Case([]expr.Expr{equal}, []expr.Expr{expr.Null(x.Type()), x})
	},
}

func rewriteNullIfZero(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.Expand(&nullIf, args[0], expr.Int(0))
}

func rewriteZeroIfNull(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	return s.Coalesce(args[0], expr.Int(0))
}

// asFloating is an argument as a float if it is one, and otherwise as a double.
func asFloating(s expr.Session, arg expr.Expr) (expr.Expr, error) {
	if arg.Type().Float() {
		return arg, nil
	}
	return s.Implicit(arg, doubleType)
}

var isNaN = expr.Function{
	Name: "isnan", TakesNull: true,
	Expand: func(s expr.Session, x expr.Expr, _ []expr.Expr) (expr.Expr, error) {
		x, err := asFloating(s, x)
		if err != nil {
			return nil, err
		}
		return s.Compare("<=>", x, expr.Literal{Value: batch.Int(x.Type().Kind, batch.FloatWord(math.NaN()))})
	},
}

var nanOr = expr.Function{
	Name: "nanvl", TakesNull: true, Branches: true,
	Expand: func(s expr.Session, x expr.Expr, rest []expr.Expr) (_ expr.Expr, err error) {
		if x, err = asFloating(s, x); err != nil {
			return nil, err
		}
		otherwise := rest[0]
		if otherwise.Type().Kind != batch.Null {
			if otherwise, err = asFloating(s, otherwise); err != nil {
				return nil, err
			}
		}
		test, err := isNaN.Expand(s, x, nil)
		if err != nil {
			return nil, err
		}
		return s.Case([]expr.Expr{test}, []expr.Expr{otherwise, x})
	},
}

// extremeOf is greatest or least. Spark passes over NULLs, and Hive gives NULL if there is one.
func extremeOf(name string, direction int) expr.Function {
	kernel := invoke(func(c *invocation) error {
		best := 0
		for i, arg := range c.Args {
			if c.IsNull(i) && c.onHive() {
				return c.putNull()
			}
			if c.IsNull(best) || !c.IsNull(i) && direction*arg.CompareRows(c.I, c.Args[best], c.I) > 0 {
				best = i
			}
		}
		c.Out.AppendValue(c.Value(best))
		return nil
	})
	return expr.Function{Name: name, Bind: bindGreatest, Kernel: kernel, TakesNull: true}
}

func bindGreatest(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	common, err := s.Common(expr.Types(args)...)
	if err != nil {
		return nil, common, err
	}
	for _, arg := range args {
		if t := arg.Type(); t.Kind != batch.Null && (hasString(t) != hasString(common) || t.Text() && t.Kind != common.Kind) {
			return nil, common, errors.New("it cannot mix strings with other types; cast them first")
		}
	}
	if args, err = s.Unify(args); err != nil {
		return nil, common, err
	}
	return args, common, expr.CheckOrdered(common)
}

func hasString(t batch.Type) bool {
	return t.Kind == batch.String || t.Kind == batch.Array && hasString(t.Part(0))
}

var raiseError = expr.Function{
	Name: "raise_error", Bind: takes(batch.Type{}, stringType), TakesNull: true,
	Volatile: true, // It must not be computed before its row comes.
	Kernel: invoke(func(c *invocation) error {
		return c.env.Fail("USER_RAISED_EXCEPTION", "%s", c.Value(0).Label())
	}),
}

func rewriteAssert(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	var message expr.Expr = expr.Literal{Value: batch.Str(expr.String(args[0]) + " is not true")}
	if len(args) > 1 {
		message = args[1]
	}
	fail, err := Lookup(raiseError.Name).Call(s, message)
	if err != nil {
		return nil, err
	}
	return s.Case(args[:1], []expr.Expr{expr.Null(batch.Type{}), fail})
}
