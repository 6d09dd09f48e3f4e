// Package dense has the large dense operations, on our kernels and worker pool.
package dense

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
)

// Matrix is a row-major view. Unlike gonum's, it may be empty, and slicing it does not allocate.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float64
}

// New returns a zero matrix.
func New(rows, cols int) Matrix { return Over(rows, cols, mem.Aligned[float64](rows*cols)) }

// NewIn is New in an arena.
func NewIn(arena *mem.Arena, rows, cols int) Matrix {
	return Over(rows, cols, mem.Floats[float64](arena, rows*cols))
}

// Over views the start of data as a matrix.
func Over(rows, cols int, data []float64) Matrix { return Matrix{rows, cols, cols, data[:rows*cols]} }

// Identity returns the n×n identity.
func Identity(n int) Matrix {
	m := New(n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// From views a gonum matrix.
func From(m *mat.Dense) Matrix {
	raw := m.RawMatrix()
	return Matrix{raw.Rows, raw.Cols, raw.Stride, raw.Data}
}

// Destination views dst as the result of a rows×cols operator on x, with gonum's rules: an empty
// dst is sized to fit, and a wrong shape panics.
func Destination(dst *mat.Dense, rows, cols int, x *mat.Dense) Matrix {
	length, width := x.Dims()
	if dst.IsEmpty() {
		dst.ReuseAs(rows, width)
	}
	if r, c := dst.Dims(); length != cols || r != rows || c != width {
		panic(mat.ErrShape)
	}
	return From(dst)
}

// Gonum views m as a gonum matrix.
func (m Matrix) Gonum() *mat.Dense {
	var g mat.Dense
	if m.Rows > 0 && m.Cols > 0 {
		g.SetRawMatrix(blas64.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data})
	}
	return &g
}

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set sets entry (i, j).
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice views rows [r0, r1) and columns [c0, c1).
func (m Matrix) Slice(r0, r1, c0, c1 int) Matrix {
	return Matrix{r1 - r0, c1 - c0, m.Stride, m.Data[min(r0*m.Stride+c0, len(m.Data)):]}
}

// Band views rows [lo, hi).
func (m Matrix) Band(lo, hi int) Matrix { return m.Slice(lo, hi, 0, m.Cols) }

// Columns views columns [lo, hi).
func (m Matrix) Columns(lo, hi int) Matrix { return m.Slice(0, m.Rows, lo, hi) }

// Clear zeroes m.
func (m Matrix) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Copy sets m to the matrix of the same shape from, which may be a transpose.
func (m Matrix) Copy(from Operand) {
	if from.colStride == 1 {
		for i := range m.Rows {
			copy(m.Row(i), from.data[i*from.rowStride:])
		}
		return
	}
	const tile = 16 // rows of the source whose cache lines stay in use
	for j0 := 0; j0 < m.Cols; j0 += tile {
		for i := range m.Rows {
			out := m.Row(i)[j0:min(j0+tile, m.Cols)]
			at := i*from.rowStride + j0*from.colStride
			for j := range out {
				out[j] = from.data[at]
				at += from.colStride
			}
		}
	}
}

// Add adds alpha·x to m.
func (m Matrix) Add(alpha float64, x Matrix) {
	for i := range m.Rows {
		kernel.Axpy(m.Row(i), alpha, x.Row(i))
	}
}

// Scale multiplies m by alpha.
func (m Matrix) Scale(alpha float64) {
	for i := range m.Rows {
		kernel.Scale(m.Row(i), alpha, m.Row(i))
	}
}

// Trace returns the sum of the diagonal.
func (m Matrix) Trace() (sum float64) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

// AbsoluteSum returns the sum of the magnitudes of the entries.
func (m Matrix) AbsoluteSum() (sum float64) {
	for i := range m.Rows {
		sum += floats.Norm(m.Row(i), 1)
	}
	return sum
}

// Finite reports whether the entries, and the sum of their magnitudes, are finite.
func (m Matrix) Finite() bool { return m.AbsoluteSum() <= math.MaxFloat64 }

// Operand is a matrix or its transpose, to be read.
type Operand struct {
	rows, cols, rowStride, colStride int
	data                             []float64
}

// N returns m as it is.
func (m Matrix) N() Operand { return Operand{m.Rows, m.Cols, m.Stride, 1, m.Data} }

// T returns the transpose of m.
func (m Matrix) T() Operand { return Operand{m.Cols, m.Rows, 1, m.Stride, m.Data} }

// Dims returns the shape of o.
func (o Operand) Dims() (rows, cols int) { return o.rows, o.cols }

// Clone returns a copy of o.
func (o Operand) Clone() Matrix {
	m := New(o.rows, o.cols)
	m.Copy(o)
	return m
}

func (o Operand) slice(r0, r1, c0, c1 int) Operand {
	return Operand{r1 - r0, c1 - c0, o.rowStride, o.colStride, o.data[min(r0*o.rowStride+c0*o.colStride, len(o.data)):]}
}
