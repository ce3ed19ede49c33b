package local

import (
	"cmp"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func window(n *plan.Window, fields []batch.Field) operator {
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		p := newPartitioned(t, n.Partition, fields)
		return t.counting(runner.WindowedRows, t.sorting(p.add)), func() error {
			at := p.sort(plan.SortKeys(n.By, fields), plan.SortKeys(n.Ties, fields))
			result := batch.New(batch.Types(n.Fields()), t.mem)
			input := &batch.Batch{Cols: result.Cols[:len(fields)]}
			columns := make([]windowColumn, len(n.Calls))
			for i, call := range n.Calls {
				columns[i] = newWindowColumn(t, call, at, fields)
			}
			for chunk := range slices.Chunk(at.order, batch.Rows) {
				for i := range chunk {
					at.advance()
					for _, c := range columns {
						c.words[i] = c.compute(at)
					}
				}
				input.Take(p.rows, chunk)
				for i, c := range columns {
					c.export(result.Cols[len(fields)+i], len(chunk))
				}
				result.Len = len(chunk)
				if err := cmp.Or(t.ctx.Err(), out(result)); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// A windowColumn computes a word for each row: the result, or the row of from that holds it.
type windowColumn struct {
	compute func(*cursor) int64
	words   []int64
	from    *batch.Vector
	rows    []int32
}

func (c *windowColumn) export(out *batch.Vector, n int) {
	if c.from == nil {
		copy(out.SetWords(n), c.words)
		return
	}
	for i, row := range c.words[:n] {
		c.rows[i] = int32(row)
	}
	out.Take(c.from, c.rows[:n])
}

func newWindowColumn(t *task, call plan.WindowCall, at *cursor, fields []batch.Field) windowColumn {
	c := windowColumn{words: mem.Make[int64](t.mem, batch.Rows), compute: ranking(call)}
	if c.compute != nil {
		return c
	}
	arg := at.rows.Cols[batch.Positions(fields, []batch.Field{argument(call.Call)})[0]]
	if call.Func == "sum" {
		sums := mem.Make[int64](t.mem, len(at.order)+1)
		sums[0] = 0
		for i, row := range at.order {
			sums[i+1] = sums[i] + arg.Words[row]
		}
		c.compute = func(at *cursor) int64 { return sums[at.frameEnd(call)] - sums[at.start] }
		return c
	}
	// One more row gives lag and lead a NULL to point at.
	if c.from, c.rows = arg, t.rowList()[:batch.Rows]; arg.Len() == len(at.order) {
		arg.AppendNull()
	}
	offset := int(number(call))
	position := map[string]func(*cursor) int{
		"lag":         func(at *cursor) int { return at.row - offset },
		"lead":        func(at *cursor) int { return at.row + offset },
		"first_value": func(at *cursor) int { return at.start },
		"last_value":  func(at *cursor) int { return at.peersEnd - 1 },
	}[call.Func]
	c.compute = func(at *cursor) int64 {
		if i := position(at); i >= at.start && i < at.end {
			return int64(at.order[i])
		}
		return int64(len(at.order))
	}
	return c
}

func number(call plan.WindowCall) int64 {
	n, _ := call.Args[len(call.Args)-1].(expr.Literal)
	return n.Value.Word
}

func (c *cursor) frameEnd(call plan.WindowCall) int {
	if call.Frame == (plan.Frame{}) {
		return c.end
	}
	return c.peersEnd
}

// ranking returns a function that depends on a row's place alone, or nil if the call is not one.
func ranking(call plan.WindowCall) func(*cursor) int64 {
	share := func(part, whole int) int64 { return batch.FloatWord(text.Ratio(part, whole)) }
	switch call.Func {
	case "row_number", "rank", "dense_rank":
		return func(at *cursor) int64 { return at.rank(call.Func) }
	case "count":
		return func(at *cursor) int64 { return int64(at.frameEnd(call) - at.start) }
	case "percent_rank":
		return func(at *cursor) int64 { return share(at.peers-at.start, at.end-at.start-1) }
	case "cume_dist":
		return func(at *cursor) int64 { return share(at.peersEnd-at.start, at.end-at.start) }
	case "ntile":
		return func(at *cursor) int64 {
			// The first tiles take one more row each.
			i, rows := int64(at.row-at.start), int64(at.end-at.start)
			size, larger := rows/number(call), rows%number(call)
			if i < larger*(size+1) {
				return i/(size+1) + 1
			}
			return (i-larger)/size + 1
		}
	}
	return nil
}
