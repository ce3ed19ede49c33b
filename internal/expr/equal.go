package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// Equal reports whether two expressions are the same tree. Nil is equal only to nil.
func Equal(a, b Expr) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return labelOf(a) == labelOf(b) && slices.EqualFunc(a.operands(), b.operands(), Equal)
}

// Key is a text that two expressions share only if they are Equal, for use in maps.
func Key(e Expr) string {
	var key strings.Builder
	writeKey(&key, e)
	return key.String()
}

func writeKey(key *strings.Builder, e Expr) {
	if e == nil {
		return
	}
	l := labelOf(e)
	fmt.Fprintf(key, "%s %q %q %d %t(", l.node, l.text, l.of, l.number, l.flag)
	for _, operand := range e.operands() {
		writeKey(key, operand)
	}
	key.WriteByte(')')
}

// A label is all that a node holds besides its operands.
type label struct {
	node, text string
	of         batch.Type
	number     int64
	flag       bool
}

func labelOf(e Expr) label {
	switch e := e.(type) {
	case ColumnRef:
		return label{node: "column", text: e.Field.Name, of: e.Field.Type, number: int64(e.Field.ID)}
	case Literal:
		return label{"literal", e.Value.Bytes, e.Value.Type, e.Value.Word, e.Value.Null}
	case Cast:
		return label{node: "cast", of: e.To, number: int64(e.Length), flag: e.Try}
	case Compare:
		return label{node: e.Op}
	case Arith:
		return label{node: e.Op, of: e.Type(), flag: e.Try}
	case Logic:
		return label{node: e.Op}
	case Not:
		return label{node: "not"}
	case IsNull:
		return label{node: "is null"}
	case In:
		return label{node: "in", text: valuesKey(slices.Concat(e.Keys...))}
	case Like:
		return label{node: "like", number: int64(e.Escape), flag: e.IgnoreCase}
	case If:
		return label{node: "if"}
	case Bucket:
		return label{node: "bucket", number: int64(e.N)}
	case Random:
		return label{node: "random"}
	case Band:
		return label{node: "band", text: valuesKey(e.Bounds)}
	case Call:
		return label{node: "call", text: e.Func.Name + lambdasKey(e.Lambdas), of: e.Result}
	case Unknown:
		return label{node: "unknown", text: e.Name + e.Form}
	case Macro:
		return label{node: "macro", text: e.Name + Key(Random{Refs(e.Params)}) + Key(e.Body)}
	}
	panic(fmt.Sprintf("expr: unknown expression %T", e))
}

func valuesKey(values []batch.Value) string {
	var key []byte
	for _, x := range values {
		key = batch.AppendElement(key, x)
	}
	return string(key)
}
