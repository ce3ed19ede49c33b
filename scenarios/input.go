package scenarios

import (
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/source"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// An input is one table of the query. Its columns have a stored name, and a name that is unique in the query.
type input struct {
	table          string
	src            *source.Source
	stored, fields []batch.Field // the plain columns
	// others are the lists, maps and the like that the query names or selects. No salt or row id is taken from them.
	othersStored, others []batch.Field

	used   []batch.Field // of fields and others
	hidden bool          // the right side of a semi or anti join
	padded bool          // an outer join may fill it with NULLs
	filter expr.Expr     // the part of where that is tested as it is read, on stored names
	salt   []batch.Field
	claim  func(name string) string
}

func (in *input) use(f batch.Field) batch.Field {
	if !slices.Contains(in.used, f) {
		in.used = append(in.used, f)
	}
	return f
}

// useAll gives the columns of a query that selects everything.
func (in *input) useAll() (all []batch.Field) {
	for _, c := range in.src.Columns {
		all = append(all, in.use(in.named(c.Field)))
	}
	return all
}

// named is a stored column under its name in the query.
func (in *input) named(stored batch.Field) batch.Field {
	if i := slices.Index(in.stored, stored); i >= 0 {
		return in.fields[i]
	}
	if i := slices.Index(in.othersStored, stored); i >= 0 {
		return in.others[i]
	}
	f := batch.Field{Name: in.claim(stored.Name), Type: stored.Type}
	in.othersStored, in.others = append(in.othersStored, stored), append(in.others, f)
	return f
}

// storedAs is the reverse of named.
func (in *input) storedAs(fields ...batch.Field) []batch.Field {
	stored := make([]batch.Field, len(fields))
	for i, f := range fields {
		if other := slices.Index(in.others, f); other >= 0 {
			stored[i] = in.othersStored[other]
		} else {
			stored[i] = in.stored[slices.Index(in.fields, f)]
		}
	}
	return stored
}

// find takes a column's name, alone or after the table's.
func (in *input) find(name string) (batch.Field, error) {
	stored, err := in.src.Field(name)
	if table, rest, dotted := strings.Cut(name, "."); err != nil && dotted && strings.EqualFold(table, in.table) {
		stored, err = in.src.Field(rest)
	}
	if err != nil {
		return stored, err
	}
	return in.named(stored), nil
}

// read scans the columns that the query uses and any extra ones, skipping and filtering as early as it can.
func (in *input) read(extra ...batch.Field) plan.Node {
	wanted := slices.DeleteFunc(slices.Concat(in.fields, in.others), func(f batch.Field) bool {
		return !slices.Contains(in.used, f) && !slices.Contains(extra, f)
	})
	return in.readOnly(wanted, in.filter, in.filter)
}

func (in *input) readOnly(fields []batch.Field, prune, filter expr.Expr) plan.Node {
	scan := &plan.Scan{Table: in.table, Columns: union(in.storedAs(fields...), expr.Columns(filter)), Prune: prune}
	columns := make([]plan.Column, len(fields))
	for i, f := range fields {
		columns[i] = plan.Column{Name: f.Name, Expr: expr.Ref(scan.Columns[i])}
	}
	return plan.Select(plan.Where(scan, filter), columns...)
}

// ofType keeps the fields whose types pass a test.
func ofType(fields []batch.Field, test func(batch.Type) bool) []batch.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f batch.Field) bool { return !test(f.Type) })
}
