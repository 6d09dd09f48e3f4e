// Package sparseconv converts between [csr.Matrix] and github.com/james-bowman/sparse.
// It stands apart so that only the programs that use that module compile it.
package sparseconv

import (
	"github.com/james-bowman/sparse"

	"github.com/eigenwalk/eigenwalk/csr"
)

// From returns a validated copy of a CSR, CSC, COO, DOK or DIA matrix. Duplicates add.
func From(a sparse.Sparser) (*csr.Matrix, error) { return csr.From(a) }

// To returns a copy of m.
func To(m *csr.Matrix) *sparse.CSR {
	rows, cols := m.Dims()
	ptr, idx, val := make([]int, rows+1), make([]int, 0, m.NNZ()), make([]float64, 0, m.NNZ())
	for i := range rows {
		columns, values := m.Row(i)
		for _, j := range columns {
			idx = append(idx, int(j))
		}
		val = append(val, values...)
		ptr[i+1] = len(idx)
	}
	return sparse.NewCSR(rows, cols, ptr, idx, val)
}
