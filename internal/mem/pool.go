// Package mem recycles pointer-free buffers and counts what each task holds.
//
// Touching a fresh page costs more than most operators spend on the rows in it,
// so buffers go back to a Pool instead of to the collector.
package mem

import (
	"math/bits"
	"sync"
)

const (
	minBlock = 256
	slabSize = 8 << 20
)

// A Pool keeps freed blocks by size. The zero value is ready, and it is safe for concurrent use.
// Dropping the Pool hands its memory to the collector.
type Pool struct {
	mu   sync.Mutex
	free map[int][][]byte
	slab []byte
	lent int64
}

// Lent is the number of bytes handed out and not yet returned.
func (p *Pool) Lent() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lent
}

// blockSize rounds up to one of four sizes per doubling, which wastes at most a quarter.
func blockSize(n int) int {
	if n <= minBlock {
		return minBlock
	}
	step := 1 << (bits.Len(uint(n-1)) - 3)
	return (n + step - 1) &^ (step - 1)
}

func (p *Pool) get(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lent += int64(size)
	if list := p.free[size]; len(list) > 0 {
		p.free[size] = list[:len(list)-1]
		return list[len(list)-1]
	}
	if size > slabSize/4 {
		return fresh(size)
	}
	if len(p.slab) < size {
		p.slab = fresh(slabSize)
	}
	block := p.slab[:size:size]
	p.slab = p.slab[size:]
	return block
}

func (p *Pool) put(block []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free == nil {
		p.free = map[int][][]byte{}
	}
	p.lent -= int64(len(block))
	p.free[len(block)] = append(p.free[len(block)], block)
}
