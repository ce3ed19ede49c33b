// Package text words numbers and names for people, and reads numbers as they type them.
package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
)

// Safe escapes control characters, so that a user's text cannot move the cursor or break a line.
func Safe(s string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(s, "\ufffd") {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Short is Safe, cut to a width in terminal cells.
func Short(s string, width int) string { return runewidth.Truncate(Safe(s), width, "…") }

// Nearest lists the few options that are closest to a mistyped name, closest first.
func Nearest(name string, options []string) string {
	const most = 8
	distance := func(option string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(option))
	}
	sorted := slices.Clone(options)
	slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if len(sorted) > most {
		sorted = append(sorted[:most], "…")
	}
	return strings.Join(sorted, ", ")
}

// Unknown is the error for a name that is not among the options.
func Unknown(what, name string, options []string) error {
	if len(options) == 0 {
		return fmt.Errorf("no %s %q", what, name)
	}
	return fmt.Errorf("no %s %q; use one of: %s", what, name, Nearest(name, options))
}

// Comma writes 1,234,567.
func Comma[T ~int | ~int64](n T) string { return humanize.Comma(int64(n)) }

// Plural writes "1 row" or "1,200 rows".
func Plural[T ~int | ~int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Comma(n) + " " + noun + "s"
}

// Size writes 1.5 MiB.
func Size[T ~int | ~int64](n T) string { return humanize.IBytes(uint64(max(n, 0))) }

// Ratio is part over whole, or 0 where there is no whole.
func Ratio[T ~int | ~int64 | ~float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Percent writes a share, and never rounds a part to all or to nothing.
func Percent(share float64) string {
	switch {
	case share == 0 || share == 1:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share < 0.0001:
		return "<0.01%"
	case share < 0.01:
		return fmt.Sprintf("%.2f%%", 100*share)
	case share > 0.999 && share < 1:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// Seconds writes a duration with about three digits.
func Seconds(s float64) string {
	if s < 0.9995 {
		return digits(s*1000) + " ms"
	}
	if s >= 7200 {
		return digits(s/3600) + " h"
	} else if s >= 120 {
		return digits(s/60) + " min"
	}
	return digits(s) + " s"
}

// Times writes a factor, such as 2.41x.
func Times(factor float64) string { return digits(factor) + "x" }

func digits(f float64) string {
	decimals := 2
	if size := math.Abs(f); size >= 99.95 {
		return humanize.Commaf(math.Round(f))
	} else if size >= 9.995 {
		decimals = 1
	}
	return strconv.FormatFloat(f, 'f', decimals, 64)
}

// List joins words as "a, b and c".
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// SafeLines is Safe for text that has lines of its own.
func SafeLines(s string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(s, "\ufeff"), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.ReplaceAll(line, "\t", " "))
	}
	return strings.Join(lines, "\n")
}

// Factor writes a factor that was chosen, not measured, such as 10x or 0.5x.
func Factor(factor float64) string { return strconv.FormatFloat(factor, 'f', -1, 32) + "x" }

// Newer is the error for a file from a later release.
func Newer(format, known int) error {
	return fmt.Errorf("format %d is from a newer skewscope; this one reads format %d", format, known)
}
