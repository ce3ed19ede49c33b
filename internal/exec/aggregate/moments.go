package aggregate

import (
	"math"
	"strings"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/expr"
	"github.com/skewscope/skewscope/internal/mem"
	"github.com/skewscope/skewscope/internal/target"
)

// Moments are updated after Welford (1962), and merged after Chan, Golub and LeVeque (1979), as in Spark. Each product
// is converted to float64, which keeps a processor from fusing it with the next sum and rounding differently.

// moments is a count, a mean, and a sum of squared deviations from the mean.
type moments struct{}

const (
	atCount = iota
	atMeanX
	atSquaresX
	atMeanY
	atSquaresY
	atProducts
)

func (moments) words() int { return atSquaresX + 1 }

func floats(state []int64) []float64 { return mem.Cast[float64](state) }

func (moments) add(s states, ids []int32, args []*batch.Vector) {
	for i, x := range floats(args[0].Words) {
		if args[0].IsNull(i) {
			continue
		}
		m := floats(s.of(ids[i]))
		m[atCount]++
		delta := x - m[atMeanX]
		step := delta / m[atCount]
		m[atMeanX] += step
		m[atSquaresX] += float64(delta * (delta - step))
	}
}

func (o moments) combine(state, later []int64) {
	a, b := floats(state), floats(later)
	if !mergeEmpty(a, b[:o.words()]) {
		mergeAxis(a, b, atMeanX)
		a[atCount] += b[atCount]
	}
}

// mergeEmpty merges two states if either has no rows.
func mergeEmpty(a, b []float64) (merged bool) {
	if a[atCount] == 0 {
		copy(a, b)
		return true
	}
	return b[atCount] == 0
}

// mergeAxis merges the mean at the given place, and the squares that follow it.
func mergeAxis(a, b []float64, mean int) {
	delta := b[mean] - a[mean]
	step := delta / (a[atCount] + b[atCount])
	a[mean] += float64(step * b[atCount])
	a[mean+1] = a[mean+1] + b[mean+1] + float64(delta*step*a[atCount]*b[atCount])
}

// coMoments is the moments of two arguments, and the sum of the products of their deviations.
type coMoments struct{}

func (coMoments) words() int { return atProducts + 1 }

func (coMoments) add(s states, ids []int32, args []*batch.Vector) {
	ys := floats(args[1].Words)
	for i, x := range floats(args[0].Words) {
		if args[0].IsNull(i) || args[1].IsNull(i) {
			continue
		}
		m, y := floats(s.of(ids[i])), ys[i]
		m[atCount]++
		dx, dy := x-m[atMeanX], y-m[atMeanY]
		m[atMeanX] += dx / m[atCount]
		m[atMeanY] += dy / m[atCount]
		m[atSquaresX] += float64(dx * (x - m[atMeanX]))
		m[atSquaresY] += float64(dy * (y - m[atMeanY]))
		m[atProducts] += float64(dx * (y - m[atMeanY]))
	}
}

func (o coMoments) combine(state, later []int64) {
	a, b := floats(state), floats(later)
	if mergeEmpty(a, b[:o.words()]) {
		return
	}
	rows := a[atCount] + b[atCount]
	dx, stepY := b[atMeanX]-a[atMeanX], (b[atMeanY]-a[atMeanY])/rows
	a[atProducts] = a[atProducts] + b[atProducts] + float64(dx*stepY*a[atCount]*b[atCount])
	mergeAxis(a, b, atMeanX)
	mergeAxis(a, b, atMeanY)
	a[atCount] = rows
}

// spread finishes a variance, a standard deviation or a covariance.
func spread(function string, t target.Target) finisher {
	sample := strings.HasSuffix(function, "_samp") || t.IsSpark() && !strings.HasSuffix(function, "_pop")
	root, sum := strings.HasPrefix(function, "stddev"), atSquaresX
	if strings.HasPrefix(function, "covar") {
		sum = atProducts
	}
	return func(out *batch.Vector, state []int64, _ int64) error {
		m := floats(state)
		rows := m[atCount] - float64(batch.Bit(sample))
		switch {
		case m[atCount] == 1 && !t.IsSpark() && sum == atSquaresX:
			out.AppendWord(batch.FloatWord(0))
		case rows <= 0:
			out.AppendNull()
		case root:
			out.AppendWord(batch.FloatWord(math.Sqrt(m[sum] / rows)))
		default:
			out.AppendWord(batch.FloatWord(m[sum] / rows))
		}
		return nil
	}
}

func correlation(s expr.Session) finisher {
	return func(out *batch.Vector, state []int64, _ int64) error {
		m := floats(state)
		scale := math.Sqrt(m[atSquaresX] * m[atSquaresY])
		switch {
		case m[atCount] > 1 && scale != 0:
			out.AppendWord(batch.FloatWord(m[atProducts] / scale))
		case m[atCount] > 1 && s.Target.ANSI():
			return s.FailANSI("DIVIDE_BY_ZERO", "an argument never varies")
		default:
			out.AppendNull()
		}
		return nil
	}
}
