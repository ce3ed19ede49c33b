package sql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnassigned(t *testing.T) {
	for script, want := range map[string][]string{
		"SELECT '${a}', ${hivevar:b}, ${a}":                        {"${a}", "${hivevar:b}"},
		"SET a=1; set hivevar:b = 2; SELECT ${hiveconf:a}, ${b}":   nil,
		"SET a=${b}; SET b=1; SELECT ${a}":                         {"${b}"},
		"SET a=1; SELECT ${A}, ${env:a}, '${other:a}'":             {"${A}", "${env:a}"},
		"-- ${a}\nSELECT 1 /* ${b} */":                             nil,
		"SET spark.sql.variable.substitute = FALSE; SELECT '${a}'": nil,
	} {
		variables, err := Unassigned(script)
		require.NoError(t, err)
		var got []string
		for _, v := range variables {
			got = append(got, v.Text)
		}
		assert.Equal(t, want, got, script)
	}
}

func TestAVariablesValueStaysInItsStatement(t *testing.T) {
	statement, err := SetVariable("a", "1`; DROP TABLE t; -- '")
	require.NoError(t, err)
	setup, _, err := Split(statement + "SELECT 1")
	require.NoError(t, err)
	assert.Equal(t, []string{"SET a=`1``; DROP TABLE t; -- '`"}, setup)

	_, err = SetVariable("a=1; USE", "b")
	assert.Error(t, err)
}

func TestBreakTies(t *testing.T) {
	assert.Equal(t, "SELECT rank() OVER (ORDER BY z) FROM t order\nby f(a, ')') DESC, t.offset , 1, 2 LIMIT 3 OFFSET 1",
		BreakTies("SELECT rank() OVER (ORDER BY z) FROM t order\nby f(a, ')') DESC, t.offset LIMIT 3 OFFSET 1", []string{"1", "2"}))
	for _, query := range []string{"SELECT 'ORDER BY' FROM (SELECT * FROM t ORDER BY a)", "FROM t |> ORDER BY a |> SELECT b"} {
		assert.Equal(t, query, BreakTies(query, []string{"1"}))
	}
}

func TestLocations(t *testing.T) {
	const script = "CREATE TEMP VIEW v USING parquet OPTIONS (path 'file:///a b'); -- parquet.`/no`\n" +
		"SELECT split(x, '/') FROM PARQUET.`/lake/t` JOIN orc.`relative` JOIN v"
	assert.Equal(t, []string{"file:///a b", "/lake/t"}, Locations(script))
}
