package exec

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/trace"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A splitTask is the blocks that one task of a join reads from each side.
type splitTask struct {
	join   *plan.Join
	blocks [2]shuffle.Block
}

// readSide runs one input of a join, over the task's share of it.
func (t *task) readSide(n *plan.Join, side target.Side, input *fragment, out batch.Sink) error {
	if t.split != nil && t.split.join == n {
		t.block = &t.split.blocks[side]
		defer func() { t.block = nil }()
	}
	return input.run(t, out)
}

// splitTasks follows Spark's OptimizeSkewedJoin: each run of an oversized partition's blocks is joined with all of
// the other side's partition.
func splitTasks(n *plan.Join, inputs [2]*exchange) (tasks []task) {
	var blocks [2][][]shuffle.Block
	for _, side := range target.Sides {
		blocks[side] = inputs[side].cut(n.Split, n.How.CanCopy(side.Other()))
	}
	for part := range inputs[0].parts {
		for _, left := range blocks[0][part] {
			for _, right := range blocks[1][part] {
				tasks = append(tasks, task{Task: trace.Task{Index: part}, split: &splitTask{n, [2]shuffle.Block{left, right}}})
			}
		}
	}
	return tasks
}

// cut returns the runs of each partition.
func (e *exchange) cut(split *plan.Split, allowed bool) [][]shuffle.Block {
	runs, sizes := make([][]shuffle.Block, e.parts), make([]int64, e.parts)
	for part := range sizes {
		runs[part], sizes[part] = []shuffle.Block{e.store.Whole(part)}, e.store.Size(e.store.Whole(part)).Bytes
	}
	sorted := slices.Sorted(slices.Values(sizes))
	median := max((sorted[(e.parts-1)/2]+sorted[e.parts/2])/2, 1)
	limit := max(split.Threshold, int64(split.Factor*float64(median)))
	var ordinary, total int64
	for _, size := range sizes {
		if size <= limit {
			ordinary, total = ordinary+1, total+size
		}
	}
	for part, size := range sizes {
		if allowed && size > limit {
			runs[part] = e.pack(part, max(split.Advised, total/max(ordinary, 1)))
		}
	}
	return runs
}

// pack fills runs up to the goal without cutting a map task's block, and merges a run that is too small to be worth a task.
func (e *exchange) pack(part int, goal int64) (runs []shuffle.Block) {
	var previous, size int64
	from := 0
	end := func(to int) {
		if len(runs) > 0 && (5*(previous+size) < 6*goal || 5*min(previous, size) < goal) {
			runs[len(runs)-1].ToWriter, previous = to, previous+size
		} else {
			runs, previous = append(runs, shuffle.Block{Part: part, FromWriter: from, ToWriter: to}), size
		}
		from, size = to, 0
	}
	writers := e.store.Whole(part).ToWriter
	for writer := range writers {
		block := e.store.Size(shuffle.Block{Part: part, FromWriter: writer, ToWriter: writer + 1}).Bytes
		if writer > 0 && size+block > goal {
			end(writer)
		}
		size += block
	}
	end(writers)
	return runs
}
