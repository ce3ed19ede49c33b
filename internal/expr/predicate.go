package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

// Compare is one of = <> < <= > >= <=>, with both operands cast to the type that they are compared in.
func (s Session) Compare(op string, left, right Expr) (Expr, error) {
	if isOpaque(left) || isOpaque(right) {
		return infixUnknown(op, left, right), nil
	}
	if outcome, known := s.beyondBigint(op, left, right); known {
		return Bool(outcome), nil
	}
	a, b := s.typeBeside(left, right.Type()), s.typeBeside(right, left.Type())
	// With ANSI off a boolean equals the number 0 or 1.
	if equality := op == "=" || op == "<>" || op == "<=>"; equality && s.Target == target.SparkLegacy {
		if a == boolean && b.Numeric() {
			a = b
		} else if b == boolean && a.Numeric() {
			b = a
		}
	}
	common, err := s.Target.CommonType(a, b)
	if err != nil {
		return nil, err
	}
	if err := CheckOrdered(common); err != nil {
		return nil, err
	}
	if !s.Target.IsSpark() && !hiveCompares(op, left, right) {
		return nil, fmt.Errorf("%s on these values, of types %s and %s, is not modelled as Hive computes it", op, a, b)
	}
	args, err := s.castAll([]Expr{left, right}, common)
	if err != nil {
		return nil, err
	}
	return s.Fold(Compare{op, args[0], args[1]}), nil
}

// hiveCompares leaves out the comparisons that Hive lacks, and the kinds of <=> to which it can answer NULL.
func hiveCompares(op string, left, right Expr) bool {
	a, b := left.Type(), right.Type()
	switch {
	case a.Nested() || b.Nested():
		return false
	case op == "<=>" && (IsNullLiteral(left) || IsNullLiteral(right) || a.Text() != b.Text()):
		return false
	}
	return a.Kind == batch.Null || b.Kind == batch.Null || (a.Kind == batch.Binary) == (b.Kind == batch.Binary)
}

// beyondBigint gives the outcome of ordering an integer and a decimal constant that is past every bigint.
// Spark takes it for known, even where the integer is NULL.
func (s Session) beyondBigint(op string, left, right Expr) (outcome, known bool) {
	constant, ok := right.(Literal)
	side := 1
	if !left.Type().Integer() {
		constant, ok = left.(Literal)
		left, side = right, -1
	}
	passes := outcomes[op]
	if !ok || !left.Type().Integer() || constant.Type().Kind != batch.Decimal || passes[0] == passes[2] || !s.Target.IsSpark() {
		return false, false
	}
	x := constant.Value.Exact()
	return passes[1-side*x.Sign()] == 1, !x.Ceil().BigInt().IsInt64() || !x.Floor().BigInt().IsInt64()
}

// CheckOrdered fails for a type whose values cannot be compared.
func CheckOrdered(t batch.Type) error {
	if t.Kind == batch.Map {
		return errors.New("maps cannot be compared")
	}
	for _, part := range t.Parts() {
		if part.Type.Collation != 0 {
			return fmt.Errorf("comparing values of type %s is not modelled, since it holds a collation", t)
		}
		if err := CheckOrdered(part.Type); err != nil {
			return err
		}
	}
	return nil
}

func infixUnknown(op string, args ...Expr) Expr {
	return Unknown{Form: repeatForm(" "+quoteForm(op)+" ", len(args)), Args: args}
}

// IsNull is IS NULL.
func (s Session) IsNull(e Expr) Expr {
	if isOpaque(e) {
		return Unknown{Form: "%s IS NULL", Args: []Expr{e}}
	}
	return s.Fold(IsNull{e})
}

// Not is NOT.
func (s Session) Not(e Expr) (Expr, error) {
	if isOpaque(e) {
		return Unknown{Form: "NOT %s", Args: []Expr{e}}, nil
	}
	e, err := s.Condition(e)
	if err != nil {
		return nil, err
	}
	return s.Fold(Not{e}), nil
}

// Logic joins one or more conditions by AND or OR.
func (s Session) Logic(op string, args ...Expr) (_ Expr, err error) {
	conds := make([]Expr, len(args))
	for i, arg := range args {
		if conds[i], err = s.Condition(arg); err != nil {
			return nil, err
		}
	}
	bareNull := slices.Contains(Types(args), batch.Null.Type())
	switch {
	case len(conds) == 1:
		return conds[0], nil
	case !s.Target.IsSpark() && (bareNull || op == "AND" && slices.ContainsFunc(conds, IsNullLiteral)):
		return nil, fmt.Errorf("%s with a constant NULL is not modelled as Hive computes it", op)
	case slices.ContainsFunc(conds, isOpaque):
		return infixUnknown(op, conds...), nil
	}
	return s.Fold(Logic{op, conds}), nil
}

// inList is IN with a NULL or a value that is not constant. Its arguments have one type.
var inList = &Function{
	Name: "in", TakesNull: true,
	Form: func(args int) string { return "%s IN (" + repeatForm(", ", args-1) + ")" },
	Expand: func(s Session, x Expr, list []Expr) (Expr, error) {
		var tests []Expr
		set := In{Args: []Expr{x}}
		for _, item := range list {
			if constant, ok := item.(Literal); ok && !constant.Value.Null {
				set.Keys = append(set.Keys, batch.Tuple{constant.Value})
			} else {
				tests = append(tests, s.Fold(Compare{"=", x, item}))
			}
		}
		if len(set.Keys) > 0 {
			tests = slices.Insert(tests, 0, s.Fold(set))
		}
		return s.Logic("OR", tests...)
	},
}

// In is IN with a list of values.
func (s Session) In(x Expr, list []Expr) (Expr, error) {
	args := append([]Expr{x}, list...)
	switch {
	case len(list) == 0:
		return nil, errors.New("IN needs at least one value")
	case slices.ContainsFunc(args, isOpaque):
		return s.Expand(inList, args...)
	}
	common, err := s.inType(Types(args))
	if err != nil {
		return nil, err
	}
	if args, err = s.castAll(args, common); err != nil {
		return nil, err
	}
	switch {
	case !slices.ContainsFunc(args[1:], func(item Expr) bool { return !IsLiteral(item) || IsNullLiteral(item) }):
		return inList.Expand(s, args[0], args[1:])
	case common.Nested(): // It has to print as IN, since Hive has no = for rows.
		return s.Fold(Call{Func: inList, Args: args, Result: boolean}), nil
	}
	return s.Expand(inList, args...)
}

// inType is Common, except that rows may differ in the names of their fields if they differ in nothing else.
func (s Session) inType(types []batch.Type) (batch.Type, error) {
	common, err := s.Common(types...)
	if err != nil && !slices.ContainsFunc(types, func(t batch.Type) bool { return !target.SameStructure(t, types[0]) }) {
		common, err = types[0], nil
	}
	if err != nil {
		return common, err
	}
	return common, CheckOrdered(common)
}

// repeatForm is a Form for n operands with a separator between them.
func repeatForm(separator string, n int) string { return "%s" + strings.Repeat(separator+"%s", n-1) }

// quoteForm makes text fit to be part of a Form.
func quoteForm(s string) string { return strings.ReplaceAll(s, "%", "%%") }
