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

func TestAQueryThatDoesNotSortGivesNoOrder(t *testing.T) {
	server, engine := startAnswering(t, "bigint")
	server.On(checkingOrder, fakespark.Row("0"))
	problem, err := engine.CompareOrder(t.Context(), recordedOrder(t, server, "two-keys"), recordedOrder(t, server, "none"))
	require.NoError(t, err)
	assert.Contains(t, problem, "does not order its rows")
}

func TestAnOrderByHiddenValuesIsComparedPlaceByPlace(t *testing.T) {
	server, engine := startAnswering(t, "bigint")
	job := recordedOrder(t, server, "hidden")
	problem, err := engine.CompareOrder(t.Context(), job, job)
	require.NoError(t, err)
	assert.Empty(t, problem)
	assert.Len(t, server.Received(`(?s)^CREATE TEMPORARY VIEW.* AS place.*ORDER BY +k, +id, 1, 2`), 2)

	server.On(differing, fakespark.Row("0", "4", fakespark.Null))
	problem, err = engine.CompareOrder(t.Context(), job, job)
	require.NoError(t, err)
	assert.Contains(t, problem, "another order")
}
