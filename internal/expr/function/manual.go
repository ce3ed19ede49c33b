package function

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`^[a-z]\w*$`)

// Manual lists the functions in Markdown, with a table for each group.
func Manual() string {
	rows := map[string][]string{}
	for _, name := range Names() {
		if e := entries[name]; name == e.Name && !e.Hidden && identifier.MatchString(name) {
			rows[e.Group] = append(rows[e.Group], e.manualRow())
		}
	}
	var out strings.Builder
	for _, group := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(&out, "\n## %s\n\n| Function | Other names | Hive |\n|---|---|---|\n%s", group, strings.Join(rows[group], ""))
	}
	return out.String()
}

func (e *Entry) manualRow() string {
	var others []string
	for _, alias := range e.Aliases {
		if identifier.MatchString(alias) {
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
