package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
)

// walkFlags say which chain a command works on.
type walkFlags struct {
	inputFlags
	Undirected bool `group:"Reading" help:"Let each edge go both ways."`
}

// readChain is readWalk for a command that needs a world's own chain, and not its graph for bases.
func (f *walkFlags) readChain(s *session, o smdp.ChainOptions) (*input, error) {
	in, err := f.readAs(s, &o)
	if err != nil {
		return nil, err
	}
	if f.Undirected {
		return in, in.mirror(s)
	}
	return in, f.orient(s, in)
}

// readWalk is read for a command that walks on the graph.
func (f *inputFlags) readWalk(s *session) (*input, error) {
	in, err := f.read(s)
	if err != nil {
		return nil, err
	}
	return in, f.orient(s, in)
}

// orient transposes, unless told, a matrix whose columns and not its rows are plainly probabilities
// or a generator's rates. If they only may be, it asks.
func (f *inputFlags) orient(s *session, in *input) error {
	m := sparse.Open(in.matrix)
	if f.Transpose != nil || !graphfile.MayGoByColumns(in.format) || m.Rows != m.Cols || m.Rows == 0 {
		return nil
	}
	byColumns, err := graphfile.Sums{
		Rows:       m.RowSums(par.New(0)),
		Columns:    columnSums(m),
		Diagonal:   func(i int) float64 { return m.At(i, i) },
		Fractional: slices.ContainsFunc(m.Val, graphfile.IsFraction),
	}.ByColumns()
	if byColumns {
		in.matrix = in.matrix.Transpose()
		in.transposed = true
		reportTransposed(s, true)
	}
	return err
}

// reportTransposed says that the matrix was transposed: as asked, or because of its sums.
func reportTransposed(s *session, bySums bool) {
	said := "it was transposed"
	if bySums {
		said = "its columns, not its rows, are the transitions, so it was transposed (--no-transpose prevents this)"
	}
	s.report(fields{"transposed": true}, "%s", said)
}

func columnSums(m *sparse.Matrix) []float64 {
	sums := make([]float64, m.Cols)
	for at, j := range m.Idx {
		sums[j] += m.Val[at]
	}
	return sums
}

// mirror adds each edge the other way too, unless the matrix is symmetric. A loop still counts once.
func (in *input) mirror(s *session) error {
	if in.withEnd != nil {
		return errors.New("an episode's end cannot be walked back, so this chain cannot be --undirected")
	}
	m := sparse.Open(in.matrix)
	pool := par.New(0)
	if err := sparse.CheckSquare(m.Rows, m.Cols); err != nil {
		return err
	}
	// The edge back could hide a negative weight.
	loopless := m.Filter(pool, func(i int, j int32, _ float64) bool { return int(j) != i })
	if err := loopless.CheckWeights(pool); err != nil {
		return err
	}
	paired := m.Pair(pool, nil)
	if asymmetry := paired.CheckSymmetric(pool); asymmetry != nil {
		size := func(i int) int { return paired.Ptr[i+1] - paired.Ptr[i] }
		fill := func(i int, idx []int32, val []float64) {
			neighbours, out, back := paired.Both(i)
			copy(idx, neighbours)
			for q, j := range neighbours {
				val[q] = out[q]
				if int(j) != i {
					val[q] += back[q]
				}
			}
		}
		in.matrix = sparse.Seal[csr.Matrix](sparse.Build(pool, m.Rows, m.Cols, m.Grain(), size, fill))
		reportDoubled(s)
	}
	return nil
}

func reportDoubled(s *session) {
	s.report(fields{"mirrored": true}, "each edge was also added the other way")
}

// walk returns the matrix to solve: the graph's, with the vertex for the end if it has one.
func (in *input) walk() *csr.Matrix {
	if in.withEnd != nil {
		return in.withEnd
	}
	return in.matrix
}

// takeChain keeps a chain on n vertices, and perhaps one more for the end.
func (in *input) takeChain(chain *csr.Matrix, n int) {
	in.matrix = chain
	if size, _ := chain.Dims(); size > n {
		vertices := par.Fill(nil, n, func(v int) int32 { return int32(v) })
		in.matrix = sparse.Seal[csr.Matrix](sparse.Open(chain).Sub(par.New(0), vertices))
		in.withEnd = chain
	}
}

// pairSums adds up the weights of each pair's samples, if they have any.
func pairSums(pairs *smdp.Pairs, file *matio.Input) []float64 {
	if file.Weights == nil {
		return nil
	}
	sums := make([]float64, pairs.Len())
	for i, t := range file.Samples {
		sums[pairs.Index(t.State, t.Action)] += file.Weights[i]
	}
	return sums
}

// stopShortRows sends what each row lacks of 1 to a vertex for the end.
func (in *input) stopShortRows(sums []float64) error {
	m := sparse.Open(in.matrix)
	var entries sparse.Triplets
	for i, sum := range sums {
		if sum > 1+graphfile.SumSlack {
			return fmt.Errorf("the row of %s sums to %.6g, so it cannot be probabilities; give --rescale",
				in.quoted(i), sum)
		}
		idx, val := m.Row(i)
		for q, j := range idx {
			entries.Add(i, int(j), val[q])
		}
		if sum < 1 {
			entries.Add(i, m.Rows, 1-sum)
		}
	}
	in.withEnd = sparse.Seal[csr.Matrix](entries.Compress(par.New(0), m.Rows+1, m.Rows+1))
	return nil
}

func (in *input) rowSums() []float64 { return sparse.Open(in.walk()).RowSums(par.New(0)) }

// mayBeRates reports whether a .tra file that declares no rates has rows that no DTMC has.
func (in *input) mayBeRates() bool {
	return in.format == matio.Tra && !graphfile.Stochastic(in.rowSums())
}

// reportRescaling says whether dividing the rows by these sums changes them, and returns that.
func reportRescaling(s *session, sums []float64) bool {
	changed := slices.ContainsFunc(sums, graphfile.Rescales)
	if changed {
		reportRescaled(s)
	}
	return changed
}

func reportRescaled(s *session) {
	s.report(fields{"rescaled": true}, "each row was rescaled to sum to 1")
}
