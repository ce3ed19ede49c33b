// Package tests checks whole scenarios: against a plain reference and, with the engines tag, against real engines.
package tests

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/runner"
	"github.com/skewscope/skewscope/runner/local"
	"github.com/skewscope/skewscope/scenarios"
	"github.com/skewscope/skewscope/scenarios/plan"
)

type rowsOutput struct{ rows *[]batch.Tuple }

func (o rowsOutput) Close() error { return nil }

func (o rowsOutput) Write(b *batch.Batch) error {
	for i := range b.Len {
		*o.rows = append(*o.rows, b.Row(i))
	}
	return nil
}

// execute returns a plan's rows, in the order of its outputs.
func execute(t *testing.T, engine *local.Engine, p *scenarios.Prepared, root plan.Node) (rows []batch.Tuple, run *runner.Execution) {
	t.Helper()
	var mu sync.Mutex
	outputs := map[int]*[]batch.Tuple{}
	run, err := engine.Run(context.Background(), runner.Job{
		Plan: root, Tables: p.Sources, Target: p.Target, Reducers: p.Reducers, Mappers: p.Mappers,
		Output: func(_, task int) (runner.Output, error) {
			mu.Lock()
			defer mu.Unlock()
			outputs[task] = new([]batch.Tuple)
			return rowsOutput{outputs[task]}, nil
		},
	})
	require.NoError(t, err)
	for _, task := range slices.Sorted(maps.Keys(outputs)) {
		rows = append(rows, *outputs[task]...)
	}
	return rows, run
}

// prepare reads a scenario whose tables are files in dir, and plans every strategy that suits it.
func prepare(t *testing.T, dir, file string) *scenarios.Prepared {
	t.Helper()
	s, err := scenarios.Parse([]byte(file), filepath.Join(dir, "case.yaml"), nil)
	require.NoError(t, err, file)
	var opts scenarios.Options
	if len(s.Strategies) == 0 {
		opts.Only = s.Offers()
	}
	p, err := s.Prepare(t.Context(), opts)
	require.NoError(t, err, file)
	return p
}

// dice draws the parts of a random case.
type dice struct{ *rand.Rand }

func seeded(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func oneOf[T string | int | float64](d dice, options ...T) T { return options[d.IntN(len(options))] }

func (d dice) orNull(share float64, value string) string {
	if d.Float64() < share {
		return testkit.Null
	}
	return value
}

// keyValue writes the n-th key of a type. Key 0 is a placeholder where the type has one.
func keyValue(typ string, n int) string {
	switch typ {
	case "string":
		return []string{"", `it's; "${x}" \ -- /*`, "键"}[min(n, 2)] + strconv.Itoa(n)[:len(strconv.Itoa(n))*min(n, 1)]
	case "date":
		return fmt.Sprintf("%d-01-01", 1970+n)
	case "timestamp":
		return fmt.Sprintf("%d-01-01 00:00:00.%d", 1970+n, n)
	case "boolean":
		return strconv.FormatBool(n%2 == 1)
	case "double", "float", "decimal(9,2)", "decimal(30,2)":
		return strconv.FormatFloat(float64(n)*-1.25, 'f', 2, 64)
	}
	return strconv.Itoa(n)
}

var keyTypes = []string{"bigint", "bigint", "int", "string", "string", "date", "timestamp", "boolean", "double", "float", "decimal(9,2)", "decimal(30,2)"}

// A shape is how one random table's keys are distributed.
type shape struct {
	rows, keys int
	hot, nulls float64
}

func (d dice) shape(sizes ...int) shape {
	return shape{oneOf(d, sizes...), oneOf(d, 1, 4, 30, 100), oneOf(d, 0, 0.3, 0.7), oneOf(d, 0, 0.05, 0.4)}
}

// The positions of a random table's columns.
const (
	colID = iota
	colKey
	colPart
	colInt
	colFloat
	colText
	colMoney
)

// table makes a table whose columns' names start with the prefix. Its id is unique only in some.
func (d dice) table(t *testing.T, prefix string, s shape, keyType string, key func(n int) string) *testkit.Table {
	t.Helper()
	schema := fmt.Sprintf("%[1]sid bigint, %[1]sk %[2]s, %[1]sp int, %[1]sv bigint, %[1]sf double, %[1]ss string, %[1]sm %[3]s",
		prefix, keyType, oneOf(d, "decimal(6,2)", "decimal(25,2)"))
	ids := oneOf(d, 1<<30, 7)
	return testkit.New(t, schema, s.rows, func(i int) []string {
		n := d.IntN(s.keys)
		if d.Float64() < s.hot {
			n = d.IntN(5) / 3
		}
		return []string{
			strconv.Itoa(i % ids), d.orNull(s.nulls, key(n)), d.orNull(s.nulls/4, strconv.Itoa(d.IntN(2))), d.orNull(0.1, strconv.Itoa(d.IntN(40)-15)),
			d.orNull(0.1, fmt.Sprint(float64(d.IntN(2000)-900)/10)), d.orNull(0.1, "a long shared prefix "[:d.IntN(20)]+strconv.Itoa(d.IntN(9))),
			d.orNull(0.1, fmt.Sprintf("%.2f", float64(d.IntN(9000)-3000)/100)),
		}
	})
}

func (d dice) store(t *testing.T, table *testkit.Table, dir, name string) {
	t.Helper()
	table.Write(t, filepath.Join(dir, name, "part.parquet"), max(len(table.Rows)/oneOf(d, 1, 3, 11), 1), d.IntN(2) == 0)
}
