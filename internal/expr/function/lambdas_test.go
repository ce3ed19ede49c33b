package function_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/exprtest"
	"github.com/skewscope/skewscope/scenarios/sql/scalar"
	"github.com/skewscope/skewscope/scenarios/sql/syntax"
)

var (
	numbersColumn = batch.Field{Name: "a", Type: batch.ArrayOf(batch.Int32.Type()), ID: 1}
	xColumn       = batch.Field{Name: "x", Type: batch.Int32.Type(), ID: 2}
	yColumn       = batch.Field{Name: "y", Type: batch.Int32.Type(), ID: 3}
)

func bindOverNumbers(t *testing.T, sql string) expr.Expr {
	t.Helper()
	e, err := exprtest.Bind(expr.Session{Target: target.Spark}, []batch.Field{numbersColumn, xColumn, yColumn}, sql)
	require.NoError(t, err, sql)
	return e
}

func printedSQL(e expr.Expr) string { return expr.SQL(e, func(f batch.Field) string { return f.Name }) }

func TestLambdaParametersAreNotColumns(t *testing.T) {
	e := bindOverNumbers(t, "transform(a, x -> filter(a, v -> v > x + y))")
	assert.Equal(t, []batch.Field{numbersColumn, yColumn}, expr.Columns(e))
}

func TestReplacedColumnIsNotHiddenByAParameter(t *testing.T) {
	e := expr.Transform(bindOverNumbers(t, "transform(a, x -> x - y)"), func(e expr.Expr) expr.Expr {
		if expr.Equal(e, expr.Ref(yColumn)) {
			return expr.Ref(xColumn)
		}
		return e
	})
	want := bindOverNumbers(t, "transform(a, v -> v - x)")
	assert.True(t, expr.Equal(want, e))
	assert.True(t, expr.Equal(want, bindOverNumbers(t, printedSQL(e))), printedSQL(e))
	assert.False(t, expr.Equal(bindOverNumbers(t, "transform(a, v -> x - v)"), e))
}

func TestVolatileLambdaIsNotFolded(t *testing.T) {
	assert.True(t, expr.Volatile(bindOverNumbers(t, "transform(array(1, 2), v -> rand())")))
}

func TestLambdaInAScopeWithHooks(t *testing.T) {
	var unknown []string
	scope := scalar.Scope{
		Session: expr.Session{Target: target.Spark},
		Unknown: func(n *syntax.Call) { unknown = append(unknown, n.Name) },
		Special: func(n syntax.Expr) (expr.Expr, error) {
			if column, ok := n.(*syntax.Column); ok {
				return expr.Ref(map[string]batch.Field{"a": numbersColumn, "x": xColumn, "y": yColumn}[column.Parts[0]]), nil
			}
			return nil, nil
		},
	}
	bind := func(sql string) expr.Expr {
		scope.Source = &syntax.Source{Text: sql}
		tree, err := syntax.ParseExpr(scope.Source, syntax.Options{Target: target.Spark})
		require.NoError(t, err)
		e, err := scope.Bind(tree)
		require.NoError(t, err, sql)
		return e
	}
	assert.True(t, expr.Equal(bindOverNumbers(t, "transform(a, v -> v + y)"), bind("transform(a, x -> x + y)")))
	for _, sql := range []string{
		"filter(a, x -> udf(x, y))", "transform(udf(a), x -> x + y)", "aggregate(a, 0, (t, x) -> udf(t, x), t -> t + y)",
	} {
		e := bind(sql)
		assert.Equal(t, batch.Opaque, e.Type().Kind, sql)
		assert.Equal(t, []batch.Field{numbersColumn, yColumn}, expr.Columns(e), sql)
		assert.Contains(t, expr.String(e), "udf(", sql)
	}
	assert.Equal(t, slices.Repeat([]string{"udf"}, 3), unknown)
}

func TestDatesAndNestedValuesPrintAsTheSameExpression(t *testing.T) {
	var data *exprtest.Data
	var table *exprtest.Table
	for _, c := range exprtest.Read(t, dateAndNestedCases...) {
		if c.Table != table {
			table, data = c.Table, c.Table.Load(t, c.Zone)
		}
		session := data.Session(target.Spark)
		e, err := exprtest.Bind(session, data.Fields, c.SQL)
		if err != nil {
			continue
		}
		again, err := exprtest.Bind(session, data.Fields, printedSQL(e))
		if assert.NoError(t, err, c.Place) {
			assert.True(t, expr.Equal(e, again), "%s: %s", c.Place, printedSQL(e))
		}
	}
}

func TestArraysMadeFromACountAreBounded(t *testing.T) {
	for _, sql := range []string{
		"sequence(0, 1000000)",
		"sequence(-9223372036854775807, 9223372036854775807)",
		"sequence(timestamp'1900-01-01', timestamp'9000-01-01', INTERVAL 1 DAY)",
		"array_repeat(1, 1000001)",
		"array_repeat(repeat('x', 100000), 100000)",
		"array_join(array_repeat('', 100000), repeat('x', 100000))",
	} {
		_, err := exprtest.Bind(expr.Session{Target: target.Spark}, nil, sql)
		assert.ErrorContains(t, err, "skewscope's limit", sql)
	}
}
