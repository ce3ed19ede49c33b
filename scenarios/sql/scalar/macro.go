package scalar

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// maxTerms stops macros, which may call each other twice or repeat their arguments, from growing without bound.
const maxTerms = 100_000

var errTooLarge = fmt.Errorf("the macros expand to more than the limit of %s terms", text.Comma(maxTerms))

// macro finds the latest macro with a name, or gives -1.
func (s *Scope) macro(name string) int {
	for i, m := range slices.Backward(s.Macros) {
		if strings.EqualFold(m.Name.Text, name) {
			return i
		}
	}
	return -1
}

// expand types a macro's body for these arguments. The columns that it reads become further parameters.
func (s *Scope) expand(i int, args []expr.Expr) (_ expr.Expr, err error) {
	definition := s.Macros[i]
	m := expr.Macro{Name: strings.ToLower(definition.Name.Text), Args: args}
	if len(args) != len(definition.Params) {
		return nil, fmt.Errorf("macro %s takes %s", m.Name, text.Plural(len(definition.Params), "argument"))
	}
	for p, param := range definition.Params {
		if param.Type != nil {
			if args[p], err = s.Session.Implicit(args[p], param.Type.Type); err != nil {
				return nil, fmt.Errorf("macro %s: argument %d: %w", m.Name, p+1, err)
			}
		}
		name := "(" + strings.ToLower(param.Name.Text) + ")" // No column is named so.
		m.Params = append(m.Params, batch.Field{Name: name, Type: args[p].Type()})
	}
	inner := s.insideMacro(i, m.Params)
	if *inner.expansions > maxTerms {
		return nil, errTooLarge
	}
	if m.Body, err = inner.bind(definition.Body); err != nil {
		// The mistake is shown at the call, since it may lie in the arguments, and the body may be in another text.
		if placed, ok := errors.AsType[*syntax.Error](err); ok && !errors.Is(err, errTooLarge) {
			err = fmt.Errorf("macro %s: %w", m.Name, placed.Err)
		}
		return nil, err
	}
	for _, column := range expr.Columns(m.Body) {
		if !slices.Contains(m.Params, column) {
			m.Params, m.Args = append(m.Params, column), append(m.Args, expr.Ref(column))
		}
	}
	return s.Session.Fold(m), nil
}

// insideMacro is the scope of a macro's body.
func (s *Scope) insideMacro(i int, params []batch.Field) *Scope {
	inner := *s
	inner.Macros, inner.Special = s.Macros[:i], nil
	if inner.expansions == nil {
		inner.expansions = new(int)
	}
	inner.Column = func(n *syntax.Column) (expr.Expr, []string, error) {
		for _, param := range params {
			if strings.EqualFold(param.Name, "("+n.Parts[0]+")") {
				return expr.Ref(param), n.Parts[1:], nil
			}
		}
		return s.resolve(n)
	}
	return &inner
}

// checkExpandedSize refuses an expression that could not be printed with each macro's body in the place of its call.
func checkExpandedSize(e expr.Expr) error {
	hasMacro := expr.Has(e, func(e expr.Expr) bool {
		_, ok := e.(expr.Macro)
		return ok
	})
	if hasMacro && expandedSize(e, nil) > maxTerms {
		return errTooLarge
	}
	return nil
}

// expandedSize counts terms, up to just past the limit. sizes has those of the parameters' arguments.
func expandedSize(e expr.Expr, sizes map[batch.Field]int) int {
	switch e := e.(type) {
	case expr.ColumnRef:
		return max(sizes[e.Field], 1)
	case expr.Macro:
		inner := map[batch.Field]int{}
		for i, param := range e.Params {
			inner[param] = expandedSize(e.Args[i], sizes)
		}
		return expandedSize(e.Body, inner)
	default:
		size := 1
		for _, operand := range expr.Operands(e) {
			size += expandedSize(operand, sizes)
		}
		return min(size, maxTerms+1)
	}
}
