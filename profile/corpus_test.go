//go:build corpus

package profile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/profile"
)

// corpus finds files of the given name in the folders under $SKEWSCOPE_CORPUS.
func corpus(t *testing.T, name string) []string {
	paths, err := filepath.Glob(filepath.Join(os.Getenv("SKEWSCOPE_CORPUS"), "*", name))
	require.NoError(t, err)
	require.NotEmpty(t, paths, "SKEWSCOPE_CORPUS must name a folder of data sets")
	return paths
}

func TestCorpusColumns(t *testing.T) {
	profiles := map[string]*profile.Profile{}
	for _, path := range append(corpus(t, "*.parquet"), corpus(t, "*/*.parquet")...) {
		p, err := profile.Table(t.Context(), path, profile.Options{})
		require.NoError(t, err)
		profiles[path] = p
	}
	for _, list := range corpus(t, "expected.jsonl") {
		data, err := os.ReadFile(list)
		require.NoError(t, err)
		for line := range strings.Lines(string(data)) {
			var want struct {
				File, Column          string
				Rows, Nulls, Distinct int64
				Top                   int64 `json:"top_count"`
			}
			require.NoError(t, json.Unmarshal([]byte(line), &want))
			p := profiles[filepath.Join(filepath.Dir(list), want.File)]
			i := slices.IndexFunc(p.Columns, func(c profile.Column) bool { return c.Name == want.Column })
			require.GreaterOrEqual(t, i, 0, line)
			c := p.Columns[i]
			top := append(c.Top, profile.Count{})[0].Count
			assert.Equal(t, []int64{want.Rows, want.Nulls, want.Distinct, want.Top}, []int64{p.Rows, c.Nulls, c.Distinct, top}, line)
		}
	}
}

type joinFacts struct {
	Left, Right    string
	LeftRows       int64 `json:"left_rows"`
	LeftNulls      int64 `json:"left_null_rows"`
	UnmatchedRows  int64 `json:"unmatched_rows"`
	UnmatchedKeys  int64 `json:"unmatched_keys"`
	RightDuplicate int64 `json:"right_duplicate_keys"`
	Inner          int64 `json:"inner_rows"`
	Largest        int64 `json:"largest_key_rows"`
}

func TestCorpusJoins(t *testing.T) {
	for _, list := range corpus(t, "facts.json") {
		data, err := os.ReadFile(list)
		require.NoError(t, err)
		var facts struct{ Joins []joinFacts }
		require.NoError(t, json.Unmarshal(data, &facts))
		split := func(key string) (string, []string) {
			table, columns, _ := strings.Cut(key, ".")
			return filepath.Join(filepath.Dir(list), table+".parquet"), strings.Split(columns, ",")
		}
		for _, want := range facts.Joins {
			left, leftColumns := split(want.Left)
			right, rightColumns := split(want.Right)
			join := &profile.JoinOptions{Table: right}
			for i, name := range leftColumns {
				join.On = append(join.On, [2]string{name, rightColumns[i]})
			}
			p, err := profile.Table(t.Context(), left, profile.Options{Join: join})
			require.NoError(t, err)
			j := p.Join
			assert.Equal(t, want, joinFacts{
				want.Left, want.Right, p.Rows, j.Left.Key.Nulls, j.Left.UnmatchedRows + j.Left.FailedRows,
				j.Left.UnmatchedKeys + j.Left.FailedKeys, j.Right.DuplicateKeys, j.OutputRows, j.WorstKeys[0].OutputRows,
			})
		}
	}
}
