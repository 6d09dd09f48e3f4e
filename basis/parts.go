package basis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/laplacian"
	"github.com/eigenwalk/eigenwalk/partition"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// mostGrowth is how many times its size overlapping may make a part.
const mostGrowth = 2

// PartOptions adjust InParts. The zero value is the default.
type PartOptions struct {
	Options // apply to each part, but Component applies to the whole graph, and Start is ignored

	Undirected bool

	// Groups keeps together the vertices that share a number, such as the pairs of a state. It is
	// as in [partition.Options].
	Groups []int

	// VertexWeights makes the parts balance in weight rather than in size, as in [partition.Options].
	VertexWeights []float64

	// Flow cuts the least stationary flow ΨP, rather than the fewest edges.
	Flow bool

	// Overlap extends each part by the vertices that it reaches in so many steps; 1 by default, which
	// lets values cross the cuts. A step that would make a part more than twice its size is not taken.
	Overlap *int
}

// Parts is a basis in which each function lives on one part of a graph.
// Its fields and methods are listed under [spectrum.Parts]:
//
//	go doc github.com/eigenwalk/eigenwalk/spectrum.Parts
type Parts = spectrum.Parts

// InParts cuts the graph into parts, and gives each the smoothest eigenvectors of its own Laplacian
// (Osentoski and Mahadevan 2007). Beside the result, it needs memory only for the parts in progress.
//
// The k features go round the parts one at a time, largest part first, and a part that has as many
// as it has vertices takes no more. Edges that leave a part are dropped. That often leaves dead
// ends, so a part teleports by the same rule as a whole graph.
func InParts(ctx context.Context, w *csr.Matrix, k, parts int, options *PartOptions) (*Parts, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	defer j.End()
	if err := o.settle(k, parts); err != nil {
		return nil, err
	}
	size, _ := w.Dims()
	if o.VertexWeights != nil && len(o.VertexWeights) != size {
		problem := fmt.Sprintf("number %d, but the graph has %d vertices", len(o.VertexWeights), size)
		return nil, &eigenwalk.ArgumentError{Name: "the vertex weights", Problem: problem}
	}
	w, kept, err := chooseVertices(j, w, k, o.Options, !o.Undirected)
	if err != nil {
		return nil, err
	}
	edges := sparse.Open(w).WithoutZeros(j.Pool)
	members, err := o.divide(ctx, j, edges, kept, parts)
	if err != nil {
		return nil, err
	}
	b, rows := layOutParts(members, edges.Rows, k)
	widest := widestShare(b.First)
	const rowBytes = 32 // a row's vertex, its part, and its place in the lists of that part
	if err := j.Reserve("the basis", float64(len(b.Vertex))*float64(rowBytes+8*widest)); err != nil {
		return nil, err
	}
	b.Size = size
	b.Vectors = dense.New(len(b.Vertex), widest).Gonum()
	for r := 0; kept != nil && r < len(b.Vertex); r++ {
		b.Vertex[r] = kept[b.Vertex[r]]
	}
	if err := fillParts(j, b, edges, members, rows, o); err != nil {
		return nil, err
	}
	return b, nil
}

// settle fills in the overlap, and checks it and the counts.
func (o *PartOptions) settle(k, parts int) error {
	o.Overlap = cmp.Or(o.Overlap, new(1))
	if k < parts || *o.Overlap < 0 {
		problem := fmt.Sprintf("is %d, but must be at least the %d parts, and the overlap at least 0", k, parts)
		return &eigenwalk.ArgumentError{Name: "k", Problem: problem}
	}
	return nil
}

// divide returns the vertices of each part, in rising order.
func (o *PartOptions) divide(
	ctx context.Context, j *job.Job, edges *sparse.Matrix, kept []int, parts int,
) ([][]int32, error) {
	costs := edges.WithValues()
	j.Hold(8 * float64(len(costs.Val)))
	defer j.Hold(-8 * float64(len(costs.Val)))
	for at := range costs.Val {
		costs.Val[at] = 1
	}
	if o.Flow {
		l, err := laplacian.Directed(ctx, sparse.Seal[csr.Matrix](edges),
			&laplacian.Options{Settings: j.Rest(), Eta: o.Eta, Perron: o.Perron})
		if err != nil {
			return nil, err
		}
		for i, degree := range edges.RowSums(j.Pool) {
			for at := edges.Ptr[i]; at < edges.Ptr[i+1]; at++ {
				costs.Val[at] = l.Psi[i] * (edges.Val[at] / degree)
			}
		}
	}
	groups := o.Groups
	if kept != nil && groups != nil && len(groups) > slices.Max(kept) {
		groups = par.Fill(j.Pool, len(kept), func(at int) int { return o.Groups[kept[at]] })
	}
	weights := o.VertexWeights
	if kept != nil && weights != nil {
		weights = par.Fill(j.Pool, len(kept), func(at int) float64 { return o.VertexWeights[kept[at]] })
	}
	options := &partition.Options{Settings: j.Rest(), Groups: groups, VertexWeights: weights}
	r, err := partition.Split(ctx, sparse.Seal[csr.Matrix](costs), parts, options)
	if err != nil {
		return nil, err
	}
	labels := par.Fill(j.Pool, edges.Rows, func(v int) int32 { return int32(r.Part[v]) })
	members := graph.Components{Label: labels, Count: parts}.Members()
	j.For(parts, func(p int) {
		members[p] = graph.Spread(j.Pool, edges, members[p], *o.Overlap, mostGrowth*len(members[p]))
	})
	return members, j.Err()
}

// shareFeatures deals k features to parts of some sizes. It returns each one's first, and then k.
func shareFeatures(sizes []int, k int) (first []int) {
	bySize := par.Fill(nil, len(sizes), func(p int) int { return p })
	slices.SortStableFunc(bySize, func(p, q int) int { return cmp.Compare(sizes[q], sizes[p]) })
	first = make([]int, len(sizes)+1)
	shares := first[1:]
	for turn, left := 0, k; left > 0; turn++ {
		if p := bySize[turn%len(bySize)]; shares[p] < sizes[p] {
			shares[p]++
			left--
		}
	}
	for p := range sizes {
		first[p+1] += first[p]
	}
	return first
}

func widestShare(first []int) (widest int) {
	for p := range first[1:] {
		widest = max(widest, first[p+1]-first[p])
	}
	return widest
}

// layOutParts shares out the features and the rows. It returns the row of each member of each part.
func layOutParts(members [][]int32, n, k int) (b *Parts, rows [][]int) {
	sizes := make([]int, len(members))
	next := make([]int, n+1) // by vertex: its next free row
	for p, list := range members {
		sizes[p] = len(list)
		for _, v := range list {
			next[v+1]++
		}
	}
	for v := range n {
		next[v+1] += next[v]
	}
	b = &Parts{Vertex: make([]int, next[n]), Part: make([]int, next[n]), Values: make([]float64, k)}
	b.First = shareFeatures(sizes, k)
	rows = make([][]int, len(members))
	for p, list := range members {
		rows[p] = make([]int, len(list))
		for at, v := range list {
			row := next[v]
			rows[p][at] = row
			b.Vertex[row], b.Part[row] = int(v), p
			next[v]++
		}
	}
	return b, rows
}

// fillParts builds the parts' bases in parallel, each on its share of the workers and the memory.
func fillParts(j *job.Job, b *Parts, edges *sparse.Matrix, members [][]int32, rows [][]int, o PartOptions) error {
	needs := make([]float64, len(members))
	for p, list := range members {
		needs[p] = lanczos.Generous(len(list), len(edges.Idx)/edges.Rows, b.First[p+1]-b.First[p])
	}
	places := par.FreeList[[]int32]{New: func() []int32 { return make([]int32, edges.Rows) }}
	recipes := make([]Recipe, len(members))
	var done atomic.Int64
	err := j.Share(needs, func(p int, share *job.Job) error {
		if err := j.Report("parts", float64(done.Load())/float64(len(members))); err != nil {
			return err
		}
		defer done.Add(1)
		place := places.Take()
		for at, v := range members[p] {
			place[v] = int32(at)
		}
		own := edges.SubAt(nil, members[p], place)
		places.Return(place)
		part, err := o.solvePart(share, p, own, b.First[p+1]-b.First[p])
		if err != nil {
			return err
		}
		for at, r := range rows[p] {
			copy(b.Vectors.RawRowView(r), part.Vectors.RawRowView(at))
		}
		copy(b.Values[b.First[p]:], part.Values)
		recipes[p] = part.Recipe
		return nil
	})
	b.Recipe = recipes[0]
	for _, r := range recipes[1:] {
		mergeRecipe(&b.Recipe, r)
	}
	return err
}

// solvePart returns k eigenvectors of one part's own Laplacian.
func (o *PartOptions) solvePart(j *job.Job, part int, weights *sparse.Matrix, k int) (*Basis, error) {
	j.Hold(weights.Bytes())
	each := o.Options
	each.Settings = j.Quiet().Rest()
	each.Component = All
	each.Start = nil
	b, err := spectral(j.Context(), sparse.Seal[csr.Matrix](weights), k, each, !o.Undirected)
	if err != nil {
		return nil, fmt.Errorf("part %d: %w", part, j.Restate(err))
	}
	return b, nil
}

// mergeRecipe takes one more part into the recipe of the whole.
func mergeRecipe(whole *Recipe, part Recipe) {
	whole.Eta = min(whole.Eta, part.Eta)
	whole.Residual = max(whole.Residual, part.Residual)
	whole.Cost.Components += part.Cost.Components
	whole.Cost.Products += part.Cost.Products
	whole.Cost.Factorisations += part.Cost.Factorisations
	whole.Cost.FactorEntries += part.Cost.FactorEntries
	whole.Cost.RandomBlocks += part.Cost.RandomBlocks
}
