package physical

import (
	"github.com/skewscope/skewscope/scenarios/plan"
)

// pushLimits moves a limit beneath projections. It then stands on the sort whose first rows it takes, and nothing is
// computed for the rows that it drops.
func pushLimits(root plan.Node) plan.Node { return plan.Transform(root, pushLimit) }

func pushLimit(n plan.Node) plan.Node {
	limit, ok := n.(*plan.Limit)
	if !ok {
		return n
	}
	p, ok := limit.Input.(*plan.Project)
	if !ok || isVolatile(p) && !isSorted(p) {
		return n
	}
	return plan.WithInputs(p, pushLimit(plan.WithInputs(limit, p.Input)))
}

// isSorted reports whether n is some projections over a sort.
func isSorted(n plan.Node) bool {
	if p, ok := n.(*plan.Project); ok {
		return isSorted(p.Input)
	}
	_, ok := n.(*plan.Sort)
	return ok
}
