package eigs

import (
	"cmp"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/operator"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// A component is first asked for firstShare times its share of the pairs, and spare more.
	firstShare, spare = 2, 4
	// askGrowth keeps the work of earlier asks small beside the last.
	askGrowth = 4
)

// split is a problem's connected components, and their solutions.
type split struct {
	*problem
	members [][]int32
	place   []int32 // of each vertex in its component
	parts   []solution
}

// solve splits the matrix into its connected components, whose spectra it merges.
func (p *problem) solve(k int) (solution, error) {
	// An analysis comes only with a connected graph, and a low-rank term connects any.
	if p.Matrix == nil || p.Matrix.UV.Rows > 0 || p.Matrix.Advisor.Plan != nil || len(p.Deflated.Values) > 0 {
		return p.solveConnected(k)
	}
	components := graph.Connected(p.Pool, p.Matrix.Sparse.Links(p.Pool))
	if err := p.Err(); err != nil {
		return solution{}, err
	}
	if components.Count == 1 {
		return p.solveConnected(k)
	}
	s := &split{problem: p, members: components.Members(), place: make([]int32, p.N)}
	for _, list := range s.members {
		for at, v := range list {
			s.place[v] = int32(at)
		}
	}
	most := k
	if p.Null() != nil {
		// Every component has the eigenvalue 0, which leaves the rest fewer places.
		most = max(1, k-components.Count+1)
		s.members = s.members[:min(k, components.Count)]
	}
	err := s.solveParts(k, most)
	merged := s.merge(k)
	merged.components = components.Count
	if len(s.members) < components.Count {
		merged.Next = 0
	}
	return merged, err
}

// solveParts finds up to most pairs of each component, and among them the k smallest of all. A
// component is asked for more while its last value is among those.
func (s *split) solveParts(k, most int) error {
	s.parts = make([]solution, len(s.members))
	wanted := make([]int, len(s.members))
	for c, list := range s.members {
		share := float64(k) * float64(len(list)) / float64(s.N)
		wanted[c] = min(most, len(list), spare+int(firstShare*share))
	}
	for short := true; short; {
		if err := s.ask(wanted); err != nil {
			return err
		}
		var values []float64
		for _, part := range s.parts {
			if part.Status != spectral.Converged {
				return nil
			}
			values = append(values, part.Values...)
		}
		slices.Sort(values)
		short = false
		for c, part := range s.parts {
			limit := min(most, len(s.members[c]))
			if wanted[c] < limit && (len(values) < k || part.Values[wanted[c]-1] < values[k-1] || part.hidden > 0) {
				wanted[c] = min(limit, askGrowth*wanted[c])
				short = true
			}
		}
	}
	return nil
}

// ask solves each component that has fewer pairs than are wanted of it.
func (s *split) ask(wanted []int) error {
	var short []int
	var needs []float64
	answers := 0.0
	for c, list := range s.members {
		answers += 8 * float64(len(list)) * float64(wanted[c])
		if len(s.parts[c].Values) < wanted[c] {
			short = append(short, c)
			needs = append(needs, lanczos.Generous(len(list), len(s.Matrix.Sparse.Idx)/s.N, wanted[c]))
			s.parts[c] = stopped(s.method)
		}
	}
	s.Hold(answers)
	defer s.Hold(-answers)
	j := s.Job
	if s.Tally.Limit > 0 {
		j = s.Serial() // so that the limit falls at one place, whatever the timing
	}
	return j.Share(needs, func(i int, own *job.Job) (err error) {
		c := short[i]
		s.parts[c], err = s.solvePart(own, s.members[c], wanted[c])
		return err
	})
}

func (s *split) solvePart(j *job.Job, list []int32, k int) (solution, error) {
	if len(list) == 1 {
		v := int(list[0])
		alone := solution{method: Dense}
		alone.Values = []float64{s.Matrix.Sparse.At(v, v)}
		alone.Vectors = dense.Identity(1)
		alone.Next = math.Inf(1)
		return alone, nil
	}
	if err := s.Err(); err != nil {
		return stopped(s.method), err
	}
	return s.restrict(j, list).solveConnected(k)
}

// restrict returns the problem on one component.
func (s *split) restrict(j *job.Job, list []int32) *problem {
	part := *s.problem
	part.Job = j
	part.N = len(list)
	entries := s.Matrix.Sparse.SubAt(s.Pool, list, s.place)
	j.Hold(entries.Bytes())
	part.Norm = min(s.Norm, max(entries.Norm(s.Pool), s.Norm/safeScale))
	part.Matrix = &operator.Symmetric{Sparse: entries, Norm: part.Norm}
	if s.Null() != nil {
		part.Matrix.Null = sparse.Gather(s.Null(), list)
	}
	part.Start = dense.New(len(list), s.Start.Cols)
	for at, v := range list {
		copy(part.Start.Row(at), s.Start.Row(int(v)))
	}
	if 2*len(list) <= s.N {
		part.Job = j.Quiet()
	}
	return &part
}

// merge keeps the k smallest pairs of the parts. Ties go to the earlier part.
func (s *split) merge(k int) solution {
	type pair struct {
		value       float64
		part, index int
	}
	var pairs []pair
	var merged solution
	merged.Next = math.Inf(1)
	largest := 0
	for c, part := range s.parts {
		for i, value := range part.Values {
			pairs = append(pairs, pair{value, c, i})
		}
		if part.Status != spectral.Converged {
			merged.Status = spectral.Stopped
		}
		merged.Next = min(merged.Next, part.Next)
		merged.hidden = max(merged.hidden, part.hidden)
		merged.RandomBlocks += part.RandomBlocks
		if len(s.members[c]) > largest {
			largest = len(s.members[c])
			merged.method = part.method
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.value, b.value), a.part-b.part, a.index-b.index)
	})
	if len(pairs) > k {
		merged.Next = min(merged.Next, pairs[k].value)
		pairs = pairs[:k]
	}

	columns := make([][]int, len(s.parts)) // by part: where its pairs go
	for column, q := range pairs {
		merged.Values = append(merged.Values, q.value)
		merged.scale = max(merged.scale, s.parts[q.part].scale)
		columns[q.part] = append(columns[q.part], column)
	}
	merged.Vectors = dense.New(s.N, len(pairs))
	s.For(len(s.parts), func(c int) {
		if len(columns[c]) == 0 {
			return
		}
		s.Ranges(len(s.members[c]), spectral.RowGrain, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				from, to := s.parts[c].Vectors.Row(i), merged.Vectors.Row(int(s.members[c][i]))
				for index, column := range columns[c] {
					to[column] = from[index]
				}
			}
		})
	})
	return merged
}
