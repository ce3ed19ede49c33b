package function

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	register(nestedGroup,
		onNested("array", "value, ...", 0, Any, bindArray, arrayOfArgs).takingNull().alsoOnHive(),
		onNested("size", "array or map", 1, 1, bindSize, collectionSize).takingNull().alsoOnHive(),
		onNested("cardinality", "array or map", 1, 1, bindSize, collectionSize).takingNull(),
		onNested("array_size", "array", 1, 1, bindArraySize, collectionSize),
		onNested("slice", "array, start, length", 3, 3, bindSameArray(intType), sliceArray),
		onNested("array_compact", "array", 1, 1, bindSameArray(), compactArray),
		onNested("array_append", "array, value", 2, 2, bindInsert, insertAt(false)).takingNull(),
		onNested("array_prepend", "array, value", 2, 2, bindInsert, insertAt(true)).takingNull(),
		onNested("array_repeat", "value, count", 2, 2, bindArrayRepeat, repeatElement).takingNull(),
		onNested("array_join", "array, separator[, text for NULL]", 2, 3, bindArrayJoin, joinArray),
		onNested("flatten", "array of arrays", 1, 1, bindFlatten, flattenArrays),
		onNested("arrays_zip", "array, ...", 0, Any, bindArraysZip, zipArrays),
	)
}

func bindArray(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t, err := unifyEvery(s, args, 0, 1)
	return args, batch.ArrayOf(t), err
}

// unifyEvery casts the arguments at first, first+step and so on to their common type.
func unifyEvery(s expr.Session, args []expr.Expr, first, step int) (common batch.Type, err error) {
	var types []batch.Type
	for i := first; i < len(args); i += step {
		types = append(types, args[i].Type())
	}
	if common, err = s.Common(types...); err != nil {
		return common, err
	}
	if !s.Target.IsSpark() {
		if common, err = hiveElementType(common, types); err != nil {
			return common, err
		}
	}
	for i := first; i < len(args); i += step {
		if args[i], err = s.Cast(args[i], common, false); err != nil {
			return common, err
		}
	}
	return common, nil
}

// hiveElementType refuses any mixture but numbers and strings. With only NULLs to go by, Hive takes strings.
func hiveElementType(common batch.Type, types []batch.Type) (batch.Type, error) {
	for _, t := range types {
		if t != common && t.Kind != batch.Null && !t.Numeric() && !isString(t) {
			return common, fmt.Errorf("mixing %s with %s is not modelled for Hive; cast it", t, common)
		}
	}
	if common.Kind == batch.Null {
		return stringType, nil
	}
	return common, nil
}

func arrayOfArgs(r *nestedRow) error {
	for i := range r.Args {
		r.add(r.asElement(i))
	}
	return r.finish()
}

func bindSize(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if args[0].Type().Kind == batch.Map {
		return args, intType, nil
	}
	return bindArraySize(s, args)
}

func bindArraySize(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	_, err := wantNested(args, 0, batch.Array)
	return args, intType, err
}

func collectionSize(r *nestedRow) error {
	switch {
	case r.IsNull(0) && r.env.Target.ANSI():
		return r.putNull()
	case r.IsNull(0):
		return r.putInt(-1)
	}
	return r.putInt(len(r.elements(0)) / len(r.Args[0].Type.Parts()))
}

// bindSameArray is the Bind of a function whose result has the type of its first argument, an array.
func bindSameArray(rest ...batch.Type) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		t, err := wantNested(args, 0, batch.Array)
		if err != nil {
			return nil, t, err
		}
		return takes(t, append([]batch.Type{t}, rest...)...)(s, args)
	}
}

func sliceArray(r *nestedRow) error {
	list, start, length := r.elements(0), int(r.Int(1)), int(r.Int(2))
	switch {
	case start == 0:
		return r.env.Fail("INVALID_PARAMETER_VALUE", "slice counts positions from 1 or from -1, and was given 0")
	case length < 0:
		return r.env.Fail("INVALID_PARAMETER_VALUE", "slice was given the negative length %d", length)
	case start < 0:
		start += len(list)
	default:
		start--
	}
	if start < 0 || start >= len(list) {
		return r.finish()
	}
	return r.finish(list[start:min(start+length, len(list))]...)
}

func compactArray(r *nestedRow) error {
	return r.finish(slices.DeleteFunc(r.elements(0), element.isNull)...)
}

// meetElement brings an array's elements and one more value to one type, and returns the array's new type.
func meetElement(s expr.Session, args []expr.Expr, w widening) (batch.Type, error) {
	t, err := needNested(args, 0, batch.Array)
	if err != nil {
		return t, err
	}
	common, err := w.meet(t.Part(0), args[1].Type())
	if err != nil {
		return t, err
	}
	return batch.ArrayOf(common), castArgs(s, args, batch.ArrayOf(common), common)
}

func bindInsert(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t, err := meetElement(s, args, tightly)
	return args, t, err
}

func insertAt(front bool) func(*nestedRow) error {
	return func(r *nestedRow) error {
		switch {
		case r.IsNull(0):
			return r.putNull()
		case front:
			return r.finish(r.asElement(1), r.Bytes(0))
		}
		return r.finish(r.Bytes(0), r.asElement(1))
	}
}

func bindArrayJoin(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if _, _, err := exactly(stringType, args[0].Type(), stringType, stringType)(s, args); err != nil {
		return nil, stringType, err
	}
	return takes(stringType, stringArrayType, stringType)(s, args)
}

func bindArrayRepeat(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := args[0].Type()
	if count := args[1].Type(); narrower(count, intType) {
		return nil, t, fmt.Errorf("argument 2 is %s, and must be int", count)
	}
	return exactly(batch.ArrayOf(t), t, intType)(s, args)
}

func repeatElement(r *nestedRow) error {
	if r.IsNull(1) {
		return r.putNull()
	}
	e, count := r.asElement(0), max(int(r.Int(1)), 0)
	if count > maxMadeElements {
		return r.tooManyElements()
	}
	if err := r.room(count * len(e)); err != nil {
		return err
	}
	return r.finish(bytes.Repeat(e, count))
}

func joinArray(r *nestedRow) error {
	words := r.decoded(0)
	first := true
	for i := range words.Len() {
		word := words.Bytes(i)
		if words.IsNull(i) {
			if len(r.Args) < 3 {
				continue
			}
			word = r.Bytes(2)
		}
		if !first {
			r.add(r.Bytes(1))
		}
		r.add(word)
		if err := r.room(len(r.buf)); err != nil {
			return err
		}
		first = false
	}
	return r.finish()
}

func bindFlatten(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t := args[0].Type()
	if t.Kind != batch.Array || t.Part(0).Kind != batch.Array {
		return nil, t, fmt.Errorf("the argument is %s, and must be an array of arrays", t)
	}
	return args, t.Part(0), nil
}

func flattenArrays(r *nestedRow) error {
	for _, e := range r.elements(0) {
		if e.isNull() {
			return r.putNull()
		}
		r.add(e.inner())
	}
	return r.finish()
}

func bindArraysZip(_ expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	fields := make([]batch.Field, len(args))
	for i, arg := range args {
		t, err := wantNested(args, i, batch.Array)
		if err != nil {
			return nil, result, err
		}
		fields[i] = batch.Field{Name: ownName(arg), Type: t.Part(0)}
		if fields[i].Name == "" {
			fields[i].Name = strconv.Itoa(i)
		}
	}
	return args, batch.ArrayOf(batch.StructOf(fields...)), nil
}

func zipArrays(r *nestedRow) error {
	longest := 0
	for arg := range r.Args {
		longest = max(longest, len(r.elements(arg)))
	}
	fields := make([]element, len(r.Args))
	for i := range longest {
		for arg, list := range r.lists {
			fields[arg] = elementOrNull(list, i)
		}
		r.addStruct(fields...)
	}
	return r.finish()
}

func elementOrNull(list []element, i int) element {
	if i < len(list) {
		return list[i]
	}
	return nullElement
}
