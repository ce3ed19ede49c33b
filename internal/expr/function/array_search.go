package function

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

// These are the functions that compare an array's elements.
func init() {
	arraySort := onNested("array_sort", "array[, (left, right) -> order]", 1, 2, bindArraySort, sortNullsHigh)
	arraySort.withLambdas = newHigherOrder("array_sort", 1, bindSortBy, nestedKernel(prepareSortBy))
	arraySort.Caveat = "if the lambda is not a consistent order, the result may differ from Spark's"
	register(nestedGroup,
		onNested("array_contains", "array, value", 2, 2, bindArrayContains, arrayContains).takingNull().alsoOnHive(),
		onNested("array_position", "array, value", 2, 2, giving(longType, bindSought), arrayPosition),
		onNested("array_remove", "array, value", 2, 2, bindSought, removeElement),
		onNested("array_min", "array", 1, 1, bindArrayExtreme, extremeElement(-1)),
		onNested("array_max", "array", 1, 1, bindArrayExtreme, extremeElement(+1)),
		onNested("sort_array", "array[, ascending]", 1, 2, bindSortArray, sortNullsLow).alsoOnHive(),
		arraySort,
		onNested("array_distinct", "array", 1, 1, bindComparableArrays, unionOfArrays),
		onNested("array_union", "array, array", 2, 2, bindComparableArrays, unionOfArrays),
		onNested("array_intersect", "array, array", 2, 2, bindComparableArrays, keepByPresence(true)),
		onNested("array_except", "array, array", 2, 2, bindComparableArrays, keepByPresence(false)),
		onNested("arrays_overlap", "array, array", 2, 2, giving(boolType, bindComparableArrays), arraysOverlap),
	)
}

// giving is a Bind with another result type.
func giving(result batch.Type, bind binder) binder {
	return func(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
		args, _, err := bind(s, args)
		return args, result, err
	}
}

var errUntypedNull = errors.New("the value that is sought cannot be a bare NULL")

func bindArrayContains(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	array, sought := args[0].Type(), args[1].Type()
	if sought.Kind == batch.Null {
		return nil, boolType, errUntypedNull
	}
	if !s.Target.IsSpark() && array != batch.ArrayOf(sought) {
		return nil, boolType, fmt.Errorf("in Hive the value must have the elements' type, and they are %s and %s", array, sought)
	}
	t, err := meetElement(s, args, withDecimals)
	if err != nil {
		return nil, boolType, err
	}
	return args, boolType, checkComparable(t)
}

func arrayContains(r *nestedRow) error {
	unknown := r.IsNull(0) || r.IsNull(1)
	if !unknown && findElement(r) >= 0 {
		return r.putInt(1)
	}
	if r.env.Target.IsSpark() && (unknown || slices.ContainsFunc(r.lists[0], element.isNull)) {
		return r.putNull()
	}
	return r.putInt(0)
}

// findElement is where the second argument first stands in the first, from 0, or -1.
func findElement(r *nestedRow) int { return slices.IndexFunc(r.elements(0), r.asElement(1).equal) }

func bindSought(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	t, err := meetElement(s, args, tightly)
	if err != nil {
		return nil, t, err
	}
	return args, t, checkComparable(t)
}

func arrayPosition(r *nestedRow) error { return r.putInt(findElement(r) + 1) }

func removeElement(r *nestedRow) error {
	return r.finish(slices.DeleteFunc(r.elements(0), r.asElement(1).equal)...)
}

// bindComparableArrays brings one or two arrays to one type.
func bindComparableArrays(s expr.Session, args []expr.Expr) (_ []expr.Expr, common batch.Type, err error) {
	check := needNested
	if len(args) == 1 && s.Target.IsSpark() {
		check = wantNested
	}
	for i := range args {
		t, err := check(args, i, batch.Array)
		if err != nil {
			return nil, common, err
		}
		if common, err = tightly.meet(common, t); err != nil {
			return nil, common, err
		}
	}
	if err := checkComparable(common); err != nil {
		return nil, common, err
	}
	return args, common, castArgs(s, args, slices.Repeat([]batch.Type{common}, len(args))...)
}

func bindArrayExtreme(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	args, t, err := bindComparableArrays(s, args)
	if err != nil {
		return nil, t, err
	}
	return args, t.Part(0), nil
}

func extremeElement(sign int) func(*nestedRow) error {
	return func(r *nestedRow) error {
		var best element
		for _, e := range r.elements(0) {
			if !e.isNull() && (best == nil || e.compare(best) == sign) {
				best = e
			}
		}
		return r.give(best)
	}
}

func bindSortArray(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	_, t, err := bindComparableArrays(s, args[:1])
	if err != nil || len(args) == 1 {
		return args, t, err
	}
	if !s.Target.IsSpark() {
		return nil, t, errors.New("in Hive it takes only the array")
	}
	if _, constant, _ := s.Constant(args[1]); !constant || args[1].Type().Kind > batch.Bool {
		return nil, t, errors.New("argument 2 must be a constant, true or false")
	}
	return takes(t, t, boolType)(s, args)
}

func sortNullsLow(r *nestedRow) error {
	list := r.elements(0)
	slices.SortFunc(list, element.compare)
	if len(r.Args) > 1 && r.Int(1) == 0 {
		slices.Reverse(list)
	}
	return r.finish(list...)
}

func bindArraySort(s expr.Session, args []expr.Expr) ([]expr.Expr, batch.Type, error) {
	if len(args) > 1 {
		return needsLambda(s, args)
	}
	if t, err := needNested(args, 0, batch.Array); err != nil {
		return nil, t, err
	}
	return bindComparableArrays(s, args)
}

func sortNullsHigh(r *nestedRow) error {
	list := r.elements(0)
	all := len(list)
	list = slices.DeleteFunc(list, element.isNull)
	slices.SortFunc(list, element.compare)
	r.add(list...)
	return r.finish(bytes.Repeat(nullElement, all-len(list)))
}

func unionOfArrays(r *nestedRow) error {
	seen := elementSet{}
	for arg := range r.Args {
		for _, e := range r.elements(arg) {
			if seen.add(e) {
				r.add(e)
			}
		}
	}
	return r.finish()
}

// keepByPresence keeps the first array's distinct elements that are, or are not, in the second.
func keepByPresence(present bool) func(*nestedRow) error {
	return func(r *nestedRow) error {
		other, seen := setOfElements(r.elements(1)), elementSet{}
		for _, e := range r.elements(0) {
			if other[string(e)] == present && seen.add(e) {
				r.add(e)
			}
		}
		return r.finish()
	}
}

func arraysOverlap(r *nestedRow) error {
	list, other := r.elements(0), setOfElements(r.elements(1))
	unknown := other[string(nullElement)]
	for _, e := range list {
		if e.isNull() {
			unknown = true
		} else if other[string(e)] {
			return r.putInt(1)
		}
	}
	if unknown && len(list) > 0 && len(other) > 0 {
		return r.putNull()
	}
	return r.putInt(0)
}

type elementSet map[string]bool

func setOfElements(list []element) elementSet {
	set := make(elementSet, len(list))
	for _, e := range list {
		set.add(e)
	}
	return set
}

// add reports whether e is new.
func (s elementSet) add(e element) bool {
	if s[string(e)] {
		return false
	}
	s[string(e)] = true
	return true
}
