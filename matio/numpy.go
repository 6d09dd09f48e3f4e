package matio

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

func (r reader) numpy(data []byte) (*Input, error) {
	a := &archive{}
	if npy.IsArchive(data) {
		a.arrays, a.err = npy.ReadArchive(r.Job, bytes.NewReader(data), int64(len(data)))
		if a.has("format") {
			return matrixInput(NumPy)(r.scipy(a))
		}
	} else {
		array, err := npy.Read(r.Job, bytes.NewReader(data), int64(len(data)))
		a.arrays, a.err = map[string]npy.Array{"array": array}, err
	}
	names := slices.Sorted(maps.Keys(a.arrays))
	if len(names) != 1 {
		a.fail("the archive holds %v, but must be a sparse matrix from scipy.sparse.save_npz, or one dense array", names)
		return nil, a.err
	}
	array := a.arrays[names[0]]
	if len(array.Shape) == 1 {
		array.Shape = append(array.Shape, 1)
		a.arrays[names[0]] = array
	} else if len(array.Shape) != 2 {
		a.fail("the array has shape %v, but must have one or two dimensions", array.Shape)
	}
	m := a.matrix(names[0], anyLength, anyLength)
	if a.err != nil {
		return nil, a.err
	}
	if r.Format == Points {
		if len(m.Data) == 0 || slices.ContainsFunc(m.Data, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			return nil, fault(0, "the array is empty, or has a value that is not a finite number")
		}
		return &Input{Format: Points, Points: m.Gonum()}, nil
	}
	return matrixInput(NumPy)(r.sparsify(m))
}

// sparsify returns the nonzero entries of a dense matrix.
func (r reader) sparsify(a dense.Matrix) (*sparse.Matrix, error) {
	if err := r.Fits("the matrix", 8*float64(a.Rows)); err != nil {
		return nil, err
	}
	m := sparse.Build(r.Pool, a.Rows, a.Cols, 1+(1<<16)/(1+a.Cols), func(i int) (count int) {
		for _, v := range a.Row(i) {
			if v != 0 {
				count++
			}
		}
		return count
	}, func(i int, idx []int32, val []float64) {
		idx, val = idx[:0], val[:0]
		for j, v := range a.Row(i) {
			if v != 0 {
				idx, val = append(idx, int32(j)), append(val, v)
			}
		}
	})
	return m, m.CheckFinite(r.Pool)
}

// scipy reads any of the layouts of scipy.sparse.save_npz.
func (r reader) scipy(a *archive) (*sparse.Matrix, error) {
	layout, shape := a.word("format"), a.ints("shape", 2)
	if a.err != nil {
		return nil, a.err
	}
	rows, cols := shape[0], shape[1]
	if err := sparse.CheckDims(rows, cols); err != nil {
		return nil, err
	}
	if err := r.Fits("the matrix", 16*float64(rows)); err != nil {
		return nil, err
	}
	var t sparse.Triplets
	add := func(i, j int, v float64) {
		if i < 0 || i >= rows || j < 0 || j >= cols {
			a.fail("it has an entry at row %d, column %d, outside its %d×%d shape", i, j, rows, cols)
		}
		t.Add(i, j, v)
	}
	switch layout {
	case "csr":
		a.compressed(rows, add)
	case "csc":
		a.compressed(cols, func(j, i int, v float64) { add(i, j, v) })
	case "bsr":
		a.compressed(anyLength, add)
	case "coo":
		a.coordinates(add)
	case "dia":
		diagonals := a.matrix("data", anyLength, anyLength)
		for d, offset := range a.ints("offsets", diagonals.Rows) {
			for j, v := range diagonals.Row(d) {
				if v != 0 && j < cols && j >= offset && j-offset < rows {
					add(j-offset, j, v)
				}
			}
		}
	default:
		a.fail("the sparse layout %s is not known", shown(layout))
	}
	if a.err != nil {
		return nil, a.err
	}
	return r.compress(&t, rows, cols)
}

// compressed visits the entries of so many compressed rows; or with anyLength, of rows of blocks.
func (a *archive) compressed(rows int, add func(i, j int, v float64)) {
	idx, height, width := a.ints("indices", anyLength), 1, 1
	shape := []int{len(idx)}
	if blocks := a.arrays["data"].Shape; rows == anyLength && len(blocks) == 3 {
		height, width, shape = blocks[1], blocks[2], append(shape, blocks[1:]...)
	}
	val, ptr := a.floats("data", shape...), a.ints("indptr", anyLength)
	if len(ptr) == 0 || rows != anyLength && len(ptr) != rows+1 || ptr[0] != 0 || !slices.IsSorted(ptr) || ptr[len(ptr)-1] > len(idx) {
		a.fail("its indptr does not fit its shape and its %d entries", len(idx))
	}
	for i := 0; i+1 < len(ptr) && a.err == nil; i++ {
		for at := ptr[i]; at < ptr[i+1]; at++ {
			for e, v := range val[at*height*width:][:height*width] {
				add(i*height+e/width, idx[at]*width+e%width, v)
			}
		}
	}
}

func (a *archive) coordinates(add func(i, j int, v float64)) {
	val := a.floats("data", anyLength)
	row, col := a.ints("row", len(val)), a.ints("col", len(val))
	for at := 0; at < len(val) && a.err == nil; at++ {
		add(row[at], col[at], val[at])
	}
}
