package physical

import (
	"reflect"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

func bigint(n int64) expr.Expr { return expr.Literal{Value: batch.Int(batch.Int64, n)} }

func null(t batch.Type) expr.Expr { return expr.Literal{Value: batch.NullOf(t)} }

func equal(a, b expr.Expr) expr.Expr { return expr.Compare{Op: "=", Left: a, Right: b} }

func notNull(e expr.Expr) expr.Expr { return expr.Not{Arg: expr.IsNull{Arg: e}} }

func coalesce(e, otherwise expr.Expr) expr.Expr {
	return expr.If{Cond: expr.IsNull{Arg: e}, Then: otherwise, Else: e}
}

// onlyIf is NULL where cond is not true. A nil cond always is.
func onlyIf(cond, e expr.Expr) expr.Expr {
	if cond == nil {
		return e
	}
	return expr.If{Cond: cond, Then: e, Else: null(e.Type())}
}

// sameValues compares two lists of columns with <=>.
func sameValues(a, b []batch.Field) []expr.Expr {
	tests := make([]expr.Expr, len(a))
	for i := range a {
		tests[i] = expr.Compare{Op: "<=>", Left: expr.Ref(a[i]), Right: expr.Ref(b[i])}
	}
	return tests
}

// equality reads cond as = or <=> between two sides, and turns it so that the columns of Left pass onLeft and those of
// Right pass onRight.
func equality(cond expr.Expr, onLeft, onRight func([]batch.Field) bool) (expr.Compare, bool) {
	test, ok := cond.(expr.Compare)
	if !ok || test.Op != "=" && test.Op != "<=>" || expr.Volatile(cond) {
		return test, false
	}
	left, right := expr.Columns(test.Left), expr.Columns(test.Right)
	switch {
	case len(left) == 0 || len(right) == 0:
		return test, false
	case onLeft(left) && onRight(right):
		return test, true
	}
	test.Left, test.Right = test.Right, test.Left
	return test, onLeft(right) && onRight(left)
}

// truth reads a constant condition. known is false for NULL, and for one that is not a constant.
func truth(e expr.Expr) (value, known bool) {
	constant, ok := e.(expr.Literal)
	return constant.Value.Word != 0, ok && !constant.Value.Null
}

func isLiteral(e expr.Expr) bool {
	_, ok := e.(expr.Literal)
	return ok
}

func isNullLiteral(e expr.Expr) bool {
	constant, ok := e.(expr.Literal)
	return ok && constant.Value.Null
}

// refersTo reports whether e is just that column.
func refersTo(e expr.Expr, f batch.Field) bool {
	ref, ok := e.(expr.ColumnRef)
	return ok && ref.Field == f
}

// nullPassing lists the operands of e in which a NULL makes e NULL.
func nullPassing(e expr.Expr) []expr.Expr {
	switch e := e.(type) {
	case expr.Cast, expr.Arith, expr.Not, expr.Like, expr.In:
		return expr.Operands(e)
	case expr.Compare:
		if e.Op != "<=>" {
			return expr.Operands(e)
		}
	case expr.Call:
		if !e.Func.TakesNull {
			return e.Args
		}
	default:
	}
	return nil
}

// nullPassingColumns lists the columns in which a NULL makes e NULL.
func nullPassingColumns(e expr.Expr) (columns []batch.Field) {
	var walk func(expr.Expr)
	walk = func(e expr.Expr) {
		if ref, ok := e.(expr.ColumnRef); ok {
			columns = append(columns, ref.Field)
		}
		for _, operand := range nullPassing(e) {
			walk(operand)
		}
	}
	walk(e)
	return columns
}

// A substitution says what to put in the place of some columns.
type substitution map[batch.Field]expr.Expr

func definitions(columns []plan.Column) substitution {
	s := make(substitution, len(columns))
	for _, c := range columns {
		s[c.Field()] = c.Expr
	}
	return s
}

// replacing reads each of the fields from in the one that has the same place in to.
func replacing(from, to []batch.Field) substitution { return definitions(renamed(to, from)) }

func (s substitution) apply(e expr.Expr) expr.Expr {
	return expr.Transform(e, func(e expr.Expr) expr.Expr {
		if ref, ok := e.(expr.ColumnRef); ok && s[ref.Field] != nil {
			return s[ref.Field]
		}
		return e
	})
}

// An exprSet numbers the different expressions that are added to it, from 0.
type exprSet struct {
	all    []expr.Expr
	byText map[string][]int
}

// find returns -1 for an expression that is not in the set.
func (s *exprSet) find(e expr.Expr) int {
	alike := s.byText[expr.String(e)]
	if i := slices.IndexFunc(alike, func(i int) bool { return reflect.DeepEqual(s.all[i], e) }); i >= 0 {
		return alike[i]
	}
	return -1
}

// add takes a volatile expression as a new one each time.
func (s *exprSet) add(e expr.Expr) (number int, isNew bool) {
	if i := s.find(e); i >= 0 && !expr.Volatile(e) {
		return i, false
	}
	if s.byText == nil {
		s.byText = map[string][]int{}
	}
	text := expr.String(e)
	s.byText[text] = append(s.byText[text], len(s.all))
	s.all = append(s.all, e)
	return len(s.all) - 1, true
}

func (s *exprSet) has(e expr.Expr) bool { return s.find(e) >= 0 }

func exprSetOf(exprs []expr.Expr) *exprSet {
	s := &exprSet{}
	for _, e := range exprs {
		s.add(e)
	}
	return s
}

// isVolatile reports whether any of a node's own expressions is.
func isVolatile(n plan.Node) bool { return slices.ContainsFunc(plan.Exprs(n), expr.Volatile) }
