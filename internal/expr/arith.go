package expr

import (
	"math"
	"math/bits"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
)

func divides(op string) bool { return op == "/" || op == "%" || op == "DIV" }

// A calculator computes one Arith. Under ANSI rules an overflow or a zero divisor fails the query.
// Otherwise an integer wraps around, and anything else is NULL.
type calculator struct {
	Env
	Op          string
	Try         bool
	args        *batch.Batch
	left, right *batch.Vector
	out         *batch.Vector
}

func (env Env) arith(e Arith, out *batch.Vector) Kernel {
	c := &calculator{Env: env, Op: e.Op, Try: e.Try, out: out}
	compute := c.integers
	switch a, b := e.Left.Type(), e.Right.Type(); {
	case !a.Numeric() || !b.Numeric():
		compute = c.times
	case a.Kind == batch.Decimal:
		compute = newDecimals(c, a.Scale, b.Scale).compute
	case a.Float():
		compute = c.floats
	}
	return env.flattened(e, func(args *batch.Batch) (*batch.Vector, error) {
		c.args, c.left, c.right = args, args.Cols[0], args.Cols[1]
		return out, compute()
	})
}

// failure is the error for a row whose result is invalid, or nil if that only makes it NULL.
// With dates and intervals, Spark fails in either mode, except in DIV.
func (c *calculator) failure(i int, class string) error {
	always := c.Target.IsSpark() && c.Op != "DIV" && (!c.left.Type.Numeric() || !c.right.Type.Numeric())
	if c.Try || !always && !c.Target.ANSI() || c.args.AnyNull(i) {
		return nil
	}
	fail := c.FailANSI
	if always {
		fail = c.Fail
	}
	return fail(class, "%s %s %s has no result of type %s", c.left.Value(i), c.Op, c.right.Value(i), c.out.Type)
}

// invalid makes a row of words NULL, unless it fails the query.
func (c *calculator) invalid(words *batch.Vector, i int, class string) error {
	words.Valid = mem.Extend(words.Mem, words.Valid, c.args.Len, 1)
	words.Words[i], words.Valid[i] = 0, 0
	return c.failure(i, class)
}

// zeroDivisors deals with the rows that were divided by zero, and with those that have a NULL operand.
func (c *calculator) zeroDivisors(words *batch.Vector, divisors []int64) error {
	inheritNulls(words, c.args)
	if !divides(c.Op) {
		return nil
	}
	for i, divisor := range divisors {
		negativeZero := divisor == math.MinInt64 && c.right.Type.Float() // Hive's casts can give one.
		if (divisor == 0 || negativeZero) && !words.IsNull(i) {
			if err := c.invalid(words, i, "DIVIDE_BY_ZERO"); err != nil {
				return err
			}
		}
	}
	return nil
}

// addOrMultiply applies + - or *, which are written alike for integers and doubles.
func addOrMultiply[T int64 | float64](op string, out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case "+":
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case "-":
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case "*":
		for i := range out {
			out[i] = a[i] * b[i]
		}
	}
}

// combine applies an operator to words, and wraps around at 64 bits. A zero divisor is taken as 1.
func combine(op string, out, a, b []int64) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case "+", "-", "*":
		addOrMultiply(op, out, a, b)
	case "%":
		for i := range out {
			out[i] = a[i] % nonZero(b[i])
		}
	case "DIV":
		for i := range out {
			out[i] = a[i] / nonZero(b[i])
		}
	case "&":
		for i := range out {
			out[i] = a[i] & b[i]
		}
	case "|":
		for i := range out {
			out[i] = a[i] | b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] ^ b[i]
		}
	}
}

func nonZero(w int64) int64 { return w | int64(batch.Bit(w == 0)) }

// overflows reports whether combine wraps around for two words.
func overflows(op string, a, b int64) bool {
	switch op {
	case "+":
		return (a+b > a) != (b > 0)
	case "-":
		return (a-b < a) != (b > 0)
	case "*":
		high, low := bits.Mul64(uint64(a), uint64(b))
		signedHigh := int64(high) - (a>>63)&b - (b>>63)&a
		return signedHigh != int64(low)>>63
	}
	return op == "DIV" && a == math.MinInt64 && b == -1
}

func (c *calculator) integers() error {
	words, a, b, t := c.out.SetWords(c.args.Len), c.left.Words, c.right.Words, c.out.Type
	combine(c.Op, words, a, b)
	if err := c.zeroDivisors(c.out, b); err != nil {
		return err
	}
	checked := c.Target.ANSI() || c.Try
	switch {
	case t.Kind != batch.Int64 && batch.MagnitudeBits(words) < t.Bits():
		return nil
	case t.Kind == batch.Int64 && (!checked || batch.MagnitudeBits(a)+batch.MagnitudeBits(b) < 62):
		return nil
	}
	for i, w := range words {
		words[i] = target.Wrap(w, t)
		if checked && (words[i] != w || overflows(c.Op, a[i], b[i])) {
			if err := c.invalid(c.out, i, "ARITHMETIC_OVERFLOW"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *calculator) floats() error {
	words := c.out.SetWords(c.args.Len)
	out, a, b := mem.Cast[float64](words), mem.Cast[float64](c.left.Words), mem.Cast[float64](c.right.Words)
	switch c.Op {
	case "+", "-", "*":
		addOrMultiply(c.Op, out, a, b)
	case "/":
		for i := range out {
			out[i] = a[i] / b[i]
		}
	default:
		for i := range out {
			out[i] = math.Mod(a[i], b[i])
		}
	}
	single := c.out.Type.Kind == batch.Float32
	for i, f := range out {
		if single { // A double has room enough that rounding twice gives the same float as rounding once.
			f = float64(float32(f))
		}
		words[i] = batch.FloatWord(f)
	}
	return c.zeroDivisors(c.out, c.right.Words)
}
