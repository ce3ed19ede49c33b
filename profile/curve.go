package profile

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A histogram counts the keys that have each number of rows. It is exact, and small: n rows have at most
// sqrt(2n) different counts.
type histogram struct {
	small [256]int64
	large map[int64]int64
}

func (h *histogram) add(counts []int64) {
	var ones int64 // Kept in a register, since most keys of most tables occur once.
	for _, count := range counts {
		switch {
		case count == 1:
			ones++
		case count < int64(len(h.small)):
			h.small[count]++
		default:
			h.addLarge(count, 1)
		}
	}
	h.small[1] += ones
}

func (h *histogram) addLarge(count, keys int64) {
	if h.large == nil {
		h.large = map[int64]int64{}
	}
	h.large[count] += keys
}

func (h *histogram) merge(other *histogram) {
	addTo(h.small[:], other.small[:])
	for count, keys := range other.large {
		h.addLarge(count, keys)
	}
}

// A step is a number of keys that have the same count.
type step struct{ count, keys int64 }

// steps lists the histogram from the largest count down.
func (h *histogram) steps() []step {
	var steps []step
	for count, keys := range h.small {
		if keys > 0 {
			steps = append(steps, step{int64(count), keys})
		}
	}
	for count, keys := range h.large {
		steps = append(steps, step{count, keys})
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(b.count, a.count) })
	return steps
}

// curve samples ranks evenly on a log scale, and includes the first few and the last.
func curve(steps []step) []Point {
	const growth = 1.2
	points := []Point{}
	rank, passed := int64(1), int64(0)
	for i, s := range steps {
		for passed += s.keys; rank <= passed; rank = max(rank+1, int64(float64(rank)*growth)) {
			points = append(points, Point{rank, s.count})
		}
		if i == len(steps)-1 && points[len(points)-1].Rank < passed {
			points = append(points, Point{passed, s.count})
		}
	}
	return points
}

// gini is 0 when keys have equal counts and nears 1 when one key has every row.
func gini(steps []step) float64 {
	var keys, rows, area float64
	for _, s := range steps {
		added := float64(s.count) * float64(s.keys)
		area += float64(s.keys) * (rows + added/2)
		keys, rows = keys+float64(s.keys), rows+added
	}
	if rows == 0 {
		return 0
	}
	return max(2*area/(keys*rows)-1, 0)
}

// zipfExponent fits a line to the curve on log scales. It leaves out rare keys, whose counts are mostly chance.
func zipfExponent(points []Point) float64 {
	const reliable, fewest = 10, 5
	var ranks, counts []float64
	for i, p := range points {
		if p.Count >= reliable || i < fewest {
			ranks, counts = append(ranks, math.Log(float64(p.Rank))), append(counts, math.Log(float64(p.Count)))
		}
	}
	if len(ranks) < 2 {
		return 0
	}
	_, slope := stat.LinearRegression(ranks, counts, nil, false)
	return max(-slope, 0)
}

// bins gathers keys whose counts, on each side of a join, agree in their leading bits: to within 3%.
type bins map[[2]int64]Bin

func (b bins) add(keys, left, right int64) {
	coarse := func(n int64) int64 {
		drop := max(bits.Len64(uint64(n))-6, 0)
		return n >> drop << drop
	}
	at := [2]int64{coarse(left), coarse(right)}
	b[at] = Bin{b[at].Keys + keys, b[at].Rows + keys*left, b[at].RightRows + keys*right}
}

func (b bins) merge(other bins) {
	for at, bin := range other {
		b[at] = Bin{b[at].Keys + bin.Keys, b[at].Rows + bin.Rows, b[at].RightRows + bin.RightRows}
	}
}

func (b bins) list() []Bin {
	list := []Bin{}
	for _, at := range slices.SortedFunc(maps.Keys(b), func(x, y [2]int64) int { return cmp.Or(cmp.Compare(y[0]+y[1], x[0]+x[1]), cmp.Compare(y[0], x[0])) }) {
		list = append(list, b[at])
	}
	return list
}

func binsOf(steps []step) []Bin {
	b := bins{}
	for _, s := range steps {
		b.add(s.keys, s.count, 0)
	}
	return b.list()
}
