package function

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	shift := func(name string, move func(n int64, by, width int) int64) Entry {
		compute := func(c *invocation) error {
			width := c.Out.Type.Bits()
			moved := move(c.Int(0), int(c.Int(1))&(width-1), width)
			return c.putWord(moved << (64 - width) >> (64 - width))
		}
		return computed(name, "integer, bits", 2, 2, bindShift, invoke(compute)).alsoOnHive()
	}
	register(mathsGroup,
		shift("shiftleft", func(n int64, by, _ int) int64 { return n << by }),
		shift("shiftright", func(n int64, by, _ int) int64 { return n >> by }),
		shift("shiftrightunsigned", func(n int64, by, width int) int64 { return int64(unsigned(n, width) >> by) }),
		computed("bit_count", "integer", 1, 1, bindBitCount, invoke(countBits)),
		computed("bin", "integer", 1, 1, takes(stringType, longType), invoke(toBinaryDigits)).alsoOnHive(),
		computed("conv", "digits, from base, to base", 3, 3, anyText(stringType, stringType, intType), invoke(convertBase)).
			alsoOnHive(),
	)
}

// unsigned is the low bits of n.
func unsigned(n int64, width int) uint64 { return uint64(n) << (64 - width) >> (64 - width) }

func bindShift(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if args[0].Type() == longType {
		return takes(longType, longType, intType)(s, args)
	}
	return takes(intType, intType)(s, args)
}

func bindBitCount(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	switch t := args[0].Type(); {
	case t.Kind == batch.Null:
		return takes(intType, intType)(s, args)
	case !t.Integer() && t != boolType:
		return nil, t, fmt.Errorf("it takes an integer or a boolean, not %s", t)
	}
	return args, intType, nil
}

func countBits(c *invocation) error { return c.putInt(bits.OnesCount64(uint64(c.Int(0)))) }

func toBinaryDigits(c *invocation) error {
	return c.putBuilt(strconv.AppendUint(c.buf, uint64(c.Int(0)), 2))
}

// convertBase works in 64 unsigned bits, unless the new base is negative. It reads up to the first faulty digit.
func convertBase(c *invocation) error {
	text, from, to := c.Bytes(0), c.Int(1), c.Int(2)
	if !c.onHive() {
		text = bytes.Trim(text, " ")
	}
	base := max(to, -to)
	if from < 2 || from > 36 || base < 2 || base > 36 || len(text) == 0 {
		return c.putNull()
	}
	text, negative := bytes.CutPrefix(text, []byte("-"))
	n, overflows := leadingNumber(text, uint64(from))
	if overflows && c.env.Target.ANSI() {
		return c.failsANSI("ARITHMETIC_OVERFLOW", c.Value(0).Label()+" needs more than 64 bits")
	}
	switch high := n > math.MaxInt64; {
	case to > 0 && negative && high:
		n = math.MaxUint64
	case to > 0 && negative:
		n = -n
	case to < 0 && high:
		n, negative = -n, true
	}
	c.buf = append(c.buf, minusIf(negative && to < 0)...)
	return c.putBuilt(bytes.ToUpper(strconv.AppendUint(c.buf, n, int(base))))
}

// leadingNumber stops at the largest number, if the digits overflow.
func leadingNumber(text []byte, base uint64) (n uint64, overflows bool) {
	for _, b := range text {
		digit := uint64(b - '0')
		if b > '9' {
			digit = uint64(b|('a'-'A')-'a') + 10
		}
		if !isAlphanumeric(b) || digit >= base {
			break
		}
		if n > (math.MaxUint64-digit)/base {
			return math.MaxUint64, true
		}
		n = n*base + digit
	}
	return n, false
}
