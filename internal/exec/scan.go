package exec

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/shuffle"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/internal/trace"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func (c *compiler) scan(n *plan.Scan) (*fragment, error) {
	if n.Output > 0 {
		return c.scanAnswer(n)
	}
	src, ok := c.Tables[n.Table]
	if !ok {
		return nil, text.Unknown("table", n.Table, nil)
	}
	pieces := src.Pieces
	if n.Blocks > 0 {
		pieces = src.Blocks(n.Blocks)
	}
	if n.Prune != nil {
		narrowed, err := src.Narrow(c.ctx, n.Prune)
		if err != nil {
			return nil, err
		}
		pieces = narrowed.Pieces
	}
	splits := table.Splits(pieces, c.Mappers)
	return leaf("scan "+n.Table, n.Columns, len(splits), func(t *task, out batch.Sink) error {
		t.scanned(src.StoredSize(n.Columns, splits[t.Index]))
		scan := src.Scanner(n.Columns, t.mem, t.scanning(out))
		for _, piece := range splits[t.Index] {
			if err := scan(t.ctx, piece); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

func (t *task) scanned(bytes int64) {
	t.Work[trace.ScannedBytes] += bytes
	t.BytesIn += bytes
}

// scanning counts the rows that a task starts from.
func (t *task) scanning(out batch.Sink) batch.Sink {
	return func(b *batch.Batch) error {
		t.RowsIn += int64(b.Len)
		t.Work[trace.ScannedValues] += int64(b.Len * len(b.Cols))
		return out(b)
	}
}

// scanAnswer reads what an earlier statement gave, task for task.
func (c *compiler) scanAnswer(n *plan.Scan) (*fragment, error) {
	if n.Output >= len(c.answers) {
		return nil, fmt.Errorf("table %s is read before it is made", n.Table)
	}
	made := c.answers[n.Output-1]
	stored, columns := made.Fields(), make([]plan.Column, len(n.Columns))
	for i, f := range n.Columns {
		column := slices.IndexFunc(made.Names, func(name string) bool { return strings.EqualFold(name, f.Name) })
		if column < 0 {
			return nil, text.Unknown("column", f.Name, made.Names)
		}
		columns[i].Expr = expr.As(expr.Ref(stored[column]), f.Type)
	}
	return leaf("scan "+n.Table, n.Columns, made.tasks, func(t *task, out batch.Sink) error {
		in, _ := project(columns, stored)(t, t.scanning(func(b *batch.Batch) error {
			t.scanned(b.Size(0, b.Len))
			return out(b)
		}))
		return made.kept.Reader(t.mem).Read(t.ctx, shuffle.Block{FromWriter: t.Index, ToWriter: t.Index + 1}, in)
	}), nil
}

func values(n *plan.Values) *fragment {
	return leaf("values", n.Columns, 1, func(t *task, out batch.Sink) error {
		rows := batch.New(batch.Types(n.Columns), t.mem)
		for _, row := range n.Rows {
			rows.AppendRow(row)
		}
		return rows.Chunks(t.scanning(out))
	})
}

// series shares out its numbers as Spark's range does.
func series(n *plan.Series, tasks int) (*fragment, error) {
	var count uint64
	switch {
	case n.Step == 0:
		return nil, errors.New("the step of a range may not be 0")
	case n.Step > 0 && n.End > n.Start:
		count = (uint64(n.End-n.Start)-1)/uint64(n.Step) + 1
	case n.Step < 0 && n.End < n.Start:
		count = (uint64(n.Start-n.End)-1)/uint64(-n.Step) + 1
	}
	firstOf := func(task int) uint64 {
		hi, lo := bits.Mul64(uint64(task), count)
		first, _ := bits.Div64(hi, lo, uint64(tasks))
		return first
	}
	return leaf("range", n.Fields(), tasks, func(t *task, out batch.Sink) error {
		numbers := batch.NewVector(n.Column.Type, t.mem)
		out = t.scanning(out)
		for next, end := firstOf(t.Index), firstOf(t.Index+1); next < end; {
			words := numbers.SetWords(int(min(end-next, batch.Rows)))
			for i := range words {
				words[i] = n.Start + int64(next)*n.Step
				next++
			}
			if err := t.send(out, batch.Of(numbers)); err != nil {
				return err
			}
		}
		return nil
	}), nil
}
