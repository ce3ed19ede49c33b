package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/jobtest"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
	"github.com/skewscope/skewscope/internal/testkit/querygen"
	"github.com/skewscope/skewscope/scenarios"
)

const broadcastSetting = "spark.sql.autoBroadcastJoinThreshold"

// broadcastThresholds are Spark's default, and none.
var broadcastThresholds = []string{"10MB", "-1"}

// A queryCase is a query over querygen's tables.
type queryCase struct {
	name string
	querygen.Query
	ansi bool
}

func randomQueries(count int) (cases []queryCase) {
	for seed := range count {
		cases = append(cases, queryCase{fmt.Sprint("seed ", seed), querygen.Spark(seed), seed%2 == 0})
	}
	return cases
}

// writtenQueries reads a file that has a query on each line, among comments.
func writtenQueries(t *testing.T, file string) (cases []queryCase) {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	for i, line := range strings.Split(string(data), "\n") {
		if line != "" && !strings.HasPrefix(line, "--") {
			cases = append(cases, queryCase{fmt.Sprint("line ", i+1), querygen.Query{SQL: line}, true})
		}
	}
	return cases
}

// questionsOf has Spark run without what only slows it on such small tables.
func questionsOf(cases []queryCase) (questions []oracle.Question) {
	tables := querygen.CreateTables("USING parquet")
	for _, c := range cases {
		settings := []string{
			fmt.Sprintf("SET spark.sql.ansi.enabled=%t", c.ansi),
			"SET spark.sql.adaptive.enabled=false",
			"SET spark.sql.codegen.wholeStage=false",
			"SET spark.sql.codegen.factoryMode=NO_CODEGEN",
			"SET spark.sql.shuffle.partitions=1",
		}
		questions = append(questions, oracle.Question{Setup: append(settings, tables...), SQL: c.SQL})
	}
	return questions
}

// checkQueries runs each case at several reducer counts, with and without broadcasts.
func checkQueries(t *testing.T, cases []queryCase, answers []oracle.Answer) {
	tables := querygen.WriteTables(t)
	thresholds := append([]string{"300"}, broadcastThresholds...) // The first lets only some of these tables through.
	for i, c := range cases {
		if strings.Contains(answers[i].Error, "[INTERNAL_ERROR]") {
			t.Logf("%s has no answer, since it meets a fault in Spark: %s", c.name, answers[i].Error)
			continue
		}
		job := scenarios.Job{Folders: []string{tables}, Target: string(target.SparkLegacy)}
		if c.ansi {
			job.Target = string(target.Spark)
		}
		for run, reducers := range []int{1, 2, 5} {
			job.Reducers, job.Mappers = reducers, 1+(i+run)%3
			job.Settings = map[string]string{broadcastSetting: thresholds[(i/3+run)%3]}
			got := jobtest.Answer(t.Context(), oracle.Question{SQL: c.SQL}, job)
			difference := oracle.Differ(answers[i], got, oracle.Strictness{Order: c.Ordered})
			where := fmt.Sprintf("%s, on %s with %d reducers and %v", c.name, job.Target, reducers, job.Settings)
			if !assert.Empty(t, difference, "%s:\n%s", where, c.SQL) {
				break
			}
		}
	}
}

func TestRandomQueriesGiveSparksRecordedAnswers(t *testing.T) {
	t.Parallel()
	cases := randomQueries(150)
	checkQueries(t, cases, oracle.Recorded(t, "testdata/queries/random.jsonl", questionsOf(cases)))
}

func TestAwkwardQueriesGiveSparksRecordedAnswers(t *testing.T) {
	t.Parallel()
	cases := writtenQueries(t, "testdata/queries/awkward.sql")
	checkQueries(t, cases, oracle.Recorded(t, "testdata/queries/awkward.jsonl", questionsOf(cases)))
}
