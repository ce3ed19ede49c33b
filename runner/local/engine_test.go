package local

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/runner"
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
			job := runner.Job{Plan: arm.Plan, Tables: p.Sources, Target: p.Target, Reducers: 3, Mappers: 2}
			for _, e := range []*Engine{{}, {Memory: 2 << 20}, {Memory: 256 << 10}} {
				if _, err := e.Run(t.Context(), job); !errors.Is(err, runner.ErrOutOfMemory) {
					require.NoError(t, err)
				}
				assert.Zero(t, e.pool.Lent(), "%s %s in %d bytes", name, arm.Name, e.Memory)
			}
			e := &Engine{}
			ctx, cancel := context.WithCancel(t.Context())
			job.Output = func(_, _ int) (runner.Output, error) {
				cancel()
				return nil, ctx.Err()
			}
			_, err := e.Run(ctx, job)
			cancel()
			require.ErrorIs(t, err, context.Canceled, "%s %s", name, arm.Name)
			assert.Zero(t, e.pool.Lent(), "%s %s, interrupted", name, arm.Name)
		}
	}
}
