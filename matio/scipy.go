package matio

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// scipy reads any of the layouts of scipy.sparse.save_npz. A one-dimensional array is a column.
// The matrix takes over those arrays of the archive that already have its types.
func (r reader) scipy(a *archive) (*sparse.Matrix, error) {
	layout := a.word("format")
	shape := a.ints("shape", anyLength)
	flat := len(shape) == 1
	if flat {
		shape = append(shape, 1)
	} else if len(shape) != 2 {
		a.fail("the sparse array has shape %v, but must have one or two dimensions", shape)
	}
	if a.err != nil {
		return nil, a.err
	}
	rows, cols := shape[0], shape[1]
	if err := sparse.CheckDims(rows, cols); err != nil {
		return nil, err
	}
	if err := r.Reserve("the matrix", listBytes(a.arrays["data"].Len(), rows)); err != nil {
		return nil, err
	}
	if flat && layout == "csr" {
		layout = "csc" // its one compressed row is our one column
	}
	var t sparse.Triplets
	switch layout {
	case "csr":
		t.Row, t.Col = a.compressed(rows, r.Arena())
		t.Val = a.floats("data", a.arrays["indices"].Len())
	case "csc":
		t.Col, t.Row = a.compressed(cols, nil)
		t.Val = a.floats("data", a.arrays["indices"].Len())
	case "bsr":
		t = a.blocks(rows, cols)
	case "coo":
		t = a.coordinates(flat)
	case "dia":
		t = a.diagonals(rows, cols)
	default:
		a.fail("the sparse layout %s is not known", shown(layout))
	}
	for at := 0; at < len(t.Row) && a.err == nil; at++ {
		a.checkEntry(int(t.Row[at]), int(t.Col[at]), rows, cols)
	}
	if a.err != nil {
		return nil, a.err
	}
	t.Val = t.Val[:len(t.Row)]
	return r.compress(&t, rows, cols)
}

func (a *archive) checkEntry(i, j, rows, cols int) {
	if uint(i) >= uint(rows) || uint(j) >= uint(cols) {
		a.fail("it has an entry at row %d, column %d, outside its %d×%d shape", i, j, rows, cols)
	}
}

// indices returns an array of row or column numbers, which must have the given length.
func (a *archive) indices(name string, length int) []int32 {
	if own := a.arrays[name].Int32s(); own != nil && (length == anyLength || length == len(own)) {
		return own
	}
	return a.narrowed(name, a.ints(name, length))
}

func (a *archive) narrowed(name string, indices []int) []int32 {
	narrow := make([]int32, len(indices))
	for at, i := range indices {
		if i < math.MinInt32 || i > math.MaxInt32 {
			a.fail("the array %s has the index %d, outside the matrix's shape", name, i)
		}
		narrow[at] = int32(i)
	}
	return narrow
}

// compressed returns the places of the entries of so many compressed rows. Their rows lie in the given arena.
func (a *archive) compressed(rows int, in *mem.Arena) (row, col []int32) {
	col = a.indices("indices", anyLength)
	ptr := a.ints("indptr", anyLength)
	if len(ptr) == 0 || rows != anyLength && len(ptr) != rows+1 || ptr[0] != 0 || !slices.IsSorted(ptr) ||
		ptr[len(ptr)-1] > len(col) {
		a.failIndptr(len(col))
	}
	if a.err != nil {
		return nil, nil
	}
	row = mem.Make[int32](in, ptr[len(ptr)-1])
	for i := range len(ptr) - 1 {
		for at := ptr[i]; at < ptr[i+1]; at++ {
			row[at] = int32(i)
		}
	}
	return row, col[:len(row)]
}

func (a *archive) failIndptr(entries int) {
	a.fail("its indptr does not fit its shape and its %d entries", entries)
}

// blocks returns the entries of compressed rows of blocks.
func (a *archive) blocks(rows, cols int) (t sparse.Triplets) {
	row, col := a.compressed(anyLength, nil)
	height, width := 1, 1
	shape := []int{a.arrays["indices"].Len()}
	if given := a.arrays["data"].Shape; len(given) == 3 {
		height, width = given[1], given[2]
		shape = append(shape, height, width)
	}
	val := a.floats("data", shape...)
	t = withRoom(len(val))
	for at := 0; at < len(row) && a.err == nil; at++ {
		for e, v := range val[at*height*width:][:height*width] {
			i := int(row[at])*height + e/width
			j := int(col[at])*width + e%width
			a.checkEntry(i, j, rows, cols)
			t.Add(i, j, v)
		}
	}
	return t
}

// coordinates returns entries whose places are in row and col, or in coords, which has a row for each axis.
func (a *archive) coordinates(flat bool) (t sparse.Triplets) {
	t.Val = a.floats("data", anyLength)
	entries := len(t.Val)
	switch {
	case flat:
		t.Row = a.narrowed("coords", a.ints("coords", 1, entries))
		t.Col = make([]int32, entries)
	case a.has("coords"):
		both := a.ints("coords", 2, entries)
		t.Row = a.narrowed("coords", both[:len(both)/2])
		t.Col = a.narrowed("coords", both[len(both)/2:])
	default:
		t.Row = a.indices("row", entries)
		t.Col = a.indices("col", entries)
	}
	return t
}

// diagonals returns the nonzero entries of the stored diagonals.
func (a *archive) diagonals(rows, cols int) sparse.Triplets {
	diagonals := a.matrix("data", anyLength, anyLength)
	t := withRoom(len(diagonals.Data))
	for d, offset := range a.ints("offsets", diagonals.Rows) {
		for j, v := range diagonals.Row(d) {
			if v != 0 && j < cols && j >= offset && j-offset < rows {
				t.Add(j-offset, j, v)
			}
		}
	}
	return t
}
