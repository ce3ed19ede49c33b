package profile

import (
	"cmp"
	"context"
	"errors"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/parallel"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/target"
)

// heaviestKeys is how many keys are kept for findings and strategies, whatever Top is.
const heaviestKeys = 256

// heaviest ranks a key's values. It keeps them all while chance alone could crowd a reducer with them, so that a
// collision's keys can be named.
func (a *Analyzer) heaviest(top int) ranking {
	const keysToAReducer, most = 12, 50_000
	if top < heaviestKeys { // Only a column's top values are wanted.
		return ranking{size: top}
	}
	return ranking{size: top, few: min(keysToAReducer*a.Reducers, most)}
}

// An Analyzer counts the keys of tables that are already open. Most programs want Table instead.
type Analyzer struct {
	Target   target.Target
	Reducers int
	Top      int
	Workers  int
	Memory   int64
	Scanned  func(rows int64) // if set, told of progress, from any goroutine

	pool mem.Pool
}

func (a *Analyzer) job() *job {
	// The rest of the limit is for hash tables and page buffers.
	j := &job{space: shuffle.NewSpace(&a.pool, cmp.Or(a.Memory, mem.DefaultLimit())*2/3)}
	for range parallel.Workers(a.Workers) {
		j.arenas = append(j.arenas, a.pool.Arena(nil))
	}
	return j
}

// Key profiles a key of one or more columns.
func (a *Analyzer) Key(ctx context.Context, src *source.Source, fields []batch.Field) (k *Key, err error) {
	j := a.job()
	defer func() { err = errors.Join(err, j.close()) }()
	s, err := a.count(ctx, j, src, fields, max(a.Top, heaviestKeys), nil)
	if err != nil {
		return nil, err
	}
	return s.key(a.Top), nil
}

// count reads a key's columns once. If also is set, it too is shown every distinct key, unless a cluster has them.
func (a *Analyzer) count(ctx context.Context, j *job, src *source.Source, fields []batch.Field, top int, also visitor) (*summary, error) {
	if src.Cluster != nil {
		return a.pushDown(ctx, src, fields, top)
	}
	t := j.tally(batch.Types(fields), table.Rows(src.Pieces))
	scans := make([]func(context.Context, table.Piece) error, len(j.arenas))
	for i, arena := range j.arenas {
		scans[i] = src.Scanner(fields, arena, t.workers[i].scan)
	}
	pieces := table.Cut(src.Pieces, len(j.arenas))
	err := parallel.Each(ctx, len(j.arenas), len(pieces), func(ctx context.Context, worker, i int) error {
		if err := scans[worker](ctx, pieces[i]); err != nil {
			return err
		}
		if a.Scanned != nil {
			a.Scanned(pieces[i].Rows())
		}
		return t.workers[worker].endPiece()
	})
	if err != nil {
		return nil, err
	}
	return a.summarize(ctx, t, fields, top, also)
}

func (a *Analyzer) summarize(ctx context.Context, t *tally, fields []batch.Field, top int, also visitor) (*summary, error) {
	summaries := make([]*summary, len(t.arenas))
	for i, arena := range t.arenas {
		summaries[i] = a.summary(fields, top, arena)
	}
	err := t.each(ctx, func(worker int, keys *batch.Batch, counts []int64) error {
		summaries[worker].add(keys, counts)
		if also == nil {
			return nil
		}
		return also(worker, keys, counts)
	})
	return merged(summaries), err
}

// keyAndColumns profiles a key and each of its columns. Those of a composite key are counted from its distinct
// values, so the table is read once.
func (a *Analyzer) keyAndColumns(ctx context.Context, j *job, src *source.Source, fields []batch.Field, top int, also visitor) (*Key, []Column, error) {
	var parts []*tally
	if len(fields) > 1 {
		for _, f := range fields {
			parts = append(parts, j.tally([]batch.Type{f.Type}, table.Rows(src.Pieces)))
		}
	}
	s, err := a.count(ctx, j, src, fields, top, func(worker int, keys *batch.Batch, counts []int64) error {
		for i, part := range parts {
			if err := part.workers[worker].add(batch.Of(keys.Cols[i]), counts); err != nil {
				return err
			}
		}
		if also == nil {
			return nil
		}
		return also(worker, keys, counts)
	})
	if err != nil {
		return nil, nil, err
	}
	k := s.key(a.Top)
	if len(parts) == 0 {
		return k, []Column{s.column(k)}, nil
	}
	columns := make([]Column, len(parts))
	for i, part := range parts {
		if src.Cluster != nil {
			s, err = a.pushDown(ctx, src, fields[i:i+1], max(a.Top, 1))
		} else {
			s, err = a.summarize(ctx, part, fields[i:i+1], max(a.Top, 1), nil)
		}
		if err != nil {
			return nil, nil, err
		}
		columns[i] = s.column(s.key(a.Top))
	}
	return k, columns, nil
}
