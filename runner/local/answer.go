package local

import (
	"fmt"
	"sync"

	"github.com/skewscope/skewscope/internal/batch"
	"github.com/skewscope/skewscope/internal/keys"
	"github.com/skewscope/skewscope/runner"
)

// A digest adds up a hash of each row, so it covers every value and not their order.
type digest struct {
	rows int64
	sum  uint64
}

func (d digest) String() string { return fmt.Sprintf("%016x", d.sum) }

// answer is the destination of the last stages.
type answer struct {
	output func(statement, task int) (runner.Output, error)
	tasks  int

	mu     sync.Mutex
	digest digest
}

func (a *answer) reserve(n int) int {
	a.tasks += n
	return a.tasks - n
}

func (a *answer) open(t *task, number int) (batch.Sink, func() error) {
	var own digest
	hasher := keys.NewHasher(t.mem)
	sink := func(b *batch.Batch) error {
		sum := own.sum
		for _, hash := range hasher.Hash(b) {
			sum += keys.Mix(hash)
		}
		if own = (digest{own.rows + int64(b.Len), sum}); a.output == nil || b.Len == 0 {
			return nil
		}
		if t.output == nil {
			output, err := a.output(0, number)
			if err != nil {
				return err
			}
			t.output = output
		}
		return t.output.Write(b)
	}
	return sink, func() error {
		a.mu.Lock()
		a.digest = digest{a.digest.rows + own.rows, a.digest.sum + own.sum}
		a.mu.Unlock()
		return nil
	}
}
