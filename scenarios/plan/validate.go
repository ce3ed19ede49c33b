package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

// Validate checks what every plan must satisfy, logical or physical. An error means a fault in whatever built it.
func Validate(root Node) error {
	return (&validator{checked: map[Node]bool{}}).check(root, nil)
}

type validator struct{ checked map[Node]bool }

// check is given the columns of the queries that n is a subquery of.
func (v *validator) check(n Node, outer []batch.Field) error {
	if v.checked[n] {
		return nil
	}
	v.checked[n] = true
	var given []batch.Field
	for i, input := range n.inputs() {
		visible := outer
		if _, isSubquery := n.(*Subquery); isSubquery && i == 1 {
			visible = slices.Concat(outer, given)
		}
		if err := v.check(input, visible); err != nil {
			return err
		}
		given = append(given, input.Fields()...)
	}
	err := errors.Join(checkDistinct(n.Fields()), checkGiven(Keys(n), given), checkTypes(n),
		checkGiven(expr.Columns(Exprs(n)...), slices.Concat(given, outer)))
	if err != nil {
		return fmt.Errorf("the plan is not valid at %q: %w", Describe(n), err)
	}
	return nil
}

func checkDistinct(fields []batch.Field) error {
	seen := make(map[batch.Field]bool, len(fields))
	for _, f := range fields {
		if seen[f] {
			return fmt.Errorf("it gives column %s twice", f.Name)
		}
		seen[f] = true
	}
	return nil
}

func checkGiven(wanted, given []batch.Field) error {
	has := make(map[batch.Field]bool, len(given))
	for _, f := range given {
		has[f] = true
	}
	for _, f := range wanted {
		if !has[f] {
			return fmt.Errorf("its input has no column %s (number %d, %s)", f.Name, f.ID, f.Type)
		}
	}
	return nil
}

func checkTypes(n Node) error {
	switch n := n.(type) {
	case *Output:
		if len(n.Names) != len(n.Fields()) {
			return errors.New("it has not one name for each column")
		}
	case *Filter:
		return checkCondition(n.Cond)
	case *Join:
		return errors.Join(checkCondition(n.Cond), checkAlike(n.Keys[0], n.Keys[1]))
	case *Union, *SetOp:
		for _, input := range n.inputs() {
			if err := checkAlike(n.Fields(), input.Fields()); err != nil {
				return err
			}
		}
	case *Subquery:
		switch columns := batch.Types(n.Query.Fields()); {
		case n.Kind == In && !slices.Equal(expr.Types(n.Args), columns), n.Kind == Scalar && !slices.Equal(columns, []batch.Type{n.Result.Type}):
			return fmt.Errorf("its query gives %v", columns)
		}
	case *Aggregate:
		return checkGiven(slices.Concat(n.Sets...), n.Keys)
	default:
	}
	return nil
}

func checkCondition(cond expr.Expr) error {
	if cond != nil && cond.Type().Kind != batch.Bool {
		return fmt.Errorf("its condition is of type %s", cond.Type())
	}
	return nil
}

func checkAlike(a, b []batch.Field) error {
	if !slices.Equal(batch.Types(a), batch.Types(b)) {
		return fmt.Errorf("it pairs %v with %v", batch.Types(a), batch.Types(b))
	}
	return nil
}
