package sql

import "strings"

// BreakTies adds items to a query's outermost ORDER BY. It takes a query from Split, which has no comments.
// The query stays as it is if it has no ORDER BY outside brackets, or if a pipe operator follows that.
func BreakTies(query string, items []string) string {
	const none = -1
	depth, previous, clauseEnd := 0, "", none
	for _, token := range newStatement(query).tokens {
		word := token.Key
		isName := previous == "." || previous == "BY" || previous == ","
		switch {
		case word == "(" || word == "[":
			depth++
		case word == ")" || word == "]":
			depth--
		case depth > 0:
		case word == "BY" && previous == "ORDER":
			clauseEnd = len(query)
		case word == "|>":
			clauseEnd = none
		case clauseEnd == len(query) && (word == "LIMIT" || word == "OFFSET") && !isName:
			clauseEnd = token.Start
		}
		previous = word
	}
	if clauseEnd == none || len(items) == 0 {
		return query
	}
	return query[:clauseEnd] + ", " + strings.Join(items, ", ") + " " + query[clauseEnd:]
}
