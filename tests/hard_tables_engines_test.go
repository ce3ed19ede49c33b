//go:build engines

package tests

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

func TestEnginesWriteTablesThatAreReadAlike(t *testing.T) {
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "python", sparkWritten+"/make.py", dir)
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "TZ=UTC")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	checkReadings(t, dir)
}

func hardTrials(t *testing.T) (trials []trial) {
	for name, h := range hardTables {
		p := h.prepare(t)
		if p.Query.GroupBy != nil || p.Query.Aggregates != nil { // The strategies differ in nothing that is tested here.
			p.Arms = p.Arms[:1]
		}
		for _, tr := range trialsOf(t, name, p) {
			trials = append(trials, withVariants(tr))
		}
	}
	return trials
}

// withVariants fills in the columns that the executor leaves NULL. In Spark's table, a variant repeats the id before it.
func withVariants(tr trial) trial {
	for c, f := range tr.fields {
		for _, row := range tr.want {
			if f.Type.Kind == batch.Opaque {
				row[c] = row[c-1]
			}
		}
	}
	return tr
}
