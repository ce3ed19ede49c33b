package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
)

// loadPlans gives, for each recorded query that skewscope can express, the query and the strategy with its plan.
var loadPlans = map[string][2]string{
	"distribute":               {"cluster_by: [k]", "distribute-sort"},
	"group":                    {"group_by: [k], aggregates: [count(*)]", "map-side"},
	"group_collect":            {"group_by: [g], aggregates: [max(u)]", "map-side"},
	"count_distinct":           {"aggregates: [count(distinct u)]", "default"},
	"count_distinct_rewritten": {"aggregates: [count(distinct u)]", "group-first"},
	"group_count_distinct":     {"group_by: [g], aggregates: [count(distinct u)]", "default"},
	"window":                   {"window: {functions: [row_number()], partition_by: [k], order_by: [id]}", "naive"},
	"inner":                    {"join: {table: dim, on: k}", "naive"},
	"left":                     {"join: {table: dim, on: k, how: left}", "naive"},
	"right":                    {"join: {table: dim, on: k, how: right}", "naive"},
	"full":                     {"join: {table: dim, on: k, how: full}", "naive"},
	"semi":                     {"join: {table: dim, on: k, how: semi}", "naive"},
	"anti":                     {"join: {table: dim, on: k, how: anti}", "naive"},
	"inner_string_key":         {"join: {table: dim, on: s=k}", "naive"},
	"left_string_key":          {"join: {table: dim, on: s=k, how: left}", "naive"},
	"left_cast_to_string":      {"join: {table: dim, on: s=k, how: left}", "cast-to-string"},
}

func loadTables(t *testing.T, dir string) {
	testkit.New(t, "id bigint, k bigint, g string, u bigint, s string", 20_000, func(id int) []string {
		k, g, s := strconv.Itoa(1+id/3%1000), "g"+strconv.Itoa(id%13), strconv.Itoa(id%1000)
		if id%10 < 5 {
			k = []string{testkit.Null, "0"}[min(id%10, 1)]
		}
		return []string{strconv.Itoa(id), k, []string{"hot", g}[id%2], strconv.Itoa(id * 7 % 3001), []string{s, s, s, "u" + strconv.Itoa(id)}[id%4]}
	}).Write(t, dir+"/fact", 5000, true)
	testkit.New(t, "v bigint, k bigint", 1003, func(v int) []string {
		return []string{strconv.Itoa(v), []string{strconv.Itoa(v), testkit.Null}[v/1000]}
	}).Save(t, dir, "dim")
}

func TestFirstShuffleMatchesLoadsRecordedOnRealEngines(t *testing.T) {
	dir, compared := t.TempDir(), 0
	loadTables(t, dir)
	data, err := os.ReadFile("testdata/reducer-loads.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var want struct {
			Engine, Name string
			Mappers      int `json:"map_tasks"`
			Conf         map[string]string
			Shuffles     [][]int64
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		use, known := loadPlans[want.Name]
		reducers := 7
		switch {
		case !known, want.Conf["hive.groupby.mapaggr.checkinterval"] != "", want.Conf["hive.groupby.skewindata"] != "":
			continue
		case want.Conf["hive.map.aggr"] != "" && want.Name != "group":
			continue
		case want.Conf["hive.map.aggr"] != "":
			use[1] = "naive"
		case want.Conf["mapreduce.job.reduces"] != "":
			reducers = len(want.Shuffles[0])
		}
		p := prepare(t, dir, fmt.Sprintf("target: %s\nsettings: {reducers: %d, mappers: %d}\nquery: {from: fact, %s}\ntables: {fact: {path: fact}, dim: {path: dim}}",
			strings.Replace(want.Engine, "spark", "spark-legacy", 1), reducers, want.Mappers, use[0]))
		for _, arm := range p.Arms {
			if arm.Name == strings.Replace(use[1], "default", p.Default, 1) {
				_, run := execute(t, &local.Engine{}, p, arm.Plan)
				assert.Equal(t, want.Shuffles[0], firstShuffle(run), line)
				compared++
			}
		}
		if p.Join != nil && use[1] == "naive" {
			assert.Equal(t, want.Shuffles[0], p.Join.ReducerRows, "the profile of "+line)
		}
	}
	assert.Equal(t, 36, compared)
}

func firstShuffle(run *runner.Execution) (rows []int64) {
	for _, stage := range run.Stages {
		if stage.Kind == runner.Reduce && rows == nil {
			for _, task := range stage.Tasks {
				rows = append(rows, task.RowsIn)
			}
		}
	}
	return rows
}
