package function

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

const mathsGroup = "Mathematics"

// A rounding says whether a value that lies between two steps goes to the one further from zero. half compares what
// is cut off with half a step, and odd tells of the step nearer to zero.
type rounding func(negative bool, half int, odd bool) bool

func roundHalfUp(_ bool, half int, _ bool) bool      { return half >= 0 }
func roundHalfEven(_ bool, half int, odd bool) bool  { return half > 0 || half == 0 && odd }
func roundFloor(negative bool, _ int, _ bool) bool   { return negative }
func roundCeiling(negative bool, _ int, _ bool) bool { return !negative }

func init() {
	rounds, floors := typedOnHive(bindRound), typedOnHive(hiveTakes(1, bindFloor))
	register(mathsGroup,
		computed("round", "number[, scale]", 1, 2, rounds, invoke(roundNearest(roundHalfUp, decimal.Decimal.Round))).alsoOnHive(),
		computed("bround", "number[, scale]", 1, 2, rounds, invoke(roundNearest(roundHalfEven, decimal.Decimal.RoundBank))).
			alsoOnHive(),
		computed("floor", "number[, scale]", 1, 2, floors, invoke(roundDirected(roundFloor, math.Floor))).alsoOnHive(),
		computed("ceil", "number[, scale]", 1, 2, floors, invoke(roundDirected(roundCeiling, math.Ceil)),
			"ceiling").alsoOnHive(),
		computed("abs", "number", 1, 1, typedOnHive(bindAbs), invoke(absolute)).alsoOnHive(),
	)
}

// asNumber leaves a number as it is, and makes a double of anything else that can be one.
func asNumber(s expr.Session, arg expr.Expr) (expr.Expr, error) {
	if arg.Type().Numeric() {
		return arg, nil
	}
	return s.Implicit(arg, doubleType)
}

// maxRoundingScale is past the digits of any double, so a larger scale can only be a mistake.
const maxRoundingScale = 1000

func roundingScale(s expr.Session, args []expr.Expr) (int, error) {
	if len(args) == 1 {
		return 0, nil
	}
	scale, err := constantArgument(s, args, 1, intType)
	if err == nil && (scale.Word < -maxRoundingScale || scale.Word > maxRoundingScale) {
		err = fmt.Errorf("the scale must be from %d to %d", -maxRoundingScale, maxRoundingScale)
	}
	return int(scale.Word), err
}

func bindRound(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	if args[0], err = asNumber(s, args[0]); err != nil {
		return nil, t, err
	}
	scale, err := roundingScale(s, args)
	if t = args[0].Type(); t.Kind != batch.Decimal {
		return args, t, err
	}
	whole := t.Precision - t.Scale + 1 // Rounding up can add a digit.
	switch {
	case !s.Target.IsSpark():
		whole -= batch.Bit(scale >= t.Scale)
		scale = min(max(scale, 0), batch.MaxPrecision)
	case scale < 0:
		whole, scale = max(whole, 1-scale), 0
	default:
		scale = min(scale, t.Scale)
	}
	return args, batch.DecimalType(min(whole+scale, batch.MaxPrecision), scale), err
}

func bindFloor(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	t = args[0].Type()
	switch {
	case len(args) == 2:
		return bindFloorToScale(s, args)
	case t.Kind == batch.Decimal && t.Scale == 0 && s.Target.IsSpark():
		return args, t, nil
	case t.Kind == batch.Decimal:
		return args, batch.DecimalType(min(t.Precision-t.Scale+1, batch.MaxPrecision), 0), nil
	case t.Integer() && s.Target.IsSpark():
		return takes(longType, longType)(s, args)
	}
	return takes(longType, doubleType)(s, args)
}

// decimalStandIns are the types that Spark casts to where it wants some decimal.
var decimalStandIns = map[batch.Kind]batch.Type{
	batch.Int8: batch.DecimalType(3, 0), batch.Int16: batch.DecimalType(5, 0), batch.Int32: batch.DecimalType(10, 0),
	batch.Int64: batch.DecimalType(20, 0), batch.Float32: batch.DecimalType(14, 7), batch.Float64: batch.DecimalType(30, 15),
	batch.String: batch.DecimalType(38, 18), batch.Null: batch.DecimalType(38, 18),
}

func bindFloorToScale(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	if scale, _, _ := s.Constant(args[1]); args[1].Type() != intType || scale.Null {
		return nil, t, errors.New("the scale must be a constant int")
	}
	if standIn, ok := decimalStandIns[args[0].Type().Kind]; ok {
		if args[0], err = s.Cast(args[0], standIn, false); err != nil {
			return nil, t, err
		}
	}
	return bindRound(s, args)
}

func roundNearest(mode rounding, roundDigits func(decimal.Decimal, int32) decimal.Decimal) func(*invocation) error {
	return func(c *invocation) error {
		t, scale := c.Out.Type, c.intOr(1, 0)
		if !t.Float() {
			return c.putRounded(mode, scale)
		}
		f := c.Float(0)
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return c.putFloat(f)
		}
		// The engines round the digits that a double prints as, and not its exact value.
		f = roundDigits(decimal.NewFromFloat(f), int32(scale)).InexactFloat64()
		return c.putFloat(inFloatType(t, f))
	}
}

func roundDirected(mode rounding, roundFloat func(float64) float64) func(*invocation) error {
	return func(c *invocation) error {
		if c.Args[0].Type.Float() {
			return c.putWord(javaLong(roundFloat(c.Float(0))))
		}
		return c.putRounded(mode, c.intOr(1, 0))
	}
}

// javaLong is Java's cast of a double to a long.
func javaLong(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	}
	return int64(max(f, math.MinInt64))
}

// putRounded rounds an integer or a decimal to scale digits after the point.
func (c *invocation) putRounded(mode rounding, scale int) error {
	from, to := c.Args[0].Type, c.Out.Type
	n := c.Args[0].Unscaled(c.I)
	if scale < from.Scale {
		n = dropDigits(n, from.Scale-scale, mode)
	}
	zeros := int32(to.Scale - min(scale, from.Scale))
	switch {
	case zeros == 0 || n.Sign() == 0:
	case zeros >= batch.MaxPrecision || !n.FitsInPrecision(batch.MaxPrecision-zeros):
		return c.putOverflow(n)
	default:
		n = n.IncreaseScaleBy(zeros)
	}
	if !to.Holds(n) {
		return c.putOverflow(n)
	}
	c.Out.AppendUnscaled(n)
	return nil
}

func dropDigits(n decimal128.Num, digits int, mode rounding) decimal128.Num {
	kept, half := decimal128.Num{}, -1
	cut := n.Abs()
	if digits <= batch.MaxPrecision {
		step := decimal128.GetScaleMultiplier(digits)
		kept, cut = cut.Div(step)
		half = cut.Cmp(step.Sub(cut))
	}
	if cut.Sign() != 0 && mode(n.Sign() < 0, half, kept.LowBits()%2 == 1) {
		kept = kept.Add(decimal128.FromI64(1))
	}
	if n.Sign() < 0 {
		return kept.Negate()
	}
	return kept
}

// putOverflow handles a result that its type cannot hold. Where an integer wraps round, n is the result.
func (c *invocation) putOverflow(n decimal128.Num) error {
	t := c.Out.Type
	cause := fmt.Sprintf("the result for %s does not fit %s", c.Value(0), t)
	switch {
	case t.Kind == batch.Decimal && c.onHive():
		return c.putNull()
	case t.Kind == batch.Decimal:
		return c.fails("NUMERIC_VALUE_OUT_OF_RANGE", cause)
	case c.env.Target.ANSI():
		return c.failsANSI("ARITHMETIC_OVERFLOW", cause)
	}
	spare := 64 - t.Bits()
	return c.putWord(int64(n.LowBits()) << spare >> spare)
}

func bindAbs(s expr.Session, args []expr.Expr) (_ []expr.Expr, t batch.Type, err error) {
	t = args[0].Type()
	switch onHive := !s.Target.IsSpark(); {
	case t.Interval() && !onHive:
		return args, t, nil
	case onHive && t.Integer() && t.Kind < batch.Int32:
		t = intType
	case !t.Numeric(), onHive && t.Float():
		t = doubleType
	}
	return takes(t, t)(s, args)
}

func absolute(c *invocation) error {
	t := c.Out.Type
	if t.Float() {
		return c.putFloat(math.Abs(c.Float(0)))
	}
	n := c.Args[0].Unscaled(c.I).Abs()
	switch {
	case t.Kind == batch.YearMonth && !intType.Holds(n), t.Kind == batch.DayTime && !longType.Holds(n):
		return c.fails("ARITHMETIC_OVERFLOW", "the interval has no positive counterpart")
	case t.Integer() && !t.Holds(n):
		return c.putOverflow(n)
	}
	c.Out.AppendUnscaled(n)
	return nil
}
