package scenarios

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/scenarios/plan"
)

var distinctFamily = family{
	bind: (*planner).profileGroups,
	unaided: func(p *planner) string {
		if p.Target.IsSpark() || p.Target == target.HiveTez && len(p.groups.keys) == 0 && len(p.groups.calls) == 1 {
			return "group-first"
		}
		return ""
	},
	strategies: []strategy{
		{name: "per-group", about: "send all of a group's values to one reducer", plan: func(p *planner) (plan.Node, error) {
			if p.Target.IsSpark() {
				p.arm.Unavailable = "Spark always groups by the value first"
			}
			unique, calls := p.deduplicate(p.groups.keys)
			return &plan.Aggregate{Input: unique, Keys: p.groups.keys, Calls: calls}, nil
		}},
		{name: "group-first", about: "deduplicate by group and value, then count", plan: func(p *planner) (plan.Node, error) {
			keys := p.groups.keys
			unique, calls := p.deduplicate(p.valueKeys())
			return &plan.Aggregate{Input: combined(unique, keys, calls, keys), Keys: keys, Calls: plan.Merging(calls)}, nil
		}},
	},
}

func (p *planner) valueKeys() []batch.Field {
	return union(p.groups.keys, expr.Columns(p.groups.calls[p.groups.distinct].Args...))
}

// deduplicate leaves one row for each group and value, with the other calls' states. It returns the calls that turn
// those rows into the answer: a plain count of the value, which leaves out NULL as count(distinct) does.
func (p *planner) deduplicate(shuffleBy []batch.Field) (plan.Node, []plan.Call) {
	g := &p.groups
	others := slices.Delete(slices.Clone(g.calls), g.distinct, g.distinct+1)
	unique := &plan.Aggregate{
		Input: combined(p.groupInput(), p.valueKeys(), others, shuffleBy), Keys: p.valueKeys(), Calls: plan.Merging(others), Phase: plan.Partial,
	}
	return unique, slices.Insert(plan.Merging(others), g.distinct, g.calls[g.distinct])
}
