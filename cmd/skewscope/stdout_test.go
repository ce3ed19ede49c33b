package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/runner"
)

// runInto runs two scenarios, of which the second changes its answer if padded is above 0.
func runInto(t *testing.T, stdout *os.File, args ...string) (code int, stderr string) {
	out := t.TempDir()
	args = append([]string{"run", "map-join", "type-mismatch", "--rows", "2k", "--reducers", "2", "--repeat", "1", "--out", out}, args...)
	cmd := exec.CommandContext(t.Context(), "skewscope", args...)
	var complaints strings.Builder
	cmd.Stdout, cmd.Stderr = stdout, &complaints
	_ = cmd.Run() // The caller checks the exit code.

	results, err := runner.Read(filepath.Join(out, "results.json"))
	require.NoError(t, err, complaints.String())
	assert.Len(t, results.Scenarios, 2)
	assert.FileExists(t, filepath.Join(out, "report.html"))
	return cmd.ProcessState.ExitCode(), complaints.String()
}

func TestResultsAreSavedWhenTheReaderLeaves(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()

	code, stderr := runInto(t, writer)
	assert.Equal(t, 0, code)
	assert.Empty(t, stderr)

	code, stderr = runInto(t, writer, "--json", "--set", "padded=20%")
	assert.Equal(t, 3, code)
	assert.Contains(t, stderr, "changes the answer")
}

func TestResultsAreSavedWhenPrintingFails(t *testing.T) {
	t.Parallel()
	readOnly, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer readOnly.Close()

	code, stderr := runInto(t, readOnly)
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "cannot print")
}
