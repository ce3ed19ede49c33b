package function

import (
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

// javaFloatString is Java's toString of a float or a double.
func javaFloatString(x batch.Value) string { return target.Spark.CastValue(x, stringType).Bytes }

// leadingPower is the power of ten of a number's first digit.
func leadingPower(number decimal.Decimal) int32 {
	digits := number.Abs().Coefficient().String()
	return int32(len(digits)) - 1 + number.Exponent()
}

// javaDecimalString is BigDecimal's toString, which writes a small number with an exponent.
func javaDecimalString(number decimal.Decimal) string {
	power := leadingPower(number)
	if power >= -6 {
		return number.StringFixed(-number.Exponent())
	}
	return fmt.Sprintf("%sE%d", number.Shift(-power).StringFixed(power-number.Exponent()), power)
}
