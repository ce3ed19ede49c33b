package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

var (
	numberPattern = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?) ?([kKmMbBgG%]?)$`)
	// One group, as in 1,500, is a thousands mark in a count, but may be a decimal comma in any other number.
	groupedPattern = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)
	suffixes       = map[string]float64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "g": 1e9}
)

// ParseNumber reads 0.3, 30%, 1e6, 1_000_000 or 10M.
func ParseNumber(s string) (float64, error) {
	m := numberPattern.FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(s), "_", ""))
	if m == nil {
		return 0, fmt.Errorf("%q is not a number; write it like 1.5, 30%%, 1e6 or 10M", s)
	}
	f, err := strconv.ParseFloat(m[1], 64)
	if err != nil {
		return 0, fmt.Errorf("%q is too large", s)
	}
	if m[2] == "%" {
		return f / 100, nil
	}
	return f * suffixes[strings.ToLower(m[2])], nil
}

// ParseCount reads a whole number that is not negative, in any form that ParseNumber takes, or as 1,000,000.
func ParseCount(s string) (int64, error) {
	if groupedPattern.MatchString(s) {
		s = strings.ReplaceAll(s, ",", "")
	}
	if n, err := strconv.ParseInt(s, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	f, err := ParseNumber(s)
	switch {
	case err != nil:
		return 0, err
	case f < 0 || math.Abs(f-math.Round(f)) > 1e-6 || strings.HasSuffix(s, "%"):
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", s)
	case f >= 1<<63:
		return 0, fmt.Errorf("%q is too large", s)
	}
	return int64(math.Round(f)), nil
}

// ParseShare reads a share from 0 to 1, as 0.3 or 30%.
func ParseShare(s string) (float64, error) {
	f, err := ParseNumber(s)
	if err == nil && (f < 0 || f > 1) {
		err = fmt.Errorf("%q is not a share; write it from 0 to 1, or from 0%% to 100%%", s)
	}
	return f, err
}

// ParseSize reads 512MiB, 25MB or a number of bytes.
func ParseSize(s string) (int64, error) {
	n, err := humanize.ParseBytes(s)
	if err != nil || n > math.MaxInt64 {
		return 0, fmt.Errorf("%q is not a size; write it like 512MiB or 2GB", s)
	}
	return int64(n), nil
}

// Within checks a setting against its stated limits.
func Within[T ~int | ~int64](name string, n, lo, hi T) error {
	if n < lo || n > hi {
		return fmt.Errorf("%s is %s; it must be from %s to %s", name, Comma(n), Comma(lo), Comma(hi))
	}
	return nil
}
