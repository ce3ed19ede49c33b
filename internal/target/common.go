package target

import (
	"fmt"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

func byKind(a, b batch.Type) (low, high batch.Type) {
	if a.Kind > b.Kind {
		return b, a
	}
	return a, b
}

// CommonType is the type that both sides of a = b are cast to.
func (t Target) CommonType(a, b batch.Type) (batch.Type, error) {
	low, high := byKind(a, b)
	switch {
	case low.Numeric() && high.Text():
		return t.stringAndNumber(low), nil
	case high.Text() && (dated(low) || low.Kind == batch.Time || low.Kind == batch.Bool && t.IsSpark()):
		return low, nil
	case low.Kind == batch.Struct && SameStructure(a, b):
		return a, nil
	}
	common, ok := t.meet(a, b, t.tightest)
	if low.Numeric() && high.Numeric() {
		common, ok = t.CommonNumber(low, high), true
	}
	if !ok {
		return common, fmt.Errorf("%s cannot compare %s with %s", t.Engine(), a, b)
	}
	return common, nil
}

// SameStructure reports whether two types differ only in the names of their fields.
func SameStructure(a, b batch.Type) bool {
	if !a.Nested() || a.Kind != b.Kind || len(a.Parts()) != len(b.Parts()) {
		return a == b
	}
	for i := range a.Parts() {
		if !SameStructure(a.Part(i), b.Part(i)) {
			return false
		}
	}
	return true
}

// WiderType is the type in which two values meet in CASE, IN, an array or a union.
func (t Target) WiderType(a, b batch.Type) (batch.Type, error) {
	common, ok := t.meet(a, b, t.wider)
	if !ok {
		return common, fmt.Errorf("%s has no type for both %s and %s; cast one of them", t.Engine(), a, b)
	}
	return common, nil
}

// meet applies a rule for single values to two types, part by part if they are nested.
func (t Target) meet(a, b batch.Type, rule func(low, high batch.Type) (batch.Type, bool)) (batch.Type, bool) {
	low, high := byKind(a, b)
	switch {
	case a == b, low.Kind == batch.Null:
		return high, true
	case !high.Nested():
		return rule(low, high)
	case a.Kind != b.Kind || len(a.Parts()) != len(b.Parts()) || !t.IsSpark():
		return a, false
	}
	parts := make([]batch.Field, len(a.Parts()))
	for i, part := range a.Parts() {
		common, ok := t.meet(part.Type, b.Part(i), rule)
		if !ok || !strings.EqualFold(part.Name, b.Parts()[i].Name) {
			return a, false
		}
		parts[i] = batch.Field{Name: part.Name, Type: common}
	}
	switch a.Kind {
	case batch.Array:
		return batch.ArrayOf(parts[0].Type), true
	case batch.Map:
		key := parts[0].Type
		return batch.MapOf(key, parts[1].Type), !mayBecomeNull(a.Part(0), key) && !mayBecomeNull(b.Part(0), key)
	default:
		return batch.StructOf(parts...), true
	}
}

// tightest joins types of one family. Of decimals, it takes only one that holds all of an integer type.
func (t Target) tightest(low, high batch.Type) (batch.Type, bool) {
	switch {
	case low.Text() && high.Kind <= batch.UUID: // A literal takes the column's collation.
		return batch.Type{Kind: batch.String, Collation: low.Collation | high.Collation}, low.Collation == 0 || high.Collation == 0
	case low.Numeric() && high.Kind == batch.Decimal:
		return high, low.Integer() && sparkWiderDecimal(low, high) == high
	case low.Numeric() && high.Numeric():
		return t.CommonNumber(low, high), true
	case dated(low) && dated(high):
		return batch.Wider(low, high), true
	}
	return batch.IntervalType(min(low.From, high.From), max(low.To, high.To)), low.Interval() && low.Kind == high.Kind
}

func (t Target) wider(low, high batch.Type) (batch.Type, bool) {
	switch {
	case low.Numeric() && high.Numeric():
		return t.CommonNumber(low, high), true
	case isString(low) && high.Kind == batch.Binary:
		return high, t.ANSI()
	case dated(low) && dated(high) && !t.IsSpark():
		return high, false
	case low.Text() || !isString(high):
		return t.tightest(low, high)
	case t.ANSI() && low.Numeric():
		return t.stringAndNumber(low), true
	case t.ANSI():
		return low, !low.Interval()
	}
	return high, low.Kind != batch.Bool && (t.IsSpark() || low.Numeric() && high.Kind == batch.String)
}

// CommonNumber is the type in which two numeric types meet.
func (t Target) CommonNumber(a, b batch.Type) batch.Type {
	low, high := byKind(a, b)
	switch {
	case low.Integer() && high.Kind == batch.Float32 && !t.ANSI():
		return high
	case low.Kind == batch.Float32 && high.Kind == batch.Decimal && !t.IsSpark():
		return low
	case high.Kind == batch.Decimal && !low.Float() && t.IsSpark():
		return sparkWiderDecimal(low, high)
	}
	return batch.Wider(low, high)
}

// AsDecimal is the decimal type that the target gives an integer or a decimal beside a decimal.
func (t Target) AsDecimal(number batch.Type) batch.Type {
	if number.Kind == batch.Int64 && t.IsSpark() {
		return batch.DecimalType(20, 0)
	}
	return number.AsDecimal()
}

// sparkWiderDecimal gives up fraction digits when there is no room for all, as Spark has done since 4.0.
func sparkWiderDecimal(a, b batch.Type) batch.Type {
	a = Spark.AsDecimal(a)
	whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
	scale := min(max(a.Scale, b.Scale), batch.MaxPrecision-whole)
	return batch.DecimalType(whole+scale, scale)
}

func (t Target) stringAndNumber(number batch.Type) batch.Type {
	switch {
	case t == Spark && number.Integer():
		return batch.Int64.Type()
	case t == SparkLegacy && number.Scale == 0:
		return number
	}
	return batch.Float64.Type()
}

// CastsUnasked reports whether the target gives a function an argument of one type where it wants another.
func (t Target) CastsUnasked(from, to batch.Type) bool {
	switch {
	case from == to, from.Kind == batch.Null, dated(from) && dated(to), isString(from) && (dated(to) || to.Text()):
		return true
	case !t.IsSpark():
		return isString(from) && (to.Kind == batch.Float64 || to.Kind == batch.Decimal) ||
			isString(to) && (from.Numeric() || dated(from)) || Widens(from, to)
	case from.Nested() || to.Nested():
		return t.castsPartsUnasked(from, to)
	case isString(to), from.Numeric() && to.Numeric(), from.Interval() && from.Kind == to.Kind:
		return true
	}
	return isString(from) && (to.Numeric() || t.ANSI())
}

func (t Target) castsPartsUnasked(from, to batch.Type) bool {
	if from.Kind != to.Kind || len(from.Parts()) != len(to.Parts()) {
		return false
	}
	for i := range from.Parts() {
		if !t.CastsUnasked(from.Part(i), to.Part(i)) {
			return false
		}
	}
	return true
}

// DecimalResult is the type of + - * / or % on two decimals. Past 38 digits the fraction gives way, down to 6 digits.
func DecimalResult(op string, a, b batch.Type) batch.Type {
	const leastScale = 6
	wholeA, wholeB := a.Precision-a.Scale, b.Precision-b.Scale
	whole, scale := max(wholeA, wholeB)+1, max(a.Scale, b.Scale)
	switch op {
	case "*":
		whole, scale = wholeA+wholeB+1, a.Scale+b.Scale
	case "/":
		whole, scale = wholeA+b.Scale, max(leastScale, a.Scale+b.Precision+1)
	case "%":
		whole = min(wholeA, wholeB)
	}
	if whole+scale <= batch.MaxPrecision {
		return batch.DecimalType(whole+scale, scale)
	}
	return batch.DecimalType(batch.MaxPrecision, max(batch.MaxPrecision-whole, min(scale, leastScale)))
}
