package function

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/text"
)

func init() {
	subscript := nestedKernel(prepareSubscript)
	register(nestedGroup,
		Entry{
			Function: expr.Function{Name: "[]", Bind: byEngine(bindSubscript, bindHiveIndex), Kernel: subscript},
			Usage:    "array or map, index or key", Min: 2, Max: 2, OnHive: true,
		},
		Entry{
			Function: expr.Function{Name: ".", Bind: byEngine(bindSubscript, bindHiveField), Kernel: subscript},
			Usage:    "struct, field", Min: 2, Max: 2, OnHive: true,
		},
		onNested("get", "array, index", 2, 2, bindGet, itemFromZero(false)),
		onNested("element_at", "array or map, position or key", 2, 2, bindElementAt, elementAt(true)),
		onNested("try_element_at", "array or map, position or key", 2, 2, bindElementAt, elementAt(false)),
	)
}

// bindSubscript types x[y] and x.y, which Spark does not tell apart.
func bindSubscript(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t, index := args[0].Type(), args[1].Type()
	_, isLiteral := args[1].(expr.Literal)
	named := isLiteral && index.Kind == batch.String
	switch {
	case t.Kind == batch.Struct && named:
		i, err := fieldPosition(t, literalText(args[1]))
		if err != nil {
			return nil, result, err
		}
		return args, t.Part(i), nil
	case t.Kind == batch.Array && t.Part(0).Kind == batch.Struct && named:
		i, err := fieldPosition(t.Part(0), literalText(args[1]))
		if err != nil {
			return nil, result, err
		}
		return args, batch.ArrayOf(t.Part(0).Part(i)), nil
	case t.Kind == batch.Array && index.Kind == batch.Null:
		return []expr.Expr{args[0], s.Fold(expr.As(args[1], intType))}, t.Part(0), nil
	case t.Kind == batch.Array && index.Integer():
		return args, t.Part(0), nil
	case t.Kind == batch.Map:
		if err := checkComparable(t.Part(0)); err != nil {
			return nil, result, err
		}
		args[1], err = s.Implicit(args[1], t.Part(0))
		return args, t.Part(1), err
	}
	return nil, result, fmt.Errorf("a value of type %s has no part %s", t, expr.String(args[1]))
}

// bindHiveIndex takes an index or a key that needs at most widening.
func bindHiveIndex(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t, index, want := args[0].Type(), args[1].Type(), intType
	if t.Kind == batch.Map {
		want = t.Part(0)
	}
	if index != want && !narrower(index, want) && (!isString(index) || want != stringType) {
		return nil, t, fmt.Errorf("looking in %s by %s is not modelled for Hive; cast it to %s", t, index, want)
	}
	return bindSubscript(s, args)
}

func bindHiveField(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if t := args[0].Type(); t.Kind == batch.Map {
		return nil, t, fmt.Errorf("in Hive a map's key is written [%s]", expr.String(args[1]))
	}
	return bindSubscript(s, args)
}

// fieldPosition finds a struct's field by its name, in any case.
func fieldPosition(t batch.Type, name string) (int, error) {
	found := -1
	for i, field := range t.Parts() {
		if !strings.EqualFold(field.Name, name) {
			continue
		}
		if found >= 0 {
			return 0, fmt.Errorf("%s has more than one field named %s", t, name)
		}
		found = i
	}
	if found < 0 {
		return 0, text.Unknown("field", name, batch.Names(t.Parts()))
	}
	return found, nil
}

func prepareSubscript(env expr.Env, call expr.Call) func(*nestedRow) error {
	t := call.Args[0].Type()
	switch {
	case t.Kind == batch.Map:
		return func(r *nestedRow) error { return r.give(valueOfKey(r)) }
	case call.Args[1].Type().Integer():
		return itemFromZero(env.Target.ANSI())
	case t.Kind == batch.Struct:
		field, _ := fieldPosition(t, literalText(call.Args[1])) // Bind has found it.
		return func(r *nestedRow) error { return r.give(nthElement(t, r.Bytes(0), int64(field))) }
	}
	field, _ := fieldPosition(t.Part(0), literalText(call.Args[1])) // Bind has found it.
	return func(r *nestedRow) error {
		for _, e := range r.elements(0) {
			if !e.isNull() {
				e = nthElement(t.Part(0), e.inner(), int64(field))
			}
			r.add(e)
		}
		return r.finish()
	}
}

// valueOfKey looks up the second argument in the first, a map. It is nil if the key is not there.
func valueOfKey(r *nestedRow) element {
	parts, key := r.elements(0), r.asElement(1)
	for i := 0; i < len(parts); i += 2 {
		if key.equal(parts[i]) {
			return parts[i+1]
		}
	}
	return nil
}

func itemFromZero(strict bool) func(*nestedRow) error {
	return func(r *nestedRow) error {
		index := int64(int32(r.Int(1))) // The engines keep the low half of a bigint.
		e := nthElement(r.Args[0].Type, r.Bytes(0), index)
		if e == nil && strict {
			return r.env.FailANSI("INVALID_ARRAY_INDEX", "index %d is outside an array of %d elements", index, len(r.elements(0)))
		}
		return r.give(e)
	}
}

func bindGet(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t, err := needNested(args, 0, batch.Array)
	if err != nil {
		return nil, result, err
	}
	return takes(t.Part(0), t, intType)(s, args)
}

func bindElementAt(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t, index := args[0].Type(), args[1].Type()
	switch {
	case t.Kind == batch.Array && index.Integer() && index != longType:
		return takes(t.Part(0), t, intType)(s, args)
	case t.Kind == batch.Map:
		return args, t.Part(1), meetKey(s, args, tightly)
	}
	return nil, result, fmt.Errorf("it takes an array and an int, or a map and a key, not %s and %s", t, index)
}

// meetKey brings a map's keys and the key that is sought to one type.
func meetKey(s expr.Session, args []expr.Expr, w widening) error {
	t := args[0].Type()
	key, err := w.meet(t.Part(0), args[1].Type())
	if err != nil {
		return err
	}
	if err := checkComparable(key); err != nil {
		return err
	}
	return castArgs(s, args, batch.MapOf(key, t.Part(1)), key)
}

func elementAt(strict bool) func(*nestedRow) error {
	return func(r *nestedRow) error {
		if r.Args[0].Type.Kind == batch.Map {
			return r.give(valueOfKey(r))
		}
		list, position := r.elements(0), int(r.Int(1))
		switch {
		case position == 0:
			return r.env.Fail("INVALID_INDEX_OF_ZERO", "element_at counts positions from 1 or from -1, and was given 0")
		case position > 0 && position <= len(list):
			return r.give(list[position-1])
		case position < 0 && -position <= len(list):
			return r.give(list[len(list)+position])
		case strict && r.env.Target.ANSI():
			return r.env.FailANSI("INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "position %d is not among %d elements", position, len(list))
		}
		return r.putNull()
	}
}
