package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/target"
)

// NullPartition is the folder name that Hive and Spark give to NULL.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// A setting is one name=value folder.
type setting struct {
	name string
	raw  string // the value, still escaped
}

func parsePartition(folders []string) []setting {
	var settings []setting
	for _, folder := range folders {
		if name, value, ok := strings.Cut(folder, "="); ok && name != "" {
			settings = append(settings, setting{unescape(name), value})
		}
	}
	return settings
}

var escapePattern = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// unescape differs from URL decoding as Hive's does: a plus stays, and so does a percent sign with no code after it.
func unescape(s string) string {
	return escapePattern.ReplaceAllStringFunc(s, func(code string) string {
		b, _ := strconv.ParseUint(code[1:], 16, 8) // The pattern allows only hex digits.
		return string([]byte{byte(b)})
	})
}

var specialPattern = regexp.MustCompile(`[\x00-\x1f"#%'*/:=?\\\x7f{\[\]^<>|]`)

// Folder is the name of the partition folder for a value. As in Hive, an empty string is stored as NULL.
func Folder(column string, x batch.Value) string {
	escape := func(s string) string {
		return specialPattern.ReplaceAllStringFunc(s, func(c string) string { return fmt.Sprintf("%%%02X", c[0]) })
	}
	if x.Null || x.String() == "" {
		return escape(column) + "=" + NullPartition
	}
	return escape(column) + "=" + escape(x.String())
}

var (
	exponentPattern  = regexp.MustCompile(`^[-+]?(\d*)\.?(\d*)(?:[eE]([-+]?\d{1,9}))?$`)
	datePattern      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timestampPattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
	timePattern      = regexp.MustCompile(`^\d\d:\d\d:\d\d(\.\d{1,6})?$`)
)

// inferType gives a folder's value the first type that Spark can parse it as. Only times are unescaped first, so
// %31 is a string.
func inferType(raw string) batch.Type {
	digits, value := target.ASCIIDigits(raw), unescape(raw)
	whole, isWhole := wholeDecimal(digits)
	for _, candidate := range []struct {
		batch.Type
		suits bool
	}{
		{batch.Int32.Type(), value == raw},
		{batch.Int64.Type(), value == raw},
		{whole, isWhole},
		{batch.Float64.Type(), value == raw && target.IsJavaDouble(raw)},
		{batch.Timestamp.Type(), timestampPattern.MatchString(value)},
		{batch.Date.Type(), datePattern.MatchString(raw)},
		{batch.Time.Type(), timePattern.MatchString(value)},
	} {
		if !candidate.suits {
			continue
		}
		if _, err := partitionValue(candidate.Type, raw); err == nil {
			return candidate.Type
		}
	}
	return batch.String.Type()
}

// wholeDecimal is the type of a number that is written with no digits after its point, once its exponent is applied.
func wholeDecimal(number string) (_ batch.Type, ok bool) {
	m := exponentPattern.FindStringSubmatch(number)
	if m == nil {
		return batch.Type{}, false
	}
	exponent, _ := strconv.Atoi(m[3]) // The pattern allows only digits, or nothing for 0.
	zeros := exponent - len(m[2])
	precision := max(len(strings.TrimLeft(m[1]+m[2], "0")), 1) + zeros
	return batch.DecimalType(precision, 0), zeros >= 0 && precision <= batch.MaxPrecision
}

// partitionValue reads a folder's value in the type of its column.
func partitionValue(t batch.Type, raw string) (batch.Value, error) {
	value := unescape(raw)
	if t.Numeric() {
		value = target.ASCIIDigits(value)
	}
	if t.Float() && target.IsJavaDouble(value) {
		return target.Spark.CastValue(batch.Str(value), t), nil
	}
	return batch.ParseValue(t, value)
}

// widerPartition is the type of a column whose folders have types a and b. Spark takes strings over losing digits.
func widerPartition(a, b batch.Type) batch.Type {
	long := func(t batch.Type) bool { return t.Kind == batch.Int64 || t.Kind == batch.Decimal }
	switch {
	case a.Float() && long(b) || b.Float() && long(a):
		return batch.String.Type()
	case a.Numeric() && b.Numeric():
		return target.Spark.CommonNumber(a, b)
	}
	return batch.Wider(a, b)
}
