//go:build corpus

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
)

// pyarrow must be on PATH. It reads each nested column of the corpus, and the copy that skewscope makes of it.
func TestCorpusNestedColumns(t *testing.T) {
	root := os.Getenv("SKEWSCOPE_CORPUS")
	var paths []string
	for _, pattern := range []string{"*/*.parquet", "delta/*/*.parquet", "delta/*/_delta_log/*.parquet"} {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		paths = append(paths, found...)
	}
	dir := t.TempDir()
	args := []string{"testdata/nested/corpus.py"}
	for i, path := range paths {
		data, err := os.ReadFile(path) // Within a Delta table it would be refused.
		require.NoError(t, err)
		name := fmt.Sprint(i, "-", filepath.Base(path))
		original := testkit.WriteFile(t, filepath.Join(dir, name), data)
		table := testkit.ReadWhole(t, original)
		if slices.ContainsFunc(batch.Types(table.Fields), batch.Type.Nested) {
			args = append(args, original, table.Save(t, dir, "copies", name))
		}
	}
	require.Greater(t, len(args), 1, "SKEWSCOPE_CORPUS must name a folder of data sets")

	report, err := exec.Command("python", args...).CombinedOutput()
	require.NoError(t, err, string(report))
	assert.NotContains(t, string(report), "differs")
	t.Logf("%d columns agree in %d files", strings.Count(string(report), " same\n"), len(args)/2)
}
