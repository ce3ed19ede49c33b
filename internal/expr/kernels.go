package expr

import (
	"bytes"
	"sort"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
)

func (env Env) cast(e Cast, out *batch.Vector) Kernel {
	caster := env.Caster(e.Try)
	return func(args *batch.Batch) (*batch.Vector, error) {
		arg := args.Cols[0]
		if e.Length > 0 {
			return truncate(out, arg, e.Length), nil
		}
		failed := caster.Cast(out, arg)
		if failed < 0 {
			return out, nil
		}
		class, x := "CAST_INVALID_INPUT", arg.Value(failed)
		if !x.Type.Text() {
			class = "CAST_OVERFLOW"
		}
		const message = "%s cannot be cast to %s"
		if x.Type.Interval() || e.To.Interval() {
			return nil, env.Fail(class, message, x.Label(), e.To)
		}
		if x.Type.Text() {
			const hint = "; with ANSI mode off it becomes NULL, which --target spark-legacy models"
			return nil, env.Fail(class, message+hint, x.Label(), e.To)
		}
		return nil, env.FailANSI(class, message, x.Label(), e.To)
	}
}

func truncate(out, text *batch.Vector, length int) *batch.Vector {
	out.Reset()
	for i := range text.Len() {
		out.AppendBytes(target.Truncate(text.Bytes(i), out.Type, length))
	}
	out.SetValid(text.Valid)
	return out
}

// outcomes says, for each comparison, whether less, equal and greater pass.
var outcomes = map[string][3]int64{
	"=": {0, 1, 0}, "<=>": {0, 1, 0}, "<>": {1, 0, 1}, "<": {1, 0, 0}, "<=": {1, 1, 0}, ">": {0, 0, 1}, ">=": {0, 1, 1},
}

// order is 0, 1 or 2 for less, equal or greater.
func order(a, b int64) int { return batch.Bit(a > b) + batch.Bit(a >= b) }

func compare(op string, out *batch.Vector) Kernel {
	passes := outcomes[op]
	return func(args *batch.Batch) (*batch.Vector, error) {
		words, left, right := out.SetWords(args.Len), args.Cols[0], args.Cols[1]
		switch {
		case left.Type.Variable():
			for i := range words {
				words[i] = passes[1+bytes.Compare(left.Key(i), right.Key(i))]
			}
		case left.Type.Float():
			for i := range words {
				words[i] = passes[order(batch.FloatOrder(left.Words[i]), batch.FloatOrder(right.Words[i]))]
			}
		default:
			a, b := left.Words[:len(words)], right.Words[:len(words)]
			for i := range words {
				words[i] = passes[order(a[i], b[i])]
			}
		}
		if op == "<=>" { // NULLs hold the same bytes, so they have compared as equal.
			for i := range words {
				words[i] &= int64(batch.Bit(left.IsNull(i) == right.IsNull(i)))
			}
			return out, nil
		}
		return inheritNulls(out, args), nil
	}
}

func negate(out *batch.Vector) Kernel {
	return func(args *batch.Batch) (*batch.Vector, error) {
		words := out.SetWords(args.Len)
		for i, w := range args.Cols[0].Words {
			words[i] = w ^ 1
		}
		return inheritNulls(out, args), nil
	}
}

func isNull(out *batch.Vector) Kernel {
	return func(args *batch.Batch) (*batch.Vector, error) {
		words := out.SetWords(args.Len)
		clear(words)
		for i, valid := range args.Cols[0].Valid {
			words[i] = int64(valid ^ 1)
		}
		return out, nil
	}
}

func (env Env) in(e In, out *batch.Vector) Kernel {
	listed := batch.New(Types(e.Args), nil)
	for _, key := range e.Keys {
		listed.AppendRow(key)
	}
	set := keys.NewTable(Types(e.Args), env.Mem)
	set.Reset(max(len(e.Keys), 512)) // In a sparse table nearly every lookup ends at its first slot.
	set.Insert(listed)
	return func(args *batch.Batch) (*batch.Vector, error) {
		words := out.SetWords(args.Len)
		for i, id := range set.Find(args) {
			words[i] = int64(batch.Bit(id >= 0))
		}
		return inheritNulls(out, args), nil
	}
}

func (env Env) bucket(bucketer *target.Partitioner, out *batch.Vector) Kernel {
	var parts []int32
	return func(args *batch.Batch) (*batch.Vector, error) {
		parts = mem.Resize(env.Mem, parts[:0], args.Len)
		bucketer.Assign(parts, args)
		words := out.SetWords(args.Len)
		for i, part := range parts {
			words[i] = int64(part)
		}
		return out, nil
	}
}

func band(e Band, out *batch.Vector) Kernel {
	bounds := batch.NewVector(e.Arg.Type(), nil)
	for _, x := range e.Bounds {
		bounds.AppendValue(x)
	}
	return func(args *batch.Batch) (*batch.Vector, error) {
		words, arg := out.SetWords(args.Len), args.Cols[0]
		for i := range words {
			words[i] = int64(sort.Search(len(e.Bounds), func(j int) bool { return arg.CompareRows(i, bounds, j) < 0 }))
		}
		return out, nil
	}
}
