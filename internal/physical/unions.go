package physical

import (
	"slices"

	"github.com/skewscope/skewscope/scenarios/plan"
)

// flattenUnions makes one Union of a chain of them. Beneath a DISTINCT, the chain's own DISTINCTs are not needed.
func flattenUnions(root plan.Node) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		if union, ok := n.(*plan.Union); ok {
			return flatten(union, func(input plan.Node) (*plan.Union, bool) {
				inner, ok := input.(*plan.Union)
				return inner, ok
			})
		}
		if union, ok := distinctUnion(n); ok {
			return plan.WithInputs(n, flatten(union, distinctUnion))
		}
		return n
	})
}

func flatten(n *plan.Union, nested func(plan.Node) (*plan.Union, bool)) *plan.Union {
	flat := &plan.Union{Span: n.Span}
	for _, input := range n.Inputs {
		if inner, ok := nested(input); ok {
			flat.Inputs = append(flat.Inputs, inner.Inputs...)
		} else {
			flat.Inputs = append(flat.Inputs, input)
		}
	}
	return flat
}

// distinctUnion returns the Union whose duplicates n removes, if that is all that n does.
func distinctUnion(n plan.Node) (*plan.Union, bool) {
	grouping, ok := n.(*plan.Aggregate)
	if !ok || len(grouping.Calls) > 0 || len(grouping.Sets) > 0 {
		return nil, false
	}
	union, ok := grouping.Input.(*plan.Union)
	return union, ok && slices.Equal(grouping.Keys, union.Fields())
}
