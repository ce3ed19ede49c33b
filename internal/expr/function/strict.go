package function

import (
	"fmt"
	"slices"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
)

// Most functions take a number or a date for a string. These list the arguments, from 0, for which an engine does not.
var (
	onlyStringsOnSpark = map[string][]int{
		"array_join": {1, 2}, "date_part": {0}, "extract": {0}, "to_unix_timestamp": {1}, "unix_timestamp": {1},
	}
	onlyStringsOnHive = map[string][]int{
		"concat_ws": {0}, "encode": {0, 1}, "initcap": {0}, "length": {0}, "levenshtein": {0, 1}, "ltrim": {0},
		"octet_length": {0}, "rlike": {0, 1}, "rtrim": {0}, "substring_index": {0, 1}, "translate": {0, 1, 2}, "trim": {0},
	}
)

// checkStrictly refuses arguments that the engine does not take, although they could be cast.
func (e *Entry) checkStrictly(s expr.Session, args []expr.Expr) error {
	only := onlyStringsOnSpark[e.Name]
	if !s.Target.IsSpark() {
		if err := e.checkOnHive(args); err != nil {
			return err
		}
		only = onlyStringsOnHive[e.Name]
	}
	for _, i := range only {
		if i >= len(args) {
			break
		}
		t := args[i].Type()
		measured := t.Kind == batch.Binary && (e.Name == "length" || e.Name == "octet_length")
		if !isString(t) && t.Kind != batch.Null && !measured {
			return fmt.Errorf("%s(%s): argument %d must be a string, not %s; cast it first", e.Name, e.Usage, i+1, t)
		}
	}
	return nil
}

// checkOnHive refuses the other arguments that Spark takes and Hive does not.
func (e *Entry) checkOnHive(args []expr.Expr) error {
	wanted := ""
	switch {
	case e.Name == "sha2" && !expr.IsLiteral(args[1]):
		wanted = "a constant number of bits"
	case e.Name == "concat_ws" && len(args) < 2:
		wanted = "at least two arguments"
	case e.Name == "cbrt" && args[0].Type().Text():
		wanted = "a number"
	case (e.Name == "map_keys" || e.Name == "map_values") && args[0].Type().Kind == batch.Null:
		wanted = "a map"
	default:
		return nil
	}
	return fmt.Errorf("in Hive %s takes %s", e.Name, wanted)
}

// sparkNames are other names, which Hive 2.3 does not have, for functions that it does have.
var sparkNames = []string{
	"cardinality", "char", "curdate", "date_diff", "dateadd", "getdate", "len", "now", "position", "random", "regexp_like", "signum",
}

// HiveKnows reports whether Hive 2.3 has this name for a function that is OnHive.
func HiveKnows(name string) bool { return !slices.Contains(sparkNames, name) }
