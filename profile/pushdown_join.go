package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/target"
)

// joinRow is a row of any part of a join's query. L and R are rows on each side.
type joinRow struct {
	Part                  string
	Side                  target.Side
	Missing, Failed       bool
	Reducer               int32
	L, R, N, Keys, Output int64
	MergedL, MergedR      int64
	Key                   source.Encoded
	Sources               []source.Encoded
}

// pushDown has the cluster do what the matcher's workers would, and gives the totals to the first of them.
func (m *matcher) pushDown(ctx context.Context, inputs [2]source.Input, common []batch.Type, reducers int) error {
	key := each("k#", ", ", m.width)
	encoded, reducer := source.Encode("k#", common)+" AS key", fmt.Sprintf("pmod(hash(%s), %d) AS reducer", key, reducers)
	first := func(order string, n int) string {
		return fmt.Sprintf(" ORDER BY missing, %s DESC, %s LIMIT %d", order, key, n)
	}
	all := [][3]string{
		{"reducer", "missing, " + reducer + ", sum(l) AS l, sum(r) AS r, count(*) AS keys, sum(output) AS output", "keyed GROUP BY missing, reducer"},
		{"size", "missing, l, r, count(*) AS keys, sum(if(sources0 > 1, sources0, 0)) AS mergedL, sum(if(sources1 > 1, sources1, 0)) AS mergedR", "keyed GROUP BY missing, l, r"},
		{"heaviest", "missing, l, r, " + encoded, "keyed" + first("l + r + output", m.workers[0].heaviest.fetched())},
		{"worst", "missing, l, r, " + encoded, "keyed" + first("output", max(m.top, 1))},
	}
	var with []string
	for side, in := range inputs {
		with = append(with, m.castSide(side, common))
		raw, name := source.Encode("c#", batch.Types(in.Fields)), fmt.Sprintf("side%d", side)
		all = append(all, [3]string{"null", "side, failed, " + reducer + ", sum(n) AS n, count(*) AS keys", name + " WHERE missing GROUP BY side, failed, reducer"})
		if m.casts[side] {
			all = append(all,
				[3]string{"failed", "side, n, " + raw + " AS key", fmt.Sprintf("%s WHERE failed ORDER BY n DESC, %s LIMIT %d", name, each("c#", ", ", m.width), examples)},
				[3]string{"merged", fmt.Sprintf("side, sum(n) AS n, %s, slice(sort_array(collect_list(%s)), 1, %d) AS sources", encoded, raw, examples),
					fmt.Sprintf("%s WHERE NOT missing GROUP BY side, %s HAVING count(*) > 1 ORDER BY n DESC, %[2]s LIMIT %d", name, key, examples)})
		}
	}
	matched := "l * r"
	if !m.how.Pairs() {
		matched = fmt.Sprintf("l * %d", m.how.OutputRows(1, 1))
	}
	with = append(with, fmt.Sprintf("keyed AS (SELECT *, CASE WHEN r = 0 THEN l * %d WHEN l = 0 THEN r * %d ELSE %s END AS output FROM ("+
		"SELECT missing, %[4]s, sum(n * (1 - side)) AS l, sum(n * side) AS r, sum(1 - side) AS sources0, sum(side) AS sources1 FROM "+
		"(SELECT side, missing, n, %[4]s FROM side0 UNION ALL SELECT side, missing, n, %[4]s FROM side1) GROUP BY missing, %[4]s))",
		m.how.OutputRows(1, 0), m.how.OutputRows(0, 1), matched, key))
	rows, err := source.Select[joinRow](ctx, parts(strings.Join(with, ",\n"), all...), inputs[:]...)
	for _, row := range rows {
		if err := m.workers[0].addRow(row, common, batch.Types(inputs[row.Side].Fields)); err != nil {
			return err
		}
	}
	return err
}

// castSide counts one side's keys as they are stored, and then casts them.
func (m *matcher) castSide(side int, common []batch.Type) string {
	casts := make([]string, len(common))
	for i, t := range common {
		casts[i] = fmt.Sprintf("%s(c%d AS %s) AS k%[2]d", []string{"CAST", "TRY_CAST"}[batch.Bit(m.target.ANSI())], i, t)
	}
	raw, missing := each("c#", ", ", m.width), each("k# IS NULL", " OR ", m.width)
	return fmt.Sprintf("side%d AS (SELECT *, %[1]d AS side, %[2]s AS missing, (%[2]s) AND %s AS failed FROM (SELECT %[4]s, %s, count(*) AS n FROM t%[1]d GROUP BY %[4]s))",
		side, missing, each("c# IS NOT NULL", " AND ", m.width), raw, strings.Join(casts, ", "))
}

func (w *matchWorker) addRow(row joinRow, common, raw []batch.Type) (err error) {
	entry, s := ranked{weight: row.N, rows: [2]int64{row.L, row.R}}, &w.sides[row.Side]
	if row.Part == "failed" {
		common = raw
	}
	if entry.key, err = row.Key.Decode(common); err != nil || row.Missing {
		return err
	}
	switch output := w.how.OutputRows(row.L, row.R); row.Part {
	case "null":
		w.addNulls(row.Side, row.Failed, row.Reducer, row.N, row.Keys)
	case "reducer":
		w.place(row.Reducer, entry.rows, row.Keys, row.Output)
	case "size":
		w.addAlike(entry.rows, row.Keys)
		w.sides[0].MergedKeys, w.sides[1].MergedKeys = w.sides[0].MergedKeys+row.MergedL, w.sides[1].MergedKeys+row.MergedR
	case "heaviest":
		entry.weight = row.L + row.R + output
		w.heaviest.add(entry)
	case "worst":
		if entry.weight = output; output > 0 {
			w.worst.add(entry)
		}
	case "failed":
		s.failed.add(entry)
	case "merged":
		sources := make([]batch.Tuple, len(row.Sources))
		for i, encoded := range row.Sources {
			if sources[i], err = encoded.Decode(raw); err != nil {
				return err
			}
		}
		entry.note = equalKeys(sources)
		s.merged.add(entry)
	}
	return nil
}
