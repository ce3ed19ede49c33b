package synth

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
)

// A Twin describes tables with the schema and the skew of real ones, and none of their values.
type Twin struct {
	Spec   *Spec
	Tables []string // the profiled table's name in Spec and then, with a join, the other's

	source *profile.Profile
	key    []string
}

// NewTwin builds a twin from a profile's counts alone. key may be empty if the profile has a key or a join.
func NewTwin(p *profile.Profile, key []string, scale float64) (*Twin, error) {
	if p.Estimated {
		return nil, errors.New("a twin needs exact counts, and this profile is from a sample")
	}
	t := &Twin{Spec: &Spec{Seed: 1, Tables: map[string]*Table{}}, Tables: []string{NameFrom(p.Table)}, source: p}
	k, err := keyOf(p, key)
	if err != nil {
		return nil, err
	}
	t.key = k.Columns
	sides := []*twinSide{{Profile: p, key: k}}
	bins := k.Histogram
	if j := p.Join; j != nil {
		if j.RightTable == nil || !slices.Equal(k.Columns, j.Left.Key.Columns) {
			return nil, errors.New("the twin of a join keeps the join's own key, and needs a profile saved with --redact, which has both tables' columns")
		}
		name := NameFrom(j.Table)
		if strings.EqualFold(name, t.Tables[0]) {
			name += "_2"
		}
		sides[0].failed, bins, t.Tables = &j.Left, j.Histogram, append(t.Tables, name)
		sides = append(sides, &twinSide{Profile: j.RightTable, key: j.Right.Key, failed: &j.Right, right: true})
	}
	bins = scaled(bins, scale)
	for i, side := range sides {
		if t.Spec.Tables[t.Tables[i]], err = side.table(bins, scale, sides); err != nil {
			return nil, err
		}
	}
	return t, t.Spec.Check()
}

func keyOf(p *profile.Profile, names []string) (*profile.Key, error) {
	for _, k := range p.Keys {
		if len(names) == 0 && (p.Join == nil || slices.Equal(k.Columns, p.Join.Left.Key.Columns)) || slices.EqualFunc(k.Columns, names, strings.EqualFold) {
			return k, nil
		}
	}
	var known []string
	for _, c := range p.Columns {
		if known = append(known, c.Name); len(names) == 1 && strings.EqualFold(names[0], c.Name) {
			return &profile.Key{Columns: []string{c.Name}, Types: []string{c.Type}, Rows: p.Rows, Counts: c.Counts}, nil
		}
	}
	if len(names) == 0 {
		return nil, errors.New("name the key whose skew the twin should keep, with --key")
	}
	return nil, text.Unknown("profiled key", strings.Join(names, ","), known)
}

// scaled keeps the heavy keys, with their shares, and multiplies the number of the others, with their rows.
// A kept key's smaller side stays as it is, so a join's fan-out does not grow.
func scaled(bins []profile.Bin, scale float64) []profile.Bin {
	const heavyShare, heavyRanks = 0.001, 10
	var total, rank int64
	for _, b := range bins {
		total += b.Rows + b.RightRows
	}
	times := func(n, least int64) int64 { return max(int64(math.Round(float64(n)*scale)), min(least, n)) }
	out := slices.Clone(bins)
	for i, b := range bins {
		rows := max(b.Rows, b.RightRows) / max(b.Keys, 1)
		switch rank += b.Keys; {
		case rows < 2 || rank > heavyRanks && float64(rows) < heavyShare*float64(total):
			out[i] = profile.Bin{Keys: times(b.Keys, 1), Rows: times(b.Rows, 1), RightRows: times(b.RightRows, 1)}
		case b.Rows >= b.RightRows:
			out[i].Rows = times(b.Rows, b.Keys)
		default:
			out[i].RightRows = times(b.RightRows, b.Keys)
		}
	}
	return out
}

// A twinSide is one table of a twin.
type twinSide struct {
	*profile.Profile
	key    *profile.Key
	failed *profile.Side // of a join
	right  bool
}

func (s *twinSide) table(bins []profile.Bin, scale float64, all []*twinSide) (*Table, error) {
	const mostFailedKeys = 1000
	bars, rows, keys := barsOf(bins, s.right)
	if s.failed != nil { // Keys that the join's cast fails on.
		for i := range min(s.failed.FailedKeys, mostFailedKeys) {
			weight := float64(s.failed.FailedRows) * scale / float64(min(s.failed.FailedKeys, mostFailedKeys))
			bars = append(bars, Bar{Value: new("~" + strconv.FormatInt(i, 10)), Weight: Number(weight)})
		}
		rows += int64(math.Round(float64(s.failed.FailedRows) * scale))
	}
	nulls := int64(math.Round(float64(s.key.Nulls) * scale))
	t := &Table{Rows: Count(rows + nulls)}
	growth := text.Ratio(rows+nulls, s.Rows)
	t.Files = Count(min(max(math.Round(float64(s.RowGroups)*growth), 1), MaxFiles)) // As many map tasks as the source has.
	for _, f := range s.fields() {
		typ, err := batch.ParseType(f.Type)
		if err != nil {
			continue // A list or a map.
		}
		c := s.column(f.Name, typ, growth)
		if part := slices.Index(s.key.Columns, f.Name); part >= 0 {
			c.Histogram, c.Nulls = bars, Share(text.Ratio(nulls, rows+nulls))
			if err := s.shapeKey(&c, part, keys, all); err != nil {
				return nil, err
			}
		}
		if rows == 0 || !slices.ContainsFunc(c.Histogram, func(b Bar) bool { return b.Weight > 0 }) {
			c.Histogram, c.Numbered, c.Digit = nil, nil, nil
		}
		t.Columns = append(t.Columns, c)
	}
	return t, nil
}

// fields adds the computed parts of the key to the table's columns. A twin stores each under the expression's text, so
// that the same commands work on it.
func (s *twinSide) fields() []profile.Field {
	fields := slices.Clone(s.Schema)
	for i, name := range s.key.Columns[:min(len(s.key.Columns), len(s.key.Types))] {
		if !slices.ContainsFunc(fields, func(f profile.Field) bool { return f.Name == name }) {
			fields = append(fields, profile.Field{Name: name, Type: s.key.Types[i]})
		}
	}
	return fields
}

// barsOf keeps the bins that have no rows on this side, so that both sides number their keys alike.
func barsOf(bins []profile.Bin, right bool) (bars []Bar, rows, keys int64) {
	for _, b := range bins {
		if right {
			b.Rows = b.RightRows
		}
		bars, rows, keys = append(bars, Bar{Keys: Count(b.Keys), Weight: Number(b.Rows)}), rows+b.Rows, keys+b.Keys
	}
	return bars, rows, keys
}

func (s *twinSide) profiled(name string) profile.Column {
	if i := slices.IndexFunc(s.Columns, func(c profile.Column) bool { return c.Name == name }); i >= 0 {
		return s.Columns[i]
	}
	return profile.Column{}
}

func (s *twinSide) column(name string, typ batch.Type, growth float64) Column {
	switch typ.Kind {
	case batch.Null:
		typ = batch.Int32.Type()
	case batch.UUID:
		typ = batch.Binary.Type()
	default:
	}
	source := s.profiled(name)
	c := Column{Name: name, Type: typ.String(), Exact: true, Nulls: Share(source.NullRatio)}
	bars, _, keys := barsOf(scaled(source.Histogram, growth), false)
	if lo, hi := limits(typ); float64(keys) > hi-lo+1 { // The type has no room for more keys.
		bars, _, keys = barsOf(source.Histogram, false)
	}
	if c.Histogram, c.Numbered = bars, farOrigin(keys, typ); typ.Text() {
		c.Prefix = "~"
	}
	if source.Strings != nil {
		c.Width = Count(min(math.Round(source.Strings.MeanBytes), MaxWidth))
	}
	return c
}

// farOrigin numbers keys from where real data seldom is, as far as every one of the types allows.
func farOrigin(keys int64, types ...batch.Type) *Sequence {
	start, t := 7e15, types[0]
	for _, t := range types {
		_, hi := limits(t)
		if len(types) > 1 {
			hi /= math.Pow10(t.Scale)
		}
		start = min(start, math.Floor(hi)-float64(keys)+1)
	}
	switch {
	case t.Kind == batch.Date || t.Instant():
		return &Sequence{Start: "2200-01-01"}
	case len(types) > 1 && slices.ContainsFunc(types, batch.Type.Numeric):
		return &Sequence{Start: strconv.FormatInt(int64(start), 10), Step: 1}
	case !t.Numeric():
		return nil
	case t.Kind == batch.Decimal:
		v := batch.NewVector(t, nil)
		v.AppendUnscaled(decimal128.FromI64(int64(start)))
		return &Sequence{Start: v.Value(0).String()}
	}
	return &Sequence{Start: strconv.FormatInt(int64(start), 10)}
}

// shapeKey gives a key's column the values that it must share with the other side, and with the key's other columns.
func (s *twinSide) shapeKey(c *Column, part int, keys int64, all []*twinSide) error {
	bases := make([]int64, len(s.key.Columns))
	var types []batch.Type
	for _, side := range all {
		if len(side.key.Columns) != len(bases) || len(side.key.Types) != len(bases) {
			return errors.New("the profile is damaged: its keys do not agree")
		}
		t, err := batch.ParseType(side.key.Types[part])
		if err != nil {
			return err
		}
		if types = append(types, t); side.profiled(side.key.Columns[part]).Strings != nil && side == all[0] {
			c.Width = Count(min(math.Round(side.profiled(side.key.Columns[part]).Strings.MeanBytes), MaxWidth))
		}
		for i, name := range side.key.Columns {
			bases[i] = max(bases[i], side.profiled(name).Distinct, 1)
		}
	}
	if len(bases) > 1 {
		c.Digit = digitOf(bases, part, keys)
		if keys = int64(c.Digit.Base); part > 0 {
			c.Correlate = &Correlate{Column: s.key.Columns[0], Share: 1}
		}
	}
	if s.right {
		slices.Reverse(types)
	}
	if c.Numbered = farOrigin(keys, types...); slices.ContainsFunc(types, func(t batch.Type) bool { return t.Text() != types[0].Text() }) {
		if c.Prefix, c.Width = "", 0; !slices.ContainsFunc(types, batch.Type.Numeric) {
			return fmt.Errorf("cannot make a twin of a join of %s with %s", types[0], types[1])
		}
	}
	if !types[0].Text() { // Only text can carry the keys that fail the cast.
		c.Histogram = slices.Clone(c.Histogram)
		for i, bar := range c.Histogram {
			if bar.Value != nil {
				c.Histogram[i] = Bar{First: 1, Keys: 1, Weight: bar.Weight}
			}
		}
	}
	return nil
}

// digitOf writes a key's index in mixed radix, the column with the most values first. Each later digit also turns
// with that one, so that it takes all its values even where there are few keys.
func digitOf(bases []int64, part int, keys int64) *Digit {
	order := make([]int, len(bases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(bases[b], bases[a]) })
	rest := 1.0
	for _, i := range order[1:] {
		rest *= float64(bases[i])
	}
	first := max(bases[order[0]], int64(math.Ceil(float64(keys)/rest)))
	if part == order[0] {
		return &Digit{Unit: 1, Base: Count(first), Turn: 1}
	}
	unit := float64(first)
	for _, i := range order[1:slices.Index(order, part)] {
		unit *= float64(bases[i])
	}
	return &Digit{Unit: Count(min(unit, MaxKeys)), Base: Count(bases[part]), Turn: Count(first)}
}
