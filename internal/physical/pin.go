package physical

import (
	"github.com/skewscope/skewscope/scenarios/plan"
)

// pinColumns puts a Project beneath each node that reads columns by their position. No rule takes these away.
func pinColumns(root plan.Node, ids *idSource) plan.Node {
	pin := func(n plan.Node) plan.Node { return project(n, plan.Keep(n.Fields())) }
	return plan.Transform(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Output, *plan.Union, *plan.SetOp:
			return mapInputs(n, pin)
		case *plan.Subquery:
			if n.Kind == plan.Lateral {
				return n
			}
			// The query may select one of the input's own columns, and the two are about to be joined.
			columns := n.Query.Fields()
			return plan.WithInputs(n, n.Input, project(n.Query, renamed(columns, mapped(columns, ids.copyOf))))
		default:
			return n
		}
	})
}

// dropIdleProjects removes the projections that change nothing, once no rule is left that could move a column.
func dropIdleProjects(root plan.Node) plan.Node {
	return plan.Transform(root, func(n plan.Node) plan.Node {
		if p, ok := n.(*plan.Project); ok && plan.Select(p.Input, p.Columns...) == p.Input {
			return p.Input
		}
		return n
	})
}
