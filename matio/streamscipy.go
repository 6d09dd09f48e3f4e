package matio

import (
	"os"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/npy"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// windowEntryBytes is about what an entry of a .npz file takes while its types are converted. A
// window's size over it is the number of entries in a batch.
const windowEntryBytes = 64

// sparseArchive is a file of scipy.sparse.save_npz whose long arrays are read in step, a run at a time.
type sparseArchive struct {
	*archive // has only the headers of the long arrays
	members  map[string]npy.Member
	layout   string
	n        int
	entries  int
	batch    int
}

func (f streamFile) openSparse(j *job.Job, file *os.File) (*sparseArchive, error) {
	a := &sparseArchive{batch: max(1, f.window/windowEntryBytes)}
	a.archive, a.members = peek(j, file, f.size, func(name string) bool { return name == "format" || name == "shape" })
	if a.err == nil && (!a.isSparse() || a.isTable()) {
		return nil, noStream("a .npz file with no sparse matrix")
	}
	a.layout = a.word("format")
	shape := a.ints("shape", anyLength)
	if a.err != nil {
		return nil, a.err
	}
	if len(shape) != 2 || a.layout != "csr" && a.layout != "csc" && a.layout != "coo" {
		return nil, noStream("a sparse array of shape %v in the layout %s", shape, shown(a.layout))
	}
	if err := sparse.CheckDims(shape[0], shape[1]); err != nil {
		return nil, err
	}
	a.n = shape[0]
	a.checkShape("data", anyLength)
	if a.err != nil {
		return nil, a.err
	}
	a.entries = a.arrays["data"].Shape[0]
	return a, sparse.CheckSquare(shape[0], shape[1])
}

func (s *Stream) openSciPy(r reader, file *os.File) error {
	a, err := s.file.openSparse(r.Job, file)
	if err != nil {
		return err
	}
	s.Format = NumPy
	s.Vertices = a.n
	s.Listed = int64(a.entries)
	s.entries = s.file.sciPyEntries
	return nil
}

func (f streamFile) sciPyEntries(r reader, add func(*sparse.Triplets) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	a, err := f.openSparse(r.Job, file)
	if err != nil {
		return err
	}
	places := a.compressedPlaces
	if a.layout == "coo" {
		places = a.listedPlaces
	}
	next := places()
	data := a.cursor("data", a.entries)
	for done := 0; a.err == nil; done += a.batch {
		var t sparse.Triplets
		t.Row, t.Col = next()
		if len(t.Row) == 0 {
			break
		}
		data.advance(len(t.Row), func(run *archive) { t.Val = run.floats("data", len(t.Row)) })
		for at := 0; at < len(t.Row) && a.err == nil; at++ {
			a.checkEntry(int(t.Row[at]), int(t.Col[at]), a.n, a.n)
		}
		if a.err == nil {
			a.err = add(&t)
		}
		if a.err == nil {
			a.err = r.Report("reading", float64(done)/float64(a.entries))
		}
	}
	return a.err
}

// cursor reads one long array of an archive, which keeps its first error.
type cursor struct {
	of     *sparseArchive
	member npy.Member
	values *npy.Reader
}

// cursor opens an array that must have the given shape.
func (a *sparseArchive) cursor(name string, shape ...int) cursor {
	c := cursor{of: a, member: a.members[name]}
	if !a.has(name) {
		a.fail("%s: an array is missing", name)
	}
	a.checkShape(name, shape...)
	if a.err == nil {
		c.values, a.err = c.member.Open()
	}
	return c
}

// advance shows use an archive that has just the next values, at most so many.
func (c cursor) advance(count int, use func(run *archive)) {
	if c.of.err != nil {
		return
	}
	values, err := c.values.Next(count)
	run := archive{arrays: map[string]npy.Array{c.member.Name: values}, err: c.member.Blame(err)}
	use(&run)
	c.of.err = run.err
}

func (c cursor) indices(count int) (indices []int32) {
	c.advance(count, func(run *archive) { indices = run.indices(c.member.Name, anyLength) })
	return indices
}

// listedPlaces returns a function that gives the places of the next batch of a coo matrix.
func (a *sparseArchive) listedPlaces() func() (row, col []int32) {
	var rows, cols cursor
	if a.has("coords") {
		rows = a.cursor("coords", 2, a.entries)
		cols = a.cursor("coords", 2, a.entries)
		if a.err == nil && !cols.values.InRows() {
			a.err = noStream("coords in Fortran's order")
		}
		if a.err == nil {
			a.err = cols.member.Blame(cols.values.Skip(a.entries))
		}
	} else {
		rows = a.cursor("row", a.entries)
		cols = a.cursor("col", a.entries)
	}
	return func() (row, col []int32) {
		col = cols.indices(a.batch)
		return rows.indices(len(col)), col
	}
}

// compressedPlaces is listedPlaces for csr and csc.
func (a *sparseArchive) compressedPlaces() func() (row, col []int32) {
	indices := a.cursor("indices", a.entries)
	if shape := a.arrays["indptr"].Shape; len(shape) == 1 && shape[0] != a.n+1 {
		a.failIndptr(a.entries)
	}
	p := pointers{cursor: a.cursor("indptr", anyLength), row: -2}
	return func() (row, col []int32) {
		major := p.nextRows(a.batch)
		minor := indices.indices(len(major))
		if a.err != nil {
			return nil, nil
		}
		if a.layout == "csc" {
			return minor, major
		}
		return major, minor
	}
}

// pointers expands an indptr array into the row of each entry.
type pointers struct {
	cursor
	ahead   []int // the pointers that were read, and not yet reached
	row     int   // that ends at the last one reached; so the first pointer ends row −1
	at, end int   // the next entry, and that pointer
	rows    []int32
}

// nextRows returns the rows of the next entries, at most so many.
func (p *pointers) nextRows(count int) []int32 {
	a := p.of
	p.rows = p.rows[:0]
	for len(p.rows) < count && a.err == nil {
		switch {
		case p.at < p.end:
			p.rows = append(p.rows, int32(p.row))
			p.at++
		case p.row == a.n-1:
			return p.rows
		case len(p.ahead) == 0:
			p.advance(count, func(run *archive) { p.ahead = run.ints("indptr", anyLength) })
		default:
			p.row++
			p.end = p.ahead[0]
			p.ahead = p.ahead[1:]
			if p.end < p.at || p.end > a.entries || p.row < 0 && p.end != 0 {
				a.failIndptr(a.entries)
			}
		}
	}
	return p.rows
}
