package ldl

import (
	"github.com/eigenwalk/eigenwalk/internal/kernel"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Rows returns how many rows Solve needs in x: the matrix's, and then scratch.
func (f *Factor) Rows() int { return f.rows }

// Solve sets x = (L·D·Lᵀ)⁻¹·b. Both have kernel.Panel columns, and rows in the plan's order.
func (f *Factor) Solve(pool *par.Pool, x, b []float64) {
	const width = kernel.Panel
	x = x[:f.rows*width]
	row := func(i int) []float64 { return x[i*width:][:width] }
	f.plan.Up(pool, func(task int) {
		t, q := &f.plan.Tasks[task], &f.parts[task]
		copy(x[t.From*width:t.To*width], b[t.From*width:])
		clear(x[q.scratch*width:][:len(t.Outer)*width])
		for c, child := range t.Children {
			for k, to := range q.feeds[c] {
				kernel.Axpy(row(int(to)), 1, row(f.parts[child].scratch+k))
			}
		}
		kernel.Forward(q.strips, q.rows, q.values, x)
	})
	f.plan.Down(pool, func(task int) {
		q := &f.parts[task]
		for k, from := range f.plan.Tasks[task].Outer {
			copy(row(q.scratch+k), row(int(from)))
		}
		kernel.Backward(q.strips, q.rows, q.values, x)
	})
}
