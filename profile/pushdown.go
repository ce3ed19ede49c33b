package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/source"
)

// each joins a pattern for each of n columns, with # for its number.
func each(pattern, between string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = source.Numbered(pattern, i)
	}
	return strings.Join(parts, between)
}

// parts makes one query of several, so that Spark can shuffle once for all. Each is a list of named values and the
// clauses that follow them, and gives JSON rows that say which part they are.
func parts(with string, all ...[3]string) string {
	selects := make([]string, len(all))
	for i, part := range all {
		selects[i] = fmt.Sprintf("SELECT to_json(struct(*)) FROM (SELECT '%s' AS part, %s FROM %s)", part[0], part[1], part[2])
	}
	return "WITH " + with + "\n" + strings.Join(selects, "\nUNION ALL ")
}

// keyRow is a row of any part of a key's query. N is rows.
type keyRow struct {
	Part                          string
	Missing                       bool
	Reducer                       int32
	N, Keys                       int64
	Key, Least, Most              source.Encoded
	Empty, Numeric, Padded, Bytes int64
}

// pushDown has the cluster work out what summary.add would. Only totals and the top keys come back.
func (a *Analyzer) pushDown(ctx context.Context, src *source.Source, fields []batch.Field, top int) (*summary, error) {
	types, key := batch.Types(fields), each("c#", ", ", len(fields))
	figures := fmt.Sprintf("missing, pmod(hash(%s), %d) AS reducer, sum(n) AS n, count(*) AS keys, %s AS least, %s AS most",
		key, a.Reducers, source.Encode("min(c0)", types[:1]), source.Encode("max(c0)", types[:1]))
	if len(fields) == 1 && types[0].Text() {
		const trimmed = `regexp_replace(string(c0), '(?U)^\\s+|\\s+\\z', '')`
		const numeric = trimmed + ` RLIKE '^[-+]?(\\d+\\.?\\d*|\\.\\d+)\\z'`
		figures += fmt.Sprintf(", sum(if(length(c0) = 0, n, 0)) AS empty, sum(if(%[1]s, n, 0)) AS numeric, sum(n * octet_length(c0)) AS bytes, "+
			`sum(if(%[2]s <> string(c0) OR %[1]s AND %[2]s RLIKE '^[-+]?0\\d', n, 0)) AS padded`, numeric, trimmed)
	}
	s := a.summary(fields, top, nil)
	rows, err := source.Select[keyRow](ctx, parts(
		fmt.Sprintf("counts AS (SELECT %[1]s, count(*) AS n, %s AS missing FROM t0 GROUP BY %[1]s)", key, each("c# IS NULL", " OR ", len(fields))),
		[3]string{"reducer", figures, "counts GROUP BY missing, reducer"},
		[3]string{"size", "missing, n, count(*) AS keys", "counts GROUP BY missing, n"},
		[3]string{"top", "missing, n, " + source.Encode("c#", types) + " AS key", fmt.Sprintf("counts ORDER BY missing, n DESC, %s LIMIT %d", key, s.top.fetched())},
	), source.Input{Source: src, Fields: fields})
	for _, row := range rows {
		if err := s.addRow(row, types); err != nil {
			return nil, err
		}
	}
	return s, err
}

func (s *summary) addRow(row keyRow, types []batch.Type) error {
	switch {
	case row.Missing && row.Part == "reducer":
		s.placer.addNull(row.Reducer, row.N)
	case row.Missing:
	case row.Part == "size":
		s.sizes.addLarge(row.N, row.Keys)
	case row.Part == "top":
		key, err := row.Key.Decode(types)
		s.top.entries = append(s.top.entries, ranked{weight: row.N, key: key})
		return err
	default:
		ends, err := append(row.Least, row.Most...).Decode([]batch.Type{types[0], types[0]})
		if err != nil {
			return err
		}
		s.least, s.most = batch.Cover(s.least, s.most, ends[0], ends[1])
		s.placer.add(row.Reducer, row.N, row.Keys)
		s.empty, s.numeric, s.padded, s.bytes = s.empty+row.Empty, s.numeric+row.Numeric, s.padded+row.Padded, s.bytes+row.Bytes
	}
	return nil
}
