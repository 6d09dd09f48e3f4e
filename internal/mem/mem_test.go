package mem

import (
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"unsafe"
)

func TestArraysAreZeroAndAlignedAndAllTakenBack(t *testing.T) {
	a := new(Arena)
	for round := range 6 {
		x := Floats[float64](a, hugePage/8+1001*(3-round))
		if slices.Max(x) != 0 || slices.Min(x) != 0 || uintptr(unsafe.Pointer(&x[0]))%cacheLine != 0 {
			t.Fatalf("round %d: the array is not zero, or not aligned", round)
		}
		for i := range x {
			x[i] = -1
		}
		longer := Extend(a, x, 1)
		if longer[len(x)-1] != -1 {
			t.Fatalf("round %d: extending lost the values", round)
		}
		if round > 0 {
			Release(a, longer[:0])
		}
	}
	if runtime.GOOS == "linux" && !poison && len(a.regions) != 1 {
		t.Errorf("%d arrays are held, want the first alone", len(a.regions))
	}
	a.Close()
	if len(a.regions) != 0 {
		t.Error("an array outlived its arena")
	}
}

func TestScratchIsDealtAgainAndOverflowsToTheHeap(t *testing.T) {
	scratch, block := Scratch(nil, 1000)
	for range 2 {
		arrays := [][]float64{Floats[float64](scratch, 3), Floats[float64](scratch, 1000), Floats[float64](scratch, 50)}
		for i, x := range arrays {
			if slices.Max(x) != 0 || uintptr(unsafe.Pointer(&x[0]))%cacheLine != 0 {
				t.Fatalf("array %d is not zero, or not aligned", i)
			}
			for at := range x {
				x[at] = 1
			}
		}
		if &arrays[0][0] != &block[0] || &arrays[2][0] != &block[cacheLine/8] {
			t.Fatal("the small arrays do not lie in the block, one after the other")
		}
		scratch.Reset()
	}
}

func TestPoisonReachesTheSmallestArray(t *testing.T) {
	if !poison {
		t.Skip("needs the build tag poison")
	}
	a := new(Arena)
	x := Make[int32](a, 1)
	a.Close()
	if x[0] != -1 {
		t.Errorf("a closed arena's array holds %d", x[0])
	}
}

func TestLimitRespectsTheRuntimes(t *testing.T) {
	const limit = 300 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	if got := Limit(); got > limit || got <= 0 {
		t.Errorf("the limit is %g", got)
	}
}
