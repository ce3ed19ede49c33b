package expr

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// operator computes the operands of e that are not constant, and gives them to its kernel.
func (c *compiler) operator(e Expr, k Kernel) compiled {
	varying := slices.DeleteFunc(slices.Clone(e.operands()), IsLiteral)
	k = c.withConstants(e, k)
	if _, nullTest := e.(IsNull); len(varying) == 1 && foldable(e) && !nullTest {
		k = c.perEntry(e.Type(), k)
	}
	order := make([]int, len(varying)) // where each operand goes, in the order of computing them
	for i := range order {
		order[i] = i
	}
	if arith, ok := e.(Arith); ok && divides(arith.Op) && arith.Left.Type().Numeric() {
		slices.Reverse(order) // Spark looks at the divisor first.
		slices.Reverse(varying)
	}
	operands := c.branches(varying)
	harmless := c.harmless(e) && allHarmless(operands)
	lazy := stopsAtNull(e)
	args, earlier := &batch.Batch{Cols: make([]*batch.Vector, len(operands))}, &batch.Batch{}
	return compiled{func(b *batch.Batch) (_ *batch.Vector, err error) {
		args.Len = b.Len
		for done, i := range order {
			if lazy && !operands[done].harmless {
				args.Cols[i], err = operands[done].unlessNull(b, earlier.Pick(args, order[:done]))
			} else {
				args.Cols[i], err = operands[done].eval(b)
			}
			if err != nil {
				return nil, err
			}
		}
		return k(args)
	}, harmless}
}

// withConstants adapts a kernel to take only the operands that are not constant. The others are written out once.
func (env Env) withConstants(e Expr, k Kernel) Kernel {
	const mostBytes = 4 << 20 // of the copies of one constant
	operands := e.operands()
	args, copies, longest := batch.New(Types(operands), nil), make([]*batch.Vector, len(operands)), 1
	for i, operand := range operands {
		if constant, ok := operand.(Literal); ok {
			copies[i], longest = batch.NewVector(operand.Type(), env.Mem), max(longest, len(constant.Value.Bytes))
		}
	}
	whole := func(varying *batch.Batch) (*batch.Vector, error) {
		args.Len = varying.Len
		rest := varying.Cols
		for i, flat := range copies {
			if flat == nil {
				args.Cols[i], rest = rest[0], rest[1:]
				continue
			}
			if missing := args.Len - flat.Len(); missing > 0 {
				flat.AppendRows(operands[i].(Literal).Value.Vector(), make([]int32, missing))
			}
			*args.Cols[i] = flat.Slice(0, args.Len)
			if !flat.IsNull(0) {
				args.Cols[i].Valid = nil
			}
		}
		return k(args)
	}
	if longest*batch.Rows <= mostBytes {
		return whole
	}
	return env.inPieces(e.Type(), max(mostBytes/longest, 1), whole)
}

// inPieces gives a kernel at most so many rows at a time.
func (env Env) inPieces(result batch.Type, rows int, k Kernel) Kernel {
	out, piece := batch.NewVector(result, env.Mem), &batch.Batch{}
	return func(args *batch.Batch) (*batch.Vector, error) {
		out.Reset()
		for lo := 0; lo < args.Len; lo += rows {
			piece.View(args, lo, min(lo+rows, args.Len))
			v, err := k(piece)
			if err != nil {
				return nil, err
			}
			out.Append(v)
		}
		return out, nil
	}
}

// perEntry runs a kernel of one operand once for each entry of a dictionary, and not for each row.
func (env Env) perEntry(result batch.Type, k Kernel) Kernel {
	const mostEntries = 1 << 19 // Each task keeps the results.
	var dict, results *batch.Vector
	var seen int
	var tried bool
	out, forAll := batch.NewVector(result, env.Mem), env.inPieces(result, batch.Rows, k)
	return func(args *batch.Batch) (*batch.Vector, error) {
		arg := args.Cols[0]
		if arg.Dict == nil {
			return k(args)
		}
		if arg.Dict != dict {
			dict, results, seen, tried = arg.Dict, nil, 0, false
		}
		// A large dictionary may serve only a few rows, so it has to earn the work first.
		seen += args.Len
		if !tried && dict.Len() <= min(4*seen, mostEntries) {
			tried = true
			// An entry that fails may be one that no row has, so the rows then speak for themselves.
			if v, err := forAll(batch.Of(dict)); err == nil {
				results = new(v.Slice(0, v.Len()))
			}
		}
		if results == nil {
			return k(args)
		}
		out.Point(results, arg.Index)
		return out, nil
	}
}

// share computes a call's first argument once, and adds it to the input of what the call means.
func (c *compiler) share(call Call) compiled {
	first, place := c.compile(call.Args[0]), c.width
	field := batch.Field{Type: call.Args[0].Type(), ID: batch.ID(-1 - place)} // No column has such an id.
	meaning, err := call.Func.Expand(c.Session, Ref(field), call.Args[1:])
	if err != nil {
		return compiled{eval: func(*batch.Batch) (*batch.Vector, error) { return nil, err }}
	}
	before := len(c.read)
	c.positions[field] = place
	c.width++
	body := c.compile(meaning)
	c.width--
	c.read = c.read[:before+len(slices.DeleteFunc(c.read[before:], func(i int) bool { return i == place }))]
	wider := &batch.Batch{}
	return compiled{func(b *batch.Batch) (*batch.Vector, error) {
		v, err := first.eval(b)
		if err != nil {
			return nil, err
		}
		wider.Len, wider.Cols = b.Len, mem.Resize(nil, wider.Cols, place+1)
		copy(wider.Cols, b.Cols)
		wider.Cols[place] = v
		return body.eval(wider)
	}, first.harmless && body.harmless}
}
