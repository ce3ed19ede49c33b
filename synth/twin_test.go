package synth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/synth"
)

func twinOf(t *testing.T, p *profile.Profile, scale float64) (dir string, fidelity []synth.Measure) {
	t.Helper()
	twin, err := synth.NewTwin(p, nil, scale)
	require.NoError(t, err)
	dir = t.TempDir()
	written, err := synth.Write(t.Context(), twin.Spec, dir, synth.Options{})
	require.NoError(t, err)
	fidelity, err = twin.Fidelity(t.Context(), written, 0)
	require.NoError(t, err)
	return dir, fidelity
}

func TestATwinHasTheSkewAndNoneOfTheValues(t *testing.T) {
	dir := generate(t, `tables:
  users: {rows: 4k, columns: [{name: id, type: string, width: 12, sequence: {repeat: 2}}]}
  orders:
    rows: 60k
    columns:
      - {name: user, references: users.id, zipf: 1.1, match: 90%, nulls: 7%}
      - {name: day, type: date}
      - {name: price, type: "decimal(9,2)", uniform: {min: 1, max: 90}}`)
	p := profiled(t, dir+"/orders", profile.Options{AllColumns: true, Join: &profile.JoinOptions{Table: dir + "/users", On: [][2]string{{"user", "id"}}}})
	p.Redact()
	twinDir, fidelity := twinOf(t, p, 1)
	for _, m := range fidelity {
		assert.InEpsilon(t, m.Source, m.Twin, 0.01, m.Name)
	}
	source, twin, values := testkit.Read(t, dir+"/orders"), testkit.Read(t, twinDir+"/orders"), map[string]bool{}
	assert.Equal(t, source.Fields, twin.Fields)
	for _, row := range source.Rows {
		for _, x := range row {
			values[x.String()] = !x.Null
		}
	}
	for _, row := range twin.Rows {
		for _, x := range row {
			require.False(t, values[x.String()], x.String())
		}
	}
}

func TestScalingKeepsHotSharesAndMultipliesTheTail(t *testing.T) {
	path := table(t, 50_000, "{name: a, keys: 20k, hot: [{share: 30%}]}, {name: b, keys: 3}")
	for _, columns := range [][]string{{"a"}, {"a", "b"}} {
		p := profiled(t, path, profile.Options{AllColumns: true, Keys: [][]string{columns}})
		dir, _ := twinOf(t, p, 4)
		source, twin := p.Keys[0], key(t, dir+"/t", columns...)
		assert.InEpsilon(t, 4*source.Top[0].Count, twin.Top[0].Count, 0.02)
		assert.InEpsilon(t, 4*source.Distinct, twin.Distinct, 0.02)
	}
}
