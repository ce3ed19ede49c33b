package expr

import (
	"bytes"
	"regexp"
	"sort"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
)

// cast converts a dictionary's entries once, unless it has many more than a batch has rows.
func (env Env) cast(e Cast, out *batch.Vector) Kernel {
	var from, to *batch.Vector
	entries, flat := batch.NewVector(e.To, env.Mem), batch.NewVector(e.Arg.Type(), env.Mem)
	return func(args *batch.Batch) (*batch.Vector, error) {
		arg := args.Cols[0]
		if arg.Dict != nil && arg.Dict != from && arg.Dict.Len() <= 32*args.Len {
			env.Target.Cast(entries, arg.Dict)
			view := entries.Slice(0, entries.Len())
			from, to = arg.Dict, &view
		}
		if arg.Dict != nil && arg.Dict == from {
			out.Point(to, arg.Index)
		} else {
			env.Target.Cast(out, arg.Flat(flat))
		}
		if env.Target.ANSI() && !e.Try {
			for i, valid := range out.Valid {
				if valid == 0 && !arg.IsNull(i) {
					return nil, &target.CastError{Value: arg.Value(i), To: e.To}
				}
			}
		}
		return out, nil
	}
}

// outcomes says, for each comparison, whether less, equal and greater pass.
var outcomes = map[string][3]int64{
	"=": {0, 1, 0}, "<>": {1, 0, 1}, "<": {1, 0, 0}, "<=": {1, 1, 0}, ">": {0, 0, 1}, ">=": {0, 1, 1},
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
		return inheritNulls(out, args), nil
	}
}

// logical counts on NULL being stored as false: a row is NULL if an operand is and none decides it.
func logical(op string, out *batch.Vector) Kernel {
	decisive := int64(batch.Bit(op == "OR"))
	return func(args *batch.Batch) (*batch.Vector, error) {
		decided := out.SetWords(args.Len)
		clear(decided)
		for _, arg := range args.Cols {
			if len(arg.Valid) == 0 {
				for i, w := range arg.Words {
					decided[i] |= w ^ decisive ^ 1
				}
				continue
			}
			out.Valid = mem.Extend(out.Mem, out.Valid, args.Len, 1)
			for i, valid := range arg.Valid {
				decided[i] |= (arg.Words[i] ^ decisive ^ 1) & int64(valid)
				out.Valid[i] &= valid
			}
		}
		for i := range out.Valid {
			out.Valid[i] |= uint8(decided[i])
		}
		for i := range decided {
			decided[i] ^= decisive ^ 1
		}
		for i, valid := range out.Valid {
			decided[i] &= int64(valid)
		}
		return out, nil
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

var likePart = regexp.MustCompile(`(?s)\\?.`)

func (env Env) like(e Like, out *batch.Vector) Kernel {
	flags := "(?s)"
	if e.Arg.Type().Collation == batch.IgnoreCase {
		flags = "(?is)"
	}
	matcher := regexp.MustCompile(flags + `^` + likePart.ReplaceAllStringFunc(strings.ToValidUTF8(e.Pattern, "\ufffd"), func(part string) string {
		switch {
		case part == "%":
			return ".*"
		case part == "_":
			return "."
		case len(part) > 1:
			part = strings.TrimPrefix(part, `\`)
		}
		return regexp.QuoteMeta(part)
	}) + `$`)
	memo := batch.Memo[int64]{Mem: env.Mem}
	return func(args *batch.Batch) (*batch.Vector, error) {
		memo.Map(out.SetWords(args.Len), args.Cols[0], func(words []int64, flat *batch.Vector) {
			for i := range words {
				words[i] = int64(batch.Bit(matcher.Match(flat.Bytes(i))))
			}
		})
		return inheritNulls(out, args), nil
	}
}

// choose stacks the two branches, and takes each row from one half or the other.
func (env Env) choose(out *batch.Vector) Kernel {
	both := batch.NewVector(out.Type, env.Mem)
	var rows []int32
	return func(args *batch.Batch) (*batch.Vector, error) {
		both.Reset()
		both.Append(args.Cols[2])
		both.Append(args.Cols[1])
		rows = mem.Resize(env.Mem, rows[:0], args.Len)
		for i, pass := range args.Cols[0].Words {
			rows[i] = int32(i + int(pass)*args.Len)
		}
		out.Take(both, rows)
		return out, nil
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
