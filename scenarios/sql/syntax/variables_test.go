package syntax

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
)

var given = map[string]string{"d": "2026-01-01", "n": "1", "list": "a, b + ${n}", "empty": "", "x1": "9", "loop": "${loop}"}

func TestVariablesAreFilledInAsText(t *testing.T) {
	for _, c := range []struct {
		engine    target.Target
		sql, want string
	}{
		{target.Spark, "SELECT '${d}', ${hivevar:n}${hiveconf:n}.${spark:n} FROM t_${n}", "SELECT '2026-01-01', 11.1 FROM t_1"},
		{target.Spark, "SELECT ${list} * 2${empty}; ${empty}", "SELECT a, b + 1 * 2"},
		{target.Spark, "SET n=${n}0; SET hivevar:m=`${n}`; SELECT ${n}, ${m}", "SELECT 10, 10"},
		{target.Spark, "SET n=2; RESET n; SELECT ${n}", "SELECT 1"},
		{target.Spark, "SET s='a'; SELECT ${s} /* ${none} */ -- ${env:HOME}\n, 1", "SELECT 'a', 1"},
		{target.Spark, "SELECT '${other:n}', '${ n}', '${}', '$.a'", `SELECT '$\{other:n}', '$\{ n}', '$\{}', '$.a'`},
		{target.Spark, "SET spark.sql.variable.substitute=FALSE; SELECT '${none}'", `SELECT '$\{none}'`},
		{target.Hive, "SET hive.variable.substitute=false; SELECT '${none}'", `SELECT '$\{none}'`},
		{target.Hive, "SET hiveconf:a=2; SET hivevar:a=3; SELECT ${hiveconf:a}, ${hivevar:a}, ${a}", "SELECT 2, 3, 3"},
		{target.Hive, "SELECT ${hivevar:x${n}}", "SELECT 9"},
	} {
		script, err := Parse(&Source{Text: c.sql}, Options{Target: c.engine, Variables: given})
		require.NoError(t, err, c.sql)
		assert.Equal(t, c.want, Format(script.Statements[len(script.Statements)-1]))
	}
}

func TestWhatAVariableGaveHasItsSpan(t *testing.T) {
	script, err := Parse(&Source{Text: "SELECT ${list} * c, ${empty}d${empty}, '${d}'"}, Options{Variables: given})
	require.NoError(t, err)
	assert.Equal(t, []string{"${list}", "${list} * c", "d", "'${d}'"}, texts[*Item](script))
}

func TestVariableMistakes(t *testing.T) {
	t.Setenv("REGION", "eu")
	doubling := "SET a0=0123456789;"
	for i := range 60 {
		doubling += fmt.Sprintf("SET a%d=${a%d}${a%[2]d};", i+1, i)
	}
	for _, c := range []struct {
		engine    target.Target
		sql, want string
	}{
		{target.Spark, "SELECT 1;\nSELECT 'x${day}'", "job.sql:2:10: the variable ${day} is not set; give it with --var day=VALUE"},
		{target.Spark, "SELECT ${b}; SET b=1", "job.sql:1:8: the variable ${b} is not set"},
		{target.Spark, "SELECT '${env:REGION}'", "never read from this machine; write it as ${REGION} and give --var REGION=VALUE"},
		{target.Spark, "SELECT ${loop}", "job.sql:1:8: variables refer to each other in a circle"},
		{target.Spark, doubling, "variables add more than 8.0 MiB"},
		{target.Spark, "SELECT ${n} ${n} FROM t", `job.sql:1:13: expected the end of the statement, found "1"`},
		{target.Hive, "SET a=1; SELECT ${a}", "or write ${hiveconf:a}"},
	} {
		_, err := Parse(&Source{"job.sql", c.sql}, Options{Target: c.engine, Variables: given})
		assert.ErrorContains(t, err, c.want)
	}
}
