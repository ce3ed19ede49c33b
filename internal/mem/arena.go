package mem

import (
	"errors"
	"sync"
	"unsafe"
)

// ErrLimit is the panic value of an allocation past an Arena's limit.
// The code that starts a task turns it into an error, so kernels need not check each allocation.
var ErrLimit = errors.New("out of memory")

// An Arena owns the buffers of one task. It is not safe for concurrent use.
// A nil Arena allocates from the Go heap and counts nothing.
type Arena struct {
	pool       *Pool
	blocks     map[unsafe.Pointer][]byte
	used, peak int64
	budget     *Budget
	exceeding  bool
}

// A Budget bounds arenas that run side by side. Each may hold Share, and one at a time may go on to Limit while any
// other that needs to waits. So whether a task fits does not depend on how many run beside it.
type Budget struct {
	Share, Limit int64
	turn         sync.Mutex
}

// Arena starts an arena within a budget, or with no limit if that is nil.
func (p *Pool) Arena(budget *Budget) *Arena {
	return &Arena{pool: p, blocks: map[unsafe.Pointer][]byte{}, budget: budget}
}

func (a *Arena) admit(size int) {
	switch total := a.used + int64(size); {
	case a.budget == nil:
	case total > a.budget.Limit:
		panic(ErrLimit)
	case total > a.budget.Share && !a.exceeding:
		a.budget.turn.Lock()
		a.exceeding = true
	}
}

// Used is the number of bytes held now.
func (a *Arena) Used() int64 { return a.used }

// Peak is the most that was ever held at once.
func (a *Arena) Peak() int64 { return a.peak }

// Release returns every buffer to the pool. Slices made from the arena must not be used again.
func (a *Arena) Release() {
	for _, block := range a.blocks {
		a.pool.put(block)
	}
	clear(a.blocks)
	if a.used = 0; a.exceeding {
		a.exceeding = false
		a.budget.turn.Unlock()
	}
}

// Make returns n elements with undefined contents. T must hold no pointers.
func Make[T comparable](a *Arena, n int) []T {
	if a == nil {
		return make([]T, n)
	}
	width := int(unsafe.Sizeof(*new(T)))
	size := blockSize(n * width)
	a.admit(size)
	block := a.pool.get(size)
	base := unsafe.Pointer(unsafe.SliceData(block))
	a.blocks[base] = block
	a.used += int64(size)
	a.peak = max(a.peak, a.used)
	return unsafe.Slice((*T)(base), size/width)[:n]
}

// Free returns a slice from Make ahead of Release.
func Free[T comparable](a *Arena, s []T) {
	if a == nil {
		return
	}
	base := unsafe.Pointer(unsafe.SliceData(s))
	if block, ok := a.blocks[base]; ok {
		delete(a.blocks, base)
		a.used -= int64(len(block))
		a.pool.put(block)
	}
}

// Resize sets the length of s to n and keeps its contents. New elements are undefined.
func Resize[T comparable](a *Arena, s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	grown := Make[T](a, max(n, 2*cap(s)))
	copy(grown, s)
	Free(a, s)
	return grown[:n]
}

// Extend is Resize with new elements set to value.
func Extend[T comparable](a *Arena, s []T, n int, value T) []T {
	old := min(len(s), n)
	s = Resize(a, s, n)
	Fill(s[old:], value)
	return s
}

// Fill sets every element of s to value.
func Fill[T comparable](s []T, value T) {
	var zero T
	if value == zero || len(s) == 0 {
		clear(s)
		return
	}
	s[0] = value
	for done := 1; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// Number is an element type that Cast may reinterpret.
type Number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Cast views the bytes of s as elements of another type. Every supported platform is little-endian, like Parquet.
func Cast[To, From Number](s []From) []To {
	n := len(s) * int(unsafe.Sizeof(From(0))) / int(unsafe.Sizeof(To(0)))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}
