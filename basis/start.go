package basis

import (
	"fmt"
	"slices"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/internal/substructure"
)

// oldVertices checks a map from a graph's vertices to an earlier graph's, and fills in the default.
func oldVertices(from []int, n, oldN int) ([]int, error) {
	if from == nil {
		return par.Fill(nil, n, func(v int) int {
			if v >= oldN {
				return -1
			}
			return v
		}), nil
	}
	if len(from) != n || slices.ContainsFunc(from, func(v int) bool { return v >= oldN }) {
		problem := fmt.Sprintf("must give each of the %d vertices an old one below %d, or a negative number", n, oldN)
		return nil, &eigenwalk.ArgumentError{Name: "the map to old vertices", Problem: problem}
	}
	return from, nil
}

func nothingShared() error {
	return &eigenwalk.ArgumentError{Name: "the old basis", Problem: "shares no vertex with the new one"}
}

// start is an old basis, matched with the vertices of a new graph. The zero value is none.
type start struct {
	old  *Basis
	rows []int              // by vertex: its row of the old basis, or −1
	kept *substructure.Kept // the old parts, if they may serve
}

// newStart matches the options' start with a graph of n vertices, and k vectors.
func newStart(o Options, n, k int) (start, error) {
	if o.Start == nil || o.Start.Vectors == nil || o.Start.Vectors.IsEmpty() {
		return start{}, nil
	}
	oldN, _ := o.Start.Dims()
	from, err := oldVertices(o.From, n, oldN)
	if err != nil {
		return start{}, err
	}
	s := start{old: o.Start}
	s.rows = par.Fill(nil, n, func(v int) int {
		if row, kept := o.Start.RowOf(from[v]); kept {
			return row
		}
		return -1
	})
	inParts := o.Eigs == "" || o.Eigs == eigs.Auto || o.Eigs == eigs.Substructuring
	if kept, ok := o.Start.Kept.(*substructure.Kept); ok && inParts && kept.Serves(k) {
		s.kept = kept
	}
	return s, nil
}

// on returns the start for some of the vertices; for all, if they are nil.
func (s start) on(vertices []int) start {
	if s.old == nil || vertices == nil {
		return s
	}
	return start{s.old, par.Fill(nil, len(vertices), func(at int) int { return s.rows[vertices[at]] }), s.kept}
}

// psi returns a guess at the stationary vector, or nil. A new vertex gets the old ones' mean.
func (s start) psi() []float64 {
	if s.old == nil || len(s.old.Psi) != dense.From(s.old.Vectors).Rows {
		return nil
	}
	guess := par.Fill(nil, len(s.rows), func(v int) float64 {
		if s.rows[v] < 0 {
			return 1 / float64(len(s.old.Psi))
		}
		return s.old.Psi[s.rows[v]]
	})
	if kernel.Sum(guess) == 0 {
		return nil
	}
	return guess
}

// vectors returns a guess at the eigenvectors of the graph w, or an empty matrix.
func (s start) vectors(j *job.Job, w *csr.Matrix) (x dense.Matrix, err error) {
	if s.old == nil {
		return x, nil
	}
	if slices.Max(s.rows) < 0 {
		return x, nothingShared()
	}
	if s.kept != nil { // substructuring has no use for them
		return x, nil
	}
	x = dense.From(s.old.Vectors)
	same := x.Rows == len(s.rows)
	for v, row := range s.rows {
		same = same && row == v
	}
	if same {
		return x, nil
	}
	if err := j.Reserve("the start", 8*float64(len(s.rows))*float64(x.Cols)); err != nil {
		return x, err
	}
	if err := j.Fits("the start", 3*sparse.Open(w).Bytes()); err != nil { // the graph, paired with its transpose
		return x, err
	}
	carried, err := s.old.Carry(w, s.rows)
	if err != nil {
		return x, err
	}
	x = dense.From(carried.Vectors)
	if x.AbsoluteSum() == 0 { // the old vectors lay on lost vertices
		return dense.Matrix{}, nil
	}
	return x, nil
}
