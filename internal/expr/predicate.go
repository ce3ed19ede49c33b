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
	args, err := s.castAll([]Expr{left, right}, common)
	if err != nil {
		return nil, err
	}
	return s.Fold(Compare{op, args[0], args[1]}), nil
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
	switch {
	case len(conds) == 1:
		return conds[0], nil
	case slices.ContainsFunc(conds, isOpaque):
		return infixUnknown(op, conds...), nil
	}
	return s.Fold(Logic{op, conds}), nil
}

var between = &Function{
	Name: "between", TakesNull: true,
	Form: func(int) string { return "%s BETWEEN %s AND %s" },
	Expand: func(s Session, x Expr, ends []Expr) (Expr, error) {
		low, err := s.Compare(">=", x, ends[0])
		if err != nil {
			return nil, err
		}
		high, err := s.Compare("<=", x, ends[1])
		if err != nil {
			return nil, err
		}
		return s.Logic("AND", low, high)
	},
}

// Between includes both ends.
func (s Session) Between(x, low, high Expr) (Expr, error) { return s.Expand(between, x, low, high) }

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
	if slices.ContainsFunc(args[1:], func(item Expr) bool { return !IsLiteral(item) || IsNullLiteral(item) }) {
		return s.Expand(inList, args...)
	}
	return inList.Expand(s, args[0], args[1:])
}

// inType is Common, except that rows are matched by the places of their fields, whatever their names.
func (s Session) inType(types []batch.Type) (batch.Type, error) {
	fields := types[0].Parts()
	for i, t := range types {
		if types[0].Kind == batch.Struct && t.Kind == batch.Struct && len(t.Parts()) == len(fields) {
			renamed := slices.Clone(t.Parts())
			for f := range renamed {
				renamed[f].Name = fields[f].Name
			}
			types[i] = batch.StructOf(renamed...)
		}
	}
	common, err := s.Common(types...)
	if err != nil {
		return common, err
	}
	return common, CheckOrdered(common)
}

// repeatForm is a Form for n operands with a separator between them.
func repeatForm(separator string, n int) string { return "%s" + strings.Repeat(separator+"%s", n-1) }

// quoteForm makes text fit to be part of a Form.
func quoteForm(s string) string { return strings.ReplaceAll(s, "%", "%%") }
