package mem

import (
	"runtime"
	"slices"
	"testing"
)

func TestVastArraysAreZeroWhenTheyReuseMemory(t *testing.T) {
	for round := range 6 {
		x := Make[int32](vast/4 + 1001*(6-round))
		if slices.Max(x) != 0 || slices.Min(x) != 0 {
			t.Fatalf("round %d: the array is not zero", round)
		}
		for i := range x {
			x[i] = -1
		}
		runtime.GC()
	}
}
