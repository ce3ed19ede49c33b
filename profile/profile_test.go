package profile_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
)

func of(t *testing.T, path string, opts profile.Options, keys ...string) *profile.Profile {
	t.Helper()
	for _, key := range keys {
		opts.Keys = append(opts.Keys, strings.Split(key, ","))
	}
	p, err := profile.Table(t.Context(), path, opts)
	require.NoError(t, err)
	return p
}

// keyed writes the columns k and id.
func keyed(t *testing.T, keyType string, rows int, key func(i int) string) string {
	t.Helper()
	table := testkit.New(t, "k "+keyType+", id int", rows, func(i int) []string { return []string{key(i), strconv.Itoa(i)} })
	return table.Write(t, filepath.Join(t.TempDir(), "table.parquet"), max(rows/8, 1), rows%2 == 0)
}

func TestCountsMatchAMapAtAnyWorkersAndMemory(t *testing.T) {
	for seed := range 12 {
		r, keyType := rand.New(rand.NewPCG(uint64(seed), 1)), []string{"bigint", "string", "double"}[seed%3]
		rows, spread := 100_000+seed, []int{50, 30_000, 1 << 40}[seed/3%3]
		want := map[string]int64{}
		path := keyed(t, keyType, rows, func(int) string {
			key := []string{strconv.Itoa(r.IntN(spread)), strconv.Itoa(r.IntN(spread)), strconv.Itoa(r.IntN(5)), testkit.Null}[r.IntN(4)]
			if keyType == "string" && key != testkit.Null {
				key = strings.Repeat(key, len(key)%4)
			}
			want[key]++
			return key
		})
		nulls := want[testkit.Null]
		delete(want, testkit.Null)
		p := of(t, path, profile.Options{Workers: 1 + seed%4, Memory: int64(seed%2) << 10}, "k", "k,id")
		single, pair := p.Keys[0], p.Keys[1]
		assert.Equal(t, []int64{int64(rows), nulls, int64(len(want)), nulls, int64(rows) - nulls}, []int64{p.Rows, single.Nulls, single.Distinct, pair.Nulls, pair.Distinct}, seed)
		largest := slices.SortedFunc(maps.Values(want), func(a, b int64) int { return cmp.Compare(b, a) })
		for i, top := range single.Top {
			assert.Equal(t, []int64{largest[i], want[top.Value]}, []int64{top.Count, top.Count}, seed)
		}
		assert.Equal(t, of(t, path, profile.Options{Workers: 1}, "k").Keys[0], single, seed)
	}
}

func TestColumnFigures(t *testing.T) {
	path := testkit.Column(t, "s string", "", "007", "7", " a", "zz", "zz", "-1.5", "b", testkit.Null, testkit.Null).Save(t, t.TempDir(), "a")
	c := of(t, path, profile.Options{}).Columns[0]
	assert.Equal(t, []string{"", "zz"}, []string{*c.Min, *c.Max})
	assert.Equal(t, []float64{0.2, 7, 1}, []float64{c.NullRatio, float64(c.Distinct), float64(c.Duplicates)})
	assert.Equal(t, &profile.TextShares{Empty: 1. / 8, Numeric: 3. / 8, Padded: 2. / 8, MeanBytes: 15. / 8}, c.Strings)
}

func TestShapeOfAKey(t *testing.T) {
	var values []string
	for rank := 1; rank <= 100; rank++ {
		values = append(values, slices.Repeat([]string{strconv.Itoa(rank)}, 10_000/rank)...)
	}
	k := of(t, keyed(t, "int", len(values), func(i int) string { return values[i] }), profile.Options{}, "k").Keys[0]
	var gaps float64
	for a := 1; a <= 100; a++ {
		for b := a; b <= 100; b++ {
			gaps += float64(10_000/a - 10_000/b)
		}
	}
	assert.InDelta(t, 1, k.Zipf, 0.01)
	assert.InDelta(t, gaps/100/float64(len(values)), k.Gini, 1e-9)
	assert.InDelta(t, float64(len(values))/10_000, k.MaxParallelism, 1e-9)
	assert.Equal(t, "1", k.Worst.Keys[0].Value)
}

func TestFiltersAndSamples(t *testing.T) {
	path := keyed(t, "int", 80_000, func(i int) string { return strconv.Itoa(i % 4 / 3 * i) })
	filtered := of(t, path, profile.Options{Where: "id BETWEEN 10000 AND 19999 AND k <> 0"}, "k")
	assert.Equal(t, []int64{2500, 7}, []int64{filtered.Rows, int64(filtered.SkippedRowGroups)})
	for _, sample := range []string{"10%", "8000 rows", "bucket 2/10 on id", "block 25%"} {
		p := of(t, path, profile.Options{Sample: sample}, "k")
		assert.True(t, p.Estimated)
		assert.Less(t, p.Sample.Rows, int64(21_000), sample)
		assert.InEpsilon(t, 60_000, p.Keys[0].Top[0].Count, 0.05, sample)
	}
}

func TestRedactedProfileHoldsNoValueAndReadsBack(t *testing.T) {
	dir := t.TempDir()
	testkit.New(t, "k string, n bigint", 500, func(i int) []string { return []string{"secret" + strconv.Itoa(i%3/2*i), "987654321"} }).Save(t, dir, "p=secret", "a")
	p := of(t, dir, profile.Options{AllColumns: true, Where: "k <> 'secret9'", Join: &profile.JoinOptions{Table: dir, On: [][2]string{{"k", "n"}}}})
	p.Redact()
	data, err := json.Marshal(p)
	require.NoError(t, err)
	assert.NotRegexp(t, "secret|987654321", string(data))
	saved, err := profile.Read(testkit.WriteFile(t, filepath.Join(t.TempDir(), "profile.json"), data))
	require.NoError(t, err)
	assert.Equal(t, p.Keys[0].Histogram, saved.Keys[0].Histogram)
}

// Damage that leaves a valid file cannot be seen without checksums, but it must not change the number of rows.
func FuzzDamagedFile(f *testing.F) {
	table := testkit.New(f, "a bigint, b string, c decimal(20,2), d boolean, e timestamp", 300, func(i int) []string {
		return []string{strconv.Itoa(i % 40), []string{"x", testkit.Null, strconv.Itoa(i)}[i%3], "1.5", "true", "2026-01-01"}
	})
	var files [2][]byte
	for i := range files {
		var err error
		files[i], err = os.ReadFile(table.Write(f, filepath.Join(f.TempDir(), "a"), 200, i == 0))
		require.NoError(f, err)
		for at := 0; at < len(files[i]); at += 7 {
			f.Add(i == 0, uint16(at), []byte{byte(at * 37)})
		}
	}
	f.Fuzz(func(t *testing.T, dictionary bool, at uint16, damage []byte) {
		data := slices.Clone(files[map[bool]int{false: 1}[dictionary]])
		copy(data[int(at)%len(data):], damage)
		path := testkit.WriteFile(t, filepath.Join(t.TempDir(), "damaged.parquet"), data)
		if p, err := profile.Table(t.Context(), path, profile.Options{}); err != nil {
			require.ErrorContains(t, err, "damaged.parquet")
		} else {
			require.EqualValues(t, 300, p.Rows, "%d %x", at, damage)
		}
	})
}
