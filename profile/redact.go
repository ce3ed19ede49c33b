package profile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Redact removes everything that comes from the tables' values, and keeps names, types and counts.
// That includes partition folders' names, the filter, the text of computed keys, and which reducer each key hashes to.
func (p *Profile) Redact() {
	p.Redacted, p.Where, p.Table = true, "", shortName(p.Table)
	for _, sizes := range []*Sizes{&p.FileSizes, cmp.Or(p.PartitionSizes, &Sizes{})} {
		for i := range sizes.Largest {
			sizes.Largest[i].Name = placeholder(i)
		}
	}
	for i := range p.Columns {
		c := &p.Columns[i]
		c.Top, c.Min, c.Max = anonymous(c.Top), nil, nil
	}
	for _, k := range p.Keys {
		k.redact()
	}
	for i, f := range p.Findings {
		p.Findings[i] = Finding{
			Kind: f.Kind, Severity: f.Severity, Message: "The details are redacted.",
			Evidence: Evidence{Columns: f.Evidence.Columns, Rows: f.Evidence.Rows, Factor: f.Evidence.Factor},
		}
	}
	if p.Join != nil {
		p.Join.redact()
	}
	p.redactComputed()
}

// redactComputed numbers the expressions, whose constants may be values.
func (p *Profile) redactComputed() {
	computed := slices.Clone(p.Computed)
	rename := func(name *string) {
		if i := slices.Index(computed, *name); i >= 0 {
			*name = fmt.Sprint("computed_", i+1)
		}
	}
	lists := [][]string{p.Computed}
	for _, k := range p.Keys {
		lists = append(lists, k.Columns)
	}
	for _, f := range p.Findings {
		lists = append(lists, f.Evidence.Columns)
	}
	if j := p.Join; j != nil {
		lists = append(lists, j.Left.Key.Columns, j.Right.Key.Columns)
		for i := range j.On {
			rename(&j.On[i].Left)
			rename(&j.On[i].Right)
		}
	}
	for _, names := range lists {
		for i := range names {
			rename(&names[i])
		}
	}
	for i := range p.Columns {
		rename(&p.Columns[i].Name)
	}
}

// shortName is the last part of a path that is not a partition folder or a pattern.
func shortName(path string) string {
	for strings.ContainsAny(path, "=*?[{") {
		path = filepath.Dir(path)
	}
	return filepath.Base(path)
}

func placeholder(i int) string { return fmt.Sprintf("#%d", i+1) }

func anonymous(counts []Count) []Count {
	out := make([]Count, len(counts))
	for i, c := range counts {
		out[i] = Count{Value: placeholder(i), Label: placeholder(i), Count: c.Count}
	}
	return out
}

func fullestFirst(lists ...[]int64) {
	for _, list := range lists {
		slices.Sort(list)
		slices.Reverse(list)
	}
}

func (l *Load) redact() {
	fullestFirst(l.ReducerRows)
	l.known = nil
	l.Worst.Reducer, l.Worst.Keys, l.NullPile.Reducer = 0, []Count{}, 0
}

func (k *Key) redact() {
	k.Top, k.Heaviest = anonymous(k.Top), nil
	k.Load.redact()
	fullestFirst(k.ReducerBytes)
}

func (j *Join) redact() {
	j.Table, j.Heaviest = shortName(j.Table), nil
	j.Load.redact()
	fullestFirst(j.ReducerOutput, j.Left.ReducerRows, j.Right.ReducerRows)
	for _, side := range []*Side{&j.Left, &j.Right} {
		side.Key.redact()
		side.FailedExamples, side.MergedExamples = nil, nil
	}
	for i := range j.WorstKeys {
		m := &j.WorstKeys[i]
		m.Value, m.Label, m.Key, m.Reducer = placeholder(i), placeholder(i), nil, 0
	}
	if j.RightTable != nil {
		j.RightTable.Redact()
	}
}
