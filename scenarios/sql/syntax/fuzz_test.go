package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/target"
)

// mutations changes examples as a slip of the hand would: each loses, repeats, swaps or gains a token or two.
func mutations(from []example, engine target.Target, count int) []string {
	var statements [][]string
	for _, e := range from {
		var words []string
		for token := range Tokens(e.sql, engine) {
			if token.Kind != CommentToken {
				words = append(words, token.Text)
			}
		}
		if len(words) > 2 {
			statements = append(statements, words)
		}
	}
	vocabulary := slices.Concat(statements...)
	random := rand.New(rand.NewPCG(1, 2))
	all := make([]string, count)
	for i := range all {
		words := slices.Clone(statements[i%len(statements)])
		for range 1 + random.IntN(2) {
			at, other := random.IntN(len(words)), vocabulary[random.IntN(len(vocabulary))]
			switch random.IntN(4) {
			case 0:
				words = slices.Delete(words, at, at+1)
			case 1:
				words = slices.Insert(words, at, other)
			case 2:
				words[at] = other
			default:
				next := (at + 1) % len(words)
				words[at], words[next] = words[next], words[at]
			}
		}
		all[i] = strings.Join(words, " ")
	}
	return all
}

// checkAnyText checks what must hold for any input: an error has a place, and a tree has spans in range and prints.
func checkAnyText(t *testing.T, sql string, engine target.Target) {
	inRange := func(s Span) bool { return s.Start >= 0 && s.Start <= s.End && s.End <= len(sql) }
	script, err := Parse(&Source{"job.sql", sql}, Options{Target: engine, Variables: map[string]string{"v": "a, 'b", "e": ""}})
	if err != nil {
		var mistake *Error
		require.ErrorAs(t, err, &mistake)
		require.True(t, inRange(mistake.Span), sql)
		require.Equal(t, 1, strings.Count(mistake.Excerpt(), "\n"), sql)
		return
	}
	for _, statement := range script.Statements {
		for _, span := range nodes[*Span](statement) {
			require.True(t, inRange(*span), sql)
		}
		// A name or a setting can be printed with ${ in it, or a line break, only as something that reads differently.
		_, isSet := statement.(*Set)
		_, isHousekeeping := statement.(*Housekeeping)
		if !strings.Contains(sql, "$") && !isHousekeeping && (!isSet || engine.IsSpark()) {
			checkRoundTrip(t, statement, engine)
		}
	}
}

func TestMutatedStatementsFailCleanlyOrParseBack(t *testing.T) {
	all := slices.Concat(examples(t, "spark.txt"), examples(t, "hive.txt"))
	for engine := range validFiles {
		for _, sql := range mutations(all, engine, 2000) {
			checkAnyText(t, sql, engine)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range []string{"spark.txt", "hive.txt", "mistakes.txt", "unsupported.txt"} {
		for _, e := range examples(f, file) {
			f.Add(e.sql, file == "hive.txt")
		}
	}
	f.Add("SET a=${e}\r\nSELECT ${v}', ${a}${e} -- ${none}\n;", false)
	f.Fuzz(func(t *testing.T, sql string, hive bool) {
		engine := target.Spark
		if hive {
			engine = target.Hive
		}
		checkAnyText(t, sql, engine)
	})
}
