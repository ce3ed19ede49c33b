package spark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/connect"
)

// An ordering is what a query's optimized plan says about the order of its answer.
type ordering struct {
	promised bool      // the answer is in a total order, however many tasks compute it
	keys     []sortKey // of that order
}

type sortKey struct {
	column    int    // of the answer, or hidden
	direction string // such as DESC NULLS LAST
}

// hidden is a sort key that the answer does not show.
const hidden = -1

func (o ordering) showsItsKeys() bool {
	return !slices.ContainsFunc(o.keys, func(k sortKey) bool { return k.column == hidden })
}

func orderingOf(s *connect.Session, query string, answer shape) (ordering, error) {
	if err := s.Exec(wholePlans); err != nil {
		return ordering{}, err
	}
	explained, err := cell(s, "EXPLAIN EXTENDED "+answer.from(query), 0)
	_, optimized, _ := strings.Cut(explained, "== Optimized Logical Plan ==\n")
	optimized, _, _ = strings.Cut(optimized, "\n== Physical Plan ==")
	return readOrdering(optimized), err
}

// wholePlans stops Spark from shortening the lists in a plan's text.
const wholePlans = "SET spark.sql.debug.maxToStringFields=100000"

var (
	lastChild  = regexp.MustCompile(`\n *\+- `)
	otherChild = regexp.MustCompile(`(?s)\n *:.*`)
	sortNode   = regexp.MustCompile(`(?s)^Sort \[(.*)\], (true|false)`)
	// Sorting within each task gives a total order only after one of these.
	oneTaskOrRanges = regexp.MustCompile(`^(Repartition 1,|RepartitionByExpression (\[.*\], 1\b|1\b|\[.* NULLS (FIRST|LAST)\]))`)
	projection      = regexp.MustCompile(`(?s)^Project \[(.*)\]`)
	keepsOrder      = regexp.MustCompile(`^(Project|Filter|GlobalLimit|LocalLimit|Offset|WithCTE)\b`)
	sortItem        = regexp.MustCompile(`(?s)^(.*) ((?:ASC|DESC) NULLS (?:FIRST|LAST))$`)
	ownName         = regexp.MustCompile(`(?s)^(.*) AS c\d+#\d+L?$`)
)

// readOrdering walks down from the root to the sort, and follows the answer's columns through the projections.
// The root renames every column, so its list is the answer's.
func readOrdering(plan string) ordering {
	var o ordering
	var columns []string // what each column of the answer is, in terms of the current node's input
	nodes := lastChild.Split(plan, -1)
	for i, node := range nodes {
		node = otherChild.ReplaceAllString(node, "")
		if m := sortNode.FindStringSubmatch(node); m != nil && i+1 < len(nodes) && (m[2] == "true" || oneTaskOrRanges.MatchString(nodes[i+1])) {
			// Spark may sort by an expression again, although the projection under the sort has computed it.
			computed := project(slices.Clone(columns), definitions(nodes[i+1]))
			o.promised, o.keys = true, sortKeys(items(m[1]), columns, computed)
			break
		}
		if !keepsOrder.MatchString(node) {
			break
		}
		columns = project(columns, definitions(node))
	}
	return o
}

// definitions lists a projection's columns. Any other node has none.
func definitions(node string) []string {
	if m := projection.FindStringSubmatch(otherChild.ReplaceAllString(node, "")); m != nil {
		return items(m[1])
	}
	return nil
}

func project(columns, definitions []string) []string {
	if columns == nil {
		for _, definition := range definitions {
			columns = append(columns, ownName.ReplaceAllString(definition, "$1"))
		}
		return columns
	}
	for i, column := range columns {
		for _, definition := range definitions {
			if value, defines := strings.CutSuffix(definition, " AS "+column); defines {
				columns[i] = value
			}
		}
	}
	return columns
}

// sortKeys takes a key for hidden if its text cannot be read, which only costs a slower check.
func sortKeys(sortItems, columns, computed []string) []sortKey {
	keys := make([]sortKey, len(sortItems))
	for i, item := range sortItems {
		keys[i].column = hidden
		if m := sortItem.FindStringSubmatch(item); m != nil {
			keys[i] = sortKey{max(slices.Index(columns, m[1]), slices.Index(computed, m[1])), m[2]}
		}
	}
	return keys
}

// items splits a plan's list of expressions.
func items(list string) (all []string) {
	for {
		last := lastItem(list)
		all = append(all, strings.TrimPrefix(last, " "))
		if len(last) == len(list) {
			slices.Reverse(all)
			return all
		}
		list = list[:len(list)-len(last)-1]
	}
}
