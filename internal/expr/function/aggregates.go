package function

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
)

func init() {
	all := slices.Concat(countsAndSums(), choices(), statistics(), collections())
	for i := range all {
		all[i].Class = Aggregate
	}
	register("Aggregates", all...)
}

// A signature is a function's Bind.
type signature = func(expr.Session, []expr.Expr) ([]expr.Expr, batch.Type, error)

// executed is a function that the executor computes.
func executed(name, usage string, least, most int, bind signature, aliases ...string) Entry {
	return Entry{Function: expr.Function{Name: name, Bind: bind}, Usage: usage, Min: least, Max: most, Aliases: aliases}
}

func (e Entry) alsoOnHive() Entry {
	e.OnHive = true
	return e
}

func countsAndSums() []Entry {
	distinct := executed("approx_count_distinct", "value[, error]", 1, 2, bindApproxDistinct)
	distinct.Caveat = "from about 1,200 to 2,600 values, at the default error, the estimate may be 0.5% off Spark's"
	return []Entry{
		executed("count", "* | value, ...", 0, Any, gives(longType)).alsoOnHive(),
		executed("count_if", "condition", 1, 1, takes(longType, boolType)),
		executed("sum", "number", 1, 1, bindSum).alsoOnHive(),
		executed("try_sum", "number", 1, 1, bindSum),
		executed("avg", "number", 1, 1, bindAverage, "mean").alsoOnHive(),
		executed("try_avg", "number", 1, 1, bindAverage),
		executed("bool_and", "condition", 1, 1, takes(boolType, boolType), "every"),
		executed("bool_or", "condition", 1, 1, takes(boolType, boolType), "some", "any"),
		executed("bit_and", "integer", 1, 1, bindBitAggregate),
		executed("bit_or", "integer", 1, 1, bindBitAggregate),
		executed("bit_xor", "integer", 1, 1, bindBitAggregate),
		executed("grouping", "key", 1, 1, gives(batch.Int8.Type())).alsoOnHive(),
		executed("grouping_id", "[key, ...]", 0, Any, gives(longType)),
		distinct,
	}
}

func choices() []Entry {
	return []Entry{
		executed("min", "value", 1, 1, bindExtreme).alsoOnHive(),
		executed("max", "value", 1, 1, bindExtreme).alsoOnHive(),
		executed("min_by", "value, order", 2, 2, bindExtreme),
		executed("max_by", "value, order", 2, 2, bindExtreme),
		executed("first", "value[, ignore_nulls]", 1, 2, bindChoice, "first_value").alsoOnHive(),
		executed("last", "value[, ignore_nulls]", 1, 2, bindChoice, "last_value").alsoOnHive(),
		executed("any_value", "value[, ignore_nulls]", 1, 2, bindChoice),
	}
}

// statistics keeps stddev and variance apart from their _samp forms, since in Hive they are the population's.
func statistics() []Entry {
	doubles := takes(doubleType, doubleType)
	return []Entry{
		executed("stddev", "number", 1, 1, doubles, "std").alsoOnHive(),
		executed("stddev_samp", "number", 1, 1, doubles).alsoOnHive(),
		executed("stddev_pop", "number", 1, 1, doubles).alsoOnHive(),
		executed("variance", "number", 1, 1, doubles).alsoOnHive(),
		executed("var_samp", "number", 1, 1, doubles).alsoOnHive(),
		executed("var_pop", "number", 1, 1, doubles).alsoOnHive(),
		executed("covar_samp", "x, y", 2, 2, doubles).alsoOnHive(),
		executed("covar_pop", "x, y", 2, 2, doubles).alsoOnHive(),
		executed("corr", "x, y", 2, 2, doubles).alsoOnHive(),
	}
}

func collections() []Entry {
	approximate := executed("percentile_approx", "number, share[, accuracy]", 2, 3, bindApproxPercentile, "approx_percentile")
	approximate.Caveat = "the percentile is exact, so in a group of thousands of rows Spark's may be a nearby value"
	set := executed("collect_set", "value", 1, 1, bindCollectSet).alsoOnHive()
	set.Caveat = "the set's elements are sorted here, and the engine gives them in an order of its own"
	return []Entry{
		executed("collect_list", "value", 1, 1, bindCollect, "array_agg").alsoOnHive(),
		set,
		executed("listagg", "text[, delimiter]", 1, 2, bindListagg, "string_agg"),
		executed("percentile", "number, share[, frequency]", 2, 3, bindPercentile).alsoOnHive(),
		executed("median", "number", 1, 1, bindPercentile),
		executed("mode", "value[, deterministic]", 1, 2, bindMode),
		approximate,
	}
}

// gives is the Bind of a function that takes arguments of any type.
func gives(result batch.Type) signature {
	return func(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) { return args, result, nil }
}

// summable leaves a number or an interval as it is, and makes text or NULL a double.
func summable(s expr.Session, arg expr.Expr) (expr.Expr, error) {
	switch t := arg.Type(); {
	case t.Numeric(), t.Interval() && s.Target.IsSpark():
		return arg, nil
	case t.Kind == batch.Null, t.Text() && t.Kind != batch.Binary:
		return s.Cast(arg, doubleType, false)
	}
	return arg, fmt.Errorf("it needs a number, not %s", arg.Type())
}

// summed is summable, but it also takes a timestamp, as seconds.
func summed(s expr.Session, arg expr.Expr) (expr.Expr, error) {
	if arg.Type().Kind == batch.Timestamp {
		return s.Cast(arg, doubleType, false)
	}
	return summable(s, arg)
}

func bindSum(s expr.Session, args []expr.Expr) (_ []expr.Expr, _ batch.Type, err error) {
	written := args[0]
	args[0], err = summed(s, written)
	if err != nil {
		return nil, doubleType, err
	}
	if written.Type().Text() && !s.Target.IsSpark() { // Hive's sum is 0, not NULL, where no text is a number.
		unread := expr.And(expr.IsNull{Arg: args[0]}, expr.Not{Arg: expr.IsNull{Arg: written}})
		args[0] = expr.If{Cond: unread, Then: expr.Literal{Value: batch.Double(0)}, Else: args[0]}
	}
	t := args[0].Type()
	switch {
	case t.Integer():
		t = longType
	case t.Float():
		t = doubleType
	case t.Kind == batch.Decimal:
		t = batch.DecimalType(min(t.Precision+10, batch.MaxPrecision), t.Scale)
	}
	return args, t, nil
}

func bindAverage(s expr.Session, args []expr.Expr) (_ []expr.Expr, _ batch.Type, err error) {
	args[0], err = summed(s, args[0])
	if err != nil {
		return nil, doubleType, err
	}
	t := args[0].Type()
	if t.Kind != batch.Decimal {
		return args, betweenValues(t), nil
	}
	precision, scale := min(t.Precision+4, batch.MaxPrecision), min(t.Scale+4, batch.MaxPrecision)
	if !s.Target.IsSpark() { // Hive keeps the whole digits, and adds what it can after the point.
		scale = t.Scale + precision - t.Precision
	}
	return args, batch.DecimalType(precision, scale), nil
}

// betweenValues is the type of a figure that may lie between two values of type t.
func betweenValues(t batch.Type) batch.Type {
	switch t.Kind {
	case batch.YearMonth:
		return batch.IntervalType(batch.Year, batch.Month)
	case batch.DayTime:
		return batch.IntervalType(batch.Day, batch.Second)
	default:
		return doubleType
	}
}

func bindBitAggregate(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := args[0].Type()
	if t.Kind == batch.Null {
		return takes(intType, intType)(s, args)
	}
	if !t.Integer() {
		return nil, t, fmt.Errorf("it needs an integer, not %s", t)
	}
	return args, t, nil
}

// needsOrder refuses a type that has a map anywhere in it.
func needsOrder(t batch.Type) error {
	if t.Kind == batch.Map {
		return errors.New("maps cannot be compared")
	}
	for _, part := range t.Parts() {
		if err := needsOrder(part.Type); err != nil {
			return err
		}
	}
	return nil
}

func bindExtreme(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return args, args[0].Type(), needsOrder(args[len(args)-1].Type())
}

// fixArgument replaces an argument, if the call has it, by its value as type t. It must be a constant other than NULL.
func fixArgument(s expr.Session, args []expr.Expr, i int, t batch.Type) (x batch.Value, err error) {
	if i >= len(args) {
		return batch.NullOf(t), nil
	}
	cast, err := s.Implicit(args[i], t)
	if err != nil {
		return x, fmt.Errorf("argument %d: %w", i+1, err)
	}
	x, constant, err := s.Constant(cast)
	if err == nil && (!constant || x.Null) {
		err = fmt.Errorf("argument %d must be a constant that is not NULL", i+1)
	}
	args[i] = expr.Literal{Value: x}
	return x, err
}

func bindChoice(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	_, err := fixArgument(s, args, 1, boolType)
	return args, args[0].Type(), err
}

func bindMode(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	_, err := fixArgument(s, args, 1, boolType)
	return args, args[0].Type(), errors.Join(err, needsOrder(args[0].Type()))
}

func bindCollect(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return args, batch.ArrayOf(args[0].Type()), nil
}

func bindCollectSet(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	return args, batch.ArrayOf(args[0].Type()), needsOrder(args[0].Type())
}

func bindListagg(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	if t = args[0].Type(); t.Kind != batch.Binary && t.Kind != batch.String {
		t = stringType
	}
	if len(args) == 2 && args[1].Type().Kind == batch.Null {
		args = args[:1]
	}
	if args[0], err = s.Implicit(args[0], t); err != nil {
		return nil, t, err
	}
	_, err = fixArgument(s, args, 1, t)
	return args, t, err
}

func bindApproxDistinct(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	const least, most = 0.003, 0.39 // They give from 2^18 down to 2^4 registers.
	x, err := fixArgument(s, args, 1, doubleType)
	if deviation := batch.WordFloat(x.Word); err == nil && !x.Null && !(deviation >= least && deviation <= most) {
		err = fmt.Errorf("the error must be from %v to %v", least, most)
	}
	return args, longType, err
}

// fixShares checks a percentile's second argument, and gives the result's type: t, or an array of it.
func fixShares(s expr.Session, args []expr.Expr, t batch.Type) (batch.Type, error) {
	if len(args) == 1 {
		return t, nil
	}
	wanted := doubleType
	if args[1].Type().Kind == batch.Array {
		wanted, t = batch.ArrayOf(doubleType), batch.ArrayOf(t)
		s.Target = target.SparkLegacy // Hive converts this array's elements too, although it has no cast of arrays.
	}
	x, err := fixArgument(s, args, 1, wanted)
	if err != nil {
		return t, err
	}
	shares := []batch.Value{x}
	if wanted.Nested() {
		shares = x.Elements()
	}
	for _, share := range shares {
		if f := batch.WordFloat(share.Word); !(f >= 0 && f <= 1) {
			return t, errors.New("each share must be from 0 to 1")
		}
	}
	return t, nil
}

func bindPercentile(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	if !s.Target.IsSpark() && (len(args) == 3 || !args[0].Type().Integer()) {
		return nil, t, errors.New("in Hive it takes only integers, and no frequency")
	}
	if args[0], err = summable(s, args[0]); err != nil {
		return nil, t, err
	}
	if len(args) == 3 {
		if args[2], err = s.Implicit(args[2], longType); err != nil {
			return nil, t, err
		}
	}
	t, err = fixShares(s, args, betweenValues(args[0].Type()))
	return args, t, err
}

func bindApproxPercentile(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	if t = args[0].Type(); t.Kind != batch.Date && !t.Instant() {
		if args[0], err = summable(s, args[0]); err != nil {
			return nil, t, err
		}
	}
	accuracy, err := fixArgument(s, args, 2, longType)
	if err != nil {
		return nil, t, err
	}
	if !accuracy.Null && (accuracy.Word < 1 || accuracy.Word > math.MaxInt32) {
		return nil, t, fmt.Errorf("the accuracy must be from 1 to %d", math.MaxInt32)
	}
	t, err = fixShares(s, args, args[0].Type())
	return args, t, err
}
