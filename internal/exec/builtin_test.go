package exec_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/exec"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/scenarios"
)

func TestEveryBufferIsReturnedHoweverARunEnds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for _, name := range scenarios.Builtin() {
		s, err := scenarios.Load(name, map[string]string{"rows": "20k", "dimension": "500"})
		require.NoError(t, err)
		p, err := s.Prepare(t.Context(), scenarios.Options{DataDir: t.TempDir()})
		require.NoError(t, err)
		for _, arm := range p.Arms {
			job := exec.Job{Plan: arm.Plan, Tables: p.Sources, Target: p.Target, Reducers: 3, Mappers: 2}
			var pool mem.Pool
			for _, job.Memory = range []int64{2 << 20, 256 << 10, 0} {
				if _, err := exec.Run(t.Context(), &pool, job); !errors.Is(err, mem.ErrLimit) {
					require.NoError(t, err)
				}
				assert.Zero(t, pool.Lent(), "%s %s in %d bytes", name, arm.Name, job.Memory)
			}
			ctx, cancel := context.WithCancel(t.Context())
			job.Output = func(_, _ int) (exec.Output, error) {
				cancel()
				return nil, ctx.Err()
			}
			_, err := exec.Run(ctx, &pool, job)
			cancel()
			require.ErrorIs(t, err, context.Canceled, "%s %s", name, arm.Name)
			assert.Zero(t, pool.Lent(), "%s %s, interrupted", name, arm.Name)
		}
	}
}
