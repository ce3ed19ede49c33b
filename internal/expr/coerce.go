package expr

import (
	"github.com/skewscope/skewscope/internal/batch"
)

// Cast is CAST or TRY_CAST. It fails if the target has no such cast.
func (s Session) Cast(e Expr, to batch.Type, try bool) (Expr, error) {
	return Scope{Target: s.Target}.castTo(e, to, try)
}

// Implicit casts a function's argument to the type that it wants, if the target does so unasked.
func (s Session) Implicit(e Expr, to batch.Type) (Expr, error) { return s.Cast(e, to, false) }

// Common is the type in which values meet in CASE, coalesce, an array, UNION or VALUES.
func (s Session) Common(types ...batch.Type) (common batch.Type, err error) {
	for _, t := range types {
		if common, err = s.Target.CommonType(common, t); err != nil {
			return common, err
		}
	}
	return common, nil
}

// Compare is one of = <> < <= > >= <=>, with both operands cast to the type that they are compared in.
func (s Session) Compare(op string, left, right Expr) (Expr, error) {
	return Scope{Target: s.Target}.compare(op, left, right)
}

// Arithmetic is one of + - * / % DIV.
func (s Session) Arithmetic(op string, left, right Expr) (Expr, error) {
	return arithmetic(op, left, right)
}

// Constant computes an expression that reads no column. ok is false if it does read one, or is volatile.
func (s Session) Constant(e Expr) (x batch.Value, ok bool, err error) {
	if len(Columns(e)) > 0 || Volatile(e) {
		return x, false, nil
	}
	v, err := Env{Session: s}.Compile(e)(&batch.Batch{Len: 1})
	if err != nil {
		return x, true, err
	}
	return v.Value(0), true, nil
}
