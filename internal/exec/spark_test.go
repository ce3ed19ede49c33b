package exec_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/jobtest"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
	"github.com/skewscope/skewscope/scenarios"
)

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// readQueries spells out the short forms that the file's first line explains.
func readQueries(t *testing.T, path string) (queries []string) {
	for line := range strings.Lines(readFile(t, path)) {
		line = strings.TrimSpace(line)
		if calls, ok := strings.CutPrefix(line, "G: "); ok {
			line = "SELECT g, " + calls + " FROM t GROUP BY g"
		} else if calls, ok := strings.CutPrefix(line, "W: "); ok {
			calls, window, named := strings.Cut(calls, " WINDOW ")
			line = "SELECT id, " + calls + " FROM t"
			if named {
				line += " WINDOW " + window
			}
		}
		if !strings.HasPrefix(line, "--") {
			queries = append(queries, line)
		}
	}
	return queries
}

func TestFunctionsAgreeWithSpark(t *testing.T) {
	var questions []oracle.Question
	for _, on := range []target.Target{target.Spark, target.SparkLegacy} {
		setup := []string{fmt.Sprintf("SET spark.sql.ansi.enabled=%t", on.ANSI()), readFile(t, "testdata/table.sql")}
		for _, sql := range readQueries(t, "testdata/queries.sql") {
			questions = append(questions, oracle.Question{Setup: setup, SQL: sql})
		}
	}
	for i, want := range oracle.Recorded(t, "testdata/queries.jsonl", questions) {
		q := questions[i]
		got := jobtest.Answer(t.Context(), q, scenarios.Job{Mappers: 2}) // Spark has two cores, and samples by task.
		if difference := oracle.Differ(want, got, oracle.Strictness{}); difference != "" {
			t.Errorf("%s; %s\n\t%s", q.Setup[0], q.SQL, difference)
		}
	}
}
