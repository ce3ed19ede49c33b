package physical

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A partitioning is what is known of which task has which rows. The zero value knows nothing.
type partitioning struct {
	single bool // one task has them all
	// keys are hashed to one of parts tasks. Each key is listed by all the columns that hold its value, which may be none.
	keys  [][]batch.Field
	parts int
}

func partitioningOf(n *plan.Exchange) partitioning {
	switch {
	case n.Spread == plan.Single:
		return partitioning{single: true}
	case n.Spread == plan.Hash && !n.Rebalance:
		return partitioning{keys: mapped(n.Keys, func(f batch.Field) []batch.Field { return []batch.Field{f} }), parts: n.Parts}
	}
	return partitioning{}
}

// clusters reports whether the rows that agree in the given columns are in one task.
func (p partitioning) clusters(columns []batch.Field) bool {
	set := setOf(columns)
	return p.single || len(p.keys) > 0 && len(where(p.keys, set.hasAny)) == len(p.keys)
}

// orderOf returns, if the rows are hashed by all of a join's keys and no more, the keys' positions in the order hashed.
func (p partitioning) orderOf(joinKeys []batch.Field) (order []int, ok bool) {
	taken := make([]bool, len(joinKeys))
	for _, holders := range p.keys {
		for i, key := range joinKeys {
			if !taken[i] && slices.Contains(holders, key) {
				order, taken[i] = append(order, i), true
				break
			}
		}
	}
	return order, len(order) == len(joinKeys) && len(order) == len(p.keys)
}

func (p partitioning) withKeys(change func(holders []batch.Field) []batch.Field) partitioning {
	p.keys = mapped(p.keys, change)
	return p
}

func (p partitioning) projected(columns []plan.Column) partitioning {
	copies := map[batch.Field][]batch.Field{}
	for _, c := range columns {
		if ref, ok := c.Expr.(expr.ColumnRef); ok {
			copies[ref.Field] = append(copies[ref.Field], c.Field())
		}
	}
	return p.withKeys(func(holders []batch.Field) []batch.Field {
		return slices.Concat(mapped(holders, func(f batch.Field) []batch.Field { return copies[f] })...)
	})
}

// equating is the partitioning of rows in which each of the columns a has the value of its counterpart in b.
func (p partitioning) equating(a, b []batch.Field) partitioning {
	return p.withKeys(func(holders []batch.Field) []batch.Field {
		for i := range a {
			if slices.Contains(holders, a[i]) {
				holders = distinct(holders, b[i:i+1])
			}
		}
		return holders
	})
}
