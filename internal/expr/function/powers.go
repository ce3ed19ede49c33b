package function

import "math"

// Go's Exp, Log10 and Pow can be several units in the last place from Java's, which shows in floor(log10(1000)) or
// pow(1.1, 2) = 1.21. These follow the methods of fdlibm (Sun Microsystems, 1993), which Java's StrictMath is defined by.
// Each float64(...) around a product forbids a fused multiply and add, so that every machine gives the same result.

// ln 2 in two parts, of which the first can be multiplied by any exponent exactly.
const (
	ln2High = 6.93147180369123816490e-01
	ln2Low  = 1.90821492927058770002e-10
)

// horner evaluates a polynomial with no constant term. The coefficients start with that of x.
func horner(x float64, coefficients ...float64) (sum float64) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = float64(x * (coefficients[i] + sum))
	}
	return sum
}

func javaExp(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > 750 {
		return math.Exp(x)
	}
	k := math.Round(x * math.Log2E)
	high, low := x-float64(k*ln2High), float64(k*ln2Low)
	r := high - low
	c := r - horner(r*r, 1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
		-1.65339022054652515390e-06, 4.13813679705723846039e-08)
	return math.Ldexp(1-((low-r*c/(2-c))-high), int(k))
}

// splitNearOne splits x into 2^k * m, with m near 1.
func splitNearOne(x float64) (k, m float64) {
	const root2 = 0x1.6a09cp0 // where fdlibm draws the line
	m, exponent := math.Frexp(x)
	if m < root2/2 {
		return float64(exponent - 1), 2 * m
	}
	return float64(exponent), m
}

func javaLog(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	k, m := splitNearOne(x)
	f := m - 1
	s := f / (2 + f)
	z := s * s
	w := z * z
	odd := 6.666666666666735130e-01 + horner(w, 2.857142874366239149e-01, 1.818357216161805012e-01, 1.479819860511658591e-01)
	r := float64(z*odd) + horner(w, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01)
	high, low := float64(k*ln2High), float64(k*ln2Low)
	if m < 0x1.6147ap0 && m >= 0x1.6b852p-1 {
		return high - ((float64(s*(f-r)) - low) - f)
	}
	half := float64(0.5 * f * f)
	return high - ((half - (float64(s*(half+r)) + low)) - f)
}

func javaLog10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	m, exponent := math.Frexp(x)
	if exponent > 0 {
		m, exponent = 2*m, exponent-1
	}
	k := float64(exponent)
	return float64(k*log2Low) + float64(math.Log10E*javaLog(m)) + float64(k*log2High)
}

// A wideFloat is the sum of two doubles, which has about 104 bits (Dekker, 1971).
type wideFloat struct{ high, low float64 }

func wideSum(a, b float64) wideFloat {
	sum := a + b
	part := sum - a
	return wideFloat{sum, (a - (sum - part)) + (b - part)}
}

func (a wideFloat) plus(b wideFloat) wideFloat {
	sum := wideSum(a.high, b.high)
	return wideSum(sum.high, sum.low+a.low+b.low)
}

func (a wideFloat) times(b wideFloat) wideFloat {
	product := float64(a.high * b.high)
	return wideSum(product, math.FMA(a.high, b.high, -product)+float64(a.high*b.low)+float64(a.low*b.high))
}

func (a wideFloat) over(n float64) wideFloat {
	quotient := a.high / n
	return wideSum(quotient, (math.FMA(-quotient, n, a.high)+a.low)/n)
}

var wideLn2 = wideFloat{math.Ln2, 2.3190468138462996e-17}

// wideExp sums the series for an x of less than ln 2.
func wideExp(x wideFloat) wideFloat {
	sum := wideFloat{1, 0}
	for n := 20.0; n > 0; n-- {
		sum = sum.times(x).over(n).plus(wideFloat{1, 0})
	}
	return sum
}

// javaPow gives the nearest double, which is what Java gives for all but a few arguments.
func javaPow(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case math.Abs(x) == 1 && (math.IsNaN(y) || math.IsInf(y, 0)):
		return math.NaN()
	case y == 2:
		return x * x
	case rough == 0, y == 0, y == 0.5, math.Abs(x) == 1, math.IsNaN(rough), math.IsInf(rough, 0):
		return rough
	}
	k, m := splitNearOne(math.Abs(x))
	guess := javaLog(m)
	correction := wideExp(wideFloat{-guess, 0}).times(wideFloat{m, 0}).plus(wideFloat{-1, 0}) // one step of Newton's method
	logarithm := wideLn2.times(wideFloat{k, 0}).plus(wideFloat{guess, 0}).plus(correction)
	power := logarithm.times(wideFloat{y, 0})
	twos := math.Round(power.high / math.Ln2)
	result := wideExp(power.plus(wideLn2.times(wideFloat{-twos, 0})))
	return math.Copysign(math.Ldexp(result.high, int(twos)), rough)
}
