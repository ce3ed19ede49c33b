package runner

import (
	"maps"
	"slices"
	"sync"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/sorting"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// An orderCheck tests the order that a digest cannot see.
type orderCheck struct {
	total   bool
	types   []batch.Type
	order   sorting.Keys
	columns []int

	mu     sync.Mutex
	ends   map[int]*batch.Batch // each output's first and last row
	table  *keys.Table
	owners []int // the output that has each key
	failed string
}

func newOrderCheck(promise scenarios.Promise, fields []batch.Field) *orderCheck {
	by := plan.OrderFields(promise.Order)
	return &orderCheck{
		total: promise.Total, types: batch.Types(fields), order: plan.SortKeys(promise.Order, fields), columns: batch.Positions(fields, by),
		ends: map[int]*batch.Batch{}, table: keys.NewTable(batch.Types(by), nil),
	}
}

func (c *orderCheck) output(task int) (Output, error) {
	flatten := batch.Flattener(c.types, nil)
	return sinkOutput(func(b *batch.Batch) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		b = flatten(b)
		first, ends := b.Row(0), c.ends[task]
		sorted := ends == nil || c.order.Compare(ends, 1, b, 0) <= 0
		for i := 1; i < b.Len && sorted; i++ {
			sorted = c.order.Compare(b, i-1, b, i) <= 0
		}
		if !sorted {
			c.failed = "its rows are out of order"
		}
		if ends != nil {
			first = ends.Row(0)
		}
		c.ends[task] = batch.New(c.types, nil)
		c.ends[task].AppendRow(first)
		c.ends[task].AppendRow(b.Row(b.Len - 1))
		if !c.total {
			c.claim(task, b)
		}
		return nil
	}), nil
}

func (c *orderCheck) claim(task int, b *batch.Batch) {
	for _, id := range c.table.Insert(new(batch.Batch).Pick(b, c.columns)) {
		for int(id) >= len(c.owners) {
			c.owners = append(c.owners, task)
		}
		if c.owners[id] != task {
			c.failed = "it puts one key in two outputs"
		}
	}
}

func (c *orderCheck) problem() string {
	tasks := slices.Sorted(maps.Keys(c.ends))
	for i := 1; i < len(tasks) && c.total; i++ {
		if c.order.Compare(c.ends[tasks[i-1]], 1, c.ends[tasks[i]], 0) > 0 {
			return "its outputs are out of order"
		}
	}
	return c.failed
}
