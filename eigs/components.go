package eigs

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// solution is the smallest eigenpairs of a problem, before they are checked.
type solution struct {
	values  []float64
	vectors dense.Matrix
	next    float64 // the value after the last, or an upper estimate of it
	cost    Cost
}

// solve splits the matrix into its connected components, whose spectra it merges.
func (p *problem) solve(k int) (*solution, error) {
	// A plan comes only with a connected graph, or a low-rank term.
	if p.matrix == nil || p.matrix.UV.Rows > 0 || p.matrix.Advisor.Plan != nil || len(p.deflated.values) > 0 {
		return p.solveConnected(k)
	}
	components := graph.Connected(p.matrix.Sparse.WithoutZeros(p.Pool))
	if components.Count == 1 {
		return p.solveConnected(k)
	}
	members := components.Members()
	place := make([]int32, p.n)
	for _, list := range members {
		for at, v := range list {
			place[v] = int32(at)
		}
	}
	each, extra := k, false
	if p.matrix.Null != nil {
		// Every component has the eigenvalue 0, which leaves the rest fewer places.
		each, extra = max(1, k-components.Count+1), components.Count > k
		members = members[:min(k, len(members))]
	}
	parts, err := p.solveParts(members, place, k, each)
	if parts == nil {
		return nil, err
	}
	s := p.merge(parts, members, k)
	if s.cost.Components = components.Count; extra {
		s.next = 0
	}
	return s, err
}

// solveParts finds up to most pairs of each component, and among them the k smallest of all. A
// component is asked for about twice its share, and for more while its last value is among those.
func (p *problem) solveParts(members [][]int32, place []int32, k, most int) ([]*solution, error) {
	parts, errs, wanted := make([]*solution, len(members)), make([]error, len(members)), make([]int, len(members))
	for c, list := range members {
		wanted[c] = min(most, len(list), 4+int(2*float64(k)*float64(len(list))/float64(p.n)))
	}
	for short := true; short; {
		p.For(len(members), func(c int) {
			if earlier := parts[c]; earlier == nil || len(earlier.values) < wanted[c] {
				if parts[c], errs[c] = p.solvePart(members[c], place, wanted[c]); earlier != nil && parts[c] != nil {
					parts[c].cost.Add(earlier.cost)
				}
			}
		})
		if slices.Contains(parts, nil) {
			return nil, errs[slices.Index(parts, nil)]
		}
		if err := par.First(errs); err != nil {
			return parts, err
		}
		var values []float64
		for _, part := range parts {
			values = append(values, part.values...)
		}
		slices.Sort(values)
		short = false
		for c, part := range parts {
			if limit := min(most, len(members[c])); wanted[c] < limit && (len(values) < k || part.values[wanted[c]-1] < values[k-1]) {
				wanted[c], short = min(limit, 4*wanted[c]), true
			}
		}
	}
	return parts, nil
}

func (p *problem) solvePart(list, place []int32, k int) (*solution, error) {
	if v := int(list[0]); len(list) == 1 {
		return &solution{values: []float64{p.matrix.Sparse.At(v, v)}, vectors: dense.Over(1, 1, []float64{1}), next: math.Inf(1), cost: Cost{Method: Dense}}, nil
	}
	if err := p.Err(); err != nil {
		return nil, err
	}
	return p.restrict(list, place).solveConnected(k)
}

// restrict returns the problem on one component.
func (p *problem) restrict(list, place []int32) *problem {
	part := *p
	part.n = len(list)
	part.matrix = &operator.Symmetric{Sparse: p.matrix.Sparse.SubAt(p.Pool, list, place), Norm: p.norm}
	if p.matrix.Null != nil {
		part.matrix.Null = sparse.Gather(p.matrix.Null, list)
	}
	part.start = dense.New(len(list), p.start.Cols)
	for at, v := range list {
		copy(part.start.Row(at), p.start.Row(int(v)))
	}
	if 2*len(list) <= p.n {
		part.Job = p.Quiet()
	}
	return &part
}

// merge keeps the k smallest pairs of the parts. Ties go to the earlier part.
func (p *problem) merge(parts []*solution, members [][]int32, k int) *solution {
	type pair struct{ part, index int }
	var pairs []pair
	s, largest := &solution{next: math.Inf(1)}, 0
	for c, part := range parts {
		for i := range part.values {
			pairs = append(pairs, pair{c, i})
		}
		if s.next = min(s.next, part.next); len(members[c]) > largest {
			largest, s.cost.Method = len(members[c]), part.cost.Method
		}
		s.cost.Add(part.cost)
	}
	value := func(q pair) float64 { return parts[q.part].values[q.index] }
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Or(cmp.Compare(value(a), value(b)), a.part-b.part, a.index-b.index) })
	if len(pairs) > k {
		pairs, s.next = pairs[:k], min(s.next, value(pairs[k]))
	}
	s.vectors = dense.New(p.n, len(pairs))
	columns := make([][]int, len(parts)) // by part: where its pairs go
	for column, q := range pairs {
		s.values, columns[q.part] = append(s.values, value(q)), append(columns[q.part], column)
	}
	p.For(len(parts), func(c int) {
		p.Ranges(len(members[c]), rowGrain, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				from, to := parts[c].vectors.Row(i), s.vectors.Row(int(members[c][i]))
				for index, column := range columns[c] {
					to[column] = from[index]
				}
			}
		})
	})
	return s
}

// Add adds the counts of another call.
func (c *Cost) Add(other Cost) {
	c.Components += other.Components
	c.Products += other.Products
	c.Factorisations += other.Factorisations
	c.FactorEntries += other.FactorEntries
	c.RandomBlocks += other.RandomBlocks
}
