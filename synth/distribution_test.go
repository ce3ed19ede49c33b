package synth_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/synth"
)

func load(t *testing.T, file string) (*synth.Spec, error) {
	t.Helper()
	return synth.Load(testkit.WriteFile(t, filepath.Join(t.TempDir(), "spec.yaml"), []byte(file)), nil)
}

func generate(t *testing.T, file string) string {
	t.Helper()
	spec, err := load(t, file)
	require.NoError(t, err)
	dir := t.TempDir()
	_, err = synth.Write(t.Context(), spec, dir, synth.Options{})
	require.NoError(t, err)
	return dir
}

// table generates the table t from its columns.
func table(t *testing.T, rows int, columns string) string {
	t.Helper()
	return filepath.Join(generate(t, fmt.Sprintf("seed: 5\ntables: {t: {rows: %d, columns: [%s]}}", rows, columns)), "t")
}

func profiled(t *testing.T, path string, opts profile.Options) *profile.Profile {
	t.Helper()
	p, err := profile.Table(t.Context(), path, opts)
	require.NoError(t, err)
	return p
}

func key(t *testing.T, path string, columns ...string) *profile.Key {
	t.Helper()
	return profiled(t, path, profile.Options{Keys: [][]string{columns}}).Keys[0]
}

// binomial allows four standard deviations.
func binomial(t *testing.T, share float64, got, rows int64) {
	t.Helper()
	assert.InDelta(t, share*float64(rows), got, 4*math.Sqrt(float64(rows)*share*(1-share)))
}

func TestZipfFollowsItsFormula(t *testing.T) {
	const rows, keys = 4_000_000, 1_000_000
	for exponent, top := range map[float64]float64{0.5: 0.00050, 1: 0.06948, 1.5: 0.38309} {
		k := key(t, table(t, rows, fmt.Sprintf("{name: k, keys: 1M, zipf: %g}", exponent)), "k")
		for rank := range 3 {
			binomial(t, top/math.Pow(float64(rank+1), exponent), k.Top[rank].Count, rows)
		}
		var seen float64 // The expected number of distinct keys tests the whole tail.
		for rank := 1.0; rank <= keys; rank++ {
			seen += 1 - math.Exp(-rows*top/math.Pow(rank, exponent))
		}
		assert.InDelta(t, seen, k.Distinct, 4*math.Sqrt(seen))
		assert.Greater(t, len(k.Top[0].Value+k.Top[1].Value+k.Top[2].Value), 9, "hot keys are scattered")
	}
}

func TestZipfOverBillionsOfKeys(t *testing.T) {
	const keys, euler = 5e9, 0.5772156649
	binomial(t, 1/(math.Log(keys)+euler), key(t, table(t, 500_000, "{name: k, keys: 5B, zipf: 1}"), "k").Top[0].Count, 500_000)
}

func TestContinuousDistributionsPassKolmogorovSmirnov(t *testing.T) {
	const rows = 50_000
	for column, cdf := range map[string]func(float64) float64{
		"normal: {mean: 10, stddev: 3}": distuv.Normal{Mu: 10, Sigma: 3}.CDF,
		"exponential: {mean: 4}":        distuv.Exponential{Rate: 0.25}.CDF,
		"uniform: {min: -2, max: 6}":    distuv.Uniform{Min: -2, Max: 6}.CDF,
	} {
		var values []float64
		for _, row := range testkit.Read(t, table(t, rows, "{name: x, type: double, "+column+"}")).Rows {
			values = append(values, batch.WordFloat(row[0].Word))
		}
		slices.Sort(values)
		var gap float64
		for i, x := range values {
			gap = max(gap, math.Abs(cdf(x)-float64(i)/rows))
		}
		assert.Less(t, gap, 1.95/math.Sqrt(rows), column) // The critical value at 0.1%.
	}
}

func TestUniformKeysPassChiSquare(t *testing.T) {
	for _, column := range []string{"keys: 100", "uniform: {min: -50, max: 49}", "type: date, uniform: {min: 2026-01-01, max: 2026-04-10}"} {
		var counts []float64
		for _, c := range profiled(t, table(t, 100_000, "{name: k, "+column+"}"), profile.Options{Top: 200}).Columns[0].Top {
			counts = append(counts, float64(c.Count))
		}
		require.Len(t, counts, 100)
		assert.InDelta(t, 0.5, distuv.ChiSquared{K: 99}.CDF(stat.ChiSquare(counts, slices.Repeat([]float64{1000}, 100))), 0.499, column)
	}
}

func TestSharesAreOfAllRows(t *testing.T) {
	const rows = 200_000
	path := table(t, rows, `{name: k, keys: 50, nulls: 10%, hot: [{value: 7, share: 30%}], sentinel: {value: -1, share: 20%}},
		{name: h, type: string, histogram: [{value: a, weight: 3}, {keys: 2, weight: 1}]}`)
	k, h := key(t, path, "k"), key(t, path, "h")
	assert.Equal(t, []string{"7", "-1", "a"}, []string{k.Top[0].Value, k.Top[1].Value, h.Top[0].Value})
	for got, share := range map[int64]float64{k.Nulls: 0.1, k.Top[0].Count: 0.3, k.Top[1].Count: 0.2, h.Top[0].Count: 0.75, h.Top[2].Count: 0.125} {
		binomial(t, share, got, rows)
	}
}

func TestForeignKeysMatchAndFanOut(t *testing.T) {
	dir := generate(t, `tables:
  users: {rows: 3000, columns: [{name: id, sequence: {repeat: 3}}]}
  orders:
    rows: 100k
    columns:
      - {name: user, references: users.id, match: 80%, zipf: 1}
      - {name: text, type: string, references: users.id, dirty: {padded: 10%, non_numeric: 20%, huge: 5%}}`)
	join := func(column string) *profile.Join {
		return profiled(t, dir+"/orders", profile.Options{Join: &profile.JoinOptions{Table: dir + "/users", On: [][2]string{{column, "id"}}}}).Join
	}
	clean, dirty := join("user"), join("text")
	binomial(t, 0.8, clean.ByType["semi"], 100_000)
	assert.Equal(t, 3*clean.ByType["semi"], clean.OutputRows)
	binomial(t, 0.2, dirty.Left.FailedRows, 100_000)
	binomial(t, 0.05, dirty.Left.UnmatchedRows, 100_000)
	binomial(t, 0.65, dirty.OtherWay.InnerRows/3, 100_000)
}

func TestCorrelatedAndCollidingKeys(t *testing.T) {
	path := table(t, 100_000, `{name: a, keys: 10}, {name: b, keys: 10, correlate: {column: a, share: 50%}},
		{name: c, keys: 500, collide: {target: spark}}, {name: wide, type: string, width: 40}`)
	var together int64
	for _, top := range key(t, path, "a", "b").Top {
		together += top.Count
	}
	binomial(t, 0.55, together, 100_000)
	colliding := key(t, path, "c")
	assert.Equal(t, []int64{500, 100_000}, []int64{colliding.Distinct, colliding.Worst.Rows})
	assert.Equal(t, 40.0, profiled(t, path, profile.Options{}).Columns[3].Strings.MeanBytes)
}

func TestClusteredRowsAndUnevenPartitions(t *testing.T) {
	dir := generate(t, `tables: {t: {rows: 30k, files: 3, partition_by: [day], columns: [
		{name: k, keys: 20, order: clustered}, {name: day, type: date, keys: 4, zipf: 1}]}}`)
	var runs []string
	for _, row := range testkit.Read(t, dir+"/t").Rows {
		runs = append(runs, row.Label())
	}
	assert.Len(t, slices.Compact(runs), 80)
	largest := profiled(t, dir+"/t", profile.Options{}).PartitionSizes.Largest[0]
	assert.True(t, strings.HasPrefix(largest.Name, "day=2020-01-0"))
	assert.InDelta(t, 30_000/(1+1./2+1./3+1./4), largest.Rows, 1)
}
