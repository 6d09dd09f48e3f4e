package order

import (
	"math"
	"slices"

	"github.com/eigenwalk/eigenwalk/internal/cut"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/par"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Inside is Best for the first so many vertices. The others are their boundary, which is kept. It also dissects
// where that saves only so many factorisations together.
func Inside(j *job.Job, pattern *sparse.Matrix, count, factorisations int) (*Tree, error) {
	inside := par.Fill(nil, count, func(v int) int32 { return int32(v) })
	treeOf := func(top *piece) *Tree {
		t := &Tree{NodeOf: slices.Repeat([]int32{None}, pattern.Rows)}
		t.add(top)
		return t
	}
	d := newDissection(j, pattern, math.Inf(1))
	top, err := d.leaf(inside, j.Err())
	if err != nil {
		return nil, err
	}
	best := treeOf(top)
	if dissectionSaving*best.Cost()*float64(factorisations) <= dissectionCost(pattern) {
		return best, nil
	}
	top, err = d.split(cut.Pattern(pattern.Sub(j.Pool, inside)), inside, 1)
	if err != nil {
		return nil, err
	}
	if dissected := treeOf(top); dissected.Cost() < best.Cost() {
		return dissected, nil
	}
	return best, nil
}
