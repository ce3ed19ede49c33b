package scenarios

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// typedCall gives a call the type that it has in a scenario, where an average is a double and a rank is a bigint.
func typedCall(function string, args ...expr.Expr) plan.Call {
	result := batch.Int64.Type()
	switch function {
	case "avg", "percent_rank", "cume_dist":
		result = batch.Float64.Type()
	case "min", "max", "lag", "lead", "first_value", "last_value":
		result = args[0].Type()
	case "sum":
		if t := args[0].Type(); t.Float() {
			result = batch.Float64.Type()
		} else if t.Kind == batch.Decimal {
			result = batch.DecimalType(min(t.Precision+10, batch.MaxPrecision), t.Scale)
		}
	}
	return plan.Call{Result: batch.Field{Type: result}, Func: function, Args: args}
}

// running is a window function with SQL's default frame, from the partition's start to the row's last peer.
func running(function string, args ...expr.Expr) plan.WindowCall {
	return plan.WindowCall{Call: typedCall(function, args...), Frame: plan.Frame{To: plan.Bound{Kind: plan.CurrentRow}}}
}

// overAll is a window function over the whole partition.
func overAll(function string, args ...expr.Expr) plan.WindowCall {
	return plan.WindowCall{Call: typedCall(function, args...)}
}

// numberOf is the last argument of ntile, lag or lead, which a scenario always spells out.
func numberOf(call plan.WindowCall) int64 {
	return call.Args[len(call.Args)-1].(expr.Literal).Value.Word
}

// counter is a column that numbers copies of a row.
func counter(name string) batch.Field { return batch.Field{Name: name, Type: batch.Int32.Type()} }
