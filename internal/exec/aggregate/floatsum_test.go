package aggregate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func sumIn(parts int, values ...float64) float64 {
	sums := make([]binnedSum, parts)
	for i, f := range values {
		sums[i%parts].add(math.Float64bits(f))
	}
	for i := range sums[1:] {
		sums[0].merge(&sums[i+1])
	}
	return sums[0].value()
}

func TestSumsOfDoublesAreAccurateInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		values, exact := make([]float64, 100), new(big.Float).SetPrec(3000)
		for i := range values {
			values[i] = math.Ldexp(r.NormFloat64(), r.IntN(120)-60)
			exact.Add(exact, big.NewFloat(values[i]))
		}
		want, _ := exact.Float64()
		first := sumIn(1, values...)
		r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		assert.InEpsilon(t, want, first, 1e-15)
		assert.Equal(t, first, sumIn(7, values...))
	}
	assert.Equal(t, math.Inf(-1), sumIn(2, 1, math.Inf(-1)))
	assert.True(t, math.IsNaN(sumIn(2, math.Inf(1), math.Inf(-1))))
}
