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
	output func(task int) (runner.Output, error)
	tasks  int

	mu     sync.Mutex
	digest digest
}

func (a *answer) reserve(n int) int {
	a.tasks += n
	return a.tasks - n
}

func (a *answer) open(t *task, number int) (batch.Sink, func() error, error) {
	var own digest
	var output runner.Output
	hasher := keys.NewHasher(t.mem)
	sink := func(b *batch.Batch) (err error) {
		sum := own.sum
		for _, hash := range hasher.Hash(b) {
			sum += keys.Mix(hash)
		}
		if own = (digest{own.rows + int64(b.Len), sum}); a.output == nil || b.Len == 0 {
			return nil
		}
		if output == nil {
			if output, err = a.output(number); err != nil {
				return err
			}
		}
		return output.Write(b)
	}
	return sink, func() error {
		a.mu.Lock()
		a.digest = digest{a.digest.rows + own.rows, a.digest.sum + own.sum}
		a.mu.Unlock()
		if output == nil {
			return nil
		}
		return output.Close()
	}, nil
}
