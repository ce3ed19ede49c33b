package bind_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit/jobtest"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func lines(t *testing.T, file string) []string {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(string(data)), "\n"), func(line string) bool { return strings.HasPrefix(line, "--") })
}

// questions has a script for each line of queries.sql.
func questions(t *testing.T) (all []oracle.Question) {
	tables := lines(t, "testdata/tables.sql")
	for _, line := range lines(t, "testdata/queries.sql") {
		statements := strings.Split(line, "; ")
		last := len(statements) - 1
		all = append(all, oracle.Question{Setup: slices.Concat(tables, statements[:last]), SQL: statements[last]})
	}
	return all
}

func prepare(t *testing.T, q oracle.Question) (*scenarios.Prepared, error) {
	return scenarios.Job{Source: jobtest.Source(q), Reducers: jobtest.DefaultReducers}.Prepare(t.Context(), scenarios.Options{})
}

func TestQueriesGiveSparksNamesTypesAndRows(t *testing.T) {
	all := questions(t)
	for i, want := range oracle.Recorded(t, "testdata/spark.jsonl", all) {
		strict := oracle.Strictness{Names: true}
		if p, err := prepare(t, all[i]); err == nil {
			strict.Order = p.Logical.Outputs[len(p.Logical.Outputs)-1].Ordered
		}
		got := jobtest.Answer(t.Context(), all[i], scenarios.Job{})
		assert.Empty(t, oracle.Differ(want, got, strict), all[i].SQL)
		assert.NotContains(t, got.Error, "not valid", all[i].SQL)
	}
}

func TestPrintedPlansBindBackToThemselves(t *testing.T) {
	nodes := map[string]bool{}
	for _, q := range questions(t) {
		p, err := prepare(t, q)
		if err != nil {
			continue
		}
		jobtest.CheckRoundTrip(t, p, scenarios.Job{})
		for n := range plan.All(p.Logical) {
			nodes[strings.Fields(plan.Describe(n))[0]] = true
		}
	}
	assert.Greater(t, len(nodes), 20, "the queries should have every kind of node")
}
