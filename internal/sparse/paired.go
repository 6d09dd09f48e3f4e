package sparse

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Paired is a square matrix A on the symmetric pattern of A + Aᵀ + I. Beside A(i, j) in Val it
// has A(j, i) in Back, so that anything symmetric made from A takes one pass over the rows.
type Paired struct {
	Matrix
	Back []float64
}

// PairingBytes returns the most memory that Pair needs, if no edge has its reverse.
func (m *Matrix) PairingBytes() float64 {
	entries := 2*len(m.Idx) + m.Rows
	return m.Bytes() + Bytes(m.Rows, entries) + 8*float64(entries)
}

// Bytes returns the memory of m.
func (m *Paired) Bytes() float64 { return m.Matrix.Bytes() + 8*float64(len(m.Back)) }

// Pair returns the paired form of a square matrix. Its Matrix lies in the given arena, and Back in the pool's.
// If p is cancelled, it is that of the zero matrix, so the caller must then return its job's error.
func (m *Matrix) Pair(p *par.Pool, in *mem.Arena) *Paired {
	pair := m.pair(p, in)
	if p.Cancelled() {
		return pairedZero(m.Rows)
	}
	return pair
}

// PairAgain is Pair for the Matrix of a paired one, which it takes over. Back lies in the given arena.
func (m *Matrix) PairAgain(in *mem.Arena) *Paired {
	back := mem.Make[float64](in, len(m.Val))
	next := slices.Clone(m.Ptr) // the pattern is symmetric, so each row's mirrors come in its own order
	for at, j := range m.Idx {
		back[next[j]] = m.Val[at]
		next[j]++
	}
	return &Paired{*m, back}
}

func pairedZero(n int) *Paired {
	return &Paired{Back: make([]float64, n), Matrix: Matrix{
		Rows: n,
		Cols: n,
		Ptr:  par.Fill(nil, n+1, func(i int) int { return i }),
		Idx:  par.Fill(nil, n, func(i int) int32 { return int32(i) }),
		Val:  make([]float64, n),
	}}
}

// pair returns nil, or an unfinished result, if p is cancelled.
func (m *Matrix) pair(p *par.Pool, in *mem.Arena) *Paired {
	t, _ := m.transpose(p, p, p.Arena(), 0)
	if p.Cancelled() {
		return nil
	}
	defer t.Release(p.Arena())
	pair := &Paired{Matrix: *counted(p, in, m.Rows, m.Cols, m.Grain(), func(first int, lengths []int) {
		if p.Cancelled() {
			return
		}
		for i := first; i < first+len(lengths); i++ {
			lengths[i-first] = unionSize(int32(i), m.Idx[m.Ptr[i]:m.Ptr[i+1]], t.Idx[t.Ptr[i]:t.Ptr[i+1]])
		}
	})}
	pair.Back = mem.Make[float64](p.Arena(), len(pair.Idx))
	m.EachRange(p, func(lo, hi int) {
		if p.Cancelled() {
			return
		}
		for i := lo; i < hi; i++ {
			pair.mergeRow(i, m, t)
		}
	})
	return pair
}

// head returns list[at], or a number above every index past the end.
func head(list []int32, at int) int32 {
	if at < len(list) {
		return list[at]
	}
	return math.MaxInt32
}

// unionSize counts the distinct indices among i and two rising lists that both or neither hold i.
func unionSize(i int32, a, b []int32) int {
	size := len(a) + len(b) + 1
	for x, y := 0, 0; x < len(a) && y < len(b); {
		switch u, v := a[x], b[y]; {
		case u < v:
			x++
		case v < u:
			y++
		default:
			x++
			y++
			size--
			if u == i {
				size--
			}
		}
	}
	return size
}

func (m *Paired) mergeRow(i int, a, b *Matrix) {
	aIdx, aVal := a.Row(i)
	bIdx, bVal := b.Row(i)
	idx, val := m.Row(i)
	back := m.Back[m.Ptr[i]:][:len(idx)]
	x, y, diagonal := 0, 0, int32(i)
	for at := range idx {
		u, v := head(aIdx, x), head(bIdx, y)
		j := min(u, v, diagonal)
		idx[at] = j
		if u == j {
			val[at] = aVal[x]
			x++
		}
		if v == j {
			back[at] = bVal[y]
			y++
		}
		if diagonal == j {
			diagonal = math.MaxInt32
		}
	}
}

// Both returns row i: its columns, A(i, j) and A(j, i).
func (m *Paired) Both(i int) (idx []int32, out, back []float64) {
	idx, out = m.Row(i)
	return idx, out, m.Back[m.Ptr[i]:][:len(idx)]
}

// Average returns (A + Aᵀ)/2, in the storage of m, which is then spent.
func (m *Paired) Average(p *par.Pool) *Matrix {
	p.Ranges(len(m.Val), 1<<16, func(lo, hi int) {
		for at := lo; at < hi; at++ {
			if v, w := m.Val[at], m.Back[at]; v != w {
				m.Val[at] = v/2 + w/2
			}
		}
	})
	mem.Release(p.Arena(), m.Back)
	return &m.Matrix
}

// Union returns a zero matrix that stores the diagonal, and every entry that a or b stores. Both are
// square, and store their diagonals.
func Union(p *par.Pool, a, b *Matrix) *Matrix {
	count := func(i int) int {
		return unionSize(int32(i), a.Idx[a.Ptr[i]:a.Ptr[i+1]], b.Idx[b.Ptr[i]:b.Ptr[i+1]])
	}
	return Build(p, a.Rows, a.Cols, a.Grain(), count, func(i int, idx []int32, _ []float64) {
		left, _ := a.Row(i)
		right, _ := b.Row(i)
		l, r := 0, 0
		for at := range idx {
			idx[at] = min(head(left, l), head(right, r))
			if head(left, l) == idx[at] {
				l++
			}
			if head(right, r) == idx[at] {
				r++
			}
		}
	})
}
