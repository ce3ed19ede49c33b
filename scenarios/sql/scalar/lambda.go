package scalar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/expr/function"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

func isLambda(n syntax.Expr) bool {
	_, ok := n.(*syntax.Lambda)
	return ok
}

// lambdaCall binds a call whose last arguments are lambdas.
func (s *Scope) lambdaCall(entry *function.Entry, n *syntax.Call) (expr.Expr, error) {
	first := slices.IndexFunc(n.Args, isLambda)
	args, err := s.bindAll(n.Args[:first]...)
	if err != nil {
		return nil, err
	}
	var lambdas []function.WrittenLambda
	for _, arg := range n.Args[first:] {
		lambda, ok := arg.(*syntax.Lambda)
		if !ok {
			return nil, fmt.Errorf("%s is written %s(%s), with its lambdas last", n.Name, n.Name, entry.Usage)
		}
		bind := func(types []batch.Type) (expr.OpenLambda, error) { return s.lambda(lambda, types) }
		lambdas = append(lambdas, function.WrittenLambda{Params: len(lambda.Params), Bind: bind})
	}
	return entry.CallWithLambdas(s.Session, args, lambdas)
}

// lambda binds a body, in which the parameters hide any columns of the same names.
func (s *Scope) lambda(n *syntax.Lambda, types []batch.Type) (l expr.OpenLambda, err error) {
	for i, param := range n.Params {
		if findParam(l.Params, param.Text) >= 0 {
			return l, fmt.Errorf("the lambda has two parameters named %s", param.Text)
		}
		// No column's ID is negative, and no two parameters start at the same place.
		l.Params = append(l.Params, batch.Field{Name: param.Text, Type: types[i], ID: batch.ID(-1 - param.Start)})
	}
	inner := *s
	inner.Column = func(column *syntax.Column) (expr.Expr, []string, error) {
		if i := findParam(l.Params, column.Parts[0]); i >= 0 {
			return expr.Ref(l.Params[i]), column.Parts[1:], nil
		}
		return s.resolve(column)
	}
	if s.Special != nil {
		// Special knows nothing of the parameters, so it could take one for a column.
		hidden := map[syntax.Expr]bool{}
		markReaders(n.Body, l.Params, hidden)
		inner.Special = func(part syntax.Expr) (expr.Expr, error) {
			if hidden[part] {
				return nil, nil
			}
			return s.Special(part)
		}
	}
	l.Body, err = inner.bind(n.Body)
	return l, err
}

func findParam(params []batch.Field, name string) int {
	return slices.IndexFunc(params, func(param batch.Field) bool { return strings.EqualFold(param.Name, name) })
}

// markReaders notes each part of n that names one of the parameters.
func markReaders(n syntax.Expr, params []batch.Field, readers map[syntax.Expr]bool) {
	if column, ok := n.(*syntax.Column); ok {
		readers[n] = findParam(params, column.Parts[0]) >= 0
	}
	for _, operand := range syntax.Operands(n) {
		markReaders(operand, params, readers)
		readers[n] = readers[n] || readers[operand]
	}
}
