package expr

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

// Bounds gives a column's least and greatest values in some rows, where they are known.
type Bounds func(column batch.Field) (lo, hi batch.Value, ok bool)

// MayHold reports whether cond could be true of a row within the bounds.
func MayHold(cond Expr, bounds Bounds) bool {
	may := func(e Expr) bool { return MayHold(e, bounds) }
	span := func(e Expr) (lo, hi batch.Value, ok bool) { return spanOf(e, bounds) }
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
		if !leftKnown || !rightKnown || e.Op == "<=>" && !IsLiteral(e.Left) && !IsLiteral(e.Right) {
			return true
		}
		least, most, passes := leftLo.Compare(rightHi), leftHi.Compare(rightLo), outcomes[e.Op]
		return slices.Contains(passes[1+least:2+max(least, most)], 1)
	default:
		return true
	}
}

// spanOf gives the least and greatest values of a constant, a column, or a cast that keeps a column's order.
func spanOf(e Expr, bounds Bounds) (lo, hi batch.Value, ok bool) {
	switch e := e.(type) {
	case ColumnRef:
		return bounds(e.Field)
	case Literal:
		return e.Value, e.Value, !e.Value.Null
	case Cast:
		lo, hi, ok = spanOf(e.Arg, bounds)
		if ok && lo.Type == date && e.To.Instant() { // In no zone is midnight more than a day from that of UTC.
			lo.Word, hi.Word = lo.Word-1, hi.Word+1
		} else if !ok || !target.Widens(lo.Type, e.To) {
			return lo, hi, false
		}
		lo, hi = target.Spark.CastValue(lo, e.To), target.Spark.CastValue(hi, e.To)
		return lo, hi, !lo.Null && !hi.Null && e.To.Kind != batch.TimestampNS
	default:
		return lo, hi, false
	}
}
