package eigs

import (
	"github.com/eigenwalk/eigenwalk/internal/lanczos"
	"github.com/eigenwalk/eigenwalk/internal/spectral"
	"github.com/eigenwalk/eigenwalk/internal/transform"
)

// solution is the smallest eigenpairs of a problem, before they are checked. Every function that
// returns one does so even with an error; it then has the best pairs so far, or none.
type solution struct {
	spectral.Solution
	method     Method
	components int

	scale float64 // of the entries whose rounding reaches the last value
	// hidden, if not 0, is a rounding error that leaves a value no right digit.
	hidden float64
}

func stopped(method Method) solution {
	return solution{Solution: spectral.Solution{Status: spectral.Stopped}, method: method}
}

// solveConnected solves a problem that is not split into components.
func (p *problem) solveConnected(k int) (solution, error) {
	r := &router{problem: p, k: k}
	first, err := r.first()
	if err != nil {
		return stopped(first.method), err
	}
	s, err := r.follow(first)
	s.components, s.scale = 1, p.Norm
	if err == nil && s.Status == spectral.Converged {
		err = p.resolveGrading(&s)
	}
	return s, err
}

// follow runs a plan, and the router's next one for as long as they give up.
func (r *router) follow(route plan) (solution, error) {
	for {
		s, err := r.run(route)
		if err == nil && (s.Status == spectral.NoRoom || s.Status == spectral.TooSlow) {
			route, err = r.after(route, s.Status)
			if err == nil {
				continue
			}
		}
		return solution{Solution: s, method: route.method}, err
	}
}

func (r *router) run(route plan) (spectral.Solution, error) {
	switch {
	case route.method == Outliers:
		return lanczos.Outliers(&r.Problem, r.k)
	case route.cut != nil:
		return r.solveInParts(route.cut)
	case route.method == Dense:
		return r.solveDense(r.k)
	}
	f, err := r.transformFor(route)
	if err != nil {
		return spectral.Solution{Status: spectral.Stopped}, err
	}
	return lanczos.Smallest(&r.Problem, r.k, f)
}

func (r *router) transformFor(route plan) (lanczos.Transform, error) {
	if route.method == ShiftInvert {
		if err := r.readyToFactor(); err != nil {
			return nil, err
		}
		return transform.NewShiftInvert(&r.Problem), nil
	}
	bytes := transform.FilterBytes(&r.Problem)
	if route.method == Preconditioned {
		bytes = transform.PreconditionedBytes(&r.Problem)
	}
	if err := r.fitsBasis("the Lanczos basis", bytes); err != nil {
		return nil, err
	}
	switch route.method {
	case Lanczos:
		return transform.NewIdentity(&r.Problem), nil
	case Preconditioned:
		r.preconditioned = true
		return transform.NewPreconditioned(&r.Problem, r.watch(route.cost))
	default:
		return transform.NewFilter(&r.Problem, r.k, r.watch(route.cost))
	}
}
