package wavelet

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/dense"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// level is a symmetric matrix Tⱼ in dense blocks, between cells of consecutive functions. A patch
// is a run of cells that is compressed as one: at level 0 one cell, and later the two that its
// halves became.
type level struct {
	first  []int     // of each cell, and then the size
	blocks [][]block // by cell: those on and right of the diagonal
	// For each patch, an orthogonal matrix whose first rows are the next level's functions and whose
	// others are wavelets; empty for the identity.
	patches []patch
	cells   int // in a patch
}

type block struct {
	cell int
	dense.Matrix
}

type patch struct {
	lo, hi, rank int // its functions, and how many go on
	rotation     dense.Matrix
}

func (l *level) size() int           { return l.first[len(l.first)-1] }
func (l *level) length(cell int) int { return l.first[cell+1] - l.first[cell] }

func (l *level) entries() (count int) {
	for _, row := range l.blocks {
		for _, b := range row {
			count += b.Rows * b.Cols
		}
	}
	for _, p := range l.patches {
		count += len(p.rotation.Data)
	}
	return count
}

func (t *Tree) firstLevel(j *job.Job, parts graph.Components) *level {
	members := parts.Members()
	l := &level{first: []int{0}, blocks: make([][]block, parts.Count), cells: 1}
	for cell, list := range members {
		l.first = append(l.first, l.first[cell]+len(list))
	}
	t.order = slices.Concat(members...)
	place := sparse.Places(t.order, len(t.order))
	j.For(parts.Count, func(cell int) {
		row := map[int]dense.Matrix{}
		for r, v := range members[cell] {
			idx, val := t.walk.Row(int(v))
			for q, u := range idx {
				other, entry := int(parts.Label[u]), val[q]
				if other < cell {
					continue
				}
				if !t.eager {
					if entry /= 2; u == v {
						entry += 0.5
					}
				}
				if _, made := row[other]; !made {
					row[other] = dense.New(l.length(cell), l.length(other))
				}
				row[other].Set(r, int(place[u])-l.first[other], entry)
			}
		}
		l.blocks[cell] = sorted(row)
	})
	return l
}

func sorted(row map[int]dense.Matrix) (blocks []block) {
	for _, cell := range slices.Sorted(maps.Keys(row)) {
		blocks = append(blocks, block{cell, row[cell]})
	}
	return blocks
}

// factor is the part of R = Qᵀ·Tⱼ between one patch's new functions and one cell of old ones.
type factor struct {
	patch, cell int
	dense.Matrix
	norm float64
}

// next compresses each patch, and returns the level of R·Rᵀ. Each patch becomes one of its cells.
func (l *level) next(j *job.Job, precision float64) *level {
	mirrors := make([][]block, len(l.blocks)) // the blocks above the diagonal, by column
	for cell, row := range l.blocks {
		for _, b := range row {
			if b.cell != cell {
				mirrors[b.cell] = append(mirrors[b.cell], block{cell, b.Matrix})
			}
		}
	}
	l.patches = make([]patch, par.Pieces(len(l.blocks), l.cells))
	byPatch := par.Map(j.Pool, len(l.patches), 1, func(p, _ int) []factor {
		if j.Cancelled() {
			return nil
		}
		return l.compress(p, mirrors, precision)
	})
	next, byCell := &level{first: []int{0}, blocks: make([][]block, len(l.patches)), cells: 2}, make([][]factor, len(l.blocks))
	for p, factors := range byPatch {
		next.first = append(next.first, next.first[p]+l.patches[p].rank)
		for _, f := range factors {
			byCell[f.cell] = append(byCell[f.cell], f)
		}
	}
	j.For(len(byCell), func(cell int) {
		for i := range byCell[cell] {
			byCell[cell][i].Matrix = byCell[cell][i].T().Clone()
		}
	})
	negligible := precision / 100
	j.For(len(byPatch), func(p int) {
		row := map[int]dense.Matrix{}
		for _, own := range byPatch[p] {
			for _, other := range byCell[own.cell] {
				if other.patch < p || own.norm*other.norm < negligible/10 || j.Cancelled() {
					continue
				}
				if _, made := row[other.patch]; !made {
					row[other.patch] = dense.New(own.Rows, other.Cols)
				}
				dense.MulAdd(j.Pool, row[other.patch], 1, own.N(), other.N())
			}
		}
		next.blocks[p] = slices.DeleteFunc(sorted(row), func(b block) bool {
			return !slices.ContainsFunc(b.Data, func(v float64) bool { return math.Abs(v) >= negligible })
		})
	})
	return next
}

// compress finds a patch's rotation from its rows of Tⱼ, and returns its rows of R.
func (l *level) compress(p int, mirrors [][]block, precision float64) (factors []factor) {
	lo, hi := p*l.cells, min((p+1)*l.cells, len(l.blocks))
	at, columns := map[int]int{}, 0 // where each near cell's columns go
	for cell := lo; cell < hi; cell++ {
		for _, b := range slices.Concat(mirrors[cell], l.blocks[cell]) {
			if _, known := at[b.cell]; !known {
				at[b.cell], columns = columns, columns+l.length(b.cell)
			}
		}
	}
	own := &l.patches[p]
	own.lo, own.hi = l.first[lo], l.first[hi]
	rows := dense.New(own.hi-own.lo, columns)
	for cell := lo; cell < hi; cell++ {
		band := rows.Band(l.first[cell]-own.lo, l.first[cell+1]-own.lo)
		for _, b := range l.blocks[cell] {
			band.Columns(at[b.cell], at[b.cell]+b.Cols).Copy(b.N())
		}
		for _, b := range mirrors[cell] {
			band.Columns(at[b.cell], at[b.cell]+b.Rows).Copy(b.T())
		}
	}
	if own.rank, own.rotation = dense.ColumnSpace(rows.N().Clone(), precision); own.rotation.Rows > 0 {
		rows = dense.Product(nil, own.rotation.Band(0, own.rank).N(), rows.N())
	}
	for cell, first := range at {
		f := factor{patch: p, cell: cell, Matrix: rows.Columns(first, first+l.length(cell))}
		for r := range f.Rows {
			f.norm = max(f.norm, math.Sqrt(kernel.Dot(f.Row(r), f.Row(r))))
		}
		factors = append(factors, f)
	}
	slices.SortFunc(factors, func(a, b factor) int { return cmp.Compare(a.cell, b.cell) })
	return factors
}

// addProduct adds alpha·Tⱼ·x to y.
func (l *level) addProduct(y dense.Matrix, alpha float64, x dense.Matrix) {
	x = x.N().Clone()
	x.Scale(alpha)
	band := func(m dense.Matrix, cell int) dense.Matrix { return m.Band(l.first[cell], l.first[cell+1]) }
	for cell, row := range l.blocks {
		for _, b := range row {
			if dense.MulAdd(nil, band(y, cell), 1, b.N(), band(x, b.cell).N()); b.cell != cell {
				dense.MulAdd(nil, band(y, b.cell), 1, b.T(), band(x, cell).N())
			}
		}
	}
}

// coarsen splits functions on this level into their parts on the next, of the given size, and on
// this level's wavelets.
func (l *level) coarsen(x dense.Matrix, size int) (coarse, detail dense.Matrix) {
	coarse, detail = dense.New(size, x.Cols), dense.New(x.Rows-size, x.Cols)
	done := 0
	for _, p := range l.patches {
		part := x.Band(p.lo, p.hi)
		if p.rotation.Rows > 0 {
			part = dense.Product(nil, p.rotation.N(), part.N())
		}
		coarse.Band(done, done+p.rank).Copy(part.Band(0, p.rank).N())
		detail.Band(p.lo-done, p.hi-done-p.rank).Copy(part.Band(p.rank, part.Rows).N())
		done += p.rank
	}
	return coarse, detail
}

// refine undoes coarsen. A detail with no rows is zero.
func (l *level) refine(coarse, detail dense.Matrix) dense.Matrix {
	x, done := dense.New(l.size(), coarse.Cols), 0
	for _, p := range l.patches {
		part := x.Band(p.lo, p.hi)
		if part.Band(0, p.rank).Copy(coarse.Band(done, done+p.rank).N()); detail.Rows > 0 {
			part.Band(p.rank, part.Rows).Copy(detail.Band(p.lo-done, p.hi-done-p.rank).N())
		}
		if done += p.rank; p.rotation.Rows > 0 {
			dense.Mul(nil, part, p.rotation.T(), part.N().Clone().N())
		}
	}
	return x
}
