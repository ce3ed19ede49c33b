package tests

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
	"github.com/skewscope/skewscope/scenarios/sql"
)

// A listing writes a scenario's plans and scripts as a golden file. testdata/golden/README.md describes the form.
type listing struct {
	t        *testing.T
	prepared *scenarios.Prepared
	dataDir  string
	hashes   []string          // those in table names, in the order that they were met
	shownIn  map[string]string // for each part of a script, the script that showed it first
}

func newListing(t *testing.T, s *scenarios.Scenario) *listing {
	dir := t.TempDir()
	p, err := s.Prepare(t.Context(), scenarios.Options{DataDir: dir})
	require.NoError(t, err)
	return &listing{t: t, prepared: p, dataDir: filepath.ToSlash(dir), shownIn: map[string]string{}}
}

var hashedTable = regexp.MustCompile("(`skewscope_\\w+_)([0-9a-f]{6}|[0-9a-f]{12})`")

// script is an arm's SQL, with nothing in it that depends on the temporary folder.
func (l *listing) script(arm scenarios.Arm, dialect sql.Dialect) string {
	script, err := l.prepared.SQL(arm, dialect)
	if err != nil {
		return "No script: " + err.Error() + "\n"
	}
	script = strings.ReplaceAll(script, l.dataDir, "/data")
	// Each hash keeps a number of its own, so a query that reads a name other than the declared one still shows.
	return hashedTable.ReplaceAllStringFunc(script, func(name string) string {
		match := hashedTable.FindStringSubmatch(name)
		stem, hash := match[1], match[2]
		if !slices.Contains(l.hashes, hash) {
			l.hashes = append(l.hashes, hash)
		}
		return fmt.Sprintf("%sHASH%d`", stem, slices.Index(l.hashes, hash)+1)
	})
}

// abridged lists every strategy, and leaves out the usual settings and whatever it has already shown.
func (l *listing) abridged(usual map[sql.Dialect][]string) string {
	var sections []string
	for _, arm := range l.prepared.Arms {
		sections = append(sections, "=== "+arm.Name+"\n"+plan.Tree(arm.Plan))
		for _, dialect := range arm.Dialects() {
			sections = append(sections, l.abridgedScript(arm, dialect, usual[dialect]))
		}
	}
	for _, skipped := range l.prepared.Skipped {
		sections = append(sections, "=== "+skipped.Name+" is skipped: "+skipped.Reason)
	}
	return strings.Join(sections, "\n\n") + "\n"
}

func (l *listing) abridgedScript(arm scenarios.Arm, dialect sql.Dialect, usual []string) string {
	parts := cutScript(l.t, l.script(arm, dialect))
	name := arm.Name + " on " + string(dialect)
	heading := "--- " + name
	var body []string
	showOnce := func(what, part string) {
		if earlier, shown := l.shownIn[part]; shown {
			heading += "; " + what + " as in " + earlier
			return
		}
		l.shownIn[part] = name
		body = append(body, part)
	}
	showOnce("comments", parts.comments)
	body = append(body, changedSettings(usual, parts.settings)...)
	showOnce("tables", parts.tables)
	showOnce("query", parts.query)
	return strings.Join(append([]string{heading}, body...), "\n")
}

type scriptParts struct {
	comments string
	settings []string
	tables   string // and macros
	query    string
}

// cutScript cuts at the blank lines, so every line of the script is in one part.
func cutScript(t *testing.T, script string) scriptParts {
	blocks := strings.Split(strings.TrimSuffix(script, "\n"), "\n\n")
	require.GreaterOrEqual(t, len(blocks), 4, "want comments, settings, tables and a query in:\n%s", script)
	last := len(blocks) - 1
	return scriptParts{
		comments: blocks[0],
		settings: strings.Split(blocks[1], "\n"),
		tables:   strings.Join(blocks[2:last], "\n"),
		query:    blocks[last],
	}
}

// changedSettings lists the SET lines that are not the usual ones, and the usual settings that are not set at all.
func changedSettings(usual, settings []string) []string {
	var changed []string
	present := map[string]bool{}
	for _, line := range settings {
		name, _, _ := strings.Cut(line, "=")
		present[name] = true
		if !slices.Contains(usual, line) {
			changed = append(changed, line)
		}
	}
	for _, line := range usual {
		name, _, _ := strings.Cut(line, "=")
		if !present[name] {
			changed = append(changed, "without "+line)
		}
	}
	return changed
}
