package source

import (
	"context"
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/text"
)

// Head is a few rows from across the table.
func (s *Source) Head(ctx context.Context, fields []batch.Field) (*batch.Batch, error) {
	const pieces, rows = 8, 2048
	head := batch.New(batch.Types(fields), nil)
	if s.Cluster != nil {
		return head, s.remoteHead(ctx, head, fields, rows)
	}
	scan := s.Scanner(fields, nil, func(b *batch.Batch) error {
		head.Append(b)
		return nil
	})
	n := min(pieces, len(s.Pieces))
	for i := range n {
		piece := s.Pieces[i*len(s.Pieces)/n]
		if piece.Hi = int64(rows * pieces / n); piece.Rows() > 0 {
			if err := scan(ctx, piece); err != nil {
				return nil, err
			}
		}
	}
	return head, nil
}

func (s *Source) remoteHead(ctx context.Context, head *batch.Batch, fields []batch.Field, rows int64) error {
	query := fmt.Sprintf("SELECT to_json(%s) FROM t0 TABLESAMPLE (%.12f PERCENT) REPEATABLE (1) LIMIT %d",
		Encode("c#", head.Types()), 100*min(text.Ratio(rows, table.Rows(s.Pieces)), 1), 2*rows)
	encoded, err := Select[Encoded](ctx, query, Input{s, fields})
	for _, e := range encoded {
		row, err := e.Decode(head.Types())
		if err != nil {
			return err
		}
		head.AppendRow(row)
	}
	return err
}
