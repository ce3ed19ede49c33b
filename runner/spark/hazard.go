package spark

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/connect"
)

// hazard looks for a shuffle key that a retried task would compute differently.
// Broadcasts are turned off for it, since a table that is small here may be shuffled in production.
func hazard(s *connect.Session, query string) (string, error) {
	err := s.Exec("SET spark.sql.autoBroadcastJoinThreshold=-1", wholePlans)
	explained, explainErr := cell(s, "EXPLAIN SELECT * FROM "+query, 0)
	if function := unstableKey(explained); function != "" {
		return "it shuffles by " + function + "(), so a retried task can lose or repeat rows; use a hash of stable columns", nil
	}
	return "", cmp.Or(err, explainErr)
}

var (
	unstable   = regexp.MustCompile(`(?i)\b(rand|randn|random|randstr|uniform|uuid|shuffle|monotonically_increasing_id|spark_partition_id)\(`)
	attribute  = regexp.MustCompile(`#\d+`)
	definition = regexp.MustCompile(` AS [^#]*(#\d+)`)
	shuffleKey = regexp.MustCompile(`Exchange (?:hash|range)partitioning\(.*`)
)

// unstableKey follows such functions up a physical plan's text, through the columns that are computed from them.
func unstableKey(plan string) string {
	tainted := map[string]string{}
	source := func(expression string) string {
		if m := unstable.FindStringSubmatch(expression); m != nil {
			return strings.ToLower(m[1])
		}
		for _, id := range attribute.FindAllString(expression, -1) {
			if tainted[id] != "" {
				return tainted[id]
			}
		}
		return ""
	}
	for _, line := range slices.Backward(strings.Split(plan, "\n")) {
		if function := source(shuffleKey.FindString(line)); function != "" {
			return function
		}
		for _, at := range definition.FindAllStringSubmatchIndex(line, -1) {
			tainted[line[at[2]:at[3]]] = source(lastItem(line[:at[0]]))
		}
	}
	return ""
}

// lastItem is the expression that a list of them ends with.
func lastItem(list string) string {
	depth := 0
	for i := len(list) - 1; i >= 0; i-- {
		switch c := list[i]; {
		case c == ')' || c == ']':
			depth++
		case depth == 0 && (c == ',' || c == '[' || c == '('):
			return list[i+1:]
		case c == '(' || c == '[':
			depth--
		}
	}
	return list
}
