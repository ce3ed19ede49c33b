package expr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/internal/text"
)

// evaluate gives the expression's value in each of three rows.
func evaluate(t *testing.T, engine target.Target, source string) (string, error) {
	t.Helper()
	table := testkit.New(t, "n int, s string, d date, m decimal(5,2)", 3, func(i int) []string {
		return [][]string{{"1", "it's", "2026-01-01", "1.50"}, {"-7", "07", "2026-03-01", "-2.25"}, {testkit.Null, testkit.Null, testkit.Null, testkit.Null}}[i]
	})
	syntax, err := expr.Parse(source)
	if err != nil {
		return "", err
	}
	e, err := expr.Scope{Target: engine, Resolve: func(name string) (expr.Expr, error) {
		for _, f := range table.Fields {
			if f.Name == name {
				return expr.Ref(f), nil
			}
		}
		return nil, text.Unknown("column", name, nil)
	}}.Bind(syntax)
	if err != nil {
		return "", err
	}
	v, err := expr.Env{Session: expr.Session{Target: engine}, Input: table.Fields}.Compile(e)(table.Batch())
	if err != nil {
		return "", err
	}
	return batch.Tuple{v.Value(0), v.Value(1), v.Value(2)}.String(), nil
}

// The values follow SQL's rules for NULL and for precedence.
var expressions = map[string]string{
	"n + 2 * 3":                              "(7, -1, NULL)",
	"n % 4":                                  "(1, -3, NULL)",
	"n / 2":                                  "(0.5, -3.5, NULL)",
	"n > 0 OR n IS NULL":                     "(true, false, true)",
	"NOT n > 0 AND false":                    "(false, false, false)",
	"n NOT IN (1, 2)":                        "(false, true, NULL)",
	"n IN (1, NULL)":                         "(true, NULL, NULL)",
	"s = 'it''s'":                            "(true, false, NULL)",
	"s = 7":                                  "(NULL, true, NULL)",
	"m >= 1.5":                               "(true, false, NULL)",
	"d BETWEEN '2026-01-01' AND '2026-02-1'": "(true, false, NULL)",
	"CASE WHEN n < 0 THEN 'a' ELSE 'b' END":  "('b', 'a', 'b')",
}

func TestExpressions(t *testing.T) {
	for source, want := range expressions {
		got, err := evaluate(t, target.SparkLegacy, source)
		require.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	_, err := evaluate(t, target.Spark, "s = 7")
	assert.ErrorContains(t, err, "CAST_INVALID_INPUT")
}

func FuzzExpression(f *testing.F) {
	for source := range expressions {
		f.Add(source)
	}
	f.Add(strings.Repeat("(", 100_000))
	f.Add(strings.Repeat("NOT ", 10_000) + "true")
	f.Fuzz(func(t *testing.T, source string) {
		for _, engine := range []target.Target{target.Spark, target.Hive} {
			if got, err := evaluate(t, engine, source); err == nil {
				again, _ := evaluate(t, engine, "("+source+"\n)")
				require.Contains(t, []string{got, ""}, again) // Brackets change nothing, short of the depth limit.
			}
		}
	})
}
