package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/scenarios/sql/scalar"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// Key reads one part of a key: a column's exact name, however odd, or else an expression, which becomes a computed column.
func (s *Source) Key(text string) (batch.Field, error) {
	if e, ok := s.computed[text]; ok {
		return batch.Field{Name: text, Type: e.Type()}, nil
	}
	if _, exists := s.Lookup(text); exists {
		return s.Field(text)
	}
	f, err := scalar.ParseFragment(text, s.Target)
	if err != nil && !LooksComputed(text) {
		return s.Field(text)
	}
	var e expr.Expr
	if err == nil {
		e, err = f.Scope(s.reference).Bind(f.Expr)
	}
	if err != nil {
		return batch.Field{}, Explain(text, err)
	}
	return s.Compute(text, e)
}

// LooksComputed tells whether text that makes no sense was more likely meant as an expression than as a column's name.
func LooksComputed(text string) bool { return strings.ContainsAny(text, "(['%*+|") }

// Explain names the expression that an error is in, unless that is only a name. It returns nil for nil.
func Explain(text string, err error) error {
	placed, ok := errors.AsType[*syntax.Error](err)
	switch {
	case err == nil:
		return nil
	case ok && errors.Is(err, scalar.ErrNoColumn) && placed.Span == syntax.Span{End: len(text)}:
		return placed.Err
	}
	return fmt.Errorf("%s: %w", text, err)
}

// Readable finds a column that expressions can read, which may be a list, a map or a whole struct.
func (s *Source) Readable(name string) (batch.Field, error) {
	if f, ok := s.Lookup(name); ok && f.Type.Kind != batch.Opaque {
		return f, nil
	}
	return s.Field(name)
}

func (s *Source) reference(name string) (expr.Expr, error) {
	f, err := s.Readable(name)
	return expr.Ref(f), err
}

// Compute adds a column for Scanner to work out from stored ones, to s and to all that is narrowed from it.
// If e is only a stored column, it returns that.
func (s *Source) Compute(name string, e expr.Expr) (batch.Field, error) {
	if ref, stored := e.(expr.ColumnRef); stored {
		return s.Field(ref.Field.Name)
	}
	if err := CheckKey(e); err != nil {
		return batch.Field{}, fmt.Errorf("%s: %w", name, err)
	}
	for _, taken := s.Lookup(name); taken; _, taken = s.Lookup(name) {
		name = "(" + name + ")"
	}
	s.computed[name] = e
	return batch.Field{Name: name, Type: e.Type()}, nil
}

// CheckKey refuses an expression whose values cannot be counted and named as a key's are.
func CheckKey(e expr.Expr) error {
	switch t := e.Type(); {
	case !t.Single() || t.Interval():
		return fmt.Errorf("its type is %s; take a single value from it, or cast it to a string", t)
	case expr.Volatile(e):
		return errors.New("it gives other values each time that it is computed; use a hash of some columns")
	}
	return nil
}

// Computed reports whether a column is one that Compute added.
func (s *Source) Computed(f batch.Field) bool {
	e, ok := s.computed[f.Name]
	return ok && e.Type() == f.Type
}

// Definition gives a column's values, from stored columns.
func (s *Source) Definition(f batch.Field) expr.Expr {
	if s.Computed(f) {
		return s.computed[f.Name]
	}
	return expr.Ref(f)
}

// Stored replaces each computed column by the stored ones that it reads, unless they are listed already.
func (s *Source) Stored(fields []batch.Field) []batch.Field {
	stored := slices.DeleteFunc(slices.Clone(fields), s.Computed)
	for _, f := range fields {
		if s.Computed(f) {
			stored = withColumnsOf(stored, s.computed[f.Name])
		}
	}
	return stored
}

func withColumnsOf(fields []batch.Field, e expr.Expr) []batch.Field {
	for _, f := range expr.Columns(e) {
		if !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields
}

// computing turns batches of stored columns into batches of fields.
func (s *Source) computing(fields []batch.Field, a *mem.Arena, sink batch.Sink) batch.Sink {
	env := expr.Env{Session: expr.Session{Target: s.Target}, Input: s.Stored(fields), Mem: a}
	evals := make([]expr.Eval, len(fields))
	for i, f := range fields {
		evals[i] = env.Compile(s.Definition(f))
	}
	out := &batch.Batch{Cols: make([]*batch.Vector, len(fields))}
	flatten := batch.Flattener(batch.Types(fields), a) // A computed dictionary would not last for the whole piece.
	return func(b *batch.Batch) (err error) {
		out.Len = b.Len
		for i, eval := range evals {
			if out.Cols[i], err = eval(b); err != nil {
				return fmt.Errorf("%s: %w", fields[i].Name, err)
			}
		}
		return sink(flatten(out))
	}
}
