package expr

import (
	"fmt"
	"math"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/mem"
)

// An operation works on words, and reports whether the result fits.
type operation func(a, b int64) (int64, bool)

var intOperations = map[string]operation{
	"+": func(a, b int64) (int64, bool) { return a + b, (a+b > a) == (b > 0) },
	"-": func(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) },
	"*": func(a, b int64) (int64, bool) {
		return a * b, a == 0 || a*b/a == b && (a != -1 || b != math.MinInt64)
	},
	"%":   func(a, b int64) (int64, bool) { return a % b, true },
	"DIV": func(a, b int64) (int64, bool) { return a / b, a != math.MinInt64 || b != -1 },
}

var floatOperations = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": math.Mod,
}

// arith follows the target: under ANSI rules an overflow or a zero divisor fails the query.
// Otherwise the first wraps and the second gives NULL.
func (env Env) arith(op string, out *batch.Vector) Kernel {
	apply, divides := intOperations[op], op == "/" || op == "%" || op == "DIV"
	if out.Type.Float() {
		float := floatOperations[op]
		apply = func(a, b int64) (int64, bool) {
			return batch.FloatWord(float(batch.WordFloat(a), batch.WordFloat(b))), true
		}
	}
	return func(args *batch.Batch) (*batch.Vector, error) {
		words, left, right := out.SetWords(args.Len), args.Cols[0], args.Cols[1]
		for i := range words {
			fits := false
			if divides && right.Words[i] == 0 {
				out.Valid = mem.Extend(env.Mem, out.Valid, args.Len, 1)
				words[i], out.Valid[i] = 0, 0
			} else {
				words[i], fits = apply(left.Words[i], right.Words[i])
			}
			if !fits && env.Target.ANSI() && !left.IsNull(i) && !right.IsNull(i) {
				return nil, fmt.Errorf("with ANSI mode on, Spark fails this query at %s %s %s", left.Value(i), op, right.Value(i))
			}
		}
		return inheritNulls(out, args), nil
	}
}
