package mem

import (
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// DefaultLimit is half of what the machine, or the container if it has less, offers.
var DefaultLimit = sync.OnceValue(func() int64 {
	total := memory.TotalMemory()
	if container, err := memlimit.FromCgroup(); err == nil {
		total = min(total, container)
	}
	return int64(total / 2)
})
