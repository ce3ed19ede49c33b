//go:build unix

package exec

import (
	"time"

	"golang.org/x/sys/unix"
)

// threadTime is the CPU time of the calling thread. Unlike the wall clock it stands still while others have the core.
func threadTime() time.Duration {
	var ts unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &ts); err != nil {
		panic(err)
	}
	return time.Duration(ts.Nano())
}
