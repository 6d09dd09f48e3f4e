package spectrum

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Stored is a basis, or a stationary vector alone, that lies in scratch files. Package matio saves one.
type Stored struct {
	// Basis has everything but Vectors and Psi, which are nil, so its methods cannot be used. Values is
	// nil for a stationary vector alone.
	Basis

	Rows int // of the vectors: len(Vertices) if some were left out

	// EachVectors and EachPsi pass the rows in order, a band at a time. A band is valid only during
	// the call. Each is nil if there is no such array.
	EachVectors func(ctx context.Context, band func(*mat.Dense) error) error
	EachPsi     func(ctx context.Context, band func([]float64) error) error

	// Parts is set for a basis in parts, which has no stationary vector.
	Parts *StoredParts

	Scale Scale

	// Close clears the scratch files. Call it once the result is saved.
	Close func() error
}

// StoredParts says whose rows a stored basis in parts has. Its fields are as in [Parts].
type StoredParts struct {
	Vertex, Part []int32
	First        []int
	Width        int // of the rows
}

// Scale says what a job in passes did.
type Scale struct {
	Parts     int
	Interface int // the vertices that lie between parts
	Passes    int
	Resumed   bool // from the finished steps of an earlier run

	BytesWritten, BytesRead int64

	CoordinatorSeconds float64 // spent between passes, where parts cannot work side by side
}
