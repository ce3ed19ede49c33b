package function

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the list in docs/functions.md")

// The page's text is written by hand down to this line, and generated after it.
const generatedMark = "<!-- The rest is generated: go test ./internal/expr/function -run TestManual -update -->\n"

func TestManualListsEveryFunction(t *testing.T) {
	const path = "../../../docs/functions.md"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	introduction, listed, found := strings.Cut(string(page), generatedMark)
	require.True(t, found, "%s has lost its line %s", path, generatedMark)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(introduction+generatedMark+manual()), 0o666))
		return
	}
	require.Equal(t, manual(), listed, "%s is out of date; run this test with -update", path)
}

var identifier = regexp.MustCompile(`^[a-z]\w*$`)

// manual lists the functions in Markdown, with a table for each group.
func manual() string {
	rows, caveats := map[string][]string{}, map[string]string{}
	for _, name := range Names() {
		if e := entries[name]; name == e.Name && !e.Hidden && identifier.MatchString(name) {
			rows[e.Group] = append(rows[e.Group], e.manualRow())
			if e.Caveat != "" {
				caveats[e.Group] += fmt.Sprintf("\nFor `%s`, %s.\n", name, e.Caveat)
			}
		}
	}
	var out strings.Builder
	for _, group := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(&out, "\n## %s\n\n| Function | Other names | Hive |\n|---|---|---|\n%s", group, strings.Join(rows[group], ""))
		out.WriteString(caveats[group])
	}
	return out.String()
}

func (e *Entry) manualRow() string {
	var others []string
	for _, alias := range e.Aliases {
		if slices.Contains(e.SparkAliases, alias) {
			others = append(others, "`"+alias+"` (Spark only)")
		} else if identifier.MatchString(alias) {
			others = append(others, "`"+alias+"`")
		}
	}
	onHive := "no"
	if e.OnHive {
		onHive = "yes"
	}
	usage := strings.ReplaceAll(e.Usage, "|", `\|`)
	return fmt.Sprintf("| `%s(%s)` | %s | %s |\n", e.Name, usage, strings.Join(others, ", "), onHive)
}
