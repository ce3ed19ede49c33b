package function

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

func init() {
	entryOf := func(t batch.Type) batch.Type { return batch.StructOf(t.Parts()...) }
	keyOf := func(t batch.Type) batch.Type { return t.Part(0) }
	valueOf := func(t batch.Type) batch.Type { return t.Part(1) }
	register(nestedGroup,
		onNested("map", "key, value, ...", 0, Any, bindMap, mapOfArgs).takingNull().alsoOnHive(),
		onNested("map_keys", "map", 1, 1, typedOnHive(bindMapListing(keyOf)), listMapParts(0)).takingNull().alsoOnHive(),
		onNested("map_values", "map", 1, 1, typedOnHive(bindMapListing(valueOf)), listMapParts(1)).takingNull().alsoOnHive(),
		onNested("map_entries", "map", 1, 1, bindMapListing(entryOf), mapEntries),
		onNested("map_from_arrays", "keys, values", 2, 2, bindMapFromArrays, mapFromArrays),
		onNested("map_from_entries", "array of structs", 1, 1, bindMapFromEntries, mapFromEntries),
		onNested("map_concat", "map, ...", 0, Any, bindMapConcat, concatMaps),
		onNested("map_contains_key", "map, key", 2, 2, bindMapContainsKey, mapContainsKey),
	)
}

// finishMap gives the keys and values that were built, if they make a map.
func (r *nestedRow) finishMap() error {
	r.pairs = appendElements(r.pairs[:0], r.Out.Type, r.buf)
	seen := elementSet{}
	for i := 0; i < len(r.pairs); i += 2 {
		key := r.pairs[i]
		if !key.isNull() && seen.add(key) {
			continue
		}
		label := key.value(r.Out.Type.Part(0)).Label()
		switch {
		case !r.env.Target.IsSpark():
			return fmt.Errorf("a map with a NULL or repeated key, here %s, is not modelled for Hive", label)
		case key.isNull():
			return r.env.Fail("NULL_MAP_KEY", "a map's key is NULL")
		}
		return r.env.Fail("DUPLICATED_MAP_KEY", "a map has the key %s twice", label)
	}
	return r.finish()
}

func checkedMapOf(key, value batch.Type) (batch.Type, error) {
	return batch.MapOf(key, value), checkComparable(key)
}

func bindMap(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	if len(args)%2 != 0 {
		return nil, result, errors.New("each key needs a value")
	}
	key, err := unifyEvery(s, args, 0, 2)
	if err != nil {
		return nil, result, err
	}
	if key.Nested() && !s.Target.IsSpark() {
		return nil, result, fmt.Errorf("in Hive a key cannot be %s", key)
	}
	value, err := unifyEvery(s, args, 1, 2)
	if err != nil {
		return nil, result, err
	}
	result, err = checkedMapOf(key, value)
	return args, result, err
}

func mapOfArgs(r *nestedRow) error {
	for i := range r.Args {
		r.add(r.asElement(i))
	}
	return r.finishMap()
}

func bindMapListing(elementOf func(batch.Type) batch.Type) binder {
	return func(_ expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		t, err := wantNested(args, 0, batch.Map)
		return args, batch.ArrayOf(elementOf(t)), err
	}
}

// listMapParts lists a map's keys (0) or its values (1). Hive lists none for a NULL map.
func listMapParts(first int) func(*nestedRow) error {
	return func(r *nestedRow) error {
		if r.IsNull(0) && r.env.Target.IsSpark() {
			return r.putNull()
		}
		parts := r.elements(0)
		for i := first; i < len(parts); i += 2 {
			r.add(parts[i])
		}
		return r.finish()
	}
}

func mapEntries(r *nestedRow) error {
	parts := r.elements(0)
	for i := 0; i < len(parts); i += 2 {
		r.addStruct(parts[i], parts[i+1])
	}
	return r.finish()
}

func bindMapFromArrays(_ expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	keys, keysErr := wantNested(args, 0, batch.Array)
	values, valuesErr := wantNested(args, 1, batch.Array)
	result, err = checkedMapOf(keys.Part(0), values.Part(0))
	return args, result, cmp.Or(keysErr, valuesErr, err)
}

func mapFromArrays(r *nestedRow) error {
	keys, values := r.elements(0), r.elements(1)
	if len(keys) != len(values) {
		return r.env.Fail("INVALID_PARAMETER_VALUE", "map_from_arrays was given %d keys and %d values", len(keys), len(values))
	}
	for i, key := range keys {
		r.add(key, values[i])
	}
	return r.finishMap()
}

func bindMapFromEntries(_ expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	t := args[0].Type()
	if t.Kind != batch.Array || t.Part(0).Kind != batch.Struct || len(t.Part(0).Parts()) != 2 {
		return nil, result, fmt.Errorf("the argument is %s, and must hold structs of two fields", t)
	}
	result, err = checkedMapOf(t.Part(0).Part(0), t.Part(0).Part(1))
	return args, result, err
}

func mapFromEntries(r *nestedRow) error {
	for _, entry := range r.elements(0) {
		if entry.isNull() {
			return r.putNull()
		}
		r.add(entry.inner())
	}
	return r.finishMap()
}

func bindMapConcat(s expr.Session, args []expr.Expr) (_ []expr.Expr, result batch.Type, err error) {
	if len(args) == 0 {
		return args, batch.MapOf(stringType, stringType), nil
	}
	for i := range args {
		if _, err := needNested(args, i, batch.Map); err != nil {
			return nil, result, err
		}
	}
	if result, err = unifyEvery(s, args, 0, 1); err != nil {
		return nil, result, err
	}
	return args, result, checkComparable(result.Part(0))
}

func concatMaps(r *nestedRow) error {
	for i := range r.Args {
		r.add(r.Bytes(i))
	}
	return r.finishMap()
}

func bindMapContainsKey(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if _, err := needNested(args, 0, batch.Map); err != nil {
		return nil, boolType, err
	}
	if args[1].Type().Kind == batch.Null {
		return nil, boolType, errUntypedNull
	}
	return args, boolType, meetKey(s, args, withDecimals)
}

func mapContainsKey(r *nestedRow) error { return r.putInt(batch.Bit(valueOfKey(r) != nil)) }
