package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
)

func mistakeIn(t *testing.T, sql string, engine target.Target) *Error {
	_, err := parseText(sql, engine)
	var mistake *Error
	require.ErrorAs(t, err, &mistake, sql)
	return mistake
}

func TestExcerpt(t *testing.T) {
	for sql, want := range map[string][2]string{
		"SELECT 1,\r\n\t2 + ) x\r\nFROM t":       {"    2 + ) x", "        ^"},
		"\uFEFFSELECT '中文' ) -- \xd6\x1b[2J":     {`SELECT '中文' ) -- ?\x1b[2J`, "              ^"},
		"SELECT 1 +":                             {"SELECT 1 +", "          ^"},
		"SET fs.s3a.secret.key=hunter2; )":       {"SET fs.s3a.secret.key=***; )", "                           ^"},
		"SET fs.s3a.secret.key=hun'ter2;\nUSE a": {"SET fs.s3a.secret.key=***", "                      ^"},
		"CREATE TABLE t OPTIONS (password = 'hunter2' x)": {
			"CREATE TABLE t OPTIONS (password = *** x)", "                                       ^",
		},
	} {
		assert.Equal(t, want[0]+"\n"+want[1], mistakeIn(t, sql, target.Spark).Excerpt())
	}
}

func TestALongLineIsCutAroundTheMistake(t *testing.T) {
	sql := "SELECT " + strings.Repeat("a, ", 1000) + "]" + strings.Repeat(", b", 1000)
	line, caret, _ := strings.Cut(mistakeIn(t, sql, target.Spark).Excerpt(), "\n")
	cells := []rune(line)
	assert.Len(t, cells, 100)
	assert.Equal(t, "…]…", string([]rune{cells[0], cells[len(caret)-1], cells[99]}))
}

func TestPlacesAndCausesInOddFiles(t *testing.T) {
	for sql, want := range map[string]string{
		"\uFEFFSELECT )":               "job.sql:1:8: expected an expression",
		"SELECT\r'é',\r\n\r'中' + )":    "job.sql:4:7: expected an expression",
		"SELECT\u00a01":                "job.sql:1:7: this is a no-break space",
		"SELECT a\u200b FROM t":        "job.sql:1:9: this is an invisible character (U+200B)",
		"SELECT 1, '\xd6\xd0\xce\xc4'": "job.sql:1:11: this text is not UTF-8",
		"SELECT d + (n) days FROM t":   "job.sql:1:16: an interval whose length is an expression is not supported",
	} {
		assert.ErrorContains(t, mistakeIn(t, sql, target.Hive), want)
	}
}

func TestRedact(t *testing.T) {
	for sql, want := range map[string]string{
		"set a.access.key = x y\nSET b=c;":                      "set a.access.key = ***\nSET b=c;",
		"SET `a.password`=`x;y`; SELECT 1":                      "SET `a.password`=***; SELECT 1",
		"-- SET a.token=x\n/* SET b.secret=y */":                "-- SET a.token=***\n/* SET b.secret=*** */",
		"OPTIONS (url 'jdbc:oracle:thin:me/x@h', 'a.pass' 'y')": "OPTIONS (url ***, 'a.pass' ***)",
		"SET hivevar:v=x; SET a.password=${v}; SET w=1":         "SET hivevar:v=***; SET a.password=***; SET w=1",
		"SELECT aes_encrypt(f(a, 'b'), unhex('x'), 'GCM')":      "SELECT aes_encrypt(f(a, 'b'), unhex(***), 'GCM')",
		"LOCATION 's3a://id:x@b/t' -- https://h/f?sv=1&sig=y":   "LOCATION 's3a://id:***@b/t' -- https://h/f?sv=1&sig=***",
		"SELECT 'a;\nSET a.secret=x;":                           "SELECT 'a;\nSET a.secret=***;",
		`TBLPROPERTIES ('a.secret'="x", 'b'='c')`:               `TBLPROPERTIES ('a.secret'=***, 'b'='c')`,
		"OPTIONS (url 'jdbc:x?password=y', apiKey 'z')":         "OPTIONS (url ***, apiKey ***)",
		"SELECT 'token' 'x' FROM t WHERE (key = 'a') AND b":     "SELECT 'token' 'x' FROM t WHERE (key = 'a') AND b",
	} {
		assert.Equal(t, want, Redact(sql))
	}
}

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"\xef\xbb\xbfa\r\n-- \xd6\xd0": "\xef\xbb\xbfa\r\n-- \xd6\xd0",
		"\xff\xfea\x00\x2d\x4e":        "a中",
		"\xfe\xff\x00a\x4e\x2d":        "a中",
		"":                             "",
	} {
		src, err := Decode("job.sql", []byte(data))
		require.NoError(t, err)
		assert.Equal(t, &Source{"job.sql", want}, src)
	}
	_, err := Decode("job.sql", []byte("S\x00E\x00"))
	require.ErrorContains(t, err, "UTF-16 without a byte order mark")
	_, err = Decode("job.sql", []byte("\xff\xfeS"))
	require.ErrorContains(t, err, "cut short")
}
