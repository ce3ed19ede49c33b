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

func TestCutOrder(t *testing.T) {
	q, ok := CutOrder("SELECT rank() OVER (ORDER BY z) FROM t order\nby f(a, ',') DESC,t.offset LIMIT 3")
	require.True(t, ok)
	assert.Equal(t, []string{" f(a, ',') DESC", "t.offset "}, q.Items)
	assert.Equal(t, "SELECT rank() OVER (ORDER BY z) FROM t order\nby 1, 2 LIMIT 3", q.By([]string{"1", "2"}))

	_, ok = CutOrder("SELECT 'ORDER BY' FROM (SELECT * FROM t ORDER BY a)")
	assert.False(t, ok)
}
