package scenarios

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// planCarrying plans each strategy again, for its scripts, if the answer has columns that the executor cannot read.
// They take no part in any key, salt or order, so the two plans move the same rows.
func (p *planner) planCarrying(onCluster bool) error {
	names := p.selectCarried()
	if names == nil {
		return nil
	}
	for i := range p.Arms {
		arm := &p.Arms[i]
		p.arm = Arm{}
		root, err := arm.strategy.plan(p)
		if err != nil {
			return fmt.Errorf("strategy %s: %w", arm.strategy.name, err)
		}
		arm.carrying, arm.hive = root, p.arm.hive
	}
	switch {
	case !onCluster:
		p.Caveats = append(p.Caveats, fmt.Sprintf("The scripts carry %s. The executor cannot read lists, maps or variants, "+
			"so its bytes, times and saved answers leave them out.", text.Short(text.List(names), 200)))
	case p.Promise.Population != nil:
		p.Promise.Population = p.rows()
	}
	return nil
}

// selectCarried adds such columns to a query that selects everything, each in its place, and returns their names.
func (p *planner) selectCarried() (names []string) {
	if p.Query.aggregated() || len(p.Query.Select) > 0 {
		return nil
	}
	var all []batch.Field
	for _, in := range p.inputs {
		if in.hidden {
			continue
		}
		plain := in.fields
		for _, c := range in.src.Columns {
			if c.Nested == "" {
				all, plain = append(all, plain[0]), plain[1:]
				continue
			}
			stored := batch.Field{Name: c.Name, Type: batch.Opaque.Type()}
			f := stored
			if p.taken[strings.ToLower(f.Name)] {
				f.Name = in.table + "_" + f.Name
			}
			f.Name = p.claim(f.Name)
			in.carried, in.carriedStored = append(in.carried, f), append(in.carriedStored, stored)
			all, names = append(all, f), append(names, in.table+"."+c.Name)
		}
	}
	p.selected = plan.Keep(all)
	return names
}
