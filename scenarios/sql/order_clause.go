package sql

import "strings"

// An OrderedQuery is a query's text, cut around the items of its outermost ORDER BY.
type OrderedQuery struct {
	Before string
	Items  []string
	After  string
}

// CutOrder takes a query from Split, which has no comments. ok is false if it has no ORDER BY outside brackets.
func CutOrder(query string) (q OrderedQuery, ok bool) {
	depth, previous, itemStart := 0, "", 0
	for at := 0; at < len(query); {
		end := at + len(token.FindString(query[at:]))
		word := strings.ToUpper(query[at:end])
		switch {
		case word == "(" || word == "[":
			depth++
		case word == ")" || word == "]":
			depth--
		case depth > 0:
		case word == "BY" && previous == "ORDER":
			q, ok, itemStart = OrderedQuery{Before: query[:end]}, true, end
		case ok && word == ",":
			q.Items, itemStart = append(q.Items, query[itemStart:at]), end
		case ok && (word == "LIMIT" || word == "OFFSET") && previous != "." && previous != "BY" && previous != ",":
			q.Items, q.After = append(q.Items, query[itemStart:at]), query[at:]
			return q, true
		}
		if strings.TrimSpace(word) != "" {
			previous = word
		}
		at = end
	}
	q.Items = append(q.Items, query[itemStart:])
	return q, ok
}

// By is the query with other items in its ORDER BY.
func (q OrderedQuery) By(items []string) string {
	return q.Before + " " + strings.Join(items, ", ") + " " + q.After
}
