package testkit

import "testing"

// Cases is how many random cases a test runs: all, or a quarter of them with -short.
func Cases(all int) int {
	if testing.Short() {
		return all / 4
	}
	return all
}
