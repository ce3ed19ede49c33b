// Package synth writes skewed Parquet tables from a spec.
//
// Every value is a function of the seed, the table, the column and the row's number. So the files do not depend on
// how the work is shared out, and one table can look up another's keys without reading it.
package synth

import (
	"fmt"
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/skewscope/skewscope/internal/yamlfile"
)

// Format is the version of the spec format.
const Format = 1

// Numbers in a spec. In YAML they may be written as 1e6, 1_000_000, 10M or 30%.
type (
	Count  = yamlfile.Count
	Share  = yamlfile.Share
	Number = yamlfile.Number
)

// A Spec describes related tables.
type Spec struct {
	Format int               `yaml:"format,omitempty"`
	Params map[string]string `yaml:"params,omitempty"`
	Seed   Count             `yaml:"seed"`
	Tables map[string]*Table `yaml:"tables"`
}

// A Table describes one table.
type Table struct {
	Rows        Count         `yaml:"rows,omitempty"`
	Files       Count         `yaml:"files,omitempty"`
	PartitionBy yamlfile.List `yaml:"partition_by,omitempty,flow"`
	Columns     []Column      `yaml:"columns,omitempty"`
}

// A Column takes at most one distribution. With none, its values are uniform over a range that suits its type.
type Column struct {
	Name string `yaml:"name"`
	Type string `yaml:"type,omitempty"` // bigint, unless the column refers to another

	Sequence    *Sequence    `yaml:"sequence,omitempty,flow"`
	Uniform     *Uniform     `yaml:"uniform,omitempty,flow"`
	Normal      *Normal      `yaml:"normal,omitempty,flow"`
	Exponential *Exponential `yaml:"exponential,omitempty,flow"`
	Keys        Count        `yaml:"keys,omitempty"`       // this many values, by Zipf
	References  string       `yaml:"references,omitempty"` // TABLE.COLUMN, whose rows are picked by Zipf
	Histogram   []Bar        `yaml:"histogram,omitempty,flow"`

	Zipf     Number    `yaml:"zipf,omitempty"`
	Numbered *Sequence `yaml:"numbered,omitempty,flow"` // the values of Keys or a Histogram, if not 1, 2, 3
	Digit    *Digit    `yaml:"digit,omitempty,flow"`
	Match    *Share    `yaml:"match,omitempty"` // of the rows drawn from References, those that match

	// These shares are of all rows. The distribution gives the rest.
	Nulls    Share `yaml:"nulls,omitempty"`
	Hot      []Hot `yaml:"hot,omitempty,flow"`
	Sentinel *Hot  `yaml:"sentinel,omitempty,flow"`

	Order     string     `yaml:"order,omitempty"` // shuffled (the default) or clustered
	Exact     bool       `yaml:"exact,omitempty"` // deal out shares exactly instead of drawing them
	Correlate *Correlate `yaml:"correlate,omitempty,flow"`
	Collide   *Collide   `yaml:"collide,omitempty,flow"`

	Prefix string `yaml:"prefix,omitempty"`
	Width  Count  `yaml:"width,omitempty"` // strings are filled out with letters to this many bytes
	Dirty  *Dirty `yaml:"dirty,omitempty,flow"`

	line int
}

// Sequence counts up from Start, giving each value Repeat rows.
type Sequence struct {
	Start  string `yaml:"start,omitempty"`
	Step   Count  `yaml:"step,omitempty"`
	Repeat Number `yaml:"repeat,omitempty"`
}

// Uniform is even from Min to Max, both included.
type Uniform struct {
	Min string `yaml:"min"`
	Max string `yaml:"max"`
}

// Normal is the normal distribution.
type Normal struct {
	Mean   string `yaml:"mean"`
	StdDev Number `yaml:"stddev"`
}

// Exponential is the exponential distribution.
type Exponential struct {
	Mean Number `yaml:"mean"`
}

// A Bar gives its weight to one value, or shares it evenly among some keys that synth makes up.
type Bar struct {
	Value  *string `yaml:"value,omitempty"`
	Keys   Count   `yaml:"keys,omitempty"`
	First  Count   `yaml:"first,omitempty"` // the number of its first key, from 1; by default it follows the bar before
	Weight Number  `yaml:"weight"`
}

// Hot gives a share of the rows one value. With no Value, synth picks one of the column's keys.
type Hot struct {
	Value *string `yaml:"value,omitempty"`
	Share Share   `yaml:"share"`
}

// Correlate makes a share of the rows use an earlier column's draw, so that the two columns' ranks go together.
type Correlate struct {
	Column string `yaml:"column"`
	Share  Share  `yaml:"share"`
}

// Digit keeps one digit of a key's index, so that columns that share a draw spell out a composite key between them.
// It is (index / Unit + index % Turn) % Base.
type Digit struct {
	Unit Count `yaml:"unit"`
	Base Count `yaml:"base"`
	Turn Count `yaml:"turn"`
}

// Collide picks keys that a target's hash sends to one reducer.
type Collide struct {
	Target   string `yaml:"target,omitempty"`
	Reducers Count  `yaml:"reducers,omitempty"`
}

// Dirty spoils shares of a string column's ids.
type Dirty struct {
	Padded     Share `yaml:"padded,omitempty"`      // 007
	NonNumeric Share `yaml:"non_numeric,omitempty"` // u7
	Huge       Share `yaml:"huge,omitempty"`        // 2^53 + 7
}

// UnmarshalYAML notes the line, for errors that are found later.
func (c *Column) UnmarshalYAML(n *yaml.Node) error {
	type plain Column
	c.line = n.Line
	return n.Decode((*plain)(c))
}

// Load reads and checks a spec file. set overrides its params.
func Load(path string, set map[string]string) (*Spec, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	spec, err := Parse(data, set)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return spec, nil
}

// Parse is Load for a file's contents.
func Parse(data []byte, set map[string]string) (*Spec, error) {
	spec := &Spec{}
	if err := yamlfile.Decode(data, set, Format, spec); err != nil {
		return nil, err
	}
	return spec, spec.Check()
}

// Check reports the first mistake in the spec.
func (s *Spec) Check() error {
	_, err := s.compile()
	return err
}

// Scale multiplies every table's rows.
func (s *Spec) Scale(factor float64) {
	for _, t := range s.Tables {
		t.Rows = Count(math.Min(math.Ceil(float64(t.Rows)*factor-1e-6), 2*MaxRows))
	}
}

// Simple is a table with the columns id, key and amount. The caller fills in how key is distributed.
func Simple(rows int64, key Column) *Table {
	key.Name = "key"
	return &Table{Rows: Count(rows), Columns: []Column{
		{Name: "id", Sequence: &Sequence{Start: "0"}},
		key,
		{Name: "amount", Uniform: &Uniform{"1", "1000"}},
	}}
}
