package job

import (
	"errors"
	"math"
	"testing"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

func TestMemoryThatIsHeldCountsOnce(t *testing.T) {
	if mem.Available() == math.MaxInt64 {
		t.Skip("this system does not say what is free")
	}
	const held = 1e15
	j := New(t.Context(), eigenwalk.Settings{})
	if err := j.FitsHolding("the work", held+1, held); err != nil {
		t.Errorf("one more byte was refused: %v", err)
	}
	if _, refused := errors.AsType[*eigenwalk.MemoryError](j.Fits("the work", held)); !refused {
		t.Error("a petabyte was granted")
	}
	if New(t.Context(), eigenwalk.Settings{MemoryLimit: 100}).FitsHolding("the work", 101, 50) == nil {
		t.Error("what is held escaped the caller's limit")
	}
}
