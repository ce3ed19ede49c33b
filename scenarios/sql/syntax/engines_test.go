//go:build engines

package syntax

import (
	"bufio"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
)

// A realParser gives an engine's own tree for a statement, as text. That is empty if the engine refuses the statement.
type realParser func(sql string) string

func startParser(t *testing.T, engine target.Target) realParser {
	script, err := filepath.Abs("testdata/parse.py")
	require.NoError(t, err)
	cmd := exec.Command("python", script, string(engine))
	cmd.Dir = t.TempDir()
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { assert.NoError(t, errors.Join(in.Close(), cmd.Wait())) })
	questions, replies := json.NewEncoder(in), json.NewDecoder(bufio.NewReader(out))
	return func(sql string) (tree string) {
		require.NoError(t, questions.Encode(sql))
		require.NoError(t, replies.Decode(&tree))
		return tree
	}
}

func TestEnginesSparkParsesAlike(t *testing.T) {
	spark := startParser(t, target.Spark)
	for _, e := range examples(t, "spark.txt") {
		assert.NotEmpty(t, spark(e.sql), e.sql)
		assert.NotEmpty(t, spark(e.want), e.want)
	}
	for _, e := range examples(t, "unsupported.txt") {
		assert.NotEmpty(t, spark(e.sql), e.sql)
	}
	for _, e := range examples(t, "mistakes.txt") {
		assert.Empty(t, spark(e.sql), e.sql)
	}
	compareOperators(t, spark, target.Spark)
	compareMutations(t, spark)
}

func TestEnginesHiveParsesAlike(t *testing.T) {
	hive := startParser(t, target.Hive)
	for _, e := range examples(t, "hive.txt") {
		assert.NotEmpty(t, hive(e.sql), e.sql)
	}
	compareOperators(t, hive, target.Hive)
}

func randomOperators(random *rand.Rand) string {
	const operators = "+,-,*,/,%,DIV,||,&,|,^,=,<>,<=>,<,>=,AND,OR,LIKE,NOT RLIKE,BETWEEN x AND,IS NULL AND,IN (1) =,IS NULL ="
	pick := func(options string) string {
		all := strings.Split(options, ",")
		return all[random.IntN(len(all))]
	}
	operand := func() string { return pick(",,,,,,,- ,~ ,NOT ") + pick("a,b,c,d[e],f(g).h") }
	sql := "SELECT " + operand()
	for range 2 + random.IntN(4) {
		sql += " " + pick(operators) + " " + operand()
	}
	return sql + " FROM t"
}

// compareOperators checks precedence: brackets around each of our nodes, or those that Format prints, must change nothing.
func compareOperators(t *testing.T, engine realParser, dialect target.Target) {
	random := rand.New(rand.NewPCG(3, 4))
	compared := 0
	for range 1000 {
		sql := randomOperators(random)
		want := engine(sql)
		script, err := parseText(sql, dialect)
		if err != nil {
			// The engines can read a stray NOT as a name.
			assert.True(t, want == "" || strings.Contains(sql, "NOT"), "%s: %v", sql, err)
			continue
		}
		if !assert.NotEmpty(t, want, sql) {
			continue
		}
		compared++
		assert.Equal(t, want, engine(bracketAll(sql, nodes[Expr](script.Statements[0]))), sql)
		assert.Equal(t, want, engine(Format(script.Statements[0])), sql)
	}
	t.Logf("%d chains of operators have the same tree", compared)
	assert.Greater(t, compared, 400)
}

// compareMutations allows a few differences. Spark takes almost any keyword as a name, where skewscope reports the likely
// slip, and Spark's parser makes some checks that skewscope leaves until names are bound.
func compareMutations(t *testing.T, spark realParser) {
	const count = 5000
	var statements []example
	for _, e := range examples(t, "spark.txt") {
		script, err := parseText(e.sql, target.Spark)
		require.NoError(t, err)
		switch script.Statements[0].(type) {
		case *Set, *Housekeeping: // These are hardly parsed.
		default:
			statements = append(statements, e)
		}
	}
	var onlySpark, onlyOurs []string
	both := 0
	for _, sql := range mutations(statements, target.Spark, count) {
		_, err := parseText(sql, target.Spark)
		switch accepted := spark(sql) != ""; {
		case accepted && err == nil:
			both++
		case accepted && !errors.Is(err, ErrUnsupported):
			onlySpark = append(onlySpark, sql+" ==> "+err.Error())
		case !accepted && err == nil:
			onlyOurs = append(onlyOurs, sql)
		}
	}
	t.Logf("both take %d of %d mutations", both, count)
	t.Logf("only Spark takes %d:\n%s", len(onlySpark), strings.Join(onlySpark, "\n"))
	t.Logf("only skewscope takes %d:\n%s", len(onlyOurs), strings.Join(onlyOurs, "\n"))
	assert.Less(t, len(onlySpark), count/40)
	assert.Less(t, len(onlyOurs), count/200)
}
