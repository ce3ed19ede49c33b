package target

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skewscope/skewscope/internal/batch"
)

// Whatever a string casts to, its own text casts back to the same value.
func FuzzCast(f *testing.F) {
	for _, s := range []string{" 007 ", "1e3", "-.5d", "0x1p3", "NaN", "9223372036854775808", "1e999999999", "2026-1-1T5:06:07.123456789Z", "true"} {
		f.Add(s)
	}
	types := []batch.Type{
		batch.Bool.Type(), batch.Int8.Type(), batch.Int64.Type(), batch.Float32.Type(), batch.Float64.Type(),
		batch.DecimalType(9, 2), batch.DecimalType(38, 5), batch.Date.Type(), batch.Timestamp.Type(),
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, engine := range []Target{Spark, SparkLegacy, Hive} {
			for _, to := range types {
				if x := engine.CastValue(batch.Str(s), to); !x.Null {
					require.Equal(t, x, engine.CastValue(engine.CastValue(x, batch.String.Type()), to), "%s %s", engine, to)
				}
			}
		}
	})
}
