package mem

import "golang.org/x/sys/unix"

// fresh asks for huge pages, which turn 512 page faults into one.
func fresh(size int) []byte {
	block := make([]byte, size)
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // Only advice: a refusal costs speed alone.
	return block
}
