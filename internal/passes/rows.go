package passes

import (
	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/store"
)

// bandEntries make a frame that is cheap to check, and small enough to hold one for every part.
const bandEntries = 1 << 13

// bandRows returns how many rows of a matrix make a frame.
func bandRows(cols int) int { return max(1, bandEntries/max(1, cols)) }

// mergedRows is how many vertices' rows of a job's k vectors are put in order at once.
func mergedRows(k int) int { return 16 * bandRows(k) }

// writeRows writes the rows of m that the part owns, in the order of the whole graph.
func (p *part) writeRows(w *store.Writer, m dense.Matrix) {
	band := dense.New(bandRows(m.Cols), m.Cols)
	for lo := 0; lo < len(p.owned); lo += band.Rows {
		rows := p.owned[lo:min(lo+band.Rows, len(p.owned))]
		for at, v := range rows {
			copy(band.Row(at), m.Row(int(v)))
		}
		store.Write(w, band.Data[:len(rows)*m.Cols])
	}
}

// eachRow visits what writeRows wrote, with each row's vertex, until visit returns false.
func (p *part) eachRow(r *store.Reader, cols int, visit func(v int, row []float64) bool) {
	rows := rowReader{Reader: r, cols: cols}
	for _, v := range p.owned {
		if row := rows.next(); row == nil || !visit(int(v), row) {
			return
		}
	}
}

// readRows sets the rows of m that the part owns.
func (p *part) readRows(r *store.Reader, m dense.Matrix) {
	p.eachRow(r, m.Cols, func(v int, row []float64) bool {
		copy(m.Row(v), row)
		return true
	})
}

// rowReader reads rows one at a time.
type rowReader struct {
	*store.Reader
	cols       int
	band, left []float64
}

// next returns nil after an error.
func (r *rowReader) next() []float64 {
	if len(r.left) == 0 {
		r.band = store.Read(r.Reader, nil, r.band)
		r.left = r.band
	}
	if len(r.left) < r.cols {
		return nil
	}
	row := r.left[:r.cols]
	r.left = r.left[r.cols:]
	return row
}

// merge passes the rows of all parts' objects in the order of the vertices, a band at a time, with their parts.
func (s *state) merge(from *store.Client, k kind, pass, cols int, visit func([]int32, dense.Matrix) error) error {
	readers := make([]rowReader, s.Scale.Parts)
	for p := range readers {
		readers[p] = rowReader{Reader: from.Open(k.name(pass, p)), cols: cols}
		defer readers[p].Close()
	}
	list := from.Open(owners.name(s.CutIn, 0))
	defer list.Close()
	var parts []int32
	var band dense.Matrix
	for done := 0; done < s.N; done += len(parts) {
		parts = store.Read(list, nil, parts)
		if err := list.Err(); err != nil {
			return err
		}
		if band.Rows != len(parts) {
			band = dense.New(len(parts), cols)
		}
		for at, p := range parts {
			row := readers[p].next()
			if row == nil {
				return readers[p].Err()
			}
			copy(band.Row(at), row)
		}
		if err := visit(parts, band); err != nil {
			return err
		}
	}
	return nil
}
