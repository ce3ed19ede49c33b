package function

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	concat := computed("concat", "value, ...", 0, Any, bindConcat, invoke(concatenate))
	concat.Eager = true
	register(stringsGroup,
		concat.alsoOnHive(),
		computed("concat_ws", "separator, text or array, ...", 1, Any, bindConcatWS, invokePrepared(prepareConcatWS)).
			takingNull().alsoOnHive(),
		computed("elt", "position, text, ...", 2, Any, bindElt, invoke(chooseText)).takingNull().alsoOnHive(),
		computed("reverse", "text or array", 1, 1, bindReverse, invoke(reverseValue)).alsoOnHive(),
	)
}

func allOfKind(kind batch.Kind, args []expr.Expr) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Type().Kind != kind })
}

var errArraysOnHive = errors.New("in Hive 2.3 it takes no arrays")

func bindConcat(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	switch {
	case allOfKind(batch.Binary, args):
		return args, binaryType, nil
	case !allOfKind(batch.Array, args):
		return anyText(stringType, stringType)(s, args)
	case !s.Target.IsSpark():
		return nil, stringType, errArraysOnHive
	}
	common, err := s.Common(expr.Types(args)...)
	for i := 0; err == nil && i < len(args); i++ {
		if args[i].Type() != common {
			args[i], err = s.Cast(args[i], common, false)
		}
	}
	return args, common, err
}

// concatenate also joins arrays, whose bytes are their elements one after another.
func concatenate(c *invocation) error {
	out := c.buf
	for i := range c.Args {
		if err := c.room(len(out) + len(c.Bytes(i))); err != nil {
			return err
		}
		out = append(out, c.Bytes(i)...)
	}
	return c.putBuilt(out)
}

func bindConcatWS(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if !s.Target.IsSpark() && len(args) < 2 {
		return nil, stringType, errors.New("in Hive it takes at least two arguments")
	}
	params := make([]batch.Type, len(args))
	for i, arg := range args {
		t := arg.Type()
		params[i] = stringType
		if t.Kind == batch.Array && i > 0 {
			params[i], t = stringArrayType, t.Part(0)
			if collated(t) {
				return nil, stringType, errCollated
			}
		}
		if !s.Target.IsSpark() && t.Kind != batch.Null && (!t.Text() || t == binaryType) {
			return nil, stringType, fmt.Errorf("in Hive it takes strings and arrays of strings, not %s", arg.Type())
		}
	}
	return anyText(stringType, params...)(s, args)
}

func prepareConcatWS(expr.Env, expr.Call) func(*invocation) error {
	parts := batch.NewVector(stringType, nil)
	return func(c *invocation) error {
		if c.IsNull(0) {
			return c.putNull()
		}
		parts.Reset()
		for i := 1; i < len(c.Args); i++ {
			if c.Args[i].Type.Nested() {
				for data := c.Bytes(i); len(data) > 0; {
					data = parts.TakeElement(data)
				}
			} else if !c.IsNull(i) {
				parts.AppendBytes(c.Bytes(i))
			}
		}
		return c.putJoined(parts, c.Bytes(0))
	}
}

// putJoined leaves out an array's NULL elements, which Hive writes as a word.
func (c *invocation) putJoined(parts *batch.Vector, separator []byte) error {
	out, before := c.buf, []byte(nil)
	for i := range parts.Len() {
		switch {
		case !parts.IsNull(i):
			out = append(append(out, before...), parts.Bytes(i)...)
		case c.onHive():
			out = append(append(out, before...), "null"...)
		default:
			continue
		}
		before = separator
		if err := c.room(len(out)); err != nil {
			return err
		}
	}
	return c.putBuilt(out)
}

func bindElt(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if allOfKind(batch.Binary, args[1:]) && s.Target.IsSpark() {
		return takes(binaryType, intType, binaryType)(s, args)
	}
	return anyText(stringType, intType, stringType)(s, args)
}

func chooseText(c *invocation) error {
	position := int(c.Int(0))
	inRange := position >= 1 && position < len(c.Args)
	switch {
	case !c.IsNull(0) && !inRange && c.env.Target.ANSI():
		return c.failsANSI("INVALID_ARRAY_INDEX", fmt.Sprintf("there is no value number %d among %d", position, len(c.Args)-1))
	case !inRange || c.IsNull(position):
		return c.putNull()
	}
	return c.putPart(c.Bytes(position))
}

func bindReverse(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	switch t := args[0].Type(); {
	case t.Kind != batch.Array:
		return anyText(stringType, stringType)(s, args)
	case s.Target.IsSpark():
		return args, t, nil
	}
	return nil, stringType, errArraysOnHive
}

func reverseValue(c *invocation) error {
	s, t := c.Bytes(0), c.Args[0].Type
	c.buf = append(c.buf, s...)
	for len(s) > 0 {
		size := charSize(s)
		if t.Nested() {
			size = batch.ElementSize(t.Part(0), s)
		}
		copy(c.buf[len(s)-size:], s[:size])
		s = s[size:]
	}
	return c.putPart(c.buf)
}
