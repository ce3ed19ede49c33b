package spark

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/connect"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/sql"
)

// CompareOrder implements runner.Remote. Rows that tie in the first job's order may come in any order.
func (e *Engine) CompareOrder(ctx context.Context, first, second runner.Job) (problem string, err error) {
	var columns [][]string
	var want ordering
	err = e.script(ctx, first, func(s *connect.Session, query string) (err error) {
		if columns, err = describe(s, query); err == nil {
			want, err = orderingOf(s, query, shapeOf(columns))
		}
		return err
	})
	if err != nil || !want.promised {
		return "", err
	}
	err = e.script(ctx, second, func(s *connect.Session, query string) error {
		got, err := orderingOf(s, query, shapeOf(columns))
		switch {
		case err != nil:
			return err
		case !got.sorts: // Even if the rows happen to be in order today.
			problem = "it does not order its rows, and the first query does"
		case want.showsItsKeys():
			problem, err = checkSorted(s, query, columns, want.keys)
		}
		return err
	})
	if err != nil || problem != "" || want.showsItsKeys() {
		return problem, err
	}
	return e.compareSequences(ctx, first, second, columns)
}

// sortedQuery tests the rows of each partition, and then the partitions' ends, so that no task holds the whole answer.
// The low 33 bits of monotonically_increasing_id count a partition's rows, and the others are its number.
const sortedQuery = `WITH numbered AS (SELECT %[1]s, monotonically_increasing_id() AS at FROM (%[2]s)),
ranked AS (SELECT struct(*) AS row, at,
  row_number() OVER (PARTITION BY shiftright(at, 33) ORDER BY %[3]s, at) - 1 <> at & 8589934591 AS misplaced FROM numbered),
partitions AS (SELECT bool_or(misplaced) AS misplaced, array(min_by(row, at), max_by(row, at)) AS ends FROM ranked GROUP BY shiftright(at, 33)),
ends AS (SELECT misplaced, inline(ends) FROM partitions)
SELECT count_if(misplaced) FROM (SELECT misplaced OR rank() OVER (ORDER BY %[3]s, at) <> rank() OVER (ORDER BY at) AS misplaced FROM ends)`

func checkSorted(s *connect.Session, query string, columns [][]string, keys []sortKey) (problem string, err error) {
	answer := shapeOf(columns)
	var selected, order, named []string
	for i, key := range keys {
		selected = append(selected, fmt.Sprintf("%s AS k%d", answer.all[key.column], i))
		order = append(order, fmt.Sprintf("k%d %s", i, key.direction))
		named = append(named, columns[key.column][0]+" "+key.direction)
	}
	misplaced, err := cell(s, fmt.Sprintf(sortedQuery, strings.Join(selected, ", "), answer.from(query), strings.Join(order, ", ")), 0)
	if err != nil || misplaced == "0" {
		return "", err
	}
	return "its rows are not in the first query's order, which is by " + strings.Join(named, ", "), nil
}

// compareSequences is for an order by values that the answer does not show. It compares the rows place by place, with
// both queries' ties broken alike.
func (e *Engine) compareSequences(ctx context.Context, first, second runner.Job, columns [][]string) (string, error) {
	firstSetup, firstQuery, firstErr := sql.Split(first.SQL)
	secondSetup, secondQuery, err := sql.Split(second.SQL)
	if err := cmp.Or(firstErr, err); err != nil {
		return "", err
	}
	candidates := []string{secondQuery}
	a, firstCut := sql.CutOrder(firstQuery)
	b, secondCut := sql.CutOrder(secondQuery)
	if firstCut && secondCut {
		ties := tieBreakers(columns)
		firstQuery, candidates = a.By(slices.Concat(a.Items, ties)), []string{b.By(slices.Concat(b.Items, ties))}
		if len(b.Items) > len(a.Items) { // Its further keys may only be its own way of breaking ties.
			candidates = append(candidates, b.By(slices.Concat(b.Items[:len(a.Items)], ties)))
		}
	}
	answer := shapeOf(columns)
	for _, candidate := range candidates {
		d, err := e.Compare(ctx, withPlaces(firstSetup, firstQuery, answer), withPlaces(secondSetup, candidate, answer))
		if err != nil || d.Only == [2]int64{} {
			return "", err
		}
	}
	return "its rows come in another order than the first query's", nil
}

var unordered = regexp.MustCompile(`\bmap<|\bvariant\b`)

// tieBreakers lists the columns by position. Doubles come last, since they can differ a little between two runs.
func tieBreakers(columns [][]string) []string {
	var exact, floats []string
	for i, column := range columns {
		switch position := strconv.Itoa(i + 1); {
		case isFloat(column):
			floats = append(floats, position)
		case !unordered.MatchString(column[1]):
			exact = append(exact, position)
		}
	}
	return append(exact, floats...)
}

func withPlaces(setup []string, query string, answer shape) runner.Job {
	placed := fmt.Sprintf("SELECT row_number() OVER (ORDER BY at) AS place, %s FROM (SELECT *, monotonically_increasing_id() AS at FROM (%s))",
		strings.Join(answer.all, ", "), answer.from("(\n"+query+"\n)"))
	return runner.Job{SQL: strings.Join(append(slices.Clip(setup), placed), ";\n")}
}
