//go:build engines

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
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

// carried prints, as the engines' shells do, the lists, maps and variants that follow an id in Spark's tables.
var carried = map[string][]string{
	"nested.parquet":  {"[%[1]d,%[1]d]", `{"id":[{"is":%[1]d}]}`},
	"variant.parquet": {"%d"},
}

func hardTrials(t *testing.T) (trials []trial) {
	for name, h := range hardTables {
		p := h.prepare(t)
		if p.Query.GroupBy != nil || p.Query.Aggregates != nil { // The strategies differ in nothing that is tested here.
			p.Arms = p.Arms[:1]
		}
		for _, tr := range trialsOf(t, name, p) {
			trials = append(trials, withCarried(tr, carried[p.Sources["a"].Files[0].Name]))
		}
	}
	return trials
}

// withCarried adds to the executor's rows the columns that only scripts have.
func withCarried(tr trial, formats []string) trial {
	for c, f := range slices.Backward(tr.fields) {
		if f.Name != "id" && !strings.HasSuffix(f.Name, "_id") {
			continue
		}
		for _, format := range slices.Backward(formats) {
			tr.fields = slices.Insert(slices.Clone(tr.fields), c+1, batch.Field{Type: batch.String.Type()})
			for i, row := range tr.want {
				x := batch.Str(fmt.Sprintf(format, row[c].Word))
				x.Null = row[c].Null
				tr.want[i] = slices.Insert(row, c+1, x)
			}
		}
	}
	return tr
}
