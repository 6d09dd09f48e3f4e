package substructure

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// slabEntries is the size of a slab: large enough to lie on huge pages, and small beside the answer.
	slabEntries = 1 << 20
	// A part's step has about so many bytes of temporary arrays, which its worker uses again up to a limit.
	scratchPerVertex, scratchPerPart, mostScratch = 2000, 1 << 19, 32 << 20
)

// workspace is what one part after another uses.
type workspace struct {
	step *job.Job // serial, in a scratch arena

	arena            *mem.Arena
	block, q, blocks []float64
	slabs            [][]float64 // the last is filled up to its length
	slabSize         int
}

func (r *route) newWorkspace() *workspace {
	largest := 0
	for _, p := range r.pieces {
		largest = max(largest, len(p.vertices))
	}
	w := &workspace{step: r.Serial(), arena: r.Arena(), slabSize: min(slabEntries, int(r.Bytes/8))}
	w.step.Pool = par.New(1)
	size := min(mostScratch, scratchPerPart+scratchPerVertex*float64(largest))
	w.step.Workspaces, w.block = mem.Scratch(w.arena, int(size))
	return w
}

// release gives back all but the slabs.
func (w *workspace) release() {
	mem.Release(w.arena, w.block)
	mem.Release(w.arena, w.q)
	mem.Release(w.arena, w.blocks)
}

// store keeps a part's space until it is expanded. Its own rows of the answer x hold as much as they can, so that
// the spaces take little memory beside the answer. store returns a copy of the rest.
func (w *workspace) store(x dense.Matrix, vertices []int32, q []float64) (rest []float64) {
	for _, v := range vertices {
		q = q[copy(x.Row(int(v)), q):]
	}
	last := len(w.slabs) - 1
	if last < 0 || len(w.slabs[last])+len(q) > cap(w.slabs[last]) {
		w.slabs = append(w.slabs, mem.Make[float64](w.arena, max(w.slabSize, len(q)))[:0])
		last++
	}
	used := len(w.slabs[last])
	w.slabs[last] = append(w.slabs[last], q...)
	return w.slabs[last][used:]
}

// restore returns a space that was stored.
func (w *workspace) restore(x dense.Matrix, vertices []int32, r *reduced) dense.Matrix {
	size := len(r.values) * len(vertices)
	if len(r.rest) == size {
		return dense.Over(len(r.values), len(vertices), r.rest)
	}
	w.q = mem.Resize(w.arena, w.q, size)
	q := w.q
	for _, v := range vertices {
		q = q[copy(q, x.Row(int(v))):]
	}
	copy(q, r.rest)
	return dense.Over(len(r.values), len(vertices), w.q)
}

// scratch makes the matrices that die with a part's step.
type scratch struct{ in *mem.Arena }

func (s scratch) zeros(rows, cols int) dense.Matrix { return dense.NewIn(s.in, rows, cols) }

func (s scratch) product(a, b dense.Operand) dense.Matrix {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	c := s.zeros(rows, cols)
	dense.Mul(nil, c, a, b)
	return c
}

func (s scratch) clone(a dense.Operand) dense.Matrix {
	c := s.zeros(a.Dims())
	c.Copy(a)
	return c
}

// gather returns the listed columns of m.
func (s scratch) gather(m dense.Matrix, list []int32) dense.Matrix {
	picked := s.zeros(m.Rows, len(list))
	for r := range m.Rows {
		from, to := m.Row(r), picked.Row(r)
		for at, i := range list {
			to[at] = from[i]
		}
	}
	return picked
}
