package spark

import (
	"context"
	"fmt"
	"regexp"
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
		case !got.promised: // Even if the rows happen to be in order today.
			problem = "it does not order its rows as a whole, and the first query does"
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

// compareSequences is for an order by values that the answer does not show.
//
// The first query is run with its ties broken upwards, and again downwards. Wherever the two have given the same rows
// so far, a run of ties has ended, and the second query must have given those rows too. Its ties are also broken both
// ways, so that it cannot pass by luck.
func (e *Engine) compareSequences(ctx context.Context, first, second runner.Job, columns [][]string) (problem string, err error) {
	err = e.client.Session(ctx, func(s *connect.Session) error {
		for i, job := range []runner.Job{first, first, second, second} {
			script, err := runningDigest(job, columns, []string{"ASC", "DESC"}[i%2])
			if err != nil {
				return err
			}
			if _, err := keep(s, script, fmt.Sprint(kept, i)); err != nil {
				return err
			}
		}
		misplaced, err := cell(s, fmt.Sprintf(sequencesQuery, kept), 0)
		if err == nil && misplaced != "0" {
			problem = "its rows come in another order than the first query's"
		}
		return err
	})
	return problem, err
}

// In each view, c0 is a row's place and c1 the digest of the rows so far.
const sequencesQuery = `SELECT count(*) FROM %[1]s0 up JOIN %[1]s1 down USING (c0) JOIN %[1]s2 a USING (c0) JOIN %[1]s3 b USING (c0)
WHERE up.c1 = down.c1 AND (a.c1 <> up.c1 OR b.c1 <> up.c1)`

var unordered = regexp.MustCompile(`\bmap<|\bvariant\b`)

// runningDigest breaks ties by the answer's own columns, if the query ends in an ORDER BY that they can be added to.
func runningDigest(job runner.Job, columns [][]string, direction string) (script string, err error) {
	setup, query, err := sql.Split(job.SQL)
	answer := shapeOf(columns)
	var ties, digested []string
	for i, column := range columns {
		if unordered.MatchString(column[1]) {
			continue
		}
		value := answer.all[i]
		if isFloat(column) {
			value = "float(" + value + ")" // Sums of doubles differ a little from run to run.
		}
		ties, digested = append(ties, fmt.Sprint(i+1, " ", direction)), append(digested, value)
	}
	query = sql.BreakTies(query, ties)
	numbered := fmt.Sprintf("SELECT *, monotonically_increasing_id() AS at FROM (%s)", answer.from("(\n"+query+"\n)"))
	digests := fmt.Sprintf("SELECT row_number() OVER (ORDER BY at), sum(%s) OVER (ORDER BY at) FROM (%s)", rowHash(digested), numbered)
	return strings.Join(append(setup, digests), ";\n"), err
}
