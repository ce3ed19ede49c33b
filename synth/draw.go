package synth

import (
	"math"

	"github.com/skewscope/skewscope/internal/batch"
)

// drawn is one batch of a column before it is given a type.
type drawn struct {
	numbers   []int64 // a float's word, if the column is a continuous float
	constants []int32 // a position in the column's constants plus one, or 0
	within    []float64
	draws     []uint64
	inner     *drawn // for the columns that this one depends on
}

func newDrawn() *drawn {
	return &drawn{
		numbers: make([]int64, batch.Rows), constants: make([]int32, batch.Rows),
		within: make([]float64, batch.Rows), draws: make([]uint64, batch.Rows),
	}
}

func (d *drawn) scratch() *drawn {
	if d.inner == nil {
		d.inner = newDrawn()
	}
	return d.inner
}

// uniforms sets each row's draw. Evenly spaced draws give exact shares and, left in order, clustered rows.
func (c *column) uniforms(d *drawn, rows []int64) []uint64 {
	draws := d.draws[:len(rows)]
	gap := one / float64(c.rows)
	switch {
	case c.outer != nil:
		c.outer.ranks(d.scratch(), rows)
		for i := range draws {
			draws[i] = min(uint64(d.inner.within[i]*one), one-1)
		}
	case c.clustered:
		for i, row := range rows {
			draws[i] = uint64((float64(row) + 0.5) * gap)
		}
	case c.Exact:
		order := newPermutation(c.rows, uint64(c.random.fork(forOrder)))
		for i, row := range rows {
			draws[i] = uint64((float64(order.of(row)) + 0.5) * gap)
		}
	default:
		for i, row := range rows {
			draws[i] = c.random.at(row)
		}
	}
	if c.leader != nil {
		coin, below := c.random.fork(forCorrelation), threshold(c.Correlate.Share)
		for i, draw := range c.leader.uniforms(d.scratch(), rows) {
			if coin.at(rows[i]) < below {
				draws[i] = draw
			}
		}
	}
	return draws
}

func (c *column) ranks(d *drawn, rows []int64) {
	numbers, constants, within := d.numbers[:len(rows)], d.constants[:len(rows)], d.within[:len(rows)]
	if only := c.histogram.spans; c.Sequence != nil && len(only) == 1 && only[0].constant == 0 && !c.clustered {
		clear(constants)
	} else {
		for i, draw := range c.uniforms(d, rows) {
			numbers[i], constants[i], within[i] = c.histogram.pick(draw)
		}
	}
	if c.Sequence != nil {
		for i, row := range rows {
			numbers[i] = c.sequenceIndex(row)
		}
	}
}

// draw fills d for the given rows, which need not be consecutive.
func (c *column) draw(d *drawn, rows []int64) {
	c.ranks(d, rows)
	numbers := d.numbers[:len(rows)]
	if c.scatter != nil {
		for i, rank := range numbers {
			numbers[i] = c.scatter.of(rank)
		}
	}
	if digit := c.Digit; digit != nil {
		for i, index := range numbers {
			numbers[i] = (index/int64(digit.Unit) + index%int64(digit.Turn)) % int64(digit.Base)
		}
	}
	switch {
	case c.continuous != nil:
		c.quantiles(numbers, d.within)
	case c.parent != nil:
		c.follow(d, rows)
	default:
		for i, index := range numbers {
			numbers[i] = c.numberAt(index)
		}
	}
	for from, to := range c.moved {
		for i, n := range numbers {
			if n == from {
				numbers[i] = to
			}
		}
	}
}

func (c *column) quantiles(numbers []int64, within []float64) {
	lo, hi := limits(c.typ)
	for i := range numbers {
		f := c.continuous(min(max(within[i], 1.0/one), 1-1.0/one))
		switch c.typ.Kind {
		case batch.Float32:
			numbers[i] = batch.FloatWord(float64(float32(f)))
		case batch.Float64:
			numbers[i] = batch.FloatWord(f)
		default:
			numbers[i] = int64(min(max(math.Round(f), lo), hi))
		}
	}
}

// follow replaces each of the parent's row numbers by what that row holds or, to miss, by a number past them all.
func (c *column) follow(d *drawn, rows []int64) {
	numbers, theirs := d.numbers[:len(rows)], d.scratch()
	c.parent.draw(theirs, numbers)
	coin, below := c.random.fork(forMatch), uint64(one)
	if c.Match != nil {
		below = threshold(*c.Match)
	}
	_, last := c.parent.span()
	for i, row := range rows {
		if below < one && coin.at(row) >= below {
			numbers[i] += int64(last) + 1
			continue
		}
		if numbers[i] = theirs.numbers[i]; d.constants[i] == 0 && theirs.constants[i] != 0 {
			d.constants[i] = theirs.constants[i]
		}
	}
}
