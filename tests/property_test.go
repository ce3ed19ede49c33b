package tests

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
)

var seeds = flag.Int("seeds", 40, "random cases of each kind")

// The clock that bounds a regular expression's time stops by itself, a few seconds after the last match.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock"))
}

// cell rounds doubles, because an average of decimals is scaled before or after it is divided.
func cell(x batch.Value) string {
	if x.Type.Float() && !x.Null {
		return fmt.Sprintf("%.13g", batch.WordFloat(x.Word))
	}
	return x.Label()
}

func lines(all rows, sorted bool, format func(batch.Value) string) []string {
	out := make([]string, len(all))
	for i, row := range all {
		cells := make([]string, len(row))
		for c, x := range row {
			cells[c] = format(x)
		}
		out[i] = strings.Join(cells, "\t")
	}
	if sorted {
		slices.Sort(out)
	}
	return out
}

// sameLines reports the first difference, since a whole table's diff is unreadable.
func sameLines(t *testing.T, want, got []string, context string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Errorf("%s\nrow %d of %d and %d\nwant %s\n got %s", context, i, len(want), len(got), want[i], got[i])
			return
		}
	}
	assert.Equal(t, len(want), len(got), context) //nolint:testifylint // Len would print every row.
}

func TestEveryStrategyMatchesTheReference(t *testing.T) {
	for kind, generate := range makers {
		for seed := range testkit.Cases(*seeds) {
			t.Run(fmt.Sprintf("%s/%d", kind, seed), func(t *testing.T) {
				t.Parallel()
				d, dir, sizes := seeded(seed), t.TempDir(), []int{0, 1, 30, 300, 300, 300}
				if seed%10 == 9 {
					sizes = []int{2*batch.Rows + 700}
				}
				c := generate(t, d, dir, sizes)
				target := oneOf(d, "spark-legacy", "hive", "hive-tez", []string{"spark", "hive"}[batch.Bit(c.lenient)])
				file := c.file(d, target, oneOf(d, 1, 2, 7, 16, 200))
				p, want := prepare(t, dir, file), lines(c.want, !c.ordered, cell)
				digests := map[string]bool{}
				for _, arm := range p.Arms {
					got, run := execute(t, &local.Engine{Workers: oneOf(d, 1, 2, 5)}, p, arm.Plan)
					sameLines(t, want, lines(got, !c.ordered, cell), file+"strategy "+arm.Name)
					digests[run.Digest] = true
				}
				assert.Len(t, digests, 1, file)
				if j := p.Join; j != nil && len(c.tables) == 2 && !strings.Contains(c.query, "where") && !strings.Contains(c.query, "aggregates") {
					assert.EqualValues(t, len(c.want), j.OutputRows, "the profile's count\n"+file)
				}
			})
		}
	}
}

func counted(run *runner.Execution) []runner.Stage {
	for _, stage := range run.Stages {
		for i := range stage.Tasks {
			stage.Tasks[i].Seconds = 0
		}
	}
	return run.Stages
}

func TestCountedFiguresDoNotDependOnWorkers(t *testing.T) {
	for kind, generate := range makers {
		d, dir := seeded(3), t.TempDir()
		p := prepare(t, dir, generate(t, d, dir, []int{300}).file(d, "hive", 7))
		for _, arm := range p.Arms {
			_, one := execute(t, &local.Engine{Workers: 1}, p, arm.Plan)
			_, many := execute(t, &local.Engine{Workers: 6}, p, arm.Plan)
			require.Equal(t, counted(one), counted(many), "%s %s", kind, arm.Name)
		}
	}
}
