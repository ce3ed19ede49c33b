package expr

import (
	"github.com/skewscope/skewscope/internal/batch"
)

// Between is BETWEEN or NOT BETWEEN, which include both ends.
func (s Session) Between(x, low, high Expr, not bool) (Expr, error) {
	f := between
	if !s.Target.IsSpark() && (s.mayBeNullBeside(low, x) || s.mayBeNullBeside(high, x)) {
		f = hiveBetween[not]
		meaning, err := f.Expand(s, Ref(batch.Field{Type: x.Type()}), []Expr{low, high})
		if err != nil || isOpaque(meaning) {
			return f.Unknown([]Expr{x, low, high}), err
		}
		return s.Fold(Call{Func: f, Args: []Expr{x, low, high}, Result: boolean}), nil
	}
	test, err := s.Expand(f, x, low, high)
	if err != nil || !not {
		return test, err
	}
	return s.Not(test)
}

// mayBeNullBeside reports whether an end may be NULL once it has the type in which it is compared with x.
func (s Session) mayBeNullBeside(end, x Expr) bool {
	test, err := s.Compare("=", Ref(batch.Field{Type: x.Type()}), end)
	return err != nil || !IsLiteral(end) || IsLiteral(test)
}

// withinEnds tests x against each end.
func (s Session) withinEnds(x Expr, ends []Expr) (low, high Expr, err error) {
	if low, err = s.Compare(">=", x, ends[0]); err != nil {
		return nil, nil, err
	}
	high, err = s.Compare("<=", x, ends[1])
	return low, high, err
}

var between = &Function{
	Name: "between", TakesNull: true,
	Form: func(int) string { return "%s BETWEEN %s AND %s" },
	Expand: func(s Session, x Expr, ends []Expr) (Expr, error) {
		low, high, err := s.withinEnds(x, ends)
		if err != nil {
			return nil, err
		}
		return s.Logic("AND", low, high)
	},
}

// hiveBetween is NULL if either end is, unless it is a plain BETWEEN and the low end rules the value out.
var hiveBetween = map[bool]*Function{false: newHiveBetween("BETWEEN"), true: newHiveBetween("NOT BETWEEN")}

func newHiveBetween(operator string) *Function {
	not := int64(batch.Bit(operator != "BETWEEN"))
	both := &Function{TakesNull: true, Kernel: RowWise(func(Env, Call) func(*Row) error {
		return func(r *Row) error {
			if r.IsNull(0) || r.IsNull(1) && (not == 1 || r.Int(0) == 1) {
				r.Out.AppendNull()
			} else {
				r.Out.AppendWord(r.Int(0)&r.Int(1) ^ not)
			}
			return nil
		}
	})}
	return &Function{
		Name: operator, TakesNull: true,
		Form: func(int) string { return "%s " + operator + " %s AND %s" },
		Expand: func(s Session, x Expr, ends []Expr) (Expr, error) {
			low, high, err := s.withinEnds(x, ends)
			if err != nil {
				return nil, err
			}
			if isOpaque(low) || isOpaque(high) {
				return both.Unknown([]Expr{low, high}), nil
			}
			return Call{Func: both, Args: []Expr{low, high}, Result: boolean}, nil
		},
	}
}
