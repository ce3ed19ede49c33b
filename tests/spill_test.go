package tests

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/runner/local"
)

// The rows take three times the memory that a task may hold.
func TestSortsLargerThanMemory(t *testing.T) {
	t.Parallel()
	d, dir := seeded(1), t.TempDir()
	table := testkit.New(t, "id bigint, s string", 300_000, func(i int) []string {
		return []string{strconv.Itoa(i), d.orNull(0.2, fmt.Sprint("a prefix that all the keys share ", d.IntN(5000)))}
	})
	table.Write(t, dir+"/t.parquet", 10_000, false)
	want := slices.SortedFunc(slices.Values(table.Rows), func(a, b batch.Tuple) int {
		return cmp.Or(cmp.Compare(b[1].Bytes, a[1].Bytes), cmp.Compare(a[0].Word, b[0].Word))
	})
	p := prepare(t, dir, "tables: {t: {path: t.parquet}}\nquery: {from: t, order_by: [s desc, id]}\nsettings: {reducers: 2, mappers: 2}")
	for _, arm := range p.Arms {
		got, _ := execute(t, &local.Engine{Workers: 2, Memory: 16 << 20}, p, arm.Plan)
		sameLines(t, lines(want, false, cell), lines(got, false, cell), arm.Name)
	}
}
