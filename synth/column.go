package synth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
)

// A column is a Column that is ready to generate.
//
// A row's draw picks a constant or a rank. A rank becomes a key's index, the index a number, and the number a value
// of the column's type.
type column struct {
	*Column
	typ    batch.Type
	rows   int64
	random stream
	prefix string
	width  int

	clustered             bool
	outer, leader, parent *column // the clustered column before it; Correlate's; References'

	histogram *histogram
	constants []batch.Value
	keys      int64 // how many indexes there are

	scatter     *permutation // from ranks to indexes
	start, step int64        // from indexes to numbers
	numbers     []int64      // instead, where they are listed
	moved       map[int64]int64
	continuous  func(p float64) float64 // from a quantile to a value, instead of all that
}

// The streams that a column draws from, besides its own.
const (
	forScatter = iota + 1
	forOrder
	forCorrelation
	forMatch
	forDirt
)

func (c *column) prepare() (err error) {
	if c.prefix, c.width = c.Prefix, int(c.Width); c.parent != nil {
		c.typ, c.prefix, c.width = c.parent.typ, cmp.Or(c.prefix, c.parent.prefix), cmp.Or(c.width, c.parent.width)
	}
	if c.Type != "" {
		if c.typ, err = batch.ParseType(c.Type); err != nil {
			return err
		}
		c.typ.Collation = 0 // The files do not record one.
	}
	if err := c.check(); err != nil {
		return err
	}
	if err := c.inheritConstants(); err != nil {
		return err
	}
	c.start, c.step = c.origin()
	bars, err := c.distribution()
	if err != nil {
		return err
	}
	if c.Numbered != nil {
		if err := c.renumber(c.Numbered); err != nil {
			return err
		}
	}
	if c.Collide != nil {
		if err := c.collide(); err != nil {
			return err
		}
	}
	if bars, err = c.addConstants(bars); err != nil {
		return err
	}
	c.histogram = newHistogram(bars)
	return c.checkRange()
}

func (c *column) check() error {
	given := 0
	for _, set := range []bool{c.Sequence != nil, c.Uniform != nil, c.Normal != nil, c.Exponential != nil, c.Keys > 0, c.parent != nil, len(c.Histogram) > 0} {
		given += batch.Bit(set)
	}
	switch dirt := cmp.Or(c.Dirty, &Dirty{}); {
	case given > 1:
		return errors.New("give only one of sequence, uniform, normal, exponential, keys, references and histogram")
	case c.typ.Kind == batch.Null || c.typ.Kind == batch.UUID:
		return fmt.Errorf("cannot generate the type %s", c.typ)
	case !(c.Zipf >= 0 && c.Zipf <= maxExponent):
		return fmt.Errorf("zipf is %g; it must be from 0 to %d", c.Zipf, maxExponent)
	case c.Zipf != 0 && c.Keys == 0 && c.parent == nil:
		return errors.New("zipf needs keys (how many) or references")
	case (c.Numbered != nil || c.Digit != nil) && c.Keys == 0 && len(c.Histogram) == 0:
		return errors.New("numbered and digit need keys or a histogram")
	case c.Digit != nil && (min(c.Digit.Unit, c.Digit.Base, c.Digit.Turn) < 1 || c.Collide != nil):
		return errors.New("digit needs a unit, a base and a turn of 1 or more, and does not go with collide")
	case c.Match != nil && c.parent == nil:
		return errors.New("match needs references")
	case c.Match != nil && c.parent.continuous != nil:
		return errors.New("match needs a parent whose values have an end, such as a sequence")
	case c.parent != nil && c.parent.rows == 0 && c.rows > 0:
		return fmt.Errorf("references %s, which has no rows", c.References)
	case c.parent != nil && c.typ != c.parent.typ && (!isID(c.typ) || !isID(c.parent.typ)):
		return fmt.Errorf("a %s cannot refer to a %s", c.typ, c.parent.typ)
	case !slices.Contains([]string{"", "shuffled", "clustered"}, c.Order):
		return text.Unknown("order", c.Order, []string{"shuffled", "clustered"})
	case c.clustered && c.leader != nil:
		return errors.New("a clustered or partition column cannot also correlate")
	case (c.Prefix != "" || c.Width > 0 || c.Dirty != nil) && !c.typ.Text():
		return errors.New("prefix, width and dirty need type: string")
	case dirt.Padded+dirt.NonNumeric+dirt.Huge > 1+1e-9:
		return errors.New("the dirty shares add up to more than 100%")
	}
	return cmp.Or(text.Within("keys", c.Keys, 0, MaxKeys), text.Within("width", c.Width, 0, MaxWidth))
}

// inheritConstants starts with the parent's constants, so that their positions mean the same in both columns.
func (c *column) inheritConstants() (err error) {
	if c.parent == nil {
		return nil
	}
	for _, x := range c.parent.constants {
		own := batch.NullOf(c.typ)
		if !x.Null {
			if own, err = batch.ParseValue(c.typ, x.String()); err != nil {
				return fmt.Errorf("references %s: %w", c.References, err)
			}
		}
		c.constants = append(c.constants, own)
	}
	return nil
}

// isID reports whether a type shows a number as itself.
func isID(t batch.Type) bool { return t.Integer() || t.Text() || t.Numeric() && t.Scale == 0 }

// origin is the first key and the gap between keys. Numbers start at 1, which leaves 0 and -1 free as placeholders.
func (c *column) origin() (start, step int64) {
	const epoch2020 = 1577836800
	switch c.typ.Kind {
	case batch.Bool:
		return 0, 1
	case batch.Date:
		return epoch2020 / 86400, 1
	case batch.Timestamp, batch.TimestampNTZ:
		return epoch2020 * 1e6, 1e6
	case batch.TimestampNS:
		return epoch2020 * 1e9, 1e9
	default:
		return 1, 1
	}
}

// number reads a value of the column as the number that stands for it.
func (c *column) number(s string) (int64, error) {
	if f, err := text.ParseNumber(s); err == nil && (c.typ.Numeric() || c.typ.Text()) {
		if n, err := text.ParseCount(strings.TrimPrefix(s, "-")); err == nil && c.typ.Scale == 0 {
			return n * int64(math.Copysign(1, f)), nil
		}
		if f *= math.Pow10(c.typ.Scale); math.Abs(f) < 1<<62 && math.Abs(f-math.Round(f)) < 1e-6 {
			return int64(math.Round(f)), nil
		}
	}
	x, err := batch.ParseValue(c.typ, s)
	if err == nil && (c.typ.Numeric() || c.typ.Text()) {
		err = fmt.Errorf("%q must be a whole number here", s)
	}
	return x.Word, err
}

// addConstants puts NULL and the hot values ahead of the distribution's bars.
func (c *column) addConstants(bars []bar) ([]bar, error) {
	hot := c.Hot
	if c.Sentinel != nil {
		if hot = append(slices.Clip(hot), *c.Sentinel); c.Sentinel.Value == nil {
			return nil, errors.New("sentinel needs a value; put one such as NULL or \\N in quotes")
		}
	}
	all := []bar{c.constant(batch.NullOf(c.typ), float64(c.Nulls))}
	for i, h := range hot {
		switch {
		case h.Value != nil:
			x, err := batch.ParseValue(c.typ, *h.Value)
			if err != nil {
				return nil, fmt.Errorf("hot value: %w", err)
			}
			all = append(all, c.constant(x, float64(h.Share)))
			c.moveAside(x)
		case c.scatter == nil || int64(i) >= c.keys:
			return nil, errors.New("a hot share with no value needs enough keys, or references, to pick one from")
		default: // The rarest ranks, so that what the distribution adds to the share is as little as can be.
			all = append(all, bar{weight: float64(h.Share), first: c.keys - 1 - int64(i), keys: 1})
		}
	}
	rest, total := 1-totalWeight(all), totalWeight(bars)
	if rest < -1e-9 || slices.ContainsFunc(all, func(b bar) bool { return !(b.weight >= 0) }) {
		return nil, fmt.Errorf("the null and hot shares add up to %.4g%%; they must be from 0 to 100%%", 100*(1-rest))
	}
	for _, b := range bars {
		b.weight *= max(rest, 0) / total
		all = append(all, b)
	}
	return all, nil
}

func (c *column) constant(x batch.Value, weight float64) bar {
	c.constants = append(c.constants, x)
	return bar{weight: weight, keys: 1, constant: int32(len(c.constants))}
}

// moveAside renames a key that equals a hot value, so that the value gets just the share that it was given.
func (c *column) moveAside(x batch.Value) {
	n, err := c.number(strings.TrimPrefix(x.String(), c.prefix))
	if err != nil || c.Keys == 0 || c.numbers != nil || c.typ.Kind == batch.Bool {
		return
	}
	if c.moved == nil {
		c.moved = map[int64]int64{}
	}
	c.moved[n] = 0
	spare := c.keys
	for _, from := range slices.Sorted(maps.Keys(c.moved)) {
		for _, taken := c.moved[c.numberAt(spare)]; taken; _, taken = c.moved[c.numberAt(spare)] {
			spare++
		}
		c.moved[from] = c.numberAt(spare)
		spare++
	}
}

func (c *column) numberAt(index int64) int64 {
	if c.numbers != nil {
		return c.numbers[index]
	}
	return c.start + index*c.step
}

// span is the least and greatest number that the column can give.
func (c *column) span() (lo, hi float64) {
	switch {
	case c.parent != nil:
		if lo, hi = c.parent.span(); c.Match != nil && *c.Match < 1 {
			hi += float64(c.keys) + 1
		}
		return lo, hi
	case c.Digit != nil:
		return float64(c.start), float64(c.start) + float64(c.Digit.Base-1)*float64(c.step)
	case c.numbers != nil:
		return float64(c.numbers[0]), float64(c.numbers[c.keys-1])
	}
	return float64(c.start), float64(c.start) + float64(c.keys-1+int64(len(c.moved)))*float64(c.step)
}

// limits is the least and greatest number that a type can hold.
func limits(t batch.Type) (lo, hi float64) {
	switch {
	case t.Kind == batch.Bool:
		return 0, 1
	case t.Kind == batch.Float32:
		return -1 << 24, 1 << 24
	case t.Kind == batch.Date:
		return math.MinInt32, math.MaxInt32
	case t.Kind == batch.Decimal && !t.Variable():
		hi = math.Pow10(t.Precision) - 1
		return -hi, hi
	case t.Integer() && t.Bits() < 64:
		hi = math.Ldexp(1, t.Bits()-1)
		return -hi, hi - 1
	}
	return math.MinInt64, math.MaxInt64 - 1024
}

func (c *column) checkRange() error {
	lo, hi := c.span()
	if least, most := limits(c.typ); c.continuous == nil && (lo < least || hi > most) {
		return fmt.Errorf("its %s do not fit the type %s", text.Plural(c.keys, "value"), c.typ)
	}
	return nil
}
