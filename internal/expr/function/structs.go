package function

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(nestedGroup,
		onNested("named_struct", "name, value, ...", 0, Any, bindNamedStruct, namedStruct).takingNull().alsoOnHive(),
		Entry{Function: expr.Function{Name: "struct"}, Usage: "value, ...", Max: Any, Rewrite: rewriteStruct, OnHive: true},
	)
}

func bindNamedStruct(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	if len(args)%2 != 0 {
		return nil, result, errors.New("each name needs a value")
	}
	var fields []batch.Field
	for i := 0; i < len(args); i += 2 {
		name, err := foldName(s, args, i)
		if err != nil {
			return nil, result, err
		}
		if !s.Target.IsSpark() {
			name = strings.ToLower(name)
		}
		fields = append(fields, batch.Field{Name: name, Type: args[i+1].Type()})
	}
	return args, batch.StructOf(fields...), nil
}

func namedStruct(r *nestedRow) error {
	for i := 1; i < len(r.Args); i += 2 {
		r.add(r.asElement(i))
	}
	return r.finish()
}

func rewriteStruct(s expr.Session, args []expr.Expr) (expr.Expr, error) {
	var pairs []expr.Expr
	for i, arg := range args {
		name := ownName(arg)
		if name == "" || !s.Target.IsSpark() {
			name = fmt.Sprintf("col%d", i+1)
		}
		pairs = append(pairs, expr.Literal{Value: batch.Str(name)}, arg)
	}
	return Lookup("named_struct").Call(s, pairs...)
}

// ownName is the name of a column or of a struct's field. It is empty for anything else.
func ownName(e expr.Expr) string {
	if ref, ok := e.(expr.ColumnRef); ok {
		return ref.Field.Name
	}
	if call, ok := e.(expr.Call); ok && call.Func.Name == "." {
		return literalText(call.Args[1])
	}
	return ""
}
