package batch

import "github.com/skewscope/skewscope/internal/mem"

// A Memo computes a function once per dictionary entry instead of once per row.
type Memo[T mem.Number] struct {
	Mem *mem.Arena

	dict   *Vector
	seen   int
	values []T
	flat   Vector
}

// Map sets dst to the function's value for each row of v. compute is only ever given flat vectors.
func (m *Memo[T]) Map(dst []T, v *Vector, compute func(dst []T, flat *Vector)) {
	if v.Dict == nil {
		compute(dst, v)
		return
	}
	if v.Dict != m.dict {
		m.dict, m.seen, m.values = v.Dict, 0, m.values[:0]
	}
	// A large dictionary may serve only a few rows, so it has to earn the work first.
	if m.seen += len(dst); len(m.values) == 0 && 8*m.seen >= v.Dict.Len() {
		m.values = mem.Resize(m.Mem, m.values, v.Dict.Len())
		compute(m.values, v.Dict)
	}
	if len(m.values) > 0 {
		Gather(dst, m.values, v.Index)
		return
	}
	m.flat.Mem = m.Mem
	compute(dst, v.Flat(&m.flat))
}
