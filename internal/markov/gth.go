package markov

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// arithmetic is what GTH (Grassmann, Taksar and Heyman 1985) needs of a number type.
//
// Eliminating vertex k censors the chain: with s the sum of k's remaining rates, the rate from i to
// j gains rate(i, k)·rate(k, j)/s. Afterwards ψₖ·s = Σ ψᵢ·rate(i, k) over the later vertices i.
// Nothing is ever subtracted, so every component has a small relative error.
type arithmetic[T any] interface {
	product(a, b float64) T
	add(a, b T) T
	// scale returns a·b/c.
	scale(a, b, c T) T
	scatter(dst []T, stride int, src []T, index []int32, upper bool)
	// eliminate censors a block's pivots. It leaves each s on the diagonal, above its column.
	eliminate(b *frontal.Block[T])
	// substitute finds the first width entries of psi from the rest, and the pivots' columns.
	// The last entry is always given.
	substitute(psi, columns []T, width, stride int)
}

// gth is one elimination. Teleporting goes through a hub, an extra vertex in every front.
type gth[T any] struct {
	*Walk
	arithmetic[T]
	plan    *frontal.Plan
	hubs    int
	links   frontal.Links[T]
	kept    []T   // ψ of the plan's kept vertices
	columns [][]T // by task: the first Width columns of each front

	// With parts, by vertex, the last front is solved by complementation rather than eliminated.
	parts              []int32
	lastPsi, lastExits []T
}

func newGTH[T any](w *Walk, plan *frontal.Plan, parts []int32, a arithmetic[T]) *gth[T] {
	return &gth[T]{
		Walk:       w,
		arithmetic: a,
		plan:       plan,
		parts:      parts,
		hubs:       w.hubs(),
		columns:    make([][]T, len(plan.Tasks)),
	}
}

func (w *Walk) hubs() int {
	if w.Teleports() {
		return 1
	}
	return 0
}

func (g *gth[T]) size(f *frontal.Front) int { return int(f.Width+f.Border) + g.hubs }

// solve returns ψ by position, in proportion, and the exit rates s.
func (g *gth[T]) solve() (psi, exits []T, err error) {
	sizes, total := make([]int, len(g.plan.Tasks)), 0
	for task, t := range g.plan.Tasks {
		for id := t.Lo; id < t.Hi; id++ {
			sizes[task] += int(g.plan.Fronts[id].Width) * g.size(&g.plan.Fronts[id])
		}
		total += sizes[task]
	}
	storage := mem.Make[T](g.Arena(), total)
	defer mem.Release(g.Arena(), storage)
	for task, size := range sizes {
		g.columns[task], storage = storage[:size], storage[size:]
	}
	if err := g.factor("Perron vector", g.keepColumns); err != nil {
		return nil, nil, err
	}
	psi, exits = mem.Make[T](g.Arena(), g.N), mem.Make[T](g.Arena(), g.N)
	copy(psi[g.N-g.plan.Kept:], g.kept)
	g.plan.Down(g.Pool, func(task int) { g.backSubstitute(task, psi, exits) })
	return psi, exits, nil
}

// factor loads each front, and passes it to the function that begin returned for its task.
func (g *gth[T]) factor(stage string, begin func(task int) func(*frontal.Block[T])) error {
	steps := g.Steps()
	return frontal.Factor(g.Job, g.plan, frontal.Method[T]{
		Stage: stage, Extra: g.hubs, Scatter: g.scatter, Links: g.links,
		Begin: func(task int) func(*frontal.Block[T]) {
			finish := begin(task)
			return func(b *frontal.Block[T]) {
				g.load(b, steps)
				finish(b)
			}
		},
	})
}

// keepColumns eliminates a task's fronts, and keeps the columns that back-substitution needs.
func (g *gth[T]) keepColumns(task int) func(*frontal.Block[T]) {
	free := g.columns[task]
	return func(b *frontal.Block[T]) {
		width := int(b.Width)
		if g.parts != nil && width > 0 && int(b.First)+width == g.N {
			g.uncoupleLast(b)
			return
		}
		g.eliminate(b)
		for r := range b.Size {
			copy(free[r*width:][:width], b.Data[r*b.Stride:])
		}
		free = free[b.Size*width:]
	}
}

// load adds the rates between each pivot and the later vertices.
func (g *gth[T]) load(b *frontal.Block[T], steps []float64) {
	pair, position, data := g.paired, g.plan.Position, b.Data
	for k, v := range g.plan.Entering(b.Front) {
		idx, out, back := pair.Both(int(v))
		for q, u := range idx {
			if at := position[u]; at > b.First+int32(k) {
				c := int(b.Index[at])
				data[k*b.Stride+c] = g.add(data[k*b.Stride+c], g.product(out[q], steps[v]))
				data[c*b.Stride+k] = g.add(data[c*b.Stride+k], g.product(back[q], steps[u]))
			}
		}
		if g.hubs > 0 && k < int(b.Width) { // a kept vertex jumps where it is eliminated
			hub := b.Size - 1
			data[k*b.Stride+hub] = g.add(data[k*b.Stride+hub], g.product(g.Jump(int(v)), 1))
			data[hub*b.Stride+k] = g.add(data[hub*b.Stride+k], g.product(1, g.landsOn(int(v))))
		}
	}
}

func (g *gth[T]) backSubstitute(task int, psi, exits []T) {
	t, columns := &g.plan.Tasks[task], g.columns[task]
	var local []T
	for id := t.Hi - 1; id >= t.Lo; id-- {
		f := &g.plan.Fronts[id]
		width, size := int(f.Width), g.size(f)
		local = mem.Resize(nil, local, size)
		for r, at := range g.plan.Border(f) {
			local[width+r] = psi[at]
		}
		// The last vertex left has ψ = 1: the hub, or else the last pivot.
		if size > 0 && (g.hubs > 0 || f.Border == 0) {
			local[size-1] = g.product(1, 1)
		}
		own := columns[len(columns)-width*size:]
		columns = columns[:len(columns)-width*size]
		if g.parts != nil && width > 0 && int(f.First)+width == g.N {
			copy(psi[f.First:], g.lastPsi)
			copy(exits[f.First:], g.lastExits)
			continue
		}
		g.substitute(local, own, width, width)
		for k := range width {
			psi[int(f.First)+k], exits[int(f.First)+k] = local[k], own[k*width+k]
		}
	}
}

// GTHBytes returns the memory that GTH needs in float64.
func GTHBytes(plan *frontal.Plan) float64 {
	const stored = 1.5 // over a triangle's entries, since each front keeps its whole square of pivots
	return 8 * (stored*plan.Entries + plan.WorkingEntries())
}

// solveGTH eliminates by a plan; with parts, all but the plan's last front.
func (w *Walk) solveGTH(plan *frontal.Plan, parts []int32) (Vector, error) {
	w.Paired()
	narrow, broad := newGTH(w, plan, parts, floats{w.Job}), newGTH(w, plan, parts, wides{w.Job})
	return w.eliminateSafely(GTHBytes(plan), plan.Position, narrow.solve, broad.solve)
}

// eliminateSafely works in float64, and again with wide exponents if that was not safe. position
// says where each vertex is in the results.
func (w *Walk) eliminateSafely(
	bytes float64,
	position []int32,
	narrow func() (psi, exits []float64, err error),
	broad func() (psi, exits []wide.Float, err error),
) (Vector, error) {
	if err := w.Fits("GTH", bytes); err != nil {
		return Vector{}, err
	}
	psi, exits, err := narrow()
	if err != nil {
		return Vector{}, err
	}
	defer mem.Release(w.Arena(), psi)
	defer mem.Release(w.Arena(), exits)
	if rangeOf(w.Pool, psi, exits, !w.Teleports()).Safe() {
		return normalised(w.Pool, par.Fill(w.Pool, w.N, func(v int) float64 { return psi[position[v]] })), nil
	}
	if err := w.Fits("GTH with wide exponents", 2*bytes); err != nil {
		return Vector{}, err
	}
	exact, _, err := broad()
	if err != nil {
		return Vector{}, err
	}
	return NormalisedWide(w.Pool, sparse.Gather(exact, position)), nil
}

// Range is the largest ψ of some pivots, and the least flow ψ·s out of one.
type Range struct{ Largest, LeastFlow float64 }

// rangeOf returns that of some pivots. With ends, the last of them is the whole chain's, and so has no exit.
func rangeOf(p *par.Pool, psi, exits []float64, ends bool) Range {
	if ends {
		exits[len(psi)-1] = 1
	}
	all := Range{1, math.Inf(1)}
	for _, some := range par.Map(p, len(psi), 1<<15, func(lo, hi int) Range {
		r := Range{1, math.Inf(1)}
		for k := lo; k < hi; k++ {
			r = r.With(Range{psi[k], psi[k] * exits[k]})
		}
		return r
	}) {
		all = all.With(some)
	}
	return all
}

// With returns the range of two sets of pivots.
func (r Range) With(other Range) Range {
	return Range{max(r.Largest, other.Largest), min(r.LeastFlow, other.LeastFlow)}
}

// Safe reports whether underflow was harmless. An underflow loses a flow of at most 10⁻³⁰⁸ of
// some ψ, and the flow across any cut is at least ψ·s of some pivot.
func (r Range) Safe() bool {
	const safeRange = 1e280 // leaves 28 digits between any flow and what underflow can lose
	return r.Largest < safeRange && r.LeastFlow >= r.Largest/safeRange
}
