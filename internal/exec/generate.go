package exec

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A repeater puts out rows of its input any number of times, each beside new columns, in batches of bounded length.
type repeater struct {
	t      *task
	out    batch.Sink
	input  batch.Batch
	rows   []int32
	copies *batch.Batch
	added  []*batch.Vector // the caller adds a value to each, and then calls repeat
}

func newRepeater(t *task, input, added []batch.Field, out batch.Sink) *repeater {
	return &repeater{
		t: t, out: out, rows: t.rowList(),
		copies: batch.New(batch.Types(input), t.mem), added: batch.New(batch.Types(added), t.mem).Cols,
	}
}

// start takes the next batch of input. Its strings become dictionaries, so each needs a vector that is new.
func (r *repeater) start(b *batch.Batch) {
	r.input = batch.Batch{}
	r.input.View(b, 0, b.Len)
}

func (r *repeater) repeat(row int) error {
	r.rows = append(r.rows, int32(row))
	if len(r.rows) < batch.Rows {
		return nil
	}
	return r.flush()
}

func (r *repeater) flush() error {
	if len(r.rows) == 0 {
		return nil
	}
	for c, col := range r.input.Cols {
		if col.Dict == nil {
			takeHeld(r.copies.Cols[c], col, r.rows)
		} else {
			r.copies.Cols[c].Take(col, r.rows)
		}
	}
	err := r.t.send(r.out, &batch.Batch{Len: len(r.rows), Cols: slices.Concat(r.copies.Cols, r.added)})
	r.rows = r.rows[:0]
	for _, col := range r.added {
		col.Reset()
	}
	return err
}

// repeating is an operator that computes arg, and calls each with its value for every row.
func repeating(arg expr.Expr, input, added []batch.Field, each func(r *repeater, arg *batch.Vector, row int) error) operator {
	return func(t *task, out batch.Sink) (batch.Sink, func() error) {
		compute, flat := t.env(input).Compile(arg), batch.NewVector(arg.Type(), t.mem)
		r := newRepeater(t, input, added, out)
		return func(b *batch.Batch) error {
			v, err := compute(b)
			if err != nil {
				return err
			}
			v = v.Flat(flat)
			r.start(b)
			for row := range b.Len {
				if err := each(r, v, row); err != nil {
					return err
				}
			}
			return r.flush()
		}, nil
	}
}

func replicate(n *plan.Replicate, input []batch.Field) operator {
	return repeating(n.Times, input, []batch.Field{n.Number}, func(r *repeater, times *batch.Vector, row int) error {
		for number := range times.Words[row] {
			r.added[0].AppendWord(number)
			if err := r.repeat(row); err != nil {
				return err
			}
		}
		return nil
	})
}

func generate(n *plan.Generate, input []batch.Field) operator {
	return repeating(n.Arg, input, n.Columns, func(r *repeater, arg *batch.Vector, row int) error {
		var data []byte
		if !arg.IsNull(row) {
			data = arg.Bytes(row)
		}
		if len(data) == 0 && n.Outer {
			appendNulls(r.added)
			return r.repeat(row)
		}
		for position := int64(0); len(data) > 0; position++ {
			switch n.Func {
			case "inline":
				data = takeStruct(r.added, arg.Type.Part(0), data)
			case "posexplode":
				r.added[0].AppendWord(position)
				data = takeElements(r.added[1:], data)
			default:
				data = takeElements(r.added, data)
			}
			if err := r.repeat(row); err != nil {
				return err
			}
		}
		return nil
	})
}

func appendNulls(columns []*batch.Vector) {
	for _, col := range columns {
		col.AppendNull()
	}
}

// takeElements adds one element to each column, and returns the rest of data.
func takeElements(columns []*batch.Vector, data []byte) []byte {
	for _, col := range columns {
		data = col.TakeElement(data)
	}
	return data
}

// takeStruct adds the fields of one element of type t to the columns, and returns the rest of data.
func takeStruct(columns []*batch.Vector, t batch.Type, data []byte) []byte {
	one := batch.Vector{Type: t}
	data = one.TakeElement(data)
	if one.IsNull(0) {
		appendNulls(columns)
	} else {
		takeElements(columns, one.Bytes(0))
	}
	return data
}
