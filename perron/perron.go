// Package perron finds the stationary (Perron) vector ψ of a random walk on a weighted graph.
//
// The walk is P = D⁻¹W, where D holds the row sums of W. With Eta < 1 it teleports: it follows an
// edge with probability Eta and otherwise jumps to any vertex, as it always does from a dead end.
//
// An answer is right in every component, relatively: a call that returns no error has checked
// that max |(ψP)ᵢ/ψᵢ − 1| ≤ 10⁻⁹.
package perron

import (
	"context"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/graph"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/markov"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
)

// Method is a way to find the vector.
type Method string

// The methods.
const (
	Auto  Method = markov.Auto
	Power Method = markov.Power
	GTH   Method = markov.GTH
)

// Options adjust a call. The zero value is the default.
type Options struct {
	eigenwalk.Settings
	Method        Method
	Eta           float64
	MaxIterations int
}

// Result is a stationary vector, and how it was found.
type Result struct {
	Psi           []float64
	Method        Method
	Residual      float64
	Iterations    int
	FactorEntries int64
}

// Stationary returns the stationary vector of the walk on w.
func Stationary(ctx context.Context, w *csr.Matrix, options *Options) (*Result, error) {
	o := job.Options(options)
	j := job.New(ctx, o.Settings)
	edges, err := markov.Edges(j, sparse.Open(w))
	if err != nil {
		return nil, err
	}
	if o.Eta == 0 {
		o.Eta = 1
	}
	if c := graph.Classify(edges); o.Eta == 1 && !c.Irreducible() {
		return nil, markov.Reducible(c, "teleport with an eta below 1")
	}
	s, err := markov.NewWalk(j, edges, o.Eta).Solve(markov.Request{Method: string(o.Method), MaxIterations: o.MaxIterations})
	if s == nil {
		return nil, err
	}
	return &Result{s.Psi, Method(s.Method), s.Residual, s.Iterations, s.FactorEntries}, err
}
