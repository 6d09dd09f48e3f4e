package passes

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

const (
	// mostKnown vectors are in every space: the null vector, and the two of the low-rank term.
	mostKnown = 3
	// rounding is the share of some vectors' length below which what is left of them is noise.
	rounding = 1e-14
	// resolved is the share of a Gram matrix's largest eigenvalue down to which its vectors are sound.
	resolved = 1e-12
	// dropped is the share of the error allowed that truncating the spaces may take.
	dropped = 0.1
)

// space is an orthonormal basis Z on the vertices that a part owns.
type space struct {
	*element
	z dense.Matrix // with room for more columns, up to its stride
}

func (e *element) newSpace(room int) (*space, error) {
	z, err := e.newColumns(room)
	return &space{e, z.Columns(0, 0)}, err
}

// readSpace returns the part's last space, which has no room to grow.
func (e *element) readSpace() (*space, error) {
	r := e.Open(e.name(spaces, e.SpacesIn))
	entries := store.Read[float64](r, e.Arena(), nil)
	if err := r.Close(); err != nil {
		return nil, err
	}
	z := dense.Over(e.size(), len(entries)/e.size(), entries)
	return &space{e, z}, e.Reserve("a part's vectors", 8*float64(len(entries)))
}

// lastSpace returns the part's last space, if it has had one, with room for more columns.
func (e *element) lastSpace(more int) (*space, error) {
	if e.SpacesIn == 0 {
		return e.newSpace(more)
	}
	old, err := e.readSpace()
	if err != nil {
		return nil, err
	}
	defer e.release(old.z)
	s, err := e.newSpace(old.z.Cols + more)
	if err != nil {
		return nil, err
	}
	s.z = s.z.Columns(0, old.z.Cols)
	e.copyRows(s.z, old.z)
	return s, nil
}

// pack gives up the space's room to grow.
func (s *space) pack() {
	packed := dense.Over(s.z.Rows, s.z.Cols, s.z.Data)
	if s.z.Cols < s.z.Stride {
		packed.Copy(s.z.N()) // row by row, so each is read before it is overwritten
	}
	s.z = packed
}

func (s *space) save() error {
	return s.Put(s.name(spaces, s.Pass.Number), func(w *store.Writer) { store.Write(w, s.z.Data) })
}

// remove takes from y its part in the space, and returns the coordinates of that part.
func (s *space) remove(y dense.Matrix) dense.Matrix {
	coordinates := dense.Gram(s.Pool, s.z, y)
	dense.MulAdd(s.Pool, y, -1, s.z.N(), coordinates.N())
	return coordinates
}

// extend adds the directions of y that are longer than a floor, beside the space. It destroys y.
func (s *space) extend(y dense.Matrix, floor float64) error {
	for first := true; s.Err() == nil; first = false {
		coordinates := s.remove(y)
		gram := dense.Gram(s.Pool, y, y)
		if first {
			floor = max(floor, rounding*math.Sqrt(gram.Trace()+kernel.Dot(coordinates.Data, coordinates.Data)))
		}
		weights, more, err := s.leading(gram, floor)
		if err != nil || weights.Rows == 0 {
			return err
		}
		fresh := s.z.Columns(s.z.Cols, s.z.Cols+weights.Rows)
		dense.Mul(s.Pool, fresh, y.N(), weights.T())
		s.remove(fresh) // of what rounding left, which the weights have magnified
		if err := s.orthonormalise(fresh); err != nil {
			return err
		}
		s.z = s.z.Columns(0, s.z.Cols+fresh.Cols)
		if !more {
			break
		}
	}
	return s.Err()
}

// leading returns, as rows, the weights that give the longest directions of some vectors length 1. more says that
// shorter ones, which their Gram matrix does not resolve, may pass the floor too.
func (s *space) leading(gram dense.Matrix, floor float64) (weights dense.Matrix, more bool, err error) {
	gram.Scale(-1)
	values, weights, err := dense.Eigen(s.Job, gram, gram.Rows)
	if err != nil {
		return weights, false, err
	}
	unresolved := -resolved * values[0]
	room := min(s.z.Stride, len(s.owned)) - s.z.Cols
	count := 0
	for ; count < min(room, len(values)) && -values[count] > max(floor*floor, unresolved); count++ {
		weights.Band(count, count+1).Scale(1 / math.Sqrt(-values[count]))
	}
	return weights.Band(0, count), count < len(values) && unresolved > floor*floor, nil
}

// orthonormalise mends nearly orthonormal columns, in place.
func (s *space) orthonormalise(y dense.Matrix) error {
	const bandRows = 256 // stay in cache between the product and the copy
	mending := dense.Identity(y.Cols)
	if err := dense.GramSchmidtBy(nil, mending, dense.Gram(s.Pool, y, y), nil); err != nil {
		return err
	}
	s.Ranges(y.Rows, spectral.RowGrain, func(lo, hi int) {
		band := dense.New(bandRows, y.Cols)
		for ; lo < hi; lo += bandRows {
			rows := y.Band(lo, min(lo+bandRows, hi))
			dense.Mul(nil, band.Band(0, rows.Rows), rows.N(), mending.N())
			rows.Copy(band.N())
		}
	})
	return nil
}

// known returns the vectors that the space must hold exactly, and so many random ones, on the part's own vertices.
func (e *element) known(random int) dense.Matrix {
	lowRank := e.laplacian.UV
	w := dense.NewIn(e.Arena(), e.size(), 1+lowRank.Rows+random)
	for v, null := range e.laplacian.Null {
		w.Set(v, 0, null)
	}
	w.Columns(1, 1+lowRank.Rows).Copy(lowRank.T())
	noise := w.Columns(1+lowRank.Rows, w.Cols)
	spectral.Randomise(e.Job, noise, uint64(e.Pass.Number)<<20|uint64(e.number))
	e.clearForeign(w)
	return w
}

// hold extends the space by all of some vectors.
func (s *space) hold(w dense.Matrix) error {
	y, err := s.newColumns(w.Cols)
	if err != nil {
		return err
	}
	defer s.release(y)
	y.Copy(w.N())
	for c := range w.Cols {
		column := y.Columns(c, c+1)
		if size := column.AbsoluteSum(); size > 0 {
			column.Scale(1 / size)
		}
	}
	return s.extend(y, 0)
}

// projection is what the coordinator needs of a space. With F = (A − σ)⁻¹ inside the part, and B the coupling from
// there to the boundary:
type projection struct {
	Inner    dense.Matrix // ZᵀFZ
	Coupling dense.Matrix // Z on the boundary, less BᵀFZ
	Known    dense.Matrix // Zᵀ times the known vectors
}

// project packs the space, and projects on it.
func (s *space) project(known dense.Matrix) projection {
	s.pack()
	rank, inside := s.z.Cols, s.z.Band(0, s.Inside)
	p := projection{
		Inner:    dense.New(rank, rank),
		Coupling: dense.New(len(s.Boundary), rank),
		Known:    dense.Gram(s.Pool, s.z, known),
	}
	s.eachPanel(rank, func(lo, hi int) {
		x := s.solve(hi-lo, dense.Matrix{}, func(b dense.Matrix) { s.copyRows(b, inside.Columns(lo, hi)) })
		p.Inner.Columns(lo, hi).Copy(dense.Gram(s.Pool, inside, x.Band(0, s.Inside)).N())
		s.laplacian.Sparse.MulRows(p.Coupling.Columns(lo, hi), x, s.Inside, false)
	})
	p.Coupling.Scale(-1)
	p.Coupling.Add(1, s.z.Band(s.Inside, s.size()))
	return p
}

// reduce projects at a new shift, on the last space and any random vectors that the search asks for.
func (e *element) reduce() (o outcome, err error) {
	random := int(math.Ceil(e.Search.Random * float64(len(e.owned)) / float64(e.N)))
	known := e.known(random)
	s, err := e.lastSpace(known.Cols)
	if err != nil {
		return o, err
	}
	if err := s.hold(known); err != nil {
		return o, err
	}
	o.Pivots = e.pivots
	o.Projection = s.project(known)
	return o, s.save()
}

// solveTask sets x to the vectors that the task's sources and boundary values determine.
func (s *space) solveTask(x dense.Matrix) {
	s.eachPanel(x.Cols, func(lo, hi int) {
		s.copyRows(x.Columns(lo, hi), s.solve(hi-lo, s.task.Boundary.Columns(lo, hi), func(b dense.Matrix) {
			dense.Mul(s.Pool, b, s.z.Band(0, s.Inside).N(), s.task.Sources.Columns(lo, hi).N())
		}))
	})
	dense.MulAdd(s.Pool, x, -1, dense.Over(x.Rows, 1, s.laplacian.Null).N(), s.task.Null.N())
}

// improve replaces the space by that of the part's share of the vectors, and projects on it.
func (e *element) improve() (o outcome, err error) {
	old, err := e.readSpace()
	if err != nil {
		return o, err
	}
	x, err := e.newColumns(e.task.Sources.Cols)
	if err != nil {
		return o, err
	}
	old.solveTask(x)
	e.clearForeign(x)
	o.Distances = old.distances(x)
	e.release(old.z)

	known := e.known(0)
	s, err := e.newSpace(known.Cols + x.Cols)
	if err != nil {
		return o, err
	}
	if err := s.hold(known); err != nil {
		return o, err
	}
	if err := s.extend(x, dropped*math.Sqrt(float64(len(e.owned))/float64(e.N))); err != nil {
		return o, err
	}
	e.release(x)
	o.Pivots = e.pivots
	o.Projection = s.project(known)
	return o, s.save()
}

// distances returns the squared distance of each column of x from the space.
func (s *space) distances(x dense.Matrix) []float64 {
	const bandRows = 256
	coordinates := dense.Gram(s.Pool, s.z, x)
	return dense.SumOver(s.Pool, x.Rows, 1, x.Cols, func(sum dense.Matrix, lo, hi int) {
		band := dense.New(bandRows, x.Cols)
		for ; lo < hi; lo += bandRows {
			rest := band.Band(0, min(bandRows, hi-lo))
			rest.Copy(x.Band(lo, lo+rest.Rows).N())
			dense.MulAdd(nil, rest, -1, s.z.Band(lo, lo+rest.Rows).N(), coordinates.N())
			kernel.Axpy(sum.Data, 1, rest.ColumnSquares())
		}
	}).Data
}
