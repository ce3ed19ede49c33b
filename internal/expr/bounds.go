package expr

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
)

// Bounds gives a column's least and greatest values in some rows, where they are known.
type Bounds func(column batch.Field) (lo, hi batch.Value, ok bool)

// MayHold reports whether cond could be true of a row within the bounds.
func MayHold(cond Expr, bounds Bounds) bool {
	may := func(e Expr) bool { return MayHold(e, bounds) }
	span := func(e Expr) (lo, hi batch.Value, ok bool) {
		if ref, ok := e.(ColumnRef); ok {
			return bounds(ref.Field)
		}
		constant, ok := e.(Literal)
		return constant.Value, constant.Value, ok && !constant.Value.Null
	}
	switch e := cond.(type) {
	case Logic:
		if e.Op == "OR" {
			return slices.ContainsFunc(e.Args, may)
		}
		return !slices.ContainsFunc(e.Args, func(e Expr) bool { return !may(e) })
	case Macro:
		return !slices.EqualFunc(e.Args, e.Params, func(arg Expr, param batch.Field) bool {
			ref, ok := arg.(ColumnRef)
			return ok && ref.Field == param
		}) || may(e.Body)
	case In:
		return slices.ContainsFunc(e.Keys, func(key batch.Tuple) bool { return may(Compare{"=", e.Args[0], Literal{key[0]}}) })
	case Compare:
		leftLo, leftHi, leftKnown := span(e.Left)
		rightLo, rightHi, rightKnown := span(e.Right)
		least, most, passes := leftLo.Compare(rightHi), leftHi.Compare(rightLo), outcomes[e.Op]
		return !leftKnown || !rightKnown || slices.Contains(passes[1+least:2+max(least, most)], 1)
	default:
		return true
	}
}
