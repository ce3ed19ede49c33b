package oracle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Strictness says what must agree besides the types, the rows, and failing or not.
type Strictness struct{ Names, Order bool }

// Differ says how got departs from an engine's answer. It is empty if they agree.
// Floats and doubles may differ by what the order of a sum explains.
func Differ(want, got Answer, strict Strictness) string {
	switch {
	case want.Error != "" && got.Error != "":
		return ""
	case want.Error != "":
		return "the engine fails with " + want.Error
	case got.Error != "":
		return "only skewscope fails: " + got.Error
	case !slices.Equal(want.Types, got.Types):
		return fmt.Sprintf("the types are %v, not %v", got.Types, want.Types)
	case strict.Names && !slices.Equal(want.Names, got.Names):
		return fmt.Sprintf("the names are %q, not %q", got.Names, want.Names)
	case len(want.Rows) != len(got.Rows):
		return fmt.Sprintf("there are %d rows, not %d", len(got.Rows), len(want.Rows))
	}
	compare := func(a, b []*string) int { return compareRows(want.Types, a, b) }
	if !strict.Order {
		want.Rows, got.Rows = slices.SortedFunc(slices.Values(want.Rows), compare), slices.SortedFunc(slices.Values(got.Rows), compare)
	}
	for i := range want.Rows {
		if compare(want.Rows[i], got.Rows[i]) != 0 {
			return fmt.Sprintf("row %d is %s, not %s", i, show(got.Rows[i]), show(want.Rows[i]))
		}
	}
	return ""
}

func compareRows(types []string, a, b []*string) int {
	for i, t := range types {
		if order := compareCells(t, a[i], b[i]); order != 0 {
			return order
		}
	}
	return 0
}

var tolerances = map[string]float64{"double": 1e-9, "float": 1e-6}

func compareCells(typeName string, a, b *string) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	tolerance, isFloat := tolerances[typeName]
	if !isFloat {
		return strings.Compare(*a, *b)
	}
	x, _ := strconv.ParseFloat(*a, 64) // Each is a cast of a number, and Go reads Java's NaN and Infinity.
	y, _ := strconv.ParseFloat(*b, 64)
	if math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y)) && !math.IsInf(x-y, 0) {
		return 0
	}
	return cmp.Compare(x, y)
}

func show(row []*string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = "NULL"
		if cell != nil {
			cells[i] = strconv.Quote(*cell)
		}
	}
	return "(" + strings.Join(cells, ", ") + ")"
}
