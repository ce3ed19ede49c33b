package synth

import (
	"context"
	"slices"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/profile"
)

// A Measure is one figure of a source and of its twin.
type Measure struct {
	Name   string  `json:"name"`
	Share  bool    `json:"share"` // from 0 to 1
	Source float64 `json:"source"`
	Twin   float64 `json:"twin"`
}

// Fidelity profiles the twin as it was written, and sets it beside its source.
func (t *Twin) Fidelity(ctx context.Context, written []Written, workers int) ([]Measure, error) {
	path := func(table int) string {
		return written[slices.IndexFunc(written, func(w Written) bool { return w.Name == t.Tables[table] })].Path
	}
	opts := profile.Options{Keys: [][]string{t.key}, AllColumns: true, Target: string(t.source.Target), Workers: workers}
	if j := t.source.Join; j != nil {
		opts.Keys, opts.Join = nil, &profile.JoinOptions{Table: path(1)}
		for _, pair := range j.On {
			opts.Join.On = append(opts.Join.On, [2]string{pair.Left, pair.Right})
		}
	}
	twin, err := profile.Table(ctx, path(0), opts)
	if err != nil {
		return nil, err
	}
	measures := t.measure(t.source)
	for i, m := range t.measure(twin) {
		measures[i].Twin = m.Source
	}
	return measures, nil
}

func (t *Twin) measure(p *profile.Profile) []Measure {
	k, _ := keyOf(p, t.key) // Both profiles have it.
	top := func(n int64) float64 {
		var rows float64
		for _, b := range k.Histogram {
			rows, n = rows+text.Ratio(min(n, b.Keys), b.Keys)*float64(b.Rows), n-min(n, b.Keys)
		}
		return rows / float64(max(p.Rows, 1))
	}
	var width float64
	for _, c := range p.Columns {
		switch {
		case !slices.ContainsFunc(t.source.Columns, func(known profile.Column) bool { return known.Name == c.Name }):
		case c.Strings != nil:
			width += c.Strings.MeanBytes * (1 - c.NullRatio)
		default:
			width += 8 * (1 - c.NullRatio)
		}
	}
	measures := []Measure{
		{Name: "rows", Source: float64(p.Rows)},
		{Name: "distinct keys", Source: float64(k.Distinct)},
		{Name: "NULL keys", Share: true, Source: text.Ratio(k.Nulls, p.Rows)},
		{Name: "top key", Share: true, Source: top(1)},
		{Name: "top 10 keys", Share: true, Source: top(10)},
		{Name: "keys after the top 100", Share: true, Source: max(text.Ratio(p.Rows-k.Nulls, p.Rows)-top(100), 0)},
		{Name: "bytes a row, in the profiled columns", Source: width},
	}
	if j := p.Join; j != nil {
		measures = append(measures,
			Measure{Name: "right table's rows", Source: float64(j.Right.Key.Rows)},
			Measure{Name: "left rows that match", Share: true, Source: text.Ratio(j.ByType[target.Semi], p.Rows)},
			Measure{Name: "matches for each of those", Source: text.Ratio(j.ByType[target.Inner], j.ByType[target.Semi])})
	}
	return measures
}
