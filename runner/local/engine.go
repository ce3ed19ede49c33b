// Package local runs plans in this process, as map and reduce tasks with a real shuffle between them.
package local

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/parallel"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/runner"
)

// An Engine keeps its buffers from one run to the next. The zero value uses every core and half the memory.
type Engine struct {
	Workers int
	// Memory is shared out. Three eighths hold shuffled rows, which spill past that, and as much is the most that one
	// task may hold. The other running tasks divide the last quarter.
	Memory int64

	pool mem.Pool
}

// Name implements runner.Engine.
func (*Engine) Name() string { return runner.Local }

// Run implements runner.Engine.
func (e *Engine) Run(ctx context.Context, job runner.Job) (_ *runner.Execution, err error) {
	start := time.Now()
	memory, workers := cmp.Or(e.Memory, mem.DefaultLimit()), parallel.Workers(e.Workers)
	x := &execution{
		Job: job, pool: &e.pool, space: shuffle.NewSpace(&e.pool, memory/8*3),
		workers: workers, budget: &mem.Budget{Share: memory / 4 / int64(workers), Limit: memory / 8 * 3},
	}
	defer func() { err = errors.Join(err, x.close()) }()
	answer := &answer{output: job.Output}
	if err := x.compile(ctx, answer); err != nil {
		return nil, err
	}
	result := &runner.Execution{}
	for _, s := range x.stages {
		record, err := x.run(ctx, s)
		if err != nil {
			return nil, err
		}
		result.Stages = append(result.Stages, record)
	}
	result.Rows, result.Digest, result.WallSeconds = answer.digest.rows, answer.digest.String(), time.Since(start).Seconds()
	return result, nil
}

// An execution is one run of a plan.
type execution struct {
	runner.Job
	pool    *mem.Pool
	space   *shuffle.Space
	workers int
	budget  *mem.Budget

	stages    []*stage // in an order that runs each after its inputs
	exchanges []*exchange
}

func (x *execution) close() error {
	for _, e := range x.exchanges {
		e.store.Release()
	}
	return x.space.Close()
}

// A stage is a fragment and where its rows go.
type stage struct {
	*fragment
	to destination
}

// A destination takes the output of one or more stages.
type destination interface {
	// reserve makes room for n tasks, and returns the first one's number.
	reserve(n int) int
	// open returns a task's sink, and a function to call after its last batch.
	open(t *task, number int) (batch.Sink, func() error)
}

// A task is the state of one running task.
type task struct {
	runner.Task
	ctx    context.Context
	mem    *mem.Arena
	space  *shuffle.Space
	stores []*shuffle.Store // its own
	output runner.Output
	room   int64 // the most that it may hold
	target target.Target
	pieces []table.Piece               // of a map task
	blocks map[*exchange]shuffle.Block // where it reads only some of a partition
}

// release follows the task's last step, or the allocation that it could not make.
func (t *task) release() error {
	for _, store := range t.stores {
		store.Release()
	}
	if t.mem.Release(); t.output == nil {
		return nil
	}
	return t.output.Close()
}

// hold counts rows that the task keeps until its input ends.
func (t *task) hold(b *batch.Batch) { t.HeldBytes += b.Size(0, b.Len) }

// counting adds each batch's rows to a unit of work.
func (t *task) counting(unit runner.Unit, sink batch.Sink) batch.Sink {
	return func(b *batch.Batch) error {
		t.Work[unit] += int64(b.Len)
		return sink(b)
	}
}

// sorting counts rows that are kept to be sorted.
func (t *task) sorting(sink batch.Sink) batch.Sink {
	return t.counting(runner.SortedRows, func(b *batch.Batch) error {
		t.hold(b)
		return sink(b)
	})
}

func (t *task) env(input []batch.Field) expr.Env {
	return expr.Env{Session: expr.Session{Target: t.target}, Input: input, Mem: t.mem}
}

func (x *execution) run(ctx context.Context, s *stage) (runner.Stage, error) {
	tasks := s.tasks()
	record := s.describe()
	record.Tasks = make([]runner.Task, len(tasks))
	first := s.to.reserve(len(tasks))
	err := parallel.Each(ctx, x.workers, len(tasks), func(ctx context.Context, _, i int) error {
		// The clock is the thread's, so the task must stay on it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		t, start := &tasks[i], threadTime()
		t.ctx, t.mem, t.target = ctx, x.pool.Arena(x.budget), x.Target
		t.space, t.room, t.Work = x.space, x.budget.Limit, runner.Work{}
		err := s.runTask(t, first+i)
		t.Seconds, t.PeakBytes = (threadTime() - start).Seconds(), t.mem.Peak()
		record.Tasks[i] = t.Task
		return err
	})
	for _, e := range s.reads {
		if e.readers--; e.readers == 0 {
			e.store.Release()
		}
	}
	return record, err
}

func (s *stage) runTask(t *task, number int) (err error) {
	defer func() { err = cmp.Or(err, t.release()) }()
	sink, finish := s.to.open(t, number)
	err = s.run(t, func(b *batch.Batch) error {
		t.RowsOut, t.BytesOut = t.RowsOut+int64(b.Len), t.BytesOut+b.Size(0, b.Len)
		return cmp.Or(t.ctx.Err(), sink(b))
	})
	if err != nil {
		return err
	}
	return finish()
}

func (s *stage) describe() runner.Stage {
	record := runner.Stage{Name: s.name, Kind: runner.Map, Inputs: []int{}}
	_, final := s.to.(*answer)
	record.Shuffle = !final
	for _, e := range s.reads {
		record.Inputs = append(record.Inputs, e.writers...)
		if !e.partitioned() {
			size := e.store.Size(e.store.Whole(0))
			record.BroadcastRows, record.BroadcastBytes = record.BroadcastRows+size.Rows, record.BroadcastBytes+size.Bytes
		} else if record.Kind == runner.Map {
			record.Kind, record.Keys = runner.Reduce, batch.Names(e.Keys)
		}
	}
	if e, ok := s.to.(*exchange); ok && e.sample != nil {
		record.Inputs = append(record.Inputs, e.sample.stage)
	}
	return record
}
