package javaregex

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// What patterns match is held to Spark's answers in package function, and to Java's under the engines tag.

func TestCompileNamesTheCause(t *testing.T) {
	for pattern, cause := range map[string]string{
		`(a`:                       "a group is not closed",
		`a)`:                       "closes no group",
		`[z-a]`:                    "runs backwards",
		`a{2`:                      "must start a count",
		`a\`:                       "ends with a backslash",
		`\G`:                       `\G is not modelled`,
		`(?U)\w`:                   "the flag U is not modelled",
		`(?<=a+)b`:                 "unlimited length is not modelled",
		`\p{InGreek}`:              `\p{InGreek} is not modelled`,
		strings.Repeat("(", 1e5):   "nested more than 200 deep",
		strings.Repeat("[", 1e5):   "nested more than 200 deep",
		strings.Repeat(`\pL`, 2e3): "too large",
	} {
		_, err := Compile(pattern)
		require.ErrorContains(t, err, cause)
		assert.Less(t, len(err.Error()), 300)
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	re, err := Compile(`^(a|aa|a?a)+\1b$`)
	require.NoError(t, err)
	require.Equal(t, MaxMatchTime, re.program.MatchTimeout)
	re.program.MatchTimeout = time.Millisecond
	_, err = re.Matches([]byte(strings.Repeat("a", 100) + "!b"))
	require.ErrorContains(t, err, "backtracks too much")
}

func TestHalvesOfCharactersAreRefused(t *testing.T) {
	for _, pattern := range []string{`x*`, `\B`, `(?<!a)`, `(?<=b.)c`} {
		re, err := Compile(pattern)
		require.NoError(t, err)
		require.ErrorContains(t, re.Each([]byte("a😀"), func(Match) bool { return true }), "above U+FFFF", pattern)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?i)(?<n>[a-c&&[^b]]\x{e9})+?\k<n>|\Q.\E{1,2}$`, "aéaé.", "${n}$1")
	f.Add(`(?x) \p{L} [\u0041- ] #`, "a A", `\$`)
	f.Fuzz(func(t *testing.T, pattern, text, template string) {
		re, err := Compile(pattern)
		if err != nil {
			return
		}
		previous := 0
		_ = re.Each([]byte(text), func(m Match) bool {
			start, end := m.Span()
			require.True(t, previous <= start && start <= end && end <= len(text))
			previous = end
			_, err := re.Expand(nil, []byte(template), m, 1000)
			return err == nil
		})
	})
}
