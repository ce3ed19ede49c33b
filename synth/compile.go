package synth

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/internal/yamlfile"
)

// Limits on a spec.
const (
	MaxRows       = 100_000_000_000
	MaxKeys       = 1_000_000_000_000
	MaxFiles      = 1_000_000
	MaxPartitions = 100_000
	MaxColumns    = 10_000
	MaxWidth      = 1 << 20
	maxExponent   = 100
)

// A model is a table that is ready to generate.
type model struct {
	name       string
	rows       int64
	files      int
	columns    []*column
	partitions []int // positions in columns
}

var tableName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]*$`)

// CheckName refuses a table name that could not also name a folder.
func CheckName(name string) error {
	if !tableName.MatchString(name) || len(name) > 100 {
		return fmt.Errorf("%q cannot be a name: use up to 100 letters, digits, _ and -, starting with a letter or digit", name)
	}
	return nil
}

type compiler struct {
	spec    *Spec
	columns map[*Column]*column // nil while one is being compiled
}

func (s *Spec) compile() ([]*model, error) {
	if len(s.Tables) == 0 {
		return nil, errors.New("no tables")
	}
	names := slices.Sorted(maps.Keys(s.Tables))
	for _, name := range names {
		if err := checkTable(name, s.Tables[name]); err != nil {
			return nil, err
		}
	}
	c := compiler{s, map[*Column]*column{}}
	models := make([]*model, len(names))
	for i, name := range names {
		var err error
		if models[i], err = c.table(name); err != nil {
			return nil, err
		}
	}
	return models, nil
}

func checkTable(name string, t *Table) error {
	if t == nil || len(t.Columns) == 0 {
		return fmt.Errorf("table %s has no columns", name)
	}
	err := cmp.Or(CheckName(name), text.Within("rows", t.Rows, 0, MaxRows), text.Within("files", t.Files, 0, MaxFiles),
		text.Within("the number of columns", len(t.Columns), 1, MaxColumns))
	seen := map[string]bool{}
	for _, col := range t.Columns {
		if key := strings.ToLower(col.Name); key == "" || seen[key] {
			return yamlfile.At(col.line, fmt.Errorf("table %s: every column needs a name of its own", name))
		}
		seen[strings.ToLower(col.Name)] = true
	}
	if err == nil && len(t.PartitionBy) >= len(t.Columns) {
		err = errors.New("partition_by leaves no column to store")
	}
	if err != nil {
		return yamlfile.At(t.Columns[0].line, fmt.Errorf("table %s: %w", name, err))
	}
	return nil
}

func (t *Table) find(name string) (int, error) {
	names := make([]string, len(t.Columns))
	for i, col := range t.Columns {
		if names[i] = col.Name; strings.EqualFold(col.Name, name) {
			return i, nil
		}
	}
	return 0, text.Unknown("column", name, names)
}

// clustered lists the columns that order the rows: the partition columns, then those marked so.
func (t *Table) clustered() (order []int, err error) {
	for _, name := range t.PartitionBy {
		i, err := t.find(name)
		if err == nil && slices.Contains(order, i) {
			err = fmt.Errorf("%s is listed twice", name)
		}
		if err != nil {
			return nil, yamlfile.At(t.Columns[0].line, fmt.Errorf("partition_by: %w", err))
		}
		order = append(order, i)
	}
	for i, col := range t.Columns {
		if col.Order == "clustered" && !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	return order, nil
}

func (c compiler) table(name string) (*model, error) {
	t := c.spec.Tables[name]
	m := &model{name: name, rows: int64(t.Rows)}
	// Enough files to keep map tasks and workers busy, none of them tiny or huge.
	m.files = int(cmp.Or(min(t.Files, t.Rows), max(min(t.Rows/50_000, 32), t.Rows/4_000_000, 1)))
	for i := range t.Columns {
		col, err := c.column(name, i)
		if err != nil {
			return nil, err
		}
		m.columns = append(m.columns, col)
	}
	order, err := t.clustered()
	if err != nil {
		return nil, err
	}
	m.partitions = order[:len(t.PartitionBy)]
	folders := 1.0
	for _, i := range m.partitions {
		col := m.columns[i]
		if folders *= float64(col.keys) + float64(len(col.constants)); folders > MaxPartitions || col.continuous != nil || col.Dirty != nil {
			return nil, yamlfile.At(col.line, fmt.Errorf("partition_by %s could make more than the limit of %s folders", col.Name, text.Comma(MaxPartitions)))
		}
	}
	return m, nil
}

// A placed error already says which column it is about.
type placedError struct{ error }

func (c compiler) column(table string, i int) (*column, error) {
	t := c.spec.Tables[table]
	spec := &t.Columns[i]
	col, started := c.columns[spec]
	var err error
	switch {
	case col != nil:
		return col, nil
	case started:
		err = errors.New("it depends on itself, through a cycle of references")
	default:
		c.columns[spec] = nil
		seed := stream(xxh3.HashStringSeed(table+"\x00"+spec.Name, uint64(c.spec.Seed)))
		col = &column{Column: spec, rows: int64(t.Rows), random: seed, typ: batch.Int64.Type()}
		if err = c.link(col, table, i); err == nil {
			err = col.prepare()
		}
	}
	if _, placed := errors.AsType[placedError](err); err != nil && !placed {
		err = placedError{yamlfile.At(spec.line, fmt.Errorf("%s.%s: %w", table, spec.Name, err))}
	}
	c.columns[spec] = col
	return col, err
}

// link finds the other columns that col depends on.
func (c compiler) link(col *column, table string, position int) (err error) {
	t := c.spec.Tables[table]
	order, err := t.clustered()
	if err != nil {
		return placedError{err}
	}
	if at := slices.Index(order, position); at >= 0 {
		if col.clustered = true; at > 0 {
			if col.outer, err = c.column(table, order[at-1]); err != nil {
				return err
			}
		}
	}
	if col.Correlate != nil {
		if col.leader, err = c.named(table, col.Correlate.Column); err != nil {
			return err
		}
	}
	if col.References != "" {
		parent, name, ok := strings.Cut(col.References, ".")
		if !ok {
			return fmt.Errorf("references %q must be written TABLE.COLUMN", col.References)
		}
		col.parent, err = c.named(parent, name)
	}
	return err
}

func (c compiler) named(table, name string) (*column, error) {
	t, ok := c.spec.Tables[table]
	if !ok {
		return nil, text.Unknown("generated table", table, slices.Sorted(maps.Keys(c.spec.Tables)))
	}
	i, err := t.find(name)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", table, err)
	}
	return c.column(table, i)
}

// NameFrom makes a usable name out of a path.
func NameFrom(path string) string {
	base, _, _ := strings.Cut(filepath.Base(strings.TrimRight(path, `*/\`)), ".")
	name := strings.Trim(strings.Map(func(r rune) rune {
		if r == '-' || CheckName(string(r)) == nil {
			return r
		}
		return '_'
	}, base), "_-")
	if CheckName(name) != nil {
		return "data"
	}
	return name
}
