// Package parallel runs numbered jobs on a fixed number of workers.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skewscope/skewscope/internal/mem"
)

// Workers is n, or one per core when n is 0.
func Workers(n int) int {
	if n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// Each calls do for jobs 0 to jobs-1, starting them in order, and stops at the first error.
// No two calls with the same worker number overlap. A job that passes its arena's limit returns mem.ErrLimit.
func Each(ctx context.Context, workers, jobs int, do func(ctx context.Context, worker, job int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(Workers(workers), jobs) {
		group.Go(func() (err error) {
			defer recoverLimit(&err)
			for job := int(next.Add(1)) - 1; job < jobs; job = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, worker, job); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func recoverLimit(err *error) {
	switch r := recover(); r {
	case nil:
	case mem.ErrLimit:
		*err = mem.ErrLimit
	default:
		panic(r)
	}
}
