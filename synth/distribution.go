package synth

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
)

// distribution sets how ranks become values, and returns the ranks' weights.
func (c *column) distribution() (_ []bar, err error) {
	c.keys = 1
	switch {
	case c.Sequence != nil:
		return []bar{{weight: 1, keys: 1}}, c.sequence()
	case c.Normal != nil:
		err = c.normal()
	case c.Exponential != nil:
		if c.continuous = (distuv.Exponential{Rate: 1 / (float64(c.Exponential.Mean) * c.unit())}).Quantile; !(c.Exponential.Mean > 0) {
			err = errors.New("exponential needs a mean above 0")
		}
	case c.Uniform != nil:
		err = c.uniform()
	case len(c.Histogram) > 0:
		return c.bars()
	case c.Keys > 0 || c.parent != nil:
		if c.keys = int64(c.Keys); c.parent != nil {
			c.keys = max(c.parent.rows, 1)
		}
		c.scatter = new(newPermutation(c.keys, uint64(c.random.fork(forScatter))))
	case c.typ.Float():
		c.continuous = func(p float64) float64 { return p }
	case c.typ.Kind == batch.Date:
		c.keys = 365
	default:
		_, most := limits(c.typ)
		c.keys = int64(min((most-float64(c.start))/float64(c.step)+1, 1e9))
	}
	return zipfBars(c.keys, float64(c.Zipf)), err
}

// unit is the number that stands for 1: one day for a date, one second for a timestamp.
func (c *column) unit() float64 { return float64(c.step) * math.Pow10(c.typ.Scale) }

func (c *column) sequence() error {
	s := *c.Sequence
	if s.Repeat != 0 && !(s.Repeat >= 1) {
		return errors.New("repeat must be 1 or more")
	}
	if s.Step = max(s.Step, 1); c.typ.Numeric() {
		s.Start = cmp.Or(s.Start, "1")
	}
	c.keys = c.sequenceIndex(max(c.rows-1, 0)) + 1
	return c.renumber(&s)
}

func (c *column) renumber(s *Sequence) (err error) {
	if s.Step > 0 {
		c.step = int64(float64(s.Step) * c.unit())
	}
	if s.Start != "" {
		c.start, err = c.number(s.Start)
	}
	return err
}

func (c *column) sequenceIndex(row int64) int64 {
	if c.Sequence.Repeat <= 1 {
		return row
	}
	return int64(float64(row) / float64(c.Sequence.Repeat))
}

// real reads a value that need not be whole.
func (c *column) real(s string) (float64, error) {
	if c.typ.Numeric() {
		f, err := text.ParseNumber(s)
		return f * c.unit(), err
	}
	n, err := c.number(s)
	return float64(n), err
}

func (c *column) normal() error {
	mean, err := c.real(c.Normal.Mean)
	if err == nil && !(c.Normal.StdDev > 0) {
		err = errors.New("normal needs a stddev above 0")
	}
	c.continuous = distuv.Normal{Mu: mean, Sigma: float64(c.Normal.StdDev) * c.unit()}.Quantile
	return err
}

func (c *column) uniform() error {
	lo, loErr := c.real(c.Uniform.Min)
	hi, hiErr := c.real(c.Uniform.Max)
	if err := cmp.Or(loErr, hiErr); err != nil {
		return err
	} else if hi < lo {
		return errors.New("uniform has its max below its min")
	}
	if c.typ.Float() {
		c.continuous = distuv.Uniform{Min: lo, Max: hi}.Quantile
		return nil
	}
	first, loErr := c.number(c.Uniform.Min)
	last, hiErr := c.number(c.Uniform.Max)
	if (hi-lo)/float64(c.step) >= one {
		return errors.New("uniform spans more than the limit of 2^53 values")
	}
	c.start, c.keys = first, (last-first)/c.step+1
	return cmp.Or(loErr, hiErr)
}

// bars scatters made-up keys by their number alone, so that two histograms with the same numbers share keys.
func (c *column) bars() ([]bar, error) {
	bars := make([]bar, len(c.Histogram))
	var next int64
	for i, b := range c.Histogram {
		switch {
		case !(b.Weight >= 0) || (b.Value == nil) == (b.Keys == 0) || b.Keys > MaxKeys || b.First > MaxKeys:
			return nil, errors.New("each bar of a histogram needs a weight, and either a value or a number of keys")
		case b.Value != nil:
			x, err := batch.ParseValue(c.typ, *b.Value)
			if err != nil {
				return nil, err
			}
			bars[i] = c.constant(x, float64(b.Weight))
		default:
			if b.First > 0 {
				next = int64(b.First) - 1
			}
			bars[i] = bar{weight: float64(b.Weight), first: next, keys: int64(b.Keys)}
			next += int64(b.Keys)
			c.keys = max(c.keys, next)
		}
	}
	if totalWeight(bars) == 0 {
		return nil, errors.New("the histogram has no weight")
	}
	c.scatter = new(newPermutation(c.keys, 0))
	return bars, nil
}

// collide tries numbers in order and keeps those whose values land on the first one's reducer.
func (c *column) collide() error {
	const mostTries = 500_000_000
	t, err := target.Parse(c.Collide.Target)
	reducers := int(cmp.Or(c.Collide.Reducers, target.DefaultReducers))
	switch err = cmp.Or(err, text.Within("reducers", reducers, 1, target.MaxReducers)); {
	case err != nil:
		return err
	case c.Keys == 0 && c.Sequence == nil, !isID(c.typ), c.Dirty != nil:
		return errors.New("collide needs keys or a sequence, of clean ids")
	case float64(c.keys)*float64(reducers) > mostTries || c.keys > mostTries/50:
		return fmt.Errorf("collide takes up to %s keys, and up to %s for keys times reducers", text.Comma(mostTries/50), text.Comma(mostTries))
	}
	partitioner, tried, values := t.Partitioner(reducers, nil), newDrawn(), batch.NewVector(c.typ, nil)
	parts, reducer := make([]int32, batch.Rows), int32(-1)
	var kept []int64
	for index := int64(0); int64(len(kept)) < c.keys; index += batch.Rows {
		if index > 4*mostTries {
			return errors.New("too few values collide")
		}
		for i := range tried.numbers {
			tried.numbers[i] = c.numberAt(index + int64(i))
		}
		c.render(values, tried, 0, batch.Rows)
		partitioner.Assign(parts, batch.Of(values))
		if reducer < 0 {
			reducer = parts[0]
		}
		for i, part := range parts {
			if part == reducer {
				kept = append(kept, tried.numbers[i])
			}
		}
	}
	c.numbers = kept
	return nil
}
