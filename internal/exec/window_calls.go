package exec

import (
	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/exec/aggregate"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func (w *windower) column(call plan.WindowCall) (windowColumn, error) {
	if call.Result.Type.Kind == batch.Opaque {
		return w.chosen(batch.NullOf(call.Result.Type).Vector(), func(*cursor) int { return 0 }), nil
	}
	share := func(part, whole int) int64 { return batch.FloatWord(text.Ratio(part, whole)) }
	switch call.Func {
	case "row_number", "rank", "dense_rank":
		return w.counted(call, func(at *cursor) int64 { return at.rank(call.Func) }), nil
	case "percent_rank":
		return w.counted(call, func(at *cursor) int64 { return share(at.peers-at.start, at.end-at.start-1) }), nil
	case "cume_dist":
		return w.counted(call, func(at *cursor) int64 { return share(at.peersEnd-at.start, at.end-at.start) }), nil
	case "ntile":
		tiles, err := w.number(call, 0)
		return w.counted(call, func(at *cursor) int64 { return at.tile(tiles) }), err
	case "lag", "lead":
		return w.neighbour(call)
	}
	frame, err := w.frame(call.Frame)
	if err != nil {
		return nil, err
	}
	switch call.Func {
	case "first", "first_value", "any_value", "last", "last_value", "nth_value":
		return w.inFrame(call, frame)
	}
	return w.aggregated(call, frame)
}

// number is an argument that is a constant int, or 1 if it is left out.
func (w *windower) number(call plan.WindowCall, arg int) (int, error) {
	x, err := aggregate.Constant(w.t.session, call.Call, arg, batch.Int(batch.Int32, 1))
	return int(x.Word), err
}

// tile gives the first tiles one more row each.
func (c *cursor) tile(tiles int) int64 {
	i, rows := c.row-c.start, c.end-c.start
	size, larger := rows/tiles, rows%tiles
	if i < larger*(size+1) {
		return int64(i/(size+1) + 1)
	}
	return int64((i-larger)/size + 1)
}

// A countedColumn depends on a row's place alone.
type countedColumn struct {
	word  func(*cursor) int64
	words batch.Vector
	view  batch.Vector
}

func (w *windower) counted(call plan.WindowCall, word func(*cursor) int64) windowColumn {
	return &countedColumn{word: word, words: batch.Vector{Type: call.Result.Type, Words: mem.Make[int64](w.t.mem, batch.Rows)}}
}

func (c *countedColumn) compute(at *cursor, i int) error {
	c.words.Words[i] = c.word(at)
	return nil
}

func (c *countedColumn) vector(n int) *batch.Vector {
	c.view = c.words.Slice(0, n)
	return &c.view
}

func (*countedColumn) bytes() int { return 0 }

// A chosenColumn gives one of the values in from.
type chosenColumn struct {
	choose    func(*cursor) int
	from, out *batch.Vector
	rows      []int32
}

func (w *windower) chosen(from *batch.Vector, choose func(*cursor) int) windowColumn {
	return &chosenColumn{choose, from, batch.NewVector(from.Type, w.t.mem), w.t.rowList()[:batch.Rows]}
}

func (c *chosenColumn) compute(at *cursor, i int) error {
	c.rows[i] = int32(c.choose(at))
	return nil
}

func (c *chosenColumn) vector(n int) *batch.Vector {
	c.out.Take(c.from, c.rows[:n])
	return c.out
}

func (*chosenColumn) bytes() int { return 0 }

// candidates is a call's first argument in the rows that it may choose.
func (w *windower) candidates(call plan.WindowCall, ignoreNulls bool) (*windowArgs, error) {
	filter := call.Filter
	if ignoreNulls {
		filter = expr.And(filter, expr.Not{Arg: expr.IsNull{Arg: call.Args[0]}})
	}
	return w.evaluate(call.Args[:1], filter)
}

// neighbour is lag or lead. Its defaults follow its candidates.
func (w *windower) neighbour(call plan.WindowCall) (windowColumn, error) {
	offset, err := w.number(call, 1)
	if err != nil {
		return nil, err
	}
	if call.Func == "lag" {
		offset = -offset
	}
	args, err := w.candidates(call, call.IgnoreNulls && offset != 0)
	if err != nil {
		return nil, err
	}
	from, defaultsEach := args.Cols[0], batch.Bit(len(call.Args) > 2)
	if defaultsEach == 0 {
		from.AppendNull()
	} else {
		defaults, err := w.evaluate(call.Args[2:], nil)
		if err != nil {
			return nil, err
		}
		from.Append(defaults.Cols[0])
	}
	return w.chosen(from, func(at *cursor) int {
		i := args.from(at.row) + offset
		if offset > 0 {
			i = args.from(at.row+1) + offset - 1
		}
		if i < args.from(at.start) || i >= args.from(at.end) {
			return args.Len + defaultsEach*at.row
		}
		return i
	}), nil
}

// inFrame is the first, the last or the n-th value of a frame.
func (w *windower) inFrame(call plan.WindowCall, frame frame) (_ windowColumn, err error) {
	n, ignoreNulls := 1, call.IgnoreNulls
	if call.Func == "nth_value" {
		n, err = w.number(call, 1)
	} else {
		ignoreNulls, err = aggregate.IgnoresNulls(w.t.session, call.Call)
	}
	if err != nil {
		return nil, err
	}
	args, err := w.candidates(call, ignoreNulls)
	if err != nil {
		return nil, err
	}
	args.Cols[0].AppendNull()
	last := call.Func == "last" || call.Func == "last_value"
	return w.chosen(args.Cols[0], func(at *cursor) int {
		lo, hi := frame.among(args, at)
		switch {
		case hi-lo < n:
			return args.Len
		case last:
			return hi - 1
		}
		return lo + n - 1
	}), nil
}

// An aggregatedColumn computes its result again only when the frame has moved.
type aggregatedColumn struct {
	frame  frame
	args   *windowArgs
	slide  aggregate.Slide
	lo, hi int // of the frame that latest is for
	latest *batch.Vector
	out    *batch.Vector
}

func (w *windower) aggregated(call plan.WindowCall, frame frame) (windowColumn, error) {
	framed, err := aggregate.NewFramed(w.t.session, call.Call)
	if err != nil {
		return nil, err
	}
	args, err := w.evaluate(framed.Args(), call.Filter)
	if err != nil {
		return nil, err
	}
	if call.Func == "count" && len(call.Args) == 0 {
		return w.counted(call, func(at *cursor) int64 {
			lo, hi := frame.among(args, at)
			return int64(hi - lo)
		}), nil
	}
	slide, err := framed.Over(args.Batch, w.t.sorter())
	latest, out := batch.NewVector(call.Result.Type, w.t.mem), batch.NewVector(call.Result.Type, w.t.mem)
	return &aggregatedColumn{frame: frame, args: args, slide: slide, lo: -1, latest: latest, out: out}, err
}

func (c *aggregatedColumn) compute(at *cursor, i int) error {
	if lo, hi := c.frame.among(c.args, at); lo != c.lo || hi != c.hi {
		c.lo, c.hi = lo, hi
		c.latest.Reset()
		if err := c.slide(c.latest, lo, hi); err != nil {
			return err
		}
	}
	if i == 0 {
		c.out.Reset()
	}
	c.out.AppendRow(c.latest, 0)
	return nil
}

func (c *aggregatedColumn) vector(int) *batch.Vector { return c.out }

func (c *aggregatedColumn) bytes() int { return len(c.out.Data) }
