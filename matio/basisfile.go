package matio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// BasisFile is a saved basis whose rows stay on disk, and are read as they are asked for. It serves the
// learners as a [spectrum.Basis] does, and is safe for concurrent use.
type BasisFile struct {
	Values []float64       // nil for a .npy file
	Recipe spectrum.Recipe // empty for a .npy file

	kept    spectrum.Basis // has only Vertices and Size
	rows, k int
	file    *os.File
	vectors npy.Array // the header
	start   int64     // of the first row
	fault   atomic.Pointer[error]
}

var _ spectrum.Functions = (*BasisFile)(nil)

// OpenBasis opens the .npz or .npy file of [SaveBasis] or [SaveStored] without loading its vectors, and
// so without checking their sum. The caller must Close it.
func OpenBasis(ctx context.Context, path string) (*BasisFile, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	j := job.New(ctx, eigenwalk.Settings{})
	defer j.End()
	b := &BasisFile{file: f}
	if err := b.open(j); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return b, nil
}

func (b *BasisFile) open(j *job.Job) error {
	info, err := b.file.Stat()
	if err != nil {
		return err
	}
	head := make([]byte, headBytes)
	_, _ = b.file.ReadAt(head, 0) // a short file is no archive, and is refused as an array
	if npy.IsArchive(head) {
		return b.openArchive(j, info.Size())
	}
	values, err := npy.NewReader(io.NewSectionReader(b.file, 0, info.Size()), info.Size())
	if err != nil {
		return err
	}
	return b.locate(values, 0)
}

func (b *BasisFile) openArchive(j *job.Job, size int64) error {
	a, unread := peek(j, b.file, size, func(name string) bool { return slices.Contains(basisFactNames, name) })
	a.checkStamp("basis")
	if !a.has("vectors") {
		a.fail("it has no vectors")
	}
	if a.err != nil {
		return a.err
	}
	offset, err := unread["vectors"].Offset()
	if err != nil {
		return err
	}
	values, err := unread["vectors"].Open()
	if err != nil {
		return err
	}
	if err := b.locate(values, offset); err != nil {
		return err
	}
	facts := a.basisFacts(b.rows, b.k)
	b.Values = facts.Values
	b.Recipe = facts.Recipe
	b.kept = spectrum.Basis{Vertices: facts.Vertices, Size: facts.Size}
	return a.err
}

// locate takes the vectors from a .npy file that starts at an offset.
func (b *BasisFile) locate(values *npy.Reader, offset int64) error {
	shape := values.Shape
	if len(shape) != 2 || slices.Contains(shape, 0) || values.Type[1:] != "f8" || !values.InRows() {
		return fault(0, "the vectors have type %s and shape %v, but must be a matrix of float64, row after row",
			values.Type, shape)
	}
	b.rows, b.k = shape[0], shape[1]
	b.vectors = values.Array
	b.start = offset + values.Start
	return nil
}

// Dims returns the numbers of the graph's vertices, kept or not, and of vectors.
func (b *BasisFile) Dims() (vertices, features int) {
	if kept := b.kept.Vertices; kept != nil {
		return max(b.kept.Size, kept[len(kept)-1]+1), b.k
	}
	return b.rows, b.k
}

// Row passes the features of a vertex to add, unless it was left out. If they cannot be read, they are
// NaN, and Close returns the error.
func (b *BasisFile) Row(vertex int, add func(first int, values []float64)) {
	row, kept := b.kept.RowOf(vertex)
	if !kept || row >= b.rows {
		return
	}
	values, err := b.vectors.FloatsAt(b.file, b.start+8*int64(row)*int64(b.k), b.k)
	if err != nil {
		b.fault.CompareAndSwap(nil, new(fmt.Errorf("reading row %d of %s: %w", row, b.file.Name(), err)))
		values = slices.Repeat([]float64{math.NaN()}, b.k)
	}
	add(0, values)
}

// Close closes the file, and returns the first error that Row met.
func (b *BasisFile) Close() error {
	err := b.file.Close()
	if fault := b.fault.Load(); fault != nil {
		return *fault
	}
	return err
}
