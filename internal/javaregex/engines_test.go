//go:build engines

package javaregex_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/javaregex"
)

var (
	atoms = strings.Fields(`a a a b b c A B 1 é É 😀 - _ . . \. \d \D \w \W \s \S \b \B ^ $ \A \z \Z \n \r \R \1 \2 \x61 \Qa.\E
		[ab] [^a] [a-c] [^\w] [\d-] [a-z&&[^b]] [^a[b]] []a] [A-b] [é😀] \p{L} \P{Lu} \p{Lower} (?i) (?m) (?s) (?d) (?iu) (?-i)`)
	quantifiers = strings.Fields(`* + ? *? +? ?? *+ ++ ?+ {2} {0,2} {1,} {1,2}?`)
	openings    = strings.Fields(`( ( ( (?: (?: (?= (?! (?> (?<= (?<! (?i:`)
	strays      = strings.Split(`()[]{}*\|&-^`, "")
	letters     = strings.Split("aaabbcAB1éÉ😀-_. \n\r", "")
)

func pick(r *rand.Rand, choices []string) string { return choices[r.IntN(len(choices))] }

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	for range 1 + r.IntN(3) {
		switch n := r.IntN(40); {
		case n == 0:
			pattern += pick(r, strays)
		case n < 4:
			pattern += "|"
			continue
		case n < 14 && depth > 0:
			pattern += pick(r, openings) + randomPattern(r, depth-1) + ")"
		default:
			pattern += pick(r, atoms)
		}
		if r.IntN(3) == 0 {
			pattern += pick(r, quantifiers)
		}
	}
	return pattern
}

// describe writes the matches as Matches.java does.
func describe(pattern, text string) (out string, _ error) {
	re, err := javaregex.Compile(pattern)
	if err != nil {
		return "", err
	}
	err = re.Each([]byte(text), func(m javaregex.Match) bool {
		start, _ := m.Span()
		out += fmt.Sprint(start)
		for group := range re.Groups() + 1 {
			out += "<" + string(m.Group(group)) + ">"
		}
		return true
	})
	return out, err
}

func TestEnginesRandomPatternsMatchAsInJava(t *testing.T) {
	const count = 30_000
	r := rand.New(rand.NewPCG(1, 2))
	var patterns, texts []string
	var input strings.Builder
	for range count {
		pattern, text := randomPattern(r, 2), ""
		for range r.IntN(9) {
			text += pick(r, letters)
		}
		patterns, texts = append(patterns, pattern), append(texts, text)
		fmt.Fprintf(&input, "%x %x\n", pattern, text)
	}
	java := exec.CommandContext(t.Context(), "java", "testdata/Matches.java")
	java.Stdin = strings.NewReader(input.String())
	output, err := java.Output()
	require.NoError(t, err)

	refused := 0
	for i, line := range strings.Split(string(output), "\n")[:count] {
		got, err := describe(patterns[i], texts[i])
		want, _ := hex.DecodeString(line)
		switch {
		case err != nil && line == "error":
		case err != nil && strings.Contains(err.Error(), "not modelled"):
			refused++
		case err != nil || line == "error" || got != string(want):
			t.Errorf("%q on %q: got %q (%v), and Java gives %q (%.5s)", patterns[i], texts[i], got, err, want, line)
		}
	}
	t.Logf("refused %d of %d", refused, count)
	assert.Less(t, refused, count/4)
}
