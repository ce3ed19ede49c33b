package aggregate

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/scenarios/plan"
)

// A finisher adds the result of one state to out. It is told how many values the state has, if its recipe is counted.
type finisher func(out *batch.Vector, state []int64, count int64) error

// A recipe is how one call is computed. It has the one way to finish that suits its accumulator; a pick needs none.
type recipe struct {
	part
	counted bool  // a count of the last argument goes beside it, and the result is NULL where that is 0
	tooMany error // if set, the count may not pass 1

	fromWords finisher
	fromList  func(out *batch.Vector, elements []byte)
	fromTally func(out *batch.Vector, t *tally)
}

// parts lists the accumulator and then, if there is one, the count.
func (r *recipe) parts() []part {
	if r.counted {
		return []part{r.part, {kind: countKind, args: r.args[len(r.args)-1:]}}
	}
	return []part{r.part}
}

// finish adds the result of one state to out.
func (r *recipe) finish(out *batch.Vector, acc accumulator, state []int64, count int64) error {
	switch {
	case r.counted && count == 0:
		out.AppendNull()
		return nil
	case r.tooMany != nil && count > 1:
		return r.tooMany
	}
	switch acc := acc.(type) {
	case *pick:
		acc.appendChosen(out, 0, state)
	case *list:
		r.fromList(out, acc.elements(state))
	case *bag:
		r.fromTally(out, acc.tallied(state))
	default:
		return r.fromWords(out, state, count)
	}
	return nil
}

// Constant is the value of an argument that must be the same in every row, or otherwise if the call lacks it.
func Constant(s expr.Session, call plan.Call, arg int, otherwise batch.Value) (batch.Value, error) {
	if arg >= len(call.Args) {
		return otherwise, nil
	}
	x, constant, err := s.Constant(call.Args[arg])
	if !constant {
		return x, fmt.Errorf("argument %d of %s must be a constant", arg+1, call.Func)
	}
	return x, err
}

// IgnoresNulls reports whether first, last or any_value passes over NULLs.
func IgnoresNulls(s expr.Session, call plan.Call) (bool, error) {
	x, err := Constant(s, call, 1, batch.Int(batch.Bool, 0))
	return call.IgnoreNulls || x.Word != 0, err
}

var (
	always = expr.Literal{Value: batch.Int(batch.Bool, 1)}
	never  = expr.Literal{Value: batch.NullOf(batch.Bool.Type())}

	bitwiseKinds = map[string]kind{"bit_and": andKind, "bit_or": orKind, "bit_xor": xorKind}
)

func recipeOf(s expr.Session, call plan.Call) (*recipe, error) {
	args := call.Args
	switch call.Func {
	case "count":
		return &recipe{part: part{kind: countKind, args: args}, fromWords: appendCount}, nil
	case "count_if":
		ifTrue := expr.If{Cond: args[0], Then: always, Else: never}
		return &recipe{part: part{kind: countKind, args: []expr.Expr{ifTrue}}, fromWords: appendCount}, nil
	case "sum", "try_sum", "avg", "try_avg":
		return totalRecipe(s, call), nil
	case "min", "bool_and":
		return extremeRecipe(leastKind, args), nil
	case "max", "bool_or":
		return extremeRecipe(greatestKind, args), nil
	case "bit_and", "bit_or", "bit_xor":
		k := bitwiseKinds[call.Func]
		return &recipe{part: part{kind: k, args: args}, counted: true, fromWords: bitwise{k}.result}, nil
	case "min_by":
		return &recipe{part: part{kind: leastByKind, args: args}}, nil
	case "max_by":
		return &recipe{part: part{kind: greatestByKind, args: args}}, nil
	case "first", "any_value":
		return endRecipe(s, call, firstKind)
	case "last":
		return endRecipe(s, call, lastKind)
	case plan.SingleValue:
		tooMany := s.Fail("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery that is used as a value gives more than one row")
		return &recipe{part: part{kind: firstKind, args: []expr.Expr{args[0], always}}, counted: true, tooMany: tooMany}, nil
	case "stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop":
		return &recipe{part: part{kind: momentsKind, args: args}, fromWords: spread(call.Func, s.Target)}, nil
	case "covar_samp", "covar_pop":
		return &recipe{part: part{kind: coMomentsKind, args: args}, fromWords: spread(call.Func, s.Target)}, nil
	case "corr":
		return &recipe{part: part{kind: coMomentsKind, args: args}, fromWords: correlation(s)}, nil
	case "collect_list":
		return &recipe{part: part{kind: listKind, args: args}, fromList: (*batch.Vector).AppendBytes}, nil
	case "listagg":
		delimiter, err := Constant(s, call, 1, batch.Str(""))
		return &recipe{part: part{kind: listKind, args: args[:1]}, fromList: joinedBy(delimiter.Bytes)}, err
	case "collect_set":
		return &recipe{part: part{kind: setKind, args: args}, fromTally: appendSet}, nil
	case "mode":
		return &recipe{part: part{kind: countsKind, args: args[:1]}, fromTally: appendMode}, nil
	case "percentile", "median", "percentile_approx":
		return percentileRecipe(s, call)
	case "approx_count_distinct":
		deviation, err := Constant(s, call, 1, batch.Double(0.05))
		k := sketchFor(batch.WordFloat(deviation.Word))
		return &recipe{part: part{sketchKind, args[:1], k}, fromWords: k.estimate}, err
	}
	return nil, fmt.Errorf("the executor has no aggregate function %s", call.Func)
}

func appendCount(out *batch.Vector, state []int64, _ int64) error {
	out.AppendWord(state[0])
	return nil
}

func totalRecipe(s expr.Session, call plan.Call) *recipe {
	t := total{arg: call.Args[0].Type(), session: s, try: strings.HasPrefix(call.Func, "try_")}
	r := &recipe{part: part{kind: exactSumKind, args: call.Args}, counted: true, fromWords: t.sum}
	if t.arg.Float() {
		r.kind = floatSumKind
	}
	if strings.HasSuffix(call.Func, "avg") {
		r.fromWords = t.average
	}
	return r
}

func extremeRecipe(k kind, args []expr.Expr) *recipe {
	if args[0].Type().Variable() {
		return &recipe{part: part{kind: k, args: args}}
	}
	return &recipe{part: part{kind: k, args: args}, counted: true, fromWords: extreme{least: k == leastKind}.result}
}

func endRecipe(s expr.Session, call plan.Call, k kind) (*recipe, error) {
	ignoresNulls, err := IgnoresNulls(s, call)
	args := []expr.Expr{call.Args[0]}
	if !ignoresNulls {
		args = append(args, always)
	}
	return &recipe{part: part{kind: k, args: args}}, err
}

func percentileRecipe(s expr.Session, call plan.Call) (*recipe, error) {
	shares, err := Constant(s, call, 1, batch.Double(0.5))
	if err != nil {
		return nil, err
	}
	args := []expr.Expr{call.Args[0]}
	if call.Func == "percentile_approx" {
		return &recipe{part: part{kind: countsKind, args: args}, fromTally: percentiles(shares, nearest)}, nil
	}
	if args[0].Type().Numeric() {
		args[0] = expr.As(args[0], batch.Float64.Type())
	}
	if len(call.Args) > 2 {
		args = append(args, call.Args[2])
	}
	return &recipe{part: part{kind: countsKind, args: args}, fromTally: percentiles(shares, interpolated)}, nil
}

// failure names the call that an error comes from.
func failure(call plan.Call, err error) error {
	if err == nil || call.Func == plan.SingleValue {
		return err
	}
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = expr.String(arg)
	}
	return fmt.Errorf("%s(%s): %w", call.Func, strings.Join(args, ", "), err)
}
