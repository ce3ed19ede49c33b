//go:build engines

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/testkit"
)

// Each engine must find the same types and rows in a table that it wrote as in the copy that skewscope makes of it.
func TestEnginesAgreeOnNestedColumns(t *testing.T) {
	dir := t.TempDir()
	python := func(action string) string {
		var log strings.Builder
		cmd := exec.Command("python", "testdata/nested/engines.py", action, dir)
		cmd.Stderr = &log
		out, err := cmd.Output()
		require.NoError(t, err, log.String())
		return string(out)
	}
	python("write")
	tables, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, table := range tables {
		testkit.ReadWhole(t, filepath.Join(dir, table.Name())).Save(t, dir, "copies", table.Name(), "a.parquet")
	}

	report := python("compare")
	assert.NotContains(t, report, "differs")
	assert.Equal(t, 21, strings.Count(report, " same\n"), report)
}
