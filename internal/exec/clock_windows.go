package exec

import "time"

var started = time.Now()

// threadTime is elapsed time here: Windows counts a thread's CPU time in steps longer than most tasks.
func threadTime() time.Duration { return time.Since(started) }
