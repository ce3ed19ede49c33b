//go:build !linux

package mem

func fresh(size int) []byte { return make([]byte, size) }
