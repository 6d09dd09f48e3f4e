package store

import "github.com/eigenwalk/eigenwalk/internal/dense"

// bandEntries make a frame that is cheap to check, and small enough to hold one for each of many objects.
const bandEntries = 1 << 13

func bandRows(cols int) int { return max(1, bandEntries/max(1, cols)) }

// MergedRows returns how many rows of a width are worth merging at once.
func MergedRows(cols int) int { return 16 * bandRows(cols) }

// Rows writes so many rows of a width, which row returns. A shorter one ends in zeros.
func (w *Writer) Rows(rows, cols int, row func(at int) []float64) {
	band := dense.New(bandRows(cols), cols)
	for lo := 0; lo < rows; lo += band.Rows {
		count := min(band.Rows, rows-lo)
		for at := range count {
			filled := copy(band.Row(at), row(lo+at))
			clear(band.Row(at)[filled:])
		}
		Write(w, band.Data[:count*cols])
	}
}

// Rows reads what Writer.Rows wrote, one row at a time.
type Rows struct {
	*Reader
	Cols       int
	band, left []float64
}

// Next returns a row that lasts until the next call, or nil after an error.
func (r *Rows) Next() []float64 {
	if len(r.left) == 0 {
		r.band = Read(r.Reader, nil, r.band)
		r.left = r.band
	}
	if len(r.left) < r.Cols {
		return nil
	}
	row := r.left[:r.Cols]
	r.left = r.left[r.Cols:]
	return row
}

// Merger interleaves the rows of several objects.
type Merger struct {
	sources []Rows
	band    dense.Matrix
}

// Merge opens so many objects of rows. The caller must Close them.
func (c *Client) Merge(objects, cols int, name func(object int) string) *Merger {
	m := &Merger{sources: make([]Rows, objects), band: dense.Matrix{Cols: cols}}
	for at := range m.sources {
		m.sources[at] = Rows{Reader: c.Open(name(at)), Cols: cols}
	}
	return m
}

// Take returns the next row of each listed object. The rows last until the next call.
func (m *Merger) Take(objects []int32) (dense.Matrix, error) {
	if m.band.Rows != len(objects) {
		m.band = dense.New(len(objects), m.band.Cols)
	}
	for at, object := range objects {
		row := m.sources[object].Next()
		if row == nil {
			return m.band, m.sources[object].Err()
		}
		copy(m.band.Row(at), row)
	}
	return m.band, nil
}

// Close closes the objects.
func (m *Merger) Close() {
	for _, source := range m.sources {
		_ = source.Close() // Take has returned any error that matters
	}
}
