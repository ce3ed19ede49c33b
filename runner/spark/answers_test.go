package spark_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit/fakespark"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/spark"
)

// The tests know the engine's own queries by these marks alone.
const (
	describing = `^DESCRIBE`
	digesting  = `xxhash64`
	explaining = `^EXPLAIN`
	differing  = `^WITH unmatched`
)

// startAnswering gives every query a key, and a total of the given type.
func startAnswering(t *testing.T, totalType string) (*fakespark.Server, *spark.Engine) {
	t.Helper()
	server, engine := startEngine(t)
	server.On(describing, fakespark.Reply{Rows: [][]string{{"k", "string"}, {"total", totalType}}})
	server.On(digesting, fakespark.Row("5000000000", "00c0ffee00c0ffee", ""))
	server.On(`current_catalog`, fakespark.Row("`spark_catalog`.`default`"))
	return server, engine
}

func TestAnswer(t *testing.T) {
	server, engine := startAnswering(t, "decimal(20,2)")

	answer, err := engine.Answer(t.Context(), runner.Job{SQL: "SET a=1; SELECT * FROM orders"})
	require.NoError(t, err)
	assert.Equal(t, int64(5_000_000_000), answer.Rows)
	assert.Equal(t, "00c0ffee00c0ffee", answer.Digest)
	assert.Equal(t, []string{"k string", "total decimal(20,2)"}, answer.Columns)

	// Broadcasts are off only for the plan that is searched for hazards.
	const noBroadcasts = "SET spark.sql.autoBroadcastJoinThreshold=-1"
	digest := server.Received(digesting)[0]
	assert.Contains(t, digest.Earlier, "SET a=1")
	assert.NotContains(t, digest.Earlier, noBroadcasts)
	explained := server.Received(explaining)
	assert.Contains(t, explained[len(explained)-1].Earlier, noBroadcasts)
}

func TestAnswerPassesOnAFailureAtAnyStep(t *testing.T) {
	for _, step := range []string{`^USE`, describing, digesting, explaining} {
		server, engine := startAnswering(t, "bigint")
		server.On(step, fakespark.Refuse("INTERNAL_ERROR", "it went wrong"))

		_, err := engine.Answer(t.Context(), runner.Job{SQL: "USE sales; SELECT * FROM orders"})
		assert.ErrorContains(t, err, "it went wrong", step)
	}
}

func TestHazardsInRecordedPlans(t *testing.T) {
	for name, function := range map[string]string{
		"plain-join":           "",
		"hashed-salt":          "",
		"random-beside-key":    "",
		"random-filter":        "",
		"random-after-shuffle": "",
		"random-salt":          "rand",
		"random-null-key":      "rand",
		"random-order":         "randn",
		"distribute-by-uuid":   "uuid",
		"partition-id":         "spark_partition_id",
		"derived-twice":        "monotonically_increasing_id",
	} {
		t.Run(name, func(t *testing.T) {
			recorded, err := os.ReadFile(filepath.Join("testdata", "plans", name+".txt"))
			require.NoError(t, err)
			query, explained, _ := strings.Cut(string(recorded), "\n")
			server, engine := startAnswering(t, "bigint")
			server.On(explaining, fakespark.Row(explained))

			answer, err := engine.Answer(t.Context(), runner.Job{SQL: query})
			require.NoError(t, err)
			if function == "" {
				assert.Empty(t, answer.Hazard)
			} else {
				assert.Contains(t, answer.Hazard, "it shuffles by "+function+"()")
			}
		})
	}
}

var (
	firstJob  = runner.Job{SQL: "SET a=1; SELECT * FROM one"}
	secondJob = runner.Job{SQL: "SET b=2; SELECT * FROM two"}
)

func TestCompareTellsTotalsFromExamples(t *testing.T) {
	server, engine := startAnswering(t, "bigint")

	same, err := engine.Compare(t.Context(), firstJob, secondJob)
	require.NoError(t, err)
	assert.Zero(t, same)

	server.On(differing, fakespark.Reply{Rows: [][]string{
		{"1", "40", fakespark.Null},
		{"0", "3", fakespark.Null},
		{"0", "3", `{"k":"a","total":1}`},
		{"1", "2", `{"k":null,"total":2}`},
	}})
	different, err := engine.Compare(t.Context(), firstJob, secondJob)
	require.NoError(t, err)
	assert.Equal(t, [2]int64{3, 40}, different.Only)
	assert.Equal(t, []runner.Example{
		{Side: 0, Copies: 3, Row: `{"k":"a","total":1}`},
		{Side: 1, Copies: 2, Row: `{"k":null,"total":2}`},
	}, different.Examples)
}

// The two scripts have to share a session, for one query to read both answers.
func TestCompareClearsUpBetweenTheScripts(t *testing.T) {
	server, engine := startAnswering(t, "bigint")
	server.On(`^SHOW TABLES`, fakespark.Reply{Rows: [][]string{
		{"default", "orders", "false"},
		{"", "odd`name", "true"},
		{"", "skewscope_answer_0", "true"},
	}})

	_, err := engine.Compare(t.Context(), firstJob, secondJob)
	require.NoError(t, err)
	earlier := only(t, server, `^SET b=2`).Earlier
	require.Contains(t, earlier, "SET a=1")
	between := earlier[slices.Index(earlier, "SET a=1"):]
	assert.Subset(t, between, []string{"RESET", "USE `spark_catalog`.`default`", "DROP VIEW `odd``name`"})
	assert.Empty(t, server.Received(`^DROP.*(orders|skewscope_answer_0)`))
}

func TestOnlyFloatsAreComparedWithATolerance(t *testing.T) {
	for totalType, tolerant := range map[string]bool{"double": true, "float": true, "decimal(20,2)": false} {
		server, engine := startAnswering(t, totalType)
		server.On(`approx_percentile`, fakespark.Row("987.5"))
		engine.Tolerance = 0.00125

		_, err := engine.Compare(t.Context(), firstJob, secondJob)
		require.NoError(t, err)
		query := only(t, server, differing).SQL
		assert.Equal(t, tolerant, strings.Contains(query, "0.00125"), totalType)
		assert.Equal(t, tolerant, strings.Contains(query, "987.5"), totalType)
	}
}

// A failure that was passed over would read as two equal answers.
func TestComparePassesOnAFailureAtAnyStep(t *testing.T) {
	for _, step := range []string{`FROM one`, `FROM two`, `^RESET`, `^SHOW TABLES`, `approx_percentile`, differing} {
		server, engine := startAnswering(t, "double")
		server.On(step, fakespark.Refuse("INTERNAL_ERROR", "it went wrong"))

		_, err := engine.Compare(t.Context(), firstJob, secondJob)
		assert.ErrorContains(t, err, "it went wrong", step)
	}
}
