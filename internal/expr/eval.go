package expr

import (
	"math"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
)

// An Env is what compiled expressions run in. They serve one goroutine.
type Env struct {
	Session
	Task  int // its number in its stage, which seeds rand()
	Input []batch.Field
	Mem   *mem.Arena
}

// An Eval computes one column. The result is valid until the next call.
type Eval func(*batch.Batch) (*batch.Vector, error)

// A Kernel computes an operator from its operands' columns.
type Kernel func(args *batch.Batch) (*batch.Vector, error)

// Compile prepares e, whose columns must all be in the input.
func (env Env) Compile(e Expr) Eval {
	out := batch.NewVector(e.Type(), env.Mem)
	var k Kernel
	switch e := e.(type) {
	case ColumnRef:
		i := batch.Positions(env.Input, []batch.Field{e.Field})[0]
		return func(b *batch.Batch) (*batch.Vector, error) { return b.Cols[i], nil }
	case Literal:
		one := e.Value.Vector()
		k = func(args *batch.Batch) (*batch.Vector, error) {
			out.Repeat(one, args.Len)
			return out, nil
		}
	case Cast:
		k = env.cast(e, out)
	case Compare:
		k = env.flattened(e, compare(e.Op, out))
	case Arith:
		k = env.flattened(e, env.arith(e.Op, out))
	case Logic:
		k = env.flattened(e, logical(e.Op, out))
	case Not:
		k = env.flattened(e, negate(out))
	case IsNull:
		k = isNull(out)
	case In:
		k = env.in(e, out)
	case Like:
		k = env.like(e, out)
	case If:
		k = env.flattened(e, env.choose(out))
	case Bucket:
		k = env.bucket(env.Target.Bucketer(e.N, env.Mem), out)
	case Random:
		k = env.bucket(target.Spark.Bucketer(math.MaxInt32, env.Mem), out)
	case Band:
		k = env.flattened(e, band(e, out))
	case Macro:
		k = Kernel(Env{env.Session, env.Task, e.Params, env.Mem}.Compile(e.Body))
	case Call:
		k = e.Func.Kernel(env, e, out)
	case Unknown:
		return env.Compile(Literal{batch.NullOf(e.Type())})
	}
	operands := env.Project(e.operands())
	return func(b *batch.Batch) (*batch.Vector, error) {
		args, err := operands(b)
		if err != nil {
			return nil, err
		}
		return k(args)
	}
}

// Project prepares several expressions, to be computed as one batch.
func (env Env) Project(exprs []Expr) func(*batch.Batch) (*batch.Batch, error) {
	evals := make([]Eval, len(exprs))
	for i, e := range exprs {
		evals[i] = env.Compile(e)
	}
	out := &batch.Batch{Cols: make([]*batch.Vector, len(exprs))}
	return func(b *batch.Batch) (_ *batch.Batch, err error) {
		out.Len = b.Len
		for i, eval := range evals {
			if out.Cols[i], err = eval(b); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}

// Passing prepares a condition, to list the rows where it is true. The list is valid until the next call.
func (env Env) Passing(cond Expr) func(*batch.Batch) ([]int32, error) {
	eval, flat := env.Compile(cond), batch.NewVector(boolean, env.Mem)
	var rows []int32
	return func(b *batch.Batch) ([]int32, error) {
		v, err := eval(b)
		if err != nil {
			return nil, err
		}
		rows = mem.Resize(env.Mem, rows[:0], b.Len)
		n := 0
		for i, pass := range v.Flat(flat).Words {
			rows[n] = int32(i)
			n += int(pass)
		}
		return rows[:n], nil
	}
}

// Filter returns a sink that passes on the first width columns of the rows where cond is true.
func (env Env) Filter(cond Expr, width int, next batch.Sink) batch.Sink {
	passing, kept := env.Passing(cond), batch.New(batch.Types(env.Input[:width]), env.Mem)
	return func(b *batch.Batch) error {
		rows, err := passing(b)
		switch {
		case len(rows) == 0:
			return err
		case len(rows) == b.Len:
			return next(&batch.Batch{Len: b.Len, Cols: b.Cols[:width]})
		}
		kept.Take(b, rows)
		return next(kept)
	}
}

// flattened adapts a kernel that cannot read dictionaries.
func (env Env) flattened(e Expr, k Kernel) Kernel {
	flatten := batch.Flattener(Types(e.operands()), env.Mem)
	return func(args *batch.Batch) (*batch.Vector, error) { return k(flatten(args)) }
}

// inheritNulls makes the words of out NULL wherever an argument is.
func inheritNulls(out *batch.Vector, args *batch.Batch) *batch.Vector {
	for _, arg := range args.Cols {
		if len(arg.Valid) == 0 {
			continue
		}
		out.Valid = mem.Extend(out.Mem, out.Valid, args.Len, 1)
		for i, valid := range arg.Valid {
			out.Valid[i] &= valid
			out.Words[i] &= -int64(valid)
		}
	}
	return out
}
