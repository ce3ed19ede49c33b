package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
)

// NullPartition is the folder name that Hive and Spark give to NULL.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// A setting is one name=value folder.
type setting struct{ name, value string }

func parsePartition(folders []string) []setting {
	var settings []setting
	for _, folder := range folders {
		if name, value, ok := strings.Cut(folder, "="); ok && name != "" {
			settings = append(settings, setting{unescape(name), unescape(value)})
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

var inferences = []struct {
	pattern *regexp.Regexp
	types   []batch.Type
}{
	{regexp.MustCompile(`^[-+]?\d+$`), []batch.Type{batch.Int32.Type(), batch.Int64.Type(), batch.DecimalType(batch.MaxPrecision, 0)}},
	{regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`), []batch.Type{batch.Float64.Type()}},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), []batch.Type{batch.Date.Type()}},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`), []batch.Type{batch.Timestamp.Type()}},
}

// inferType types a folder's value as Spark does.
func inferType(value string) batch.Type {
	for _, rule := range inferences {
		if !rule.pattern.MatchString(value) {
			continue
		}
		for _, t := range rule.types {
			if _, err := batch.ParseValue(t, value); err != nil {
				continue
			}
			if t.Kind == batch.Decimal {
				t.Precision = len(strings.TrimLeft(value, "+-0"))
			}
			return t
		}
	}
	return batch.String.Type()
}

// widerPartition is the type of a column whose folders have types a and b. Spark takes strings over losing digits.
func widerPartition(a, b batch.Type) batch.Type {
	long := func(t batch.Type) bool { return t.Kind == batch.Int64 || t.Kind == batch.Decimal }
	if a.Float() && long(b) || b.Float() && long(a) {
		return batch.String.Type()
	}
	return batch.Wider(a, b)
}
