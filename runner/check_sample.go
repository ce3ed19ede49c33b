package runner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/table"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
	"github.com/skewscope/skewscope/scenarios"
)

// A sampleCheck tests a sample's size, that its rows are the table's, and how well it keeps the hot keys' shares.
type sampleCheck struct {
	fields []batch.Field

	mu     sync.Mutex
	table  *keys.Table
	counts []int64 // of each different row
	rows   int64
}

func newSampleCheck(fields []batch.Field) *sampleCheck {
	return &sampleCheck{fields: fields, table: keys.NewTable(batch.Types(fields), nil)}
}

func (c *sampleCheck) output(int) (Output, error) {
	return sinkOutput(func(b *batch.Batch) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		ids := c.table.Insert(b)
		c.counts, c.rows = mem.Extend(nil, c.counts, c.table.Len(), 0), c.rows+int64(b.Len)
		for _, id := range ids {
			c.counts[id]++
		}
		return nil
	}), nil
}

func (c *sampleCheck) judge(ctx context.Context, x *experiment, arm scenarios.Arm, answer *Answer) error {
	if x.Key != nil && c.rows > 0 {
		c.compareShares(x.Key, x.Promise.SampleKey, answer)
	}
	job := x.job(scenarios.Arm{Plan: x.Promise.Population})
	job.Output = func(_, _ int) (Output, error) {
		return sinkOutput(func(b *batch.Batch) error {
			c.mu.Lock()
			defer c.mu.Unlock()
			for _, id := range c.table.Find(b) {
				if id >= 0 {
					c.counts[id]--
				}
			}
			return nil
		}), nil
	}
	if _, err := x.engine.Run(ctx, job); err != nil {
		return err
	}
	answer.Problem = x.sampleProblem(arm, c.rows, slices.ContainsFunc(c.counts, func(n int64) bool { return n > 0 }))
	return nil
}

func (x *experiment) sampleProblem(arm scenarios.Arm, rows int64, strangers bool) string {
	// A bucket's size varies by chance, and a block sample ends at a row group's end.
	want, slack := x.Promise.SampleRows, 0.0
	if arm.Roughly {
		slack = 0.05*float64(want) + 5*math.Sqrt(float64(want))
		for _, src := range x.Sources {
			if len(src.Pieces) > 0 && x.remote == nil {
				slack += float64(slices.MaxFunc(src.Pieces, func(a, b table.Piece) int { return int(a.Rows() - b.Rows()) }).Rows())
			}
		}
	}
	switch {
	case strangers:
		return "it has rows that the table does not"
	case math.Abs(float64(rows-want)) > slack:
		return fmt.Sprintf("it gives %s where %s were asked for", text.Plural(rows, "row"), text.Comma(want))
	}
	return ""
}

func (c *sampleCheck) compareShares(k *profile.Key, key []batch.Field, answer *Answer) {
	column, worst := c.table.Keys.Cols[batch.Positions(c.fields, key)[0]], 0.0
	for _, top := range k.Top {
		var rows int64
		hot := top.Key[0].Vector()
		for id, count := range c.counts {
			rows += count * int64(batch.Bit(column.CompareRows(id, hot, 0) == 0))
		}
		share := text.Ratio(top.Count, k.Rows)
		gap := math.Abs(text.Ratio(rows, c.rows) - share)
		worst, answer.Biased = max(worst, gap), answer.Biased || gap > 5*math.Sqrt(share*(1-share)/float64(c.rows))+1/float64(c.rows)
	}
	answer.ShareError = &worst
}
