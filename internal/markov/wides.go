package markov

import (
	"github.com/eigenwalk/eigenwalk/internal/frontal"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/wide"
)

// wides is GTH's arithmetic with an exponent beside every number. It is for the chains that
// float64 cannot hold, and has no vector kernels.
type wides struct{ job *job.Job }

func (wides) product(a, b float64) wide.Float     { return wide.From(a).Mul(wide.From(b)) }
func (wides) scale(a, b, c wide.Float) wide.Float { return a.Mul(b).Div(c) }
func (wides) add(a, b wide.Float) wide.Float      { return a.Add(b) }

func (wides) scatter(dst []wide.Float, stride int, src []wide.Float, index []int32, _ bool) {
	for r, i := range index {
		to := dst[int(i)*stride:]
		for c, j := range index {
			to[j] = to[j].Add(src[r*len(index)+c])
		}
	}
}

func (a wides) eliminate(b *frontal.Block[wide.Float]) {
	const group = 16 // pivots whose rows stay in cache while the others run past
	row := func(i int) []wide.Float { return b.Data[i*b.Stride:][:b.Size] }
	update := func(i, lo, hi int) {
		for k, to := lo, row(i); k < hi; k++ {
			wide.Axpy(to[k+1:], to[k], row(k)[k+1:])
		}
	}
	for lo := 0; lo < int(b.Width) && a.job.Err() == nil; lo += group {
		hi := min(lo+group, int(b.Width))
		for k := lo; k < hi; k++ {
			update(k, lo, k)
			pivot := row(k)
			pivot[k] = wide.Sum(pivot[k+1:])
			for c := k + 1; c < b.Size; c++ {
				pivot[c] = pivot[c].Div(pivot[k])
			}
		}
		a.job.Ranges(b.Size-hi, max(1, 2048/(b.Size-lo)*4), func(from, to int) {
			for i := from; i < to; i++ {
				update(hi+i, lo, hi)
			}
		})
	}
}

func (wides) substitute(psi, columns []wide.Float, width, stride int) {
	unknown := max(0, min(width, len(psi)-1))
	clear(psi[:unknown])
	for k := len(psi) - 1; k >= 0; k-- {
		if k < unknown {
			psi[k] = psi[k].Div(columns[k*stride+k])
		}
		wide.Axpy(psi, psi[k], columns[k*stride:][:min(k, unknown)])
	}
}

func (a wides) putRow(row []wide.Float, idx []int32, weights []float64, step float64) {
	for q, j := range idx {
		row[j] = a.product(weights[q], step)
	}
}
