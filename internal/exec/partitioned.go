package exec

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/sorting"
)

// partitioned gathers rows, with the number of each one's partition as a last column. Partitions only have to be
// together, not in order, and sorting numbers is cheaper than sorting keys.
type partitioned struct {
	table   *keys.Table
	columns []int
	picked  batch.Batch
	rows    *batch.Batch
	sorter  *sorting.Sorter
	all     []int32
	breaks  [2][]uint8 // where a partition starts, and where the order's keys change
}

func newPartitioned(t *task, partition, fields []batch.Field) *partitioned {
	return &partitioned{
		table: keys.NewTable(batch.Types(partition), t.mem), columns: batch.Positions(fields, partition),
		rows: batch.New(append(batch.Types(fields), batch.Int32.Type()), t.mem), sorter: t.sorter(),
		all: batch.Sequence(t.rowList()[:batch.Rows], 0),
	}
}

func (p *partitioned) identify(b *batch.Batch) []int32 {
	return p.table.Insert(p.picked.Pick(b, p.columns))
}

func (p *partitioned) add(b *batch.Batch) error {
	p.addRows(b, p.identify(b), p.all[:b.Len])
	return nil
}

func (p *partitioned) addRows(b *batch.Batch, ids, rows []int32) {
	for c, col := range b.Cols {
		p.rows.Cols[c].AppendRows(col, rows)
	}
	numbers := p.rows.Cols[len(b.Cols)]
	numbers.Words = mem.Resize(numbers.Mem, numbers.Words, p.rows.Len+len(rows))
	for i, row := range rows {
		numbers.Words[p.rows.Len+i] = int64(ids[row])
	}
	p.rows.Len += len(rows)
}

func (p *partitioned) id(row int32) int64 { return p.rows.Cols[len(p.rows.Cols)-1].Words[row] }

// sort returns a cursor that is valid until the next call. Rows are peers if they are equal by the first keys.
func (p *partitioned) sort(first, then sorting.Keys) *cursor {
	byID := sorting.Keys{{Column: len(p.rows.Cols) - 1}}
	order := p.sorter.Sort(p.rows, slices.Concat(byID, first, then))
	for i, keys := range []sorting.Keys{byID, first} {
		p.breaks[i] = mem.Extend(p.sorter.Mem, p.breaks[i][:0], len(order)+1, 0)
		keys.Breaks(p.breaks[i], p.rows, order)
		p.breaks[i][len(order)] = 1
	}
	return &cursor{partitioned: p, order: order}
}

// A cursor walks sorted rows. Its fields are positions in order.
type cursor struct {
	*partitioned
	order []int32

	next, row       int
	start, end      int // of the partition
	peers, peersEnd int
	distinct        int64 // groups of peers so far
}

func (c *cursor) advance() bool {
	if c.row, c.next = c.next, c.next+1; c.row == len(c.order) {
		return false
	}
	if c.row == c.end {
		c.start, c.end, c.distinct = c.row, c.next, 0
		for c.breaks[0][c.end] == 0 {
			c.end++
		}
	}
	if c.row == c.peersEnd {
		c.peers, c.peersEnd, c.distinct = c.row, c.next, c.distinct+1
		for c.breaks[0][c.peersEnd]|c.breaks[1][c.peersEnd] == 0 {
			c.peersEnd++
		}
	}
	return true
}

func (c *cursor) rank(function string) int64 {
	switch function {
	case "rank":
		return int64(c.peers - c.start + 1)
	case "dense_rank":
		return c.distinct
	}
	return int64(c.row - c.start + 1)
}
