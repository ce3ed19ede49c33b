package target

import (
	"fmt"

	"github.com/skewscope/skewscope/internal/batch"
)

// CommonType is the type that both sides of a = b are cast to.
func (t Target) CommonType(a, b batch.Type) (batch.Type, error) {
	low, high := a, b
	if low.Kind > high.Kind {
		low, high = high, low
	}
	switch {
	case a == b, low.Kind == batch.Null:
		return high, nil
	case low.Kind >= batch.String && (a.Collation == 0 || b.Collation == 0): // A literal takes the column's collation.
		return batch.Type{Kind: batch.String, Collation: a.Collation | b.Collation}, nil
	case low.Numeric() && high.Numeric():
		return t.CommonNumber(low, high), nil
	case low.Numeric() && high.Text():
		return t.stringAndNumber(low), nil
	case low.Kind == batch.Bool && high.Text() && t.IsSpark(), (low.Kind == batch.Date || low.Instant()) && high.Text():
		return low, nil
	case batch.Convertible(low, high) && high.Instant():
		return batch.Wider(low, high), nil
	}
	return batch.Type{}, fmt.Errorf("%s cannot compare %s with %s", t.Engine(), a, b)
}

// CommonNumber is the type in which two numeric types meet.
func (t Target) CommonNumber(low, high batch.Type) batch.Type {
	if low.Kind > high.Kind {
		low, high = high, low
	}
	switch {
	case low.Integer() && high.Kind == batch.Float32 && !t.ANSI():
		return high
	case high.Kind == batch.Decimal && !low.Float() && t.IsSpark():
		return sparkWiderDecimal(low, high)
	}
	return batch.Wider(low, high)
}

// sparkWiderDecimal gives up fraction digits when there is no room for all, as Spark has done since 4.0.
func sparkWiderDecimal(a, b batch.Type) batch.Type {
	if a.Kind == batch.Int64 {
		a = batch.DecimalType(20, 0)
	}
	a = a.AsDecimal()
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
