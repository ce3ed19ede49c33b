package sql

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/expr"
)

func TestSplit(t *testing.T) {
	setup, query, err := Split("-- it's; a comment\nset a=1 -- why\nSET b =\t'x;y';\nuse db;/* a /* b */ ; */\nselect /*+ BROADCAST(t) */ ';', \"\\\";\", r'\\', `a;``b`\nfrom t;;")
	require.NoError(t, err)
	assert.Equal(t, []string{"set a=1", "SET b =\t'x;y'", "use db"}, setup)
	assert.Equal(t, "select /*+ BROADCAST(t) */ ';', \"\\\";\", r'\\', `a;``b`\nfrom t", query)
}

func TestSplitRefusesWhatCouldWrite(t *testing.T) {
	for _, script := range []string{
		"DROP TABLE t; SELECT 1", "SELECT 1; DROP TABLE t", "CREATE TABLE t AS SELECT 1", "CREATE GLOBAL TEMPORARY VIEW v AS SELECT 1; SELECT 1",
		"WITH s AS (SELECT 1) insert/**/into t SELECT * FROM s", "FROM s INSERT OVERWRITE TABLE t SELECT *", "EXECUTE IMMEDIATE 'DROP TABLE t'",
		"SELECT reflect('a', 'b')", "SELECT TRANSFORM(a) USING 'cat' FROM t", "SELECT 1; SELECT 2", "SET a=1", "SELECT 'open", "SELECT 1 /*", "",
	} {
		_, _, err := Split(script)
		require.Error(t, err, script)
	}
	_, _, err := Split("SELECT 'insert into', transform(a, x -> x) FROM t JOIN u USING (k)")
	assert.NoError(t, err)
}

func TestSplitTakesWhatOnlySparkParses(t *testing.T) {
	for _, want := range []string{"SELECT * FROM t PIVOT (sum(a) FOR b IN (1))", "FROM t |> WHERE a |> SELECT v:b"} {
		_, query, err := Split("-- \xd6\xd0\n" + want)
		require.NoError(t, err)
		assert.Equal(t, want, query)
	}
	_, _, err := Split("SELECT '\xd6\xd0'")
	assert.ErrorContains(t, err, "save it as UTF-8")
}

func TestRedact(t *testing.T) {
	assert.Equal(t, "SET fs.s3a.secret.key=***;\nOPTIONS (password ***, path 'p')\nSELECT key FROM t",
		Redact("SET fs.s3a.secret.key=abc;\nOPTIONS (password 'abc', path 'p')\nSELECT key FROM t"))
}

// Any text, once quoted, stays one string in one statement.
func FuzzQuoting(f *testing.F) {
	for _, s := range []string{`it's; "${x}" \ -- /*`, "`\n", "insert into"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want := "SELECT " + expr.QuoteString(s) + " AS " + alias("c"+s)
		_, query, err := Split(comment(s) + want + ";")
		require.NoError(t, err)
		require.Equal(t, want, query)
		_, _, _ = Split(s)
	})
}
