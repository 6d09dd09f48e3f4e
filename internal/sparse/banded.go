package sparse

import (
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Banded is a square matrix as Near + Far, for block Gauss–Seidel. Near is the diagonal blocks of some bands.
// It lies in a pool's arena, and is undefined if that pool was cancelled.
type Banded struct {
	Bands
	// Longest is the most entries in a row.
	Longest int

	near  Matrix  // with its rows in the order of a sweep
	order []int32 // the number of each, which is in the same band
	// Far's rows are short and its reads miss the cache. As a list, they need no branch, and so many are in flight.
	far      []farEntry
	farStart []int // by band
}

type farEntry struct {
	row, col int32
	val      float64
}

// BandedBytes returns the most memory of m's banded form.
func (m *Matrix) BandedBytes() float64 { return 12*float64(m.Rows) + 16*float64(len(m.Idx)) }

// BandOptions say what to make of a matrix m. It is diag(Scale)·m, or its transpose.
type BandOptions struct {
	Scale      []float64 // nil for ones
	Transposed bool
	ByLength   bool // sweep the rows as TransposeByLength orders them, which is faster
}

// Banded returns a copy of a square matrix.
func (m *Matrix) Banded(p *par.Pool, o BandOptions) *Banded {
	return (&splitter{m: m, pool: p, BandOptions: o}).split()
}

// splitter makes a Banded.
type splitter struct {
	Banded
	BandOptions
	m      *Matrix
	pool   *par.Pool
	finder finder
}

func (s *splitter) split() *Banded {
	m, p := s.m, s.pool
	s.Bands = m.bands(p)
	s.finder = s.Bands.finder()
	nextFar := make([][]int, s.Count()) // by the band of m's row and of the result's: a count, and then a place
	s.Each(p, func(k, _, _ int) { nextFar[k] = s.countFar(k) })
	nearStart := make([]int, s.Count()+1)
	for k, counts := range nextFar {
		nearStart[k+1] = nearStart[k] + m.Ptr[s.Bands[k+1]] - m.Ptr[s.Bands[k]]
		for _, count := range counts {
			nearStart[k+1] -= count
		}
	}
	s.farStart = make([]int, s.Count()+1)
	for to := range s.Count() {
		at := s.farStart[to]
		for _, next := range nextFar {
			next[to], at = at, at+next[to]
		}
		s.farStart[to+1] = at
	}
	s.far = mem.Make[farEntry](p.Arena(), s.farStart[s.Count()])
	s.near = Matrix{Rows: m.Rows, Cols: m.Cols, Ptr: mem.Make[int](p.Arena(), m.Rows+1)}
	s.near.allocate(p.Arena(), nearStart[s.Count()])
	s.order = mem.Make[int32](p.Arena(), m.Rows)
	scratch := par.FreeList[*[]int]{New: func() *[]int { return new([]int) }}
	s.Each(p, func(k, lo, hi int) {
		next := scratch.Take()
		defer scratch.Return(next)
		*next = mem.Resize(nil, *next, hi-lo+1)
		s.layOutNear(*next, lo, hi, nearStart[k])
		s.fill(k, (*next)[:hi-lo], nextFar[k])
	})
	longest := make([]int, s.Count())
	s.Each(p, func(k, lo, hi int) {
		lengths := scratch.Take()
		defer scratch.Return(lengths)
		*lengths = mem.Resize(nil, *lengths, hi-lo+1)
		longest[k] = s.longestIn(k, *lengths)
	})
	s.Longest = slices.Max(longest)
	return &s.Banded
}

// stretches yields the rows from lo to hi a few at a time, until the pool is cancelled.
func (s *splitter) stretches(lo, hi int) func(yield func(from, to int) bool) {
	return func(yield func(from, to int) bool) {
		grain := s.m.Grain()
		for from := lo; from < hi && !s.pool.Cancelled(); from += grain {
			if !yield(from, min(from+grain, hi)) {
				return
			}
		}
	}
}

// target returns the result's row for an entry of m, and its column.
func (s *splitter) target(i int, j int32) (row, col int32) {
	if s.Transposed {
		return j, int32(i)
	}
	return int32(i), j
}

// countFar returns how many entries of m's band k go to each band of Far.
func (s *splitter) countFar(k int) []int {
	counts := make([]int, s.Count())
	if s.Count() == 1 {
		return counts
	}
	for from, to := range s.stretches(s.Bands[k], s.Bands[k+1]) {
		for _, j := range s.m.Idx[s.m.Ptr[from]:s.m.Ptr[to]] {
			counts[s.finder.bandOf(j)]++
		}
	}
	counts[k] = 0
	for other := 0; other < len(counts) && !s.Transposed; other++ {
		if other != k {
			counts[k] += counts[other]
			counts[other] = 0
		}
	}
	return counts
}

// layOutNear orders the rows of a band of Near, whose entries start at a place. It sets next to where each row starts.
func (s *splitter) layOutNear(next []int, lo, hi, at int) {
	size := uint(hi - lo)
	clear(next) // which has one more, to count the far entries and so spare a branch
	for from, to := range s.stretches(lo, hi) {
		if s.Transposed {
			for _, j := range s.m.Idx[s.m.Ptr[from]:s.m.Ptr[to]] {
				next[min(uint(int(j)-lo), size)]++
			}
			continue
		}
		for i := from; i < to; i++ {
			for _, j := range s.m.Idx[s.m.Ptr[i]:s.m.Ptr[i+1]] {
				if uint(int(j)-lo) < size {
					next[i-lo]++
				}
			}
		}
	}
	order := s.order[lo:hi]
	for r := range order {
		order[r] = int32(r)
	}
	for first := 0; first < len(order) && s.ByLength; first += sortedWindow {
		sortByLength(order[first:min(first+sortedWindow, len(order))], first, [][]int{next})
	}
	for r, row := range order {
		next[row], at = at, at+next[row]
		s.near.Ptr[lo+r+1] = at
		order[r] += int32(lo)
	}
}

// fill puts the entries of m's band k in their places.
func (s *splitter) fill(k int, nextNear, nextFar []int) {
	lo := s.Bands[k]
	for from, to := range s.stretches(lo, s.Bands[k+1]) {
		nearIdx, nearVal, far := s.near.Idx, s.near.Val, s.far
		for i := from; i < to; i++ {
			idx, val := s.m.Row(i)
			scale := 1.0
			if s.Scale != nil {
				scale = s.Scale[i]
			}
			for q, j := range idx {
				row, col := s.target(i, j)
				if uint(int(j)-lo) < uint(len(nextNear)) {
					at := &nextNear[int(row)-lo]
					nearIdx[*at], nearVal[*at] = col, scale*val[q]
					*at++
				} else {
					at := &nextFar[s.finder.bandOf(row)]
					far[*at] = farEntry{row, col, scale * val[q]}
					*at++
				}
			}
		}
	}
}

func (s *splitter) longestIn(k int, lengths []int) int {
	if s.pool.Cancelled() {
		return 0
	}
	lo, hi := s.Bands[k], s.Bands[k+1]
	clear(lengths)
	for r := lo; r < hi; r++ {
		lengths[int(s.order[r])-lo] = s.near.Ptr[r+1] - s.near.Ptr[r]
	}
	for _, e := range s.farIn(k) {
		lengths[int(e.row)-lo]++
	}
	return slices.Max(lengths)
}

func (b *Banded) farIn(band int) []farEntry { return b.far[b.farStart[band]:b.farStart[band+1]] }

// AddFar adds Far·x to a band of y.
func (b *Banded) AddFar(y, x []float64, band int) {
	for _, e := range b.farIn(band) {
		y[e.row] += e.val * x[e.col]
	}
}

// MulNear sets a band of y to alpha·Near·x + plus. If y is x, later rows read what earlier ones wrote.
func (b *Banded) MulNear(y []float64, alpha float64, x, plus []float64, band int) {
	lo, hi := b.Bands[band], b.Bands[band+1]
	kernel.SparseVector(b.near.Ptr[lo:hi+1], b.near.Idx, b.near.Val, x[:b.near.Cols], y, b.order[lo:hi], alpha, plus)
}

// SolveDiagonal takes the diagonal out of a band, and divides each row that had an entry there by its divisor.
func (b *Banded) SolveDiagonal(band int, divisor func(i int) float64) {
	lo, hi := b.Bands[band], b.Bands[band+1]
	var divisors []float64 // 0 for the other rows
	for r := lo; r < hi; r++ {
		idx, val := b.near.Row(r)
		diagonal := slices.Index(idx, b.order[r])
		if diagonal < 0 {
			continue
		}
		if divisors == nil {
			divisors = make([]float64, hi-lo)
		}
		i := int(b.order[r])
		divisors[i-lo] = divisor(i)
		val[diagonal] = 0
		kernel.Divide(val, divisors[i-lo], val)
	}
	far := b.farIn(band)
	for q := 0; q < len(far) && divisors != nil; q++ {
		if by := divisors[int(far[q].row)-lo]; by != 0 {
			far[q].val /= by
		}
	}
}

// Release gives back the memory.
func (b *Banded) Release(p *par.Pool) {
	b.near.Release(p.Arena())
	mem.Release(p.Arena(), b.order)
	mem.Release(p.Arena(), b.far)
}
