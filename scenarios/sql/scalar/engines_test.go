//go:build engines

package scalar_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/skewscope/skewscope/internal/target"
	"github.com/skewscope/skewscope/internal/testkit"
	"github.com/skewscope/skewscope/internal/testkit/exprtest"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random expressions")
	count = flag.Int("cases", 5000, "how many random expressions to put to Spark; Hive gets an eighth as many")
)

func TestEnginesRandomExpressionsOnSpark(t *testing.T) {
	exprtest.RunOnSpark(t, withoutKnown(t, exprtest.Random(t, *seed, testkit.Cases(*count), target.Spark, target.SparkLegacy)))
}

func TestEnginesExpressionsOnHive(t *testing.T) {
	written := exprtest.Read(t, "testdata/operators.txt", "testdata/hive.txt")
	exprtest.RunOnHive(t, withoutKnown(t, append(written, exprtest.Random(t, *seed, *count/8, target.Hive)...)))
}

// withoutKnown leaves out the cases on which skewscope is known to differ from an engine.
func withoutKnown(t *testing.T, cases []exprtest.Case) []exprtest.Case {
	known, all := exprtest.Read(t, "testdata/differences.txt"), len(cases)
	cases = slices.DeleteFunc(cases, func(c exprtest.Case) bool {
		return slices.ContainsFunc(known, func(k exprtest.Case) bool { return k.SQL == c.SQL })
	})
	t.Logf("%d of %d cases are known to differ", all-len(cases), all)
	return cases
}
