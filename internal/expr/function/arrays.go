package function

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(nestedGroup,
		Entry{
			Function: expr.Function{Name: "array", Bind: bindArray, Kernel: nestedKernel(arrayOfArgs), TakesNull: true},
			Usage:    "value, ...", Max: Any, OnHive: true,
		},
	)
}

func bindArray(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t, err := unifyEvery(s, args, 0, 1)
	return args, batch.ArrayOf(t), err
}

// unifyEvery casts the arguments at first, first+step and so on to their common type.
func unifyEvery(s expr.Session, args []expr.Expr, first, step int) (common batch.Type, err error) {
	var types []batch.Type
	for i := first; i < len(args); i += step {
		types = append(types, args[i].Type())
	}
	if common, err = s.Common(types...); err != nil {
		return common, err
	}
	if common.Kind == batch.Null && !s.Target.IsSpark() {
		common = stringType
	}
	for i := first; i < len(args); i += step {
		if args[i], err = s.Cast(args[i], common, false); err != nil {
			return common, err
		}
	}
	return common, nil
}

func arrayOfArgs(r *nestedRow) error {
	for i := range r.Args {
		r.add(r.asElement(i))
	}
	return r.finish()
}
