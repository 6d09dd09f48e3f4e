// Package sparse is the compressed-row matrix with its arrays exposed, for the solvers.
// Package csr is its public, immutable face.
package sparse

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// MaxDim is the most rows or columns. Indices are int32, and solvers append a few of their own.
const MaxDim = 2_000_000_000

// Matrix has the entries of row i at Ptr[i] to Ptr[i+1] of Idx and Val, in rising column order.
type Matrix struct {
	Rows, Cols int
	Ptr        []int
	Idx        []int32
	Val        []float64
}

// Sealed is the underlying type of csr.Matrix: a Matrix that other modules cannot reach into.
type Sealed struct{ m Matrix } //nolint:unused // reached through the conversions in Open and Seal

// Open returns the Matrix inside a csr.Matrix. It must not be changed.
func Open[T ~struct{ m Matrix }](sealed *T) *Matrix {
	inside := (*Matrix)(unsafe.Pointer(sealed)) // the only field; a copy would be an allocation
	if inside == nil || inside.Ptr == nil {
		return &Matrix{Ptr: []int{0}}
	}
	return inside
}

// Seal views a valid Matrix as a csr.Matrix. It must not change afterwards.
func Seal[T ~struct{ m Matrix }](m *Matrix) *T { return (*T)(unsafe.Pointer(m)) }

// Row returns the columns and values of row i.
func (m *Matrix) Row(i int) ([]int32, []float64) {
	lo, hi := m.Ptr[i], m.Ptr[i+1]
	return m.Idx[lo:hi:hi], m.Val[lo:hi:hi]
}

// Adjacent reports whether a row's columns are many, and follow one another, as in a dense matrix.
// The row need not be sorted.
func Adjacent(idx []int32) bool {
	const many = 16
	return len(idx) >= many && int(idx[len(idx)-1]-idx[0]) == len(idx)-1 && rising(idx)
}

// At returns entry (i, j).
func (m *Matrix) At(i, j int) float64 {
	idx, val := m.Row(i)
	if p, found := slices.BinarySearch(idx, int32(j)); found {
		return val[p]
	}
	return 0
}

// Grain returns how many rows make a piece of parallel work.
func (m *Matrix) Grain() int {
	const work = 1 << 15
	return max(1, int(work*float64(m.Rows)/float64(1+m.Rows+len(m.Idx))))
}

// EachRange calls body on ranges of rows, in parallel.
func (m *Matrix) EachRange(p *par.Pool, body func(lo, hi int)) { p.Ranges(m.Rows, m.Grain(), body) }

// CheckDims returns an error unless a matrix may have this shape.
func CheckDims(rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) > MaxDim {
		return &eigenwalk.ArgumentError{
			Name:    "the matrix",
			Problem: fmt.Sprintf("is %d×%d, but each side must be from 0 to %d", rows, cols, MaxDim),
		}
	}
	return nil
}

// CheckSquare returns an error unless a matrix of this shape is square and not empty.
func CheckSquare(rows, cols int) error {
	if rows != cols || rows <= 0 {
		return &eigenwalk.ArgumentError{
			Name:    "the matrix",
			Problem: fmt.Sprintf("is %d×%d, but must be square and not empty", rows, cols),
		}
	}
	return nil
}

// CheckFinite names the first entry that is NaN or infinite.
func (m *Matrix) CheckFinite(p *par.Pool) error {
	if len(m.Val) <= 1<<20 && math.Abs(kernel.Sum(m.Val)) <= math.MaxFloat64 { // as then is every term
		return nil
	}
	return m.checkAtLeast(p, -math.MaxFloat64, mustBeFinite)
}

const mustBeFinite = "entries must be finite"

// CheckFinite names the first entry that is NaN or infinite.
func (t *Triplets) CheckFinite() error {
	for at, v := range t.Val {
		if !(math.Abs(v) <= math.MaxFloat64) {
			return &eigenwalk.EntryError{Row: int(t.Row[at]), Col: int(t.Col[at]), Value: v, Problem: mustBeFinite}
		}
	}
	return nil
}

// CheckWeights returns an error unless m is the weight matrix of a graph.
func (m *Matrix) CheckWeights(p *par.Pool) error {
	if err := CheckSquare(m.Rows, m.Cols); err != nil {
		return err
	}
	return m.checkAtLeast(p, 0, "a weight cannot be negative")
}

// Positive reports whether every stored entry is positive and finite.
func (m *Matrix) Positive(p *par.Pool) bool {
	return m.checkAtLeast(p, math.SmallestNonzeroFloat64, "") == nil
}

func (m *Matrix) checkAtLeast(p *par.Pool, least float64, problem string) error {
	return par.First(par.Map(p, len(m.Val), 1<<17, func(lo, hi int) error {
		for at, v := range m.Val[lo:hi] {
			if !(v >= least && v <= math.MaxFloat64) {
				row, _ := slices.BinarySearch(m.Ptr, lo+at+1)
				return &eigenwalk.EntryError{Row: row - 1, Col: int(m.Idx[lo+at]), Value: v, Problem: problem}
			}
		}
		return nil
	}))
}

// RowSums returns the sum of each row.
func (m *Matrix) RowSums(p *par.Pool) []float64 {
	sums := make([]float64, m.Rows)
	m.EachRange(p, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			sums[i] = kernel.Sum(m.Val[m.Ptr[i]:m.Ptr[i+1]])
		}
	})
	return sums
}

// Norm returns the largest sum of magnitudes in a row.
func (m *Matrix) Norm(p *par.Pool) float64 {
	return slices.Max(append(par.Map(p, m.Rows, m.Grain(), m.NormOf), 0))
}

// NormOf is Norm for the rows from lo to hi.
func (m *Matrix) NormOf(lo, hi int) (largest float64) {
	for i := lo; i < hi; i++ {
		sum := 0.0
		for _, v := range m.Val[m.Ptr[i]:m.Ptr[i+1]] {
			sum += math.Abs(v)
		}
		largest = max(largest, sum)
	}
	return largest
}

// WithValues returns a matrix that shares m's pattern and has zero values of its own.
func (m *Matrix) WithValues() *Matrix {
	return &Matrix{m.Rows, m.Cols, m.Ptr, m.Idx, make([]float64, len(m.Idx))}
}

// Build makes a matrix in two parallel passes: count gives each row's length, and fill its
// entries.
func Build(
	p *par.Pool, rows, cols, grain int, count func(i int) int, fill func(i int, idx []int32, val []float64),
) *Matrix {
	return BuildIn(p, nil, rows, cols, grain, count, fill)
}

// BuildIn is Build in an arena.
func BuildIn(
	p *par.Pool,
	in *mem.Arena,
	rows, cols, grain int,
	count func(i int) int,
	fill func(i int, idx []int32, val []float64),
) *Matrix {
	m := counted(p, in, rows, cols, grain, func(first int, lengths []int) {
		for i := range lengths {
			lengths[i] = count(first + i)
		}
	})
	p.Ranges(rows, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			idx, val := m.Row(i)
			fill(i, idx, val)
		}
	})
	return m
}

// counted returns a matrix with room for its entries. count sets the lengths of a range of rows.
func counted(p *par.Pool, in *mem.Arena, rows, cols, grain int, count func(first int, lengths []int)) *Matrix {
	m := &Matrix{Rows: rows, Cols: cols, Ptr: mem.Make[int](in, rows+1)}
	p.Ranges(rows, grain, func(lo, hi int) { count(lo, m.Ptr[lo+1:hi+1]) })
	for i := range rows {
		m.Ptr[i+1] += m.Ptr[i]
	}
	m.allocate(in, m.Ptr[rows])
	return m
}

func (m *Matrix) allocate(in *mem.Arena, entries int) {
	m.Idx = mem.Make[int32](in, entries)
	m.Val = mem.Make[float64](in, entries)
}

// Release gives a matrix back to the arena that it lies in.
func (m *Matrix) Release(in *mem.Arena) {
	mem.Release(in, m.Ptr)
	mem.Release(in, m.Idx)
	mem.Release(in, m.Val)
}

// Bytes returns the memory of a matrix with so many rows and entries.
func Bytes(rows, entries int) float64 { return 8*float64(rows) + 12*float64(entries) }

// Bytes returns the memory of m.
func (m *Matrix) Bytes() float64 { return Bytes(m.Rows, len(m.Idx)) }

// CheckCount returns an error unless a count of vectors or parts is from 1 to the n vertices.
func CheckCount(name string, count, n int) error {
	if count < 1 || count > n {
		return &eigenwalk.ArgumentError{
			Name:    name,
			Problem: fmt.Sprintf("is %d, but must be from 1 to %d, the number of rows", count, n),
		}
	}
	return nil
}
