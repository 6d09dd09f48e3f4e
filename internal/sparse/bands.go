package sparse

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Bands cuts the rows of a square matrix into ranges: band k is from Bands[k] to Bands[k+1].
type Bands []int

const (
	// A band has leastBand rows or so, for Gauss–Seidel to pay. mostBands are enough to share out.
	leastBand, mostBands = 1 << 14, 64
	// A cut moves by at most one row in mostShift, so that a few bands stay even.
	mostShift = 32
	// No band has fewer rows than 1<<stepBits, unless it is the only one.
	stepBits = 10
)

func (m *Matrix) bandCount() int {
	count := 1
	for count < mostBands && m.Rows/count >= 2*leastBand {
		count *= 2
	}
	return count
}

// Local reports whether a square matrix has several bands, and most of its entries lie within them.
// It goes by a sample of the rows.
func (m *Matrix) Local() bool {
	const every, leastShare = 61, 0.7
	if m.bandCount() == 1 {
		return false
	}
	reach := m.Rows / m.bandCount() / 2
	near, all := 0, 0
	for i := 0; i < m.Rows; i += every {
		idx, _ := m.Row(i)
		from, _ := slices.BinarySearch(idx, int32(i-reach))
		to, _ := slices.BinarySearch(idx, int32(min(i+reach, m.Cols)))
		near += to - from
		all += len(idx)
	}
	return float64(near) > leastShare*float64(all)
}

// bands returns nearly equal ones. Each cut moves a little, to where the fewest edges cross it, such as the end of
// a web's host: a group of vertices that is cut converges at Jacobi's rate.
func (m *Matrix) bands(p *par.Pool) Bands {
	count := m.bandCount()
	size := par.Pieces(m.Rows, count)
	slack := min(size/2, m.Rows/mostShift) - 1<<stepBits
	cuts := make([]cut, count-1)
	p.For(len(cuts), func(k int) { cuts[k] = m.cheapCut((k+1)*size, slack, size) })
	bands := Bands{0}
	for k, c := range cuts {
		// A cut that stands out so is inside a group, which the two bands beside it can hold together.
		const standsOut = 4
		if k == 0 || k == len(cuts)-1 || c.edges <= standsOut*(1+max(cuts[k-1].edges, cuts[k+1].edges)) {
			bands = append(bands, c.row)
		}
	}
	return append(bands, m.Rows)
}

// cut is where a band starts, and a sample of the edges across that place.
type cut struct{ row, edges int }

// cheapCut returns a cut within slack of a row. It counts one edge of each row within reach, if that is short.
func (m *Matrix) cheapCut(row, slack, reach int) cut {
	if slack <= 0 {
		return cut{row: row}
	}
	first, last := row-slack, row+slack
	crossing := make([]int32, last-first+2) // by place from first; at first, its change
	for i := row - reach; i < min(row+reach, m.Rows); i++ {
		if m.Ptr[i] == m.Ptr[i+1] {
			continue
		}
		j := int(m.Idx[(m.Ptr[i]+m.Ptr[i+1])/2])
		from, to := max(min(i, j)+1, first), min(max(i, j), last)
		if from <= to && max(i-j, j-i) < reach {
			crossing[from-first]++
			crossing[to-first+1]--
		}
	}
	best := 0
	for at := 1; at <= last-first; at++ {
		crossing[at] += crossing[at-1]
		if crossing[at] < crossing[best] {
			best = at
		}
	}
	if crossing[best] == crossing[slack] {
		best = slack
	}
	return cut{first + best, int(crossing[best])}
}

// Count returns how many bands there are.
func (b Bands) Count() int { return len(b) - 1 }

// Each calls body on each band, in parallel. A worker keeps its bands from one call to the next.
func (b Bands) Each(p *par.Pool, body func(band, lo, hi int)) {
	p.Ranges(b.Count(), 1, func(k, _ int) { body(k, b[k], b[k+1]) })
}

// finder finds the band of a row without a search.
type finder struct {
	Bands
	steps []uint8 // the band of every 1<<stepBits-th row
}

func (b Bands) finder() finder {
	f := finder{Bands: b}
	for k := range b.Count() {
		for len(f.steps)<<stepBits < b[k+1] {
			f.steps = append(f.steps, uint8(k))
		}
	}
	return f
}

func (f finder) bandOf(row int32) int {
	k := int(f.steps[row>>stepBits])
	if int(row) >= f.Bands[k+1] {
		k++
	}
	return k
}
