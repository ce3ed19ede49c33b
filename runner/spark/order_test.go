package spark_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit/fakespark"
	"github.com/skewscope/skewscope/runner"
)

const checkingOrder = `^WITH numbered`

// recordedOrder has the server explain a recorded query, and returns that.
func recordedOrder(t *testing.T, server *fakespark.Server, name string) runner.Job {
	t.Helper()
	recorded, err := os.ReadFile(filepath.Join("testdata", "orders", name+".txt"))
	require.NoError(t, err)
	query, plan, _ := strings.Cut(string(recorded), "\n")
	explained := "== Optimized Logical Plan ==\n" + plan + "\n== Physical Plan ==\nSort [a#1 ASC NULLS FIRST], true, 0"
	server.On(`^EXPLAIN EXTENDED [^\n]*\n\Q`+query+`\E\n`, fakespark.Row(explained))
	return runner.Job{SQL: query}
}

func TestTheOrderThatAQueryAsksFor(t *testing.T) {
	for name, want := range map[string]string{
		"none":          "",
		"each-task":     "",
		"subquery":      "",
		"two-keys":      "total DESC NULLS LAST, k ASC NULLS LAST",
		"aggregate":     "total ASC NULLS FIRST",
		"expression":    "total ASC NULLS FIRST",
		"with-subquery": "total DESC NULLS LAST",
	} {
		t.Run(name, func(t *testing.T) {
			server, engine := startAnswering(t, "bigint") // It calls the two columns k and total.
			job := recordedOrder(t, server, name)
			server.On(checkingOrder, fakespark.Row("3"))
			problem, err := engine.CompareOrder(t.Context(), job, job)
			require.NoError(t, err)
			assert.Equal(t, want, strings.TrimPrefix(problem, "its rows are not in the first query's order, which is by "))

			server.On(checkingOrder, fakespark.Row("0"))
			problem, err = engine.CompareOrder(t.Context(), job, job)
			require.NoError(t, err)
			assert.Empty(t, problem)
		})
	}
}

func TestAnOrderThatIsOnlyLuckDoesNotCount(t *testing.T) {
	for _, second := range []string{"none", "each-task", "subquery"} {
		server, engine := startAnswering(t, "bigint")
		server.On(checkingOrder, fakespark.Row("0"))
		problem, err := engine.CompareOrder(t.Context(), recordedOrder(t, server, "two-keys"), recordedOrder(t, server, second))
		require.NoError(t, err)
		assert.Contains(t, problem, "does not order its rows", second)
	}
}

func TestAnOrderByHiddenValuesIsComparedWithTiesBrokenBothWays(t *testing.T) {
	for misplaced, want := range map[string]string{"0": "", "4": "its rows come in another order than the first query's"} {
		server, engine := startAnswering(t, "bigint")
		job := recordedOrder(t, server, "hidden")
		server.On(`up JOIN`, fakespark.Row(misplaced))
		problem, err := engine.CompareOrder(t.Context(), job, job)
		require.NoError(t, err)
		assert.Equal(t, want, problem)
		assert.Len(t, server.Received(`(?s)^CREATE TEMPORARY VIEW.*ORDER BY k, id, 1 ASC, 2 ASC`), 2)
		assert.Len(t, server.Received(`(?s)^CREATE TEMPORARY VIEW.*ORDER BY k, id, 1 DESC, 2 DESC`), 2)
	}
}
