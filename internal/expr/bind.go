package expr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
)

// maxTerms stops macros and nested BETWEENs, which repeat their arguments, from growing without bound.
const maxTerms = 100_000

// A Scope gives names their meaning and mixed types their casts.
type Scope struct {
	Target  target.Target
	Resolve func(name string) (Expr, error)
	Macros  []Definition
}

// Bind types the expression and makes its implicit casts explicit.
func (scope Scope) Bind(s *Syntax) (Expr, error) {
	args := make([]Expr, len(s.args))
	for i, arg := range s.args {
		var err error
		if args[i], err = scope.Bind(arg); err != nil {
			return nil, err
		}
	}
	e, err := scope.apply(s, args)
	if budget := maxTerms; err == nil && s.op != "AND" && s.op != "OR" && !within(e, &budget) {
		return nil, fmt.Errorf("the expression expands to more than the limit of %s terms", text.Comma(maxTerms))
	}
	return e, err
}

func within(e Expr, budget *int) bool {
	if m, ok := e.(Macro); ok && !within(m.Body, budget) {
		return false
	}
	*budget--
	return *budget >= 0 && !slices.ContainsFunc(e.operands(), func(operand Expr) bool { return !within(operand, budget) })
}

// Condition is Bind for an expression that must be true or false.
func (scope Scope) Condition(s *Syntax) (Expr, error) {
	e, err := scope.Bind(s)
	if err != nil {
		return nil, err
	}
	return condition(e)
}

func condition(e Expr) (Expr, error) {
	if t := e.Type(); t != boolean && t.Kind != batch.Null {
		return nil, fmt.Errorf("expected a condition, not a value of type %s", t)
	}
	return As(e, boolean), nil
}

func (scope Scope) apply(s *Syntax, args []Expr) (_ Expr, err error) {
	switch s.op {
	case nameLeaf:
		if i := scope.macro(s.text); i >= 0 {
			return scope.expand(i, nil)
		}
		return scope.Resolve(s.text)
	case numberLeaf:
		return number(s.text)
	case stringLeaf:
		return Literal{batch.Str(s.text)}, nil
	case "NULL":
		return Literal{batch.NullOf(batch.Type{})}, nil
	case "TRUE", "FALSE":
		return Literal{batch.Int(batch.Bool, int64(batch.Bit(s.op == "TRUE")))}, nil
	case "AND", "OR", "NOT":
		return connect(s.op, args)
	case "ISNULL":
		return IsNull{args[0]}, nil
	case "=", "<>", "<", "<=", ">", ">=":
		return scope.compare(s.op, args[0], args[1])
	case "BETWEEN":
		low, lowErr := scope.compare(">=", args[0], args[1])
		high, highErr := scope.compare("<=", args[0], args[2])
		return And(low, high), cmp.Or(lowErr, highErr)
	case "IN":
		return scope.in(args)
	case "LIKE":
		return like(args[0], args[1])
	case "+", "-", "*", "/", "%":
		return arithmetic(s.op, args[0], args[1])
	case "cast", "try_cast":
		return scope.cast(args[0], s.text, s.op == "try_cast")
	}
	if i := scope.macro(s.op); i >= 0 {
		return scope.expand(i, args)
	}
	if function, ok := functions[s.op]; ok {
		return function(scope, args)
	}
	return nil, text.Unknown("function", s.op, append(slices.Sorted(maps.Keys(functions)), "cast", "try_cast"))
}

func like(arg, pattern Expr) (Expr, error) {
	constant, ok := pattern.(Literal)
	t := batch.Type{Kind: batch.String, Collation: arg.Type().Collation}
	switch {
	case !ok || !constant.Value.Type.Text():
		return nil, errors.New("LIKE needs a pattern in quotes")
	case t.Collation&batch.TrimRight != 0:
		return nil, fmt.Errorf("LIKE does not take a %s", t)
	}
	return Like{As(arg, t), constant.Value.Bytes}, nil
}

func connect(op string, args []Expr) (_ Expr, err error) {
	var conds []Expr
	for _, arg := range args {
		if arg, err = condition(arg); err != nil {
			return nil, err
		}
		if inner, ok := arg.(Logic); ok && inner.Op == op {
			conds = append(conds, inner.Args...)
		} else {
			conds = append(conds, arg)
		}
	}
	if op == "NOT" {
		return Not{conds[0]}, nil
	}
	return Logic{op, conds}, nil
}

// number types a constant as SQL does: int, bigint, decimal, or double if it has an exponent.
func number(digits string) (Expr, error) {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(digits, "-0"), ".")
	types := []batch.Type{batch.Int32.Type(), batch.Int64.Type()}
	if precision := len(whole) + len(fraction); precision <= batch.MaxPrecision && !strings.ContainsAny(digits, "eE") {
		types = append(types, batch.DecimalType(max(precision, 1), len(fraction)))
	}
	for _, t := range append(types, batch.Float64.Type()) {
		if x, err := batch.ParseValue(t, digits); err == nil {
			return Literal{x}, nil
		}
	}
	return nil, fmt.Errorf("the number %s is too large", digits)
}

// unify brings expressions to one type. A constant takes the first one's type if it can, so that no column is cast.
func (scope Scope) unify(args ...Expr) (_ []Expr, err error) {
	args = slices.Clone(args)
	anchor := args[max(slices.IndexFunc(args, func(e Expr) bool { _, constant := e.(Literal); return !constant }), 0)].Type()
	common := anchor
	for i, arg := range args {
		if constant, ok := arg.(Literal); ok && !anchor.Text() && anchor.Kind != batch.Null && !constant.Value.Null {
			if x, err := batch.ParseValue(anchor, constant.Value.String()); err == nil && anchor.Kind != batch.Float32 {
				args[i] = Literal{x}
			} else if constant.Value.Type.Text() && scope.Target.CastValue(constant.Value, anchor).Null {
				return nil, err
			}
		}
		if common, err = scope.Target.CommonType(common, args[i].Type()); err != nil {
			return nil, err
		}
	}
	for i, arg := range args {
		if args[i], err = scope.castTo(arg, common, false); err != nil {
			return nil, err
		}
	}
	return args, nil
}

func (scope Scope) compare(op string, left, right Expr) (Expr, error) {
	args, err := scope.unify(left, right)
	if err != nil {
		return nil, err
	}
	return Compare{op, args[0], args[1]}, nil
}

func (scope Scope) in(args []Expr) (Expr, error) {
	if len(args) == 1 {
		return nil, errors.New("IN needs at least one value")
	}
	args, err := scope.unify(args...)
	if err != nil {
		return nil, err
	}
	set, others := In{Args: args[:1]}, []Expr{nil}
	for _, arg := range args[1:] {
		if constant, ok := arg.(Literal); ok && !constant.Value.Null {
			set.Keys = append(set.Keys, batch.Tuple{constant.Value})
			others[0] = set
		} else {
			others = append(others, Compare{"=", args[0], arg})
		}
	}
	return Or(others...), nil
}

func arithmetic(op string, left, right Expr) (Expr, error) {
	t := batch.Float64.Type()
	for _, arg := range []Expr{left, right} {
		if _, constant := arg.(Literal); !arg.Type().Numeric() || arg.Type().Kind == batch.Decimal && !constant {
			return nil, fmt.Errorf("%s takes integers and doubles, not %s; cast it first", op, arg.Type())
		}
	}
	if left.Type().Integer() && right.Type().Integer() && op != "/" {
		t = batch.Int64.Type()
	}
	return Arith{op, As(left, t), As(right, t)}, nil
}

func (scope Scope) cast(arg Expr, typeName string, try bool) (Expr, error) {
	to, err := batch.ParseType(typeName)
	if err != nil {
		return nil, err
	}
	return scope.castTo(arg, to, try)
}

func (scope Scope) castTo(arg Expr, to batch.Type, try bool) (Expr, error) {
	constant, isConstant := arg.(Literal)
	switch {
	case arg.Type() == to:
		return arg, nil
	case !target.CanCast(arg.Type(), to):
		return nil, fmt.Errorf("cannot cast %s to %s", arg.Type(), to)
	case !isConstant:
		return Cast{arg, to, try}, nil
	}
	x := scope.Target.CastValue(constant.Value, to)
	if x.Null && !constant.Value.Null && !try {
		return nil, fmt.Errorf("%s is not a valid %s", constant.Value.Label(), to)
	}
	return Literal{x}, nil
}

var functions = map[string]func(Scope, []Expr) (Expr, error){
	"if": func(scope Scope, args []Expr) (Expr, error) {
		if len(args) != 3 {
			return nil, errors.New("if takes a condition and two values")
		}
		cond, condErr := condition(args[0])
		values, err := scope.unify(args[1:]...)
		if err := cmp.Or(condErr, err); err != nil {
			return nil, err
		}
		return If{cond, values[0], values[1]}, nil
	},
	"coalesce": func(scope Scope, args []Expr) (Expr, error) {
		if len(args) == 0 {
			return nil, errors.New("coalesce takes at least one value")
		}
		args, err := scope.unify(args...)
		if err != nil {
			return nil, err
		}
		e := args[len(args)-1]
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			e = If{IsNull{arg}, e, arg}
		}
		return e, nil
	},
}
