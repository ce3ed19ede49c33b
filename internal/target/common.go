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
	case low.Kind >= batch.String:
		return batch.String.Type(), nil
	case low.Numeric() && high.Numeric():
		return t.commonNumber(low, high), nil
	case low.Numeric() && high.Text():
		return t.stringAndNumber(low), nil
	case low.Kind == batch.Bool && high.Text() && t.IsSpark(), (low.Kind == batch.Date || low.Instant()) && high.Text():
		return low, nil
	case batch.Convertible(low, high) && high.Instant():
		return batch.Wider(low, high), nil
	}
	return batch.Type{}, fmt.Errorf("%s cannot compare %s with %s", t.Engine(), a, b)
}

func (t Target) commonNumber(low, high batch.Type) batch.Type {
	switch {
	case low.Integer() && high.Kind == batch.Float32 && !t.ANSI():
		return high
	case low.Kind == batch.Int64 && high.Kind == batch.Decimal && t.IsSpark():
		low = batch.DecimalType(20, 0)
	}
	return batch.Wider(low, high)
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
