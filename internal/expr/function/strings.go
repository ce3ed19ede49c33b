package function

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

const stringsGroup = "Strings"

// computed is the entry of a scalar function that only Spark is known to have.
func computed(name, usage string, least, most int, bind binder, kernel kernelMaker, aliases ...string) Entry {
	entry := executed(name, usage, least, most, bind, aliases...)
	entry.Kernel = kernel
	return entry
}

func init() {
	measures := strictOnHive(orBinary(anyText(intType, stringType), takes(intType, binaryType), 0))
	cuts := orBinary(anyText(stringType, stringType, intType), takes(binaryType, binaryType, intType), 0)
	trims := strictOnHive(hiveTakes(1, bindTrim))
	pads := hiveTakes(3, orBinary(
		anyText(stringType, stringType, intType, stringType), takes(binaryType, binaryType, intType, binaryType), 0, 2))
	withCount := anyText(stringType, stringType, intType)

	register(stringsGroup,
		computed("length", "text", 1, 1, measures, invoke(textLength), "char_length", "character_length").
			alsoOnHive().calledOnSpark("len"),
		computed("octet_length", "text", 1, 1, measures, invoke(octetLength)).alsoOnHive(),
		computed("bit_length", "text", 1, 1, measures, invoke(bitLength)),
		computed("substr", "text, start[, length]", 2, 3, cuts, invoke(inUTF16OnHive(substring)), "substring").alsoOnHive(),
		computed("left", "text, length", 2, 2, cuts, invoke(leftPart)),
		computed("right", "text, length", 2, 2, withCount, invoke(rightPart)),
		computed("overlay", "text, replacement, start[, length]", 3, 4, bindOverlay, invoke(overlay)),
		computed("trim", "[characters, ]text", 1, 2, trims, invoke(trimming(bytes.Trim))).alsoOnHive(),
		computed("ltrim", "[characters, ]text", 1, 2, trims, invoke(trimming(bytes.TrimLeft))).alsoOnHive(),
		computed("rtrim", "[characters, ]text", 1, 2, trims, invoke(trimming(bytes.TrimRight))).alsoOnHive(),
		Entry{Function: expr.Function{Name: "btrim"}, Usage: "text[, characters]", Min: 1, Max: 2, Rewrite: rewriteBtrim},
		computed("lpad", "text, length[, padding]", 2, 3, pads, invoke(inUTF16OnHive(padding(true)))).alsoOnHive(),
		computed("rpad", "text, length[, padding]", 2, 3, pads, invoke(inUTF16OnHive(padding(false)))).alsoOnHive(),
		computed("repeat", "text, count", 2, 2, withCount, invoke(repeatText)).alsoOnHive(),
		computed("space", "count", 1, 1, takes(stringType, intType), invoke(spaces)).alsoOnHive(),
		computed("ascii", "text", 1, 1, anyText(intType, stringType), invoke(firstCode)).alsoOnHive(),
		computed("chr", "code", 1, 1, takes(stringType, longType), invoke(characterOf)).alsoOnHive().calledOnSpark("char"),
	)
}

var (
	oneSpace = []byte(" ")
	zeroByte = []byte{0}
)

func textLength(c *invocation) error { return c.putInt(c.units().count(c.Bytes(0))) }

func octetLength(c *invocation) error { return c.putInt(len(c.Bytes(0))) }

func bitLength(c *invocation) error { return c.putInt(8 * len(c.Bytes(0))) }

func substring(c *invocation) error {
	s, position := c.Bytes(0), int(c.Int(1))
	if c.onHive() && -position > c.units().count(s) {
		return c.putPart(nil)
	}
	return c.putPart(c.units().slice(s, position, c.intOr(2, math.MaxInt32)))
}

func leftPart(c *invocation) error { return c.putPart(c.units().slice(c.Bytes(0), 1, int(c.Int(1)))) }

func rightPart(c *invocation) error {
	s := c.Bytes(0)
	return c.putPart(s[charOffset(s, charCount(s)-int(c.Int(1))):])
}

func bindOverlay(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	isBinary := args[0].Type() == binaryType
	switch {
	case isBinary != (args[1].Type() == binaryType):
		return nil, stringType, errors.New("the text and the replacement must both be binary, or neither")
	case isBinary:
		return takes(binaryType, binaryType, binaryType, intType)(s, args)
	}
	return anyText(stringType, stringType, stringType, intType)(s, args)
}

func overlay(c *invocation) error {
	s, replacement, position, u := c.Bytes(0), c.Bytes(1), int32(c.Int(2)), c.units()
	length := int32(c.intOr(3, -1))
	if length < 0 {
		length = int32(u.count(replacement))
	}
	c.buf = append(c.buf, u.slice(s, 1, int(position-1))...)
	c.buf = append(c.buf, replacement...)
	return c.putBuilt(append(c.buf, u.slice(s, int(position+length), math.MaxInt32)...))
}

func bindTrim(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if len(args) == 1 {
		return anyText(stringType, stringType)(s, args)
	}
	return plainText(stringType, stringType)(s, args)
}

func rewriteBtrim(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	args = slices.Clone(args)
	slices.Reverse(args)
	return Lookup("trim").Call(s, args...)
}

func trimming(trim func(s []byte, characters string) []byte) func(*invocation) error {
	return func(c *invocation) error {
		if len(c.Args) == 1 {
			return c.putPart(trim(c.Bytes(0), " "))
		}
		return c.putPart(trim(c.Bytes(1), string(c.Bytes(0))))
	}
}

func padding(atStart bool) func(*invocation) error {
	return func(c *invocation) error {
		s, length, u := c.Bytes(0), int(c.Int(1)), c.units()
		pad := c.bytesOr(2, oneSpace)
		if u.bytes {
			pad = c.bytesOr(2, zeroByte)
		}
		missing := length - u.count(s)
		switch {
		case c.onHive() && (length < 0 || len(pad) == 0):
			return c.refuses("a negative length or an empty padding")
		case missing <= 0 || len(pad) == 0:
			return c.putPart(s[:u.offset(s, length)])
		}
		copies, rest := missing/u.count(pad), missing%u.count(pad)
		if err := c.room(len(s) + copies*len(pad)); err != nil {
			return err
		}
		out := c.buf
		if !atStart {
			out = append(out, s...)
		}
		out = append(appendCopies(out, pad, copies), pad[:u.offset(pad, rest)]...)
		if atStart {
			out = append(out, s...)
		}
		return c.putBuilt(out)
	}
}

func appendCopies(dst, s []byte, copies int) []byte {
	for end := len(dst) + copies*len(s); len(dst) < end; {
		dst = append(dst, s...)
	}
	return dst
}

func (c *invocation) putCopies(s []byte, copies int) error {
	if err := c.room(copies * len(s)); err != nil {
		return err
	}
	return c.putBuilt(appendCopies(c.buf, s, copies))
}

func repeatText(c *invocation) error { return c.putCopies(c.Bytes(0), int(c.Int(1))) }

func spaces(c *invocation) error { return c.putCopies(oneSpace, int(c.Int(0))) }

func firstCode(c *invocation) error {
	s := c.Bytes(0)
	switch {
	case len(s) == 0:
		return c.putInt(0)
	case c.onHive():
		return c.putInt(int(int8(s[0])))
	}
	r, _ := utf8.DecodeRune(s)
	return c.putInt(int(r))
}

func characterOf(c *invocation) error {
	if c.onHive() && c.Int(0) != int64(int32(c.Int(0))) {
		return c.refuses("a code that is not an int")
	}
	if c.Int(0) < 0 && !c.onHive() || int16(c.Int(0)) < 0 && c.onHive() {
		return c.putPart(nil)
	}
	return c.putBuilt(utf8.AppendRune(c.buf, rune(c.Int(0)&0xff)))
}
