package frontal

import (
	"runtime"

	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Warm brings into cache what the next pivots from a front on will read: their rows of a pattern, and
// of the arrays by entry and by vertex. Pivots are scattered in memory, and here the misses overlap.
func (p *Plan) Warm(f *Front, pattern *sparse.Matrix, byVertex []float64, byEntry ...[]float64) {
	const batch = 128
	lo, hi := (int(f.First)+batch-1)/batch*batch, min(len(p.Order), (int(f.First+f.Width)+batch-1)/batch*batch)
	if lo >= hi || len(pattern.Idx) < 1<<16 {
		return
	}
	pivots, last := p.Order[lo:min(hi, lo+batch)], len(pattern.Idx)-1
	var starts [batch]int
	var whole int32
	var fraction float64
	for k, v := range pivots {
		starts[k], whole = min(pattern.Ptr[v], last), whole+p.Position[v]
	}
	for _, start := range starts[:len(pivots)] {
		whole += pattern.Idx[start]
	}
	for _, array := range byEntry {
		for _, start := range starts[:len(pivots)] {
			fraction += array[start]
		}
	}
	if byVertex != nil {
		for _, v := range pivots {
			fraction += byVertex[v]
		}
	}
	runtime.KeepAlive(fraction + float64(whole))
}
