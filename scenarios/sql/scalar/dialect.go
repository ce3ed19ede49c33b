package scalar

import (
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

// onlyInSpark names the construct at a node if Hive's grammar does not have it.
func onlyInSpark(n syntax.Expr) string {
	switch n := n.(type) {
	case *syntax.Cast:
		if n.Try {
			return "TRY_CAST"
		}
		constant, ok := n.Arg.(*syntax.Literal)
		typedNull := ok && constant.Kind == syntax.NullLiteral // This is how plans print one, whatever their target.
		if !typedNull && (n.To.Nested() || n.To.Interval() || n.To.Kind == batch.TimestampNTZ) {
			return "a cast to " + n.To.String()
		}
	case *syntax.Typed:
		if n.Type == batch.TimestampNTZ {
			return "TIMESTAMP_NTZ"
		}
	case *syntax.Literal:
		if n.Kind == syntax.BinaryLiteral || n.Kind == syntax.NumberLiteral && strings.ContainsAny(n.Text, "fF") {
			return "this kind of constant"
		}
	case *syntax.Interval:
		if part := n.Parts[0]; len(n.Parts) > 1 || !hiveIntervals[strings.TrimSpace(part.From+" "+part.To)] {
			return "this kind of interval"
		}
	case *syntax.Is:
		if n.What != "NULL" {
			return "IS " + n.What
		}
	case *syntax.Binary:
		if shifts[n.Op] != "" {
			return n.Op
		}
	default:
	}
	return ""
}

var hiveIntervals = map[string]bool{
	"year": true, "month": true, "day": true, "hour": true, "minute": true, "second": true, "year month": true, "day second": true,
}
