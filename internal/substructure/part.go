package substructure

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/ldl"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// width is the number of vectors that are solved for at once.
const width = kernel.Panel

// part is all that a part's step reads of the matrix A.
type part struct {
	*job.Job
	scratch
	n        int
	inner    *sparse.Matrix  // A on the part's vertices
	coupling sparse.Triplets // from its vertices to those of its boundary
	boundary []int32
	lowRank  dense.Matrix // its columns of UV
	null     []float64    // its components of a Laplacian's null vector; or nil

	plan    *frontal.Plan
	factor  *ldl.Factor
	ordered []float64 // a block, in the order of elimination
	solves  int       // with a block
}

// open reads a part from the matrix into the job's arena, and analyses it. The caller must close it.
func (c *Cut) open(j *job.Job, a *operator.Symmetric, number int) (*part, error) {
	vertices, boundary := c.pieces[number].vertices, c.pieces[number].boundary
	p := &part{
		Job:      j,
		scratch:  scratch{j.Arena()},
		n:        len(vertices),
		inner:    a.Sparse.SubIn(j.Pool, j.Arena(), vertices, c.place),
		boundary: boundary,
	}
	for column, v := range boundary {
		idx, val := a.Sparse.Row(int(v))
		for q, u := range idx {
			if sparse.Listed(vertices, c.place, u) {
				p.coupling.Add(int(c.place[u]), column, val[q])
			}
		}
	}
	p.lowRank = p.gather(a.UV, vertices)
	if a.Null != nil {
		p.null = p.gather(dense.Over(1, len(a.Null), a.Null), vertices).Data
	}
	tree := *c.pieces[number].tree
	tree.NodeOf = append(mem.Make[int32](j.Arena(), p.n)[:0], tree.NodeOf...) // which the plan takes over
	var err error
	p.plan, err = frontal.Follow(j, p.inner, &tree)
	p.factor = ldl.New(j.Pool, p.plan)
	return p, err
}

func (p *part) close() {
	p.factor.Release()
	p.Hold(-p.plan.Bytes())
}

// factorNear factors at a shift, or, if that is unstable, at one raised by a few times nudge. It returns the shift,
// and how many of the part's own eigenvalues are below it. ok is false if none was stable.
func (p *part) factorNear(shift, nudge, scale float64) (at float64, below int, ok bool, err error) {
	const tries = 4
	for try := range tries {
		at = shift + float64(try)*nudge
		pivots, err := p.factor.Compute(p.Job, p.inner, at)
		if err != nil || pivots.Stable(scale) {
			return at, pivots.Negative, err == nil, err
		}
	}
	return at, 0, false, nil
}

// solve replaces a block by (inner − shift)⁻¹ times it.
func (p *part) solve(block dense.Matrix) {
	p.solves++
	p.ordered = mem.Resize(p.Arena(), p.ordered, p.factor.Rows()*width)
	rows := dense.Over(p.n, width, p.ordered)
	for at, v := range p.plan.Order {
		*(*[width]float64)(rows.Row(at)) = [width]float64(block.Row(int(v)))
	}
	p.factor.Solve(p.Pool, p.ordered, p.ordered)
	for at, v := range p.plan.Order {
		*(*[width]float64)(block.Row(int(v))) = [width]float64(rows.Row(at))
	}
}
