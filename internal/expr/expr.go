// Package expr holds typed SQL expressions as plain data, builds them by the target's rules and evaluates them on batches.
package expr

import (
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
)

// An Expr is one of the types in this file. Every cast is explicit: the operands of a comparison have one type.
//
//sumtype:decl
type Expr interface {
	Type() batch.Type
	operands() []Expr
}

type (
	// ColumnRef reads an input column.
	ColumnRef struct{ Field batch.Field }
	// Literal is a constant.
	Literal struct{ Value batch.Value }
	// Cast converts by the target's rules. With Try, a value that fails is NULL even under ANSI rules.
	Cast struct {
		Arg    Expr
		To     batch.Type
		Try    bool
		Length int // if it is not 0, the most characters that a char or a varchar keeps
	}
	// Compare is one of = <> < <= > >= <=>.
	Compare struct {
		Op          string
		Left, Right Expr
	}
	// Arith is one of + - * / % DIV & | ^. With Try, a result that ANSI rules refuse is NULL.
	// Numbers other than decimals have one type, which is that of the result.
	Arith struct {
		Op          string
		Left, Right Expr
		Result      batch.Type // may be left out if it is the left operand's
		Try         bool
	}
	// Logic is AND or OR, in three-valued logic.
	Logic struct {
		Op   string
		Args []Expr
	}
	// Not negates.
	Not struct{ Arg Expr }
	// IsNull tests for NULL.
	IsNull struct{ Arg Expr }
	// In tests whether the arguments equal one of the keys, which hold no NULL. It is NULL if any argument is.
	In struct {
		Args []Expr
		Keys []batch.Tuple
	}
	// Like matches a pattern of % and _.
	Like struct {
		Arg, Pattern Expr
		Escape       rune
		IgnoreCase   bool
	}
	// If is Then where Cond is true, and Else where it is false or NULL.
	If struct{ Cond, Then, Else Expr }
	// Bucket is pmod(hash(args), n), with the target's hash function.
	Bucket struct {
		Args []Expr
		N    int
	}
	// Random is an int from 0 that looks random and depends on the arguments alone.
	Random struct{ Args []Expr }
	// Band is how many of the ascending bounds are at or below the argument. It is 0 for NULL.
	Band struct {
		Arg    Expr
		Bounds []batch.Value
	}
	// Call is a scalar function.
	Call struct {
		Func   *Function
		Args   []Expr
		Result batch.Type
		// Lambdas are the last arguments of a function such as transform. The columns that they read end Args.
		Lambdas []Lambda
	}
	// Unknown is a function that skewscope cannot compute, or any operation on its result. Its type is Opaque.
	Unknown struct {
		Name string // of a function
		Args []Expr
		Form string // how an operator is written, with %s for each operand
	}
	// Macro is a named expression. Body reads only Params, which take the values of Args.
	Macro struct {
		Name   string
		Params []batch.Field
		Body   Expr
		Args   []Expr
	}
)

// Ref reads the given column.
func Ref(f batch.Field) Expr { return ColumnRef{f} }

// Refs is Ref for several columns.
func Refs(fields []batch.Field) []Expr {
	refs := make([]Expr, len(fields))
	for i, f := range fields {
		refs[i] = Ref(f)
	}
	return refs
}

// Int is an int constant.
func Int(n int) Expr { return Literal{batch.Int(batch.Int32, int64(n))} }

// Bool is TRUE or FALSE.
func Bool(b bool) Expr { return Literal{batch.Int(batch.Bool, int64(batch.Bit(b)))} }

// Null is a NULL of type t.
func Null(t batch.Type) Expr { return Literal{batch.NullOf(t)} }

// Named makes e a macro whose parameters are the columns that it reads.
func Named(name string, e Expr) Expr { return Macro{name, Columns(e), e, Refs(Columns(e))} }

// As casts e, unless it has the type already.
func As(e Expr, t batch.Type) Expr {
	if e.Type() == t {
		return e
	}
	return Cast{Arg: e, To: t}
}

// And joins the conditions that are not nil. It is nil if there are none.
func And(conds ...Expr) Expr { return logic("AND", conds) }

// Or joins the conditions that are not nil. It is nil if there are none.
func Or(conds ...Expr) Expr { return logic("OR", conds) }

func logic(op string, conds []Expr) Expr {
	switch conds = slices.DeleteFunc(slices.Clone(conds), func(e Expr) bool { return e == nil }); len(conds) {
	case 0:
		return nil
	case 1:
		return conds[0]
	}
	return Logic{op, conds}
}

// AnyNull is true where any of the arguments is NULL.
func AnyNull(args []Expr) Expr {
	tests := make([]Expr, len(args))
	for i, arg := range args {
		tests[i] = IsNull{arg}
	}
	return Or(tests...)
}

// Types lists the expressions' types.
func Types(exprs []Expr) []batch.Type {
	types := make([]batch.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

// Columns lists the columns that the expressions read, once each. Nil expressions read none.
func Columns(exprs ...Expr) []batch.Field {
	var fields []batch.Field
	seen := map[batch.Field]bool{}
	var walk func(Expr)
	walk = func(e Expr) {
		if ref, ok := e.(ColumnRef); ok && !seen[ref.Field] {
			seen[ref.Field] = true
			fields = append(fields, ref.Field)
		}
		for _, operand := range e.operands() {
			walk(operand)
		}
	}
	for _, e := range exprs {
		if e != nil {
			walk(e)
		}
	}
	return fields
}
