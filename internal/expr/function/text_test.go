package function_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit/exprtest"
	"github.com/skewscope/skewscope/internal/testkit/oracle"
)

// textCaseFiles has the cases of the string, regular expression, mathematical, hash and JSON functions.
func textCaseFiles(t *testing.T) []string {
	files, err := filepath.Glob("testdata/text/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return files
}

func TestTextFunctionsAgreeWithSpark(t *testing.T) {
	for _, file := range textCaseFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) { exprtest.Run(t, file) })
	}
}

// inTask computes an expression that reads no column, for two rows of one task.
func inTask(on target.Target, task int, sql string) ([2]batch.Value, error) {
	env := expr.Env{Session: expr.Session{Target: on}, Task: task}
	e, err := exprtest.Bind(env.Session, nil, sql)
	if err != nil {
		return [2]batch.Value{}, err
	}
	v, err := env.Compile(e)(&batch.Batch{Len: 2})
	if err != nil {
		return [2]batch.Value{}, err
	}
	return [2]batch.Value{v.Value(0), v.Value(1)}, nil
}

func sparkValue(t *testing.T, sql string) batch.Value {
	values, err := inTask(target.Spark, 0, sql)
	require.NoError(t, err, sql)
	return values[0]
}

func TestTextResultsAreBounded(t *testing.T) {
	for _, sql := range []string{
		"repeat('abc', 2147483647)",
		"space(2000000000)",
		"lpad('a', 2147483647, 'é')",
		"rpad(X'00', 2147483647)",
		"replace(space(100000), ' ', space(100000))",
		"regexp_replace(space(100000), '.+', repeat('$0', 100000))",
		"concat_ws(space(100000), split(space(1000), ' '))",
		"levenshtein(space(1000000), 'a')",
	} {
		_, err := inTask(target.Spark, 0, sql)
		require.ErrorContains(t, err, "skewscope's limit", sql)
	}
}

func TestTextFunctionsRefuseWhatIsNotModelled(t *testing.T) {
	for sql, on := range map[string]target.Target{
		"format_string('%tY', 1)":                   target.Spark,
		"format_number(1, '$#')":                    target.Spark,
		"to_json(map(DATE '2020-01-01', 1))":        target.Spark,
		"from_json('{}', '_corrupt_record string')": target.Spark,
		"substr('a😀', 2)":                           target.Hive,
		"get_json_object('{}', '$.a@b')":            target.Hive,
		"parse_url('file:/a', 'PATH')":              target.Hive,
		"split_part('a', ',', 1)":                   target.Hive,
	} {
		_, err := inTask(on, 0, sql)
		require.ErrorContains(t, err, "not modelled", sql)
	}
}

func TestVolatileFunctionsFollowTheTask(t *testing.T) {
	const calls = "concat_ws(' ', rand(5), randn(5), uuid(5), monotonically_increasing_id(), spark_partition_id())"
	question := oracle.Question{SQL: "SELECT " + calls + " FROM range(0, 6, 1, 3)"}
	want := oracle.Recorded(t, "testdata/text/tasks.jsonl", []oracle.Question{question})[0]
	require.Len(t, want.Rows, 6)
	for i, row := range want.Rows {
		got, err := inTask(target.Spark, i/2, calls)
		require.NoError(t, err)
		assert.Equal(t, *row[0], got[i%2].Bytes)
	}

	const unseeded = "array(rand(), rand())"
	pair := sparkValue(t, unseeded)
	assert.NotEqual(t, pair.Elements()[0], pair.Elements()[1])
	assert.Equal(t, pair, sparkValue(t, unseeded))
	first, err := inTask(target.Hive, 0, unseeded)
	require.NoError(t, err)
	second, err := inTask(target.Hive, 1, unseeded)
	require.NoError(t, err)
	assert.NotEqual(t, first, second)
}

func TestJSONFieldIsAColumnOfJSONTuple(t *testing.T) {
	documents := []string{
		`'{"k": "a\\tb"}'`, `'{"k": 1.50}'`, `'{"k": {"x": [1, "😀"]}}'`, `'{"k": 1, "k": 2, "k": null}'`, `'{"K": 1}'`,
		`'{"k": null}'`, `'{"k": 1, '`, `'[{"k": 1}]'`, `'{\'k\': true}'`, `''`,
	}
	question := oracle.Question{SQL: "SELECT json_tuple(j, 'k') FROM VALUES (" + strings.Join(documents, "), (") + ") AS t(j)"}
	want := oracle.Recorded(t, "testdata/text/json_tuple.jsonl", []oracle.Question{question})[0]
	require.Len(t, want.Rows, len(documents))
	for i, document := range documents {
		expected := batch.NullOf(batch.String.Type())
		if cell := want.Rows[i][0]; cell != nil {
			expected = batch.Str(*cell)
		}
		assert.Equal(t, expected, sparkValue(t, "json_field("+document+", 'k')"), document)
	}
}

func TestNestedKeysLandOnSparksReducers(t *testing.T) {
	const reducers = 37
	keys := []string{
		"array(1, NULL, 3)", "array('a', 'bc')", "named_struct('a', 1L, 'b', array(2.5, 3.5))", "map('z', 1, 'a', 2)",
		"array(map(2, 'x', -1, 'y'))", "INTERVAL '1-2' YEAR TO MONTH", "INTERVAL '3' DAY", "NULL",
	}
	var questions []oracle.Question
	for _, key := range keys {
		shuffled := fmt.Sprintf("SELECT /*+ REPARTITION(%d, k) */ k FROM VALUES (%s) AS t(k)", reducers, key)
		questions = append(questions, oracle.Question{SQL: "SELECT spark_partition_id() FROM (" + shuffled + ")"})
	}
	for i, want := range oracle.Recorded(t, "testdata/text/reducers.jsonl", questions) {
		require.Len(t, want.Rows, 1, want.Error)
		key := sparkValue(t, keys[i])
		assert.Equal(t, *want.Rows[0][0], fmt.Sprint(target.Spark.Partitioner(reducers, nil).Of(batch.Tuple{key})), keys[i])

		field := []batch.Field{{Name: "k", Type: key.Type}}
		require.NoError(t, target.Hive.CheckKey(field))
		assert.Equal(t, key.Null, target.HiveTez.CheckKey(field) == nil, keys[i])
		assert.Equal(t, key.Null, target.HiveV2.CheckKey(field) == nil, keys[i])
	}
}
