package function

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register("Functions that take a lambda",
		withLambda("transform", "array, (value[, index]) -> result", 2, 2, bindTransform, overAll(feedElements, collectResults)),
		withLambda("filter", "array, (value[, index]) -> condition", 2, 2, bindFilter, overAll(feedElements, keepPassing)),
		withLambda("exists", "array, value -> condition", 2, 2, bindQuantifier, quantifierKernel(true)),
		withLambda("forall", "array, value -> condition", 2, 2, bindQuantifier, quantifierKernel(false)),
		withLambda("aggregate", "array, start, (total, value) -> total[, total -> result]", 3, 4, bindFold, foldKernel).
			alsoCalled("reduce"),
		withLambda("zip_with", "array, array, (left, right) -> result", 3, 3, bindZipWith, overAll(feedZipped, collectResults)),
		withLambda("map_filter", "map, (key, value) -> condition", 2, 2, bindMapFilter, overAll(feedEntries, keepPassing)),
		withLambda("transform_keys", "map, (key, value) -> key", 2, 2, bindMapTransform(0),
			overAll(feedEntries, replaceParts(0))),
		withLambda("transform_values", "map, (key, value) -> value", 2, 2, bindMapTransform(1),
			overAll(feedEntries, replaceParts(1))),
	)
}

// A WrittenLambda is a lambda as the user wrote it. It can be bound only when its parameters' types are known.
type WrittenLambda struct {
	Params int
	Bind   func(params []batch.Type) (expr.OpenLambda, error)
}

// A higherOrder is the form of a function that has lambdas.
type higherOrder struct {
	function expr.Function
	values   int // how many arguments come before the lambdas
	bind     func(*lambdaBinding) (batch.Type, error)
}

func newHigherOrder(name string, values int, bind func(*lambdaBinding) (batch.Type, error), kernel kernelMaker) *higherOrder {
	return &higherOrder{function: expr.Function{Name: name, Kernel: kernel, TakesNull: true}, values: values, bind: bind}
}

func withLambda(name, usage string, least, most int, bind func(*lambdaBinding) (batch.Type, error), kernel kernelMaker) Entry {
	return Entry{
		Function: expr.Function{Name: name, Bind: needsLambda}, Usage: usage, Min: least, Max: most,
		withLambdas: newHigherOrder(name, least-1, bind, kernel),
	}
}

func needsLambda(expr.Session, []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return nil, batch.Type{}, errors.New("the last argument must be a lambda; any other is not modelled")
}

// CallWithLambdas builds a call whose last arguments are lambdas.
func (e *Entry) CallWithLambdas(s expr.Session, args []expr.Expr, lambdas []WrittenLambda) (expr.Expr, error) {
	if err := e.accepts(s, make([]expr.Expr, len(args)+len(lambdas))); err != nil {
		return nil, err
	}
	form := e.withLambdas
	if form == nil || len(args) != form.values {
		return nil, fmt.Errorf("%s is written %s(%s), and a lambda cannot stand there", e.Name, e.Name, e.Usage)
	}
	b := &lambdaBinding{args: slices.Clone(args), written: lambdas}
	result, err := form.bind(b)
	closed, captured := expr.Close(b.bound)
	switch {
	case errors.Is(err, errOpaque):
		return expr.Unknown{Name: e.Name, Args: slices.Concat(args, captured, b.unknowns())}, nil
	case err != nil:
		return nil, fmt.Errorf("%s(%s): %w", e.Name, e.Usage, err)
	}
	return s.Fold(expr.Call{Func: &form.function, Args: slices.Concat(b.args, captured), Result: result, Lambdas: closed}), nil
}

// errOpaque ends the typing of a call that depends on an unknown function, which makes the call unknown too.
var errOpaque = errors.New("it depends on an unknown function")

// A lambdaBinding is a call that is being typed.
type lambdaBinding struct {
	args    []expr.Expr
	written []WrittenLambda
	bound   []expr.OpenLambda
}

func isOpaque(e expr.Expr) bool { return e.Type().Kind == batch.Opaque }

// unknowns names the unknown functions in the bodies, without their arguments, so that messages can point to them.
func (b *lambdaBinding) unknowns() (all []expr.Expr) {
	for _, l := range b.bound {
		if isOpaque(l.Body) {
			all = append(all, withoutColumns(l.Body))
		}
	}
	return all
}

func withoutColumns(body expr.Expr) expr.Expr {
	return expr.Transform(body, func(e expr.Expr) expr.Expr {
		if _, ok := e.(expr.ColumnRef); ok {
			return expr.Null(e.Type())
		}
		return e
	})
}

// parts checks that an argument is an array or a map, and gives the types of its parts.
func (b *lambdaBinding) parts(arg int, kind batch.Kind) ([]batch.Type, error) {
	t, err := needNested(b.args, arg, kind)
	if isOpaque(b.args[arg]) {
		return slices.Repeat([]batch.Type{batch.Opaque.Type()}, len(t.Parts())), nil
	}
	return batch.Types(t.Parts()), err
}

// next binds the next lambda, and gives its result's type.
func (b *lambdaBinding) next(params ...batch.Type) (batch.Type, error) {
	written := b.written[len(b.bound)]
	if written.Params != len(params) {
		return batch.Type{}, fmt.Errorf("the lambda has %d parameters, and must have %d", written.Params, len(params))
	}
	l, err := written.Bind(params)
	if err != nil {
		return batch.Type{}, err
	}
	b.bound = append(b.bound, l)
	if isOpaque(l.Body) || slices.ContainsFunc(b.args, isOpaque) {
		return batch.Opaque.Type(), errOpaque
	}
	return l.Body.Type(), nil
}

// over binds the next lambda to the parts of the first argument.
func (b *lambdaBinding) over(kind batch.Kind, mayIndex bool) (batch.Type, error) {
	params, err := b.parts(0, kind)
	if err != nil {
		return batch.Type{}, err
	}
	if mayIndex && b.written[0].Params == 2 {
		params = append(params, intType)
	}
	return b.next(params...)
}

// testOver is over for a lambda that must be a condition.
func (b *lambdaBinding) testOver(kind batch.Kind, mayIndex bool) error {
	t, err := b.over(kind, mayIndex)
	if err == nil && t.Kind == batch.Null {
		b.bound[0].Body = expr.Null(boolType)
	} else if err == nil && t != boolType {
		return fmt.Errorf("the lambda gives %s, and must give a boolean", t)
	}
	return err
}

func bindTransform(b *lambdaBinding) (batch.Type, error) {
	t, err := b.over(batch.Array, true)
	return batch.ArrayOf(t), err
}

func bindFilter(b *lambdaBinding) (batch.Type, error) {
	err := b.testOver(batch.Array, true)
	return b.args[0].Type(), err
}

func bindQuantifier(b *lambdaBinding) (batch.Type, error) {
	return boolType, b.testOver(batch.Array, false)
}

func bindMapFilter(b *lambdaBinding) (batch.Type, error) {
	err := b.testOver(batch.Map, false)
	return b.args[0].Type(), err
}

// bindMapTransform replaces a map's keys (0) or its values (1).
func bindMapTransform(part int) func(*lambdaBinding) (batch.Type, error) {
	return func(b *lambdaBinding) (batch.Type, error) {
		t, err := b.over(batch.Map, false)
		if err != nil {
			return t, err
		}
		parts := batch.Types(b.args[0].Type().Parts())
		parts[part] = t
		return checkedMapOf(parts[0], parts[1])
	}
}

func bindZipWith(b *lambdaBinding) (batch.Type, error) {
	left, leftErr := b.parts(0, batch.Array)
	right, rightErr := b.parts(1, batch.Array)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return batch.Type{}, err
	}
	t, err := b.next(left[0], right[0])
	return batch.ArrayOf(t), err
}

func bindFold(b *lambdaBinding) (batch.Type, error) {
	total := b.args[1].Type()
	parts, err := b.parts(0, batch.Array)
	if err != nil {
		return total, err
	}
	merged, err := b.next(total, parts[0])
	if err != nil && !errors.Is(err, errOpaque) {
		return total, err
	}
	if err == nil && !sameShape(merged, total) {
		return total, fmt.Errorf("the start is %s and the lambda gives %s; cast one to the other", total, merged)
	}
	if len(b.written) == 1 {
		return total, err
	}
	result, finishErr := b.next(total)
	return result, cmp.Or(finishErr, err)
}

// sameShape reports whether two types differ at most in the names of fields.
func sameShape(a, b batch.Type) bool {
	if !a.Nested() || a.Kind != b.Kind {
		return a == b
	}
	return slices.EqualFunc(batch.Types(a.Parts()), batch.Types(b.Parts()), sameShape)
}

func bindSortBy(b *lambdaBinding) (batch.Type, error) {
	parts, err := b.parts(0, batch.Array)
	if err != nil {
		return batch.Type{}, err
	}
	order, err := b.next(parts[0], parts[0])
	if err == nil && order != intType {
		err = fmt.Errorf("the lambda gives %s, and must give an int", order)
	}
	return b.args[0].Type(), err
}
