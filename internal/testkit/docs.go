package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	fenced   = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```")
	fileName = regexp.MustCompile(`^(?:#|--) (\S+\.\w+)\n`)
)

// FollowPage does what a page of the manual says, in an empty folder, and returns the output. It saves each block that
// starts with a file's name, and runs the skewscope lines of the blocks that are marked as one of kinds.
// prelude is shell code that comes before each line.
func FollowPage(t *testing.T, page, prelude string, kinds ...string) (printed string) {
	t.Helper()
	data, err := os.ReadFile(page)
	require.NoError(t, err)
	dir := t.TempDir()
	for _, block := range fenced.FindAllStringSubmatch(string(data), -1) {
		if name := fileName.FindStringSubmatch(block[2]); name != nil {
			WriteFile(t, filepath.Join(dir, name[1]), []byte(block[2]))
		}
		for line := range strings.Lines(block[2]) {
			if slices.Contains(kinds, block[1]) && strings.HasPrefix(line, "skewscope ") {
				cmd := exec.CommandContext(t.Context(), "sh", "-c", prelude+"\n"+line)
				cmd.Dir = dir
				out, err := cmd.CombinedOutput()
				require.NoError(t, err, "%s%s", line, out)
				printed += string(out)
			}
		}
	}
	return printed
}
