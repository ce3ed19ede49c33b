package reports_test

import (
	"encoding/json"
	"encoding/xml"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/reports"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/capacity"
	"github.com/skewscope/skewscope/runner/compare"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
)

// resultsFor groups by a column whose hot key is the given text.
func resultsFor(t testing.TB, key string) *runner.Results {
	t.Helper()
	path := testkit.New(t, "k string, id int", 400, func(i int) []string { return []string{[]string{key, strconv.Itoa(i)}[i%2], strconv.Itoa(i)} }).Save(t, t.TempDir(), "t")
	s := scenarios.Question{Table: scenarios.Table{Path: path}, GroupBy: []string{"k"}}.Scenario()
	s.Settings.Reducers = 4
	p, err := s.Prepare(t.Context(), scenarios.Options{Only: []string{"two-stage"}})
	require.NoError(t, err)
	results := runner.NewResults()
	result, err := runner.Run(t.Context(), &local.Engine{}, p, runner.Options{Repeat: 2})
	require.NoError(t, err)
	results.Scenarios = append(results.Scenarios, result)
	return results
}

func TestAKeyStaysTextEverywhere(t *testing.T) {
	results := resultsFor(t, "<b>\x1b[2J|@me")
	files, err := reports.Report(t.Context(), results)
	require.NoError(t, err)
	markdown, _ := reports.Markdown(results)
	assert.Contains(t, string(files["report.html"]), "&lt;b&gt;")
	assert.NotContains(t, string(files["report.html"]), "'<b>")
	assert.Contains(t, markdown, `\<b\>\\x1b\[2J\|@<!---->me`)
	assert.NotContains(t, reports.Verdict(results.Scenarios[0]), "\x1b")

	var svg struct {
		Text []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(files["plots/advise-reducers.svg"], &svg))
	assert.Contains(t, svg.Text, `key '<b>\x1b[2J|@me'`)

	results.Scenarios[0].Strategies[1].Name = "=1+1"
	csv, err := reports.CSV(results)
	require.NoError(t, err)
	assert.Contains(t, csv, ",'=1+1,")
}

func TestBenchstatReadsEveryRun(t *testing.T) {
	results := resultsFor(t, "hot")
	page, err := reports.Benchmarks(results)
	require.NoError(t, err)
	var walls []float64
	for r := benchfmt.NewReader(strings.NewReader(page), ""); r.Scan(); {
		wall, _ := r.Result().(*benchfmt.Result).Value("sec/op")
		walls = append(walls, wall)
	}
	strategies := results.Scenarios[0].Strategies
	assert.Equal(t, slices.Concat(strategies[0].WallSamples, strategies[1].WallSamples), walls)
}

var jsonValue = regexp.MustCompile(`-?\d[\d.e-]*|\[[^\[\]]*\]|\{[^{}]*\}`)

// A damaged results file is refused by name, or else every command can use it.
func FuzzDamagedResults(f *testing.F) {
	whole, err := json.Marshal(resultsFor(f, "hot"))
	require.NoError(f, err)
	values, damages := jsonValue.FindAllIndex(whole, -1), []string{"null", "-1", "0", "1e18", "[]", "{}", "[null]", "99"}
	for i := 0; i < len(values); i += 3 {
		f.Add(uint16(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, which uint16, how uint8) {
		at := values[int(which)%len(values)]
		damaged := slices.Concat(whole[:at[0]], []byte(damages[int(how)%len(damages)]), whole[at[1]:])
		results, err := runner.Read(testkit.WriteFile(t, filepath.Join(t.TempDir(), "damaged.json"), damaged))
		if err != nil {
			require.ErrorContains(t, err, "damaged.json")
			return
		}
		plan, err := capacity.New(t.Context(), results, capacity.Options{Deadline: 1})
		require.NoError(t, err)
		require.NotEmpty(t, reports.Capacity(plan, true)+reports.Comparison(compare.Results(results, results)))
		for _, figure := range reports.Figures(results.Scenarios[0]) {
			_, err := figure.SVG()
			require.NoError(t, err)
		}
	})
}
