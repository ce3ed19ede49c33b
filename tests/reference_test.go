package tests

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"

	"github.com/skewscope/skewscope/internal/batch"
)

// The reference works a row at a time, on text and big numbers, and shares no operator with the executor.

type rows = []batch.Tuple

var null = batch.Value{Null: true}

func number(x batch.Value) *big.Rat {
	if x.Type.Float() {
		return new(big.Rat).SetFloat64(batch.WordFloat(x.Word))
	}
	n, _ := new(big.Rat).SetString(x.String())
	return n
}

func integer(n int) batch.Value { return batch.Int(batch.Int64, int64(n)) }

// order puts NULL first.
func order(a, b batch.Value) int {
	switch {
	case a.Null || b.Null:
		return batch.Bit(b.Null) - batch.Bit(a.Null)
	case a.Type.Float():
		return cmp.Compare(batch.WordFloat(a.Word), batch.WordFloat(b.Word))
	case a.Type.Precision > 18:
		return number(a).Cmp(number(b))
	}
	return cmp.Or(cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Word, b.Word))
}

func project(row batch.Tuple, columns ...int) batch.Tuple {
	out := batch.Tuple{}
	for _, c := range columns {
		out = append(out, row[c])
	}
	return out
}

// joinValue is equal for keys that join. A string meets a number as a number, and is NULL if it is not one.
func joinValue(x batch.Value, numeric bool) (string, bool) {
	if !numeric || x.Null {
		return x.String(), !x.Null
	}
	f, err := strconv.ParseFloat(x.String(), 64)
	return strconv.FormatFloat(f, 'g', -1, 64), err == nil
}

func refJoin(left, right rows, widths [2]int, on [][2]int, how string, numeric bool) (out rows) {
	key := func(row batch.Tuple, side int) string {
		all := ""
		for _, pair := range on {
			value, ok := joinValue(row[pair[side]], numeric)
			if !ok {
				return []string{"left null", "right null"}[side]
			}
			all += strconv.Quote(value)
		}
		return all
	}
	rightKeys, matched := make([]string, len(right)), make([]bool, len(right))
	for j, r := range right {
		rightKeys[j] = key(r, 1)
	}
	for _, l := range left {
		found, leftKey := false, key(l, 0)
		for j, r := range right {
			if leftKey != rightKeys[j] {
				continue
			}
			if found, matched[j] = true, true; how != "semi" && how != "anti" {
				out = append(out, slices.Concat(l, r))
			}
		}
		if how == "semi" && found || how == "anti" && !found {
			out = append(out, l)
		} else if !found && (how == "left" || how == "full") {
			out = append(out, slices.Concat(l, slices.Repeat(batch.Tuple{null}, widths[1])))
		}
	}
	for j, r := range right {
		if !matched[j] && (how == "right" || how == "full") {
			out = append(out, slices.Concat(slices.Repeat(batch.Tuple{null}, widths[0]), r))
		}
	}
	return out
}

func groups(all rows, keys ...int) map[string]rows {
	by := map[string]rows{}
	for _, row := range all {
		key := project(row, keys...).Label()
		by[key] = append(by[key], row)
	}
	return by
}

type refCall struct {
	function string
	column   int
}

func refAggregate(all rows, keys []int, calls []refCall) (out rows) {
	by := groups(all, keys...)
	if len(keys) == 0 {
		by = map[string]rows{"": all}
	}
	for _, group := range by {
		var row batch.Tuple
		for _, k := range keys {
			row = append(row, group[0][k])
		}
		for _, call := range calls {
			row = append(row, call.over(group))
		}
		out = append(out, row)
	}
	return out
}

func (call refCall) over(group rows) batch.Value {
	var values []batch.Value
	for _, row := range group {
		if !row[call.column].Null || call.function == "rows" {
			values = append(values, row[call.column])
		}
	}
	slices.SortFunc(values, order)
	switch {
	case call.function == "rows" || call.function == "count":
		return integer(len(values))
	case call.function == "distinct":
		return integer(len(slices.Compact(values)))
	case len(values) == 0:
		return null
	case call.function == "min":
		return values[0]
	case call.function == "max":
		return values[len(values)-1]
	}
	sum := new(big.Rat)
	for _, x := range values {
		sum.Add(sum, number(x))
	}
	f, _ := sum.Float64()
	switch t := values[0].Type; {
	case call.function == "avg":
		return batch.Double(f / float64(len(values)))
	case t.Float():
		return batch.Double(f)
	default:
		exact, _ := batch.ParseValue(batch.DecimalType(38, t.Scale), sum.FloatString(t.Scale))
		return exact
	}
}

type refOrder struct {
	column          int
	desc, nullsLast bool
}

func compareBy(by []refOrder, a, b batch.Tuple) int {
	for _, o := range by {
		x, y := a[o.column], b[o.column]
		if result := order(x, y); result != 0 {
			if (x.Null || y.Null) && o.nullsLast || !x.Null && !y.Null && o.desc {
				return -result
			}
			return result
		}
	}
	return 0
}

// refSort breaks ties by every column, in order.
func refSort(all rows, by []refOrder) rows {
	return slices.SortedFunc(slices.Values(all), func(a, b batch.Tuple) int {
		return cmp.Or(compareBy(by, a, b), slices.CompareFunc(a, b, order))
	})
}

// refWindow adds row_number, rank, dense_rank, percent_rank, cume_dist, ntile(n), lag and lead by n, first_value and last_value.
func refWindow(all rows, partition []int, by []refOrder, n, column int) (out rows) {
	for _, group := range groups(all, partition...) {
		group = refSort(group, by)
		var tiles []int
		for i := range group {
			tiles = append(tiles, i%n+1) // Dealing rows out gives each tile its size.
		}
		slices.Sort(tiles)
		at := func(i int) batch.Value {
			if i < 0 || i >= len(group) {
				return null
			}
			return group[i][column]
		}
		before, through, dense := 0, 0, 0
		for i, row := range group {
			if i == through {
				for before, dense = i, dense+1; through < len(group) && compareBy(by, row, group[through]) == 0; through++ {
				}
			}
			out = append(out, append(slices.Clone(row), integer(i+1), integer(before+1), integer(dense),
				batch.Double(float64(before)/float64(max(len(group)-1, 1))), batch.Double(float64(through)/float64(len(group))),
				integer(tiles[i]), at(i-n), at(i+n), at(0), at(through-1)))
		}
	}
	return out
}
