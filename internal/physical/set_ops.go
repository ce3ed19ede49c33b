package physical

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// replaceSetOps writes INTERSECT as a semi join and EXCEPT as an anti join, with the duplicates then removed.
// With ALL, it counts each row on both sides, and repeats it as often as the counts say.
func replaceSetOps(root plan.Node, ids *idSource) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		op, ok := n.(*plan.SetOp)
		switch {
		case !ok:
			return n
		case op.All:
			return countedSetOp(op, ids)
		}
		fields := op.Fields()
		others := mapped(op.Inputs[1].Fields(), ids.copyOf)
		join := &plan.Join{
			Span: op.Span, How: target.Semi, Cond: expr.And(sameValues(fields, others)...),
			Inputs: [2]plan.Node{op.Inputs[0], project(op.Inputs[1], renamed(op.Inputs[1].Fields(), others))},
		}
		if op.Except {
			join.How = target.Anti
		}
		return &plan.Aggregate{Span: op.Span, Input: join, Keys: fields}
	})
}

func countedSetOp(op *plan.SetOp, ids *idSource) plan.Node {
	onLeft := ids.column("on_left", expr.Bool(true))
	both := &plan.Union{Span: op.Span, Inputs: []plan.Node{
		plan.With(op.Inputs[0], onLeft),
		plan.With(op.Inputs[1], ids.column("on_left", expr.Bool(false))),
	}}
	isLeft := expr.Ref(onLeft.Field())
	counts := []plan.Call{
		{Result: ids.field("left_count", batch.Int64.Type()), Func: "count", Filter: isLeft},
		{Result: ids.field("right_count", batch.Int64.Type()), Func: "count", Filter: expr.Not{Arg: isLeft}},
	}
	counted := &plan.Aggregate{Span: op.Span, Input: both, Keys: op.Fields(), Calls: counts}

	left, right := expr.Ref(counts[0].Result), expr.Ref(counts[1].Result)
	var times expr.Expr = expr.If{Cond: expr.Compare{Op: "<", Left: left, Right: right}, Then: left, Else: right}
	if op.Except {
		times = expr.Arith{Op: "-", Left: left, Right: right}
	}
	repeated := &plan.Replicate{
		Span:   op.Span,
		Input:  plan.Where(counted, expr.Compare{Op: ">", Left: times, Right: bigint(0)}),
		Times:  expr.As(times, batch.Int32.Type()),
		Number: ids.field("copy", batch.Int32.Type()),
	}
	return plan.Only(repeated, op.Fields())
}
