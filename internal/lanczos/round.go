package lanczos

import (
	"math"

	"github.com/eigenwalk/eigenwalk/internal/spectral"
)

const (
	// workPerTest is how much work comes between two tests, in the cost of a test.
	workPerTest = 4
	// stagnation is how many restarts may pass without a tenfold gain.
	stagnation = 2000
	// buildingShare is the part of the reported progress that building the first basis stands for.
	buildingShare = 0.2
)

// ending is why a round ended.
type ending int

const (
	converged ending = iota // every wanted pair has, or as many as rounding lets
	retuned
	abandoned
	stopped // at a limit, or with an error
)

// round runs Lanczos from a block, for the want smallest pairs not yet locked. It returns the last
// Ritz pairs that it tested, if any.
func (s *search) round(start Block, want int) (*Ritz, ending, error) {
	capacity, err := s.capacity(want)
	if err != nil {
		return nil, stopped, err
	}
	if err := s.basis.start(start, capacity, s.f.Traits().Slack); err != nil {
		return nil, stopped, err
	}
	keep := retained(want, capacity)
	watch := monitor{search: s, best: math.Inf(1)}
	var r *Ritz
	for s.affordsStep() && !watch.stagnated() {
		image := s.basis.take()
		if !s.f.Apply(image, s.basis.frontier) {
			s.basis.spare = append(s.basis.spare, image)
			if s.Err() == nil && s.affordsStep() {
				return r, abandoned, nil
			}
			return r, stopped, s.Err()
		}
		if err := s.basis.expand(image); err != nil {
			return r, stopped, err
		}
		if !watch.testIsDue() {
			continue
		}

		latest, err := s.test(want, max(want+Width+1, keep*Width))
		if err != nil {
			return r, stopped, err
		}
		r = latest
		watch.record(r)
		if r.Converged == want || r.blocked {
			return r, converged, nil
		}

		switch advice, err := s.f.Review(r); {
		case err != nil:
			return r, stopped, err
		case advice == Retune:
			return r, retuned, nil
		case advice == Abandon:
			return r, abandoned, nil
		case r.Full:
			s.basis.shrink(r, keep)
		}
	}
	return r, stopped, nil
}

func (s *search) affordsStep() bool { return s.Tally.Left() >= s.f.Traits().Products }

// monitor follows a round: it spaces the tests, reports progress, and sees stagnation.
type monitor struct {
	*search
	steps, restarts int
	untested        float64 // the cost of the steps since the last test
	best            float64 // the worst residual over its tolerance, at the last tenfold gain
	bestAt          int     // the restarts before that gain
}

// testIsDue counts a step, and reports whether the Ritz pairs should be tested after it.
func (m *monitor) testIsDue() bool {
	m.steps++
	m.untested += m.f.Traits().Cost + spectral.SweepCost*float64(m.N)*float64(len(m.basis.v))
	if m.basis.full() || !m.affordsStep() {
		return true
	}
	return m.steps > 1 && m.untested >= workPerTest*spectral.DenseCost(m.basis.size())
}

func (m *monitor) record(r *Ritz) {
	m.untested = 0
	r.Steps, r.Restarts = m.steps, m.restarts
	if r.worst < m.best/10 {
		m.best, m.bestAt = r.worst, m.restarts
	}
	if r.Full {
		m.restarts++
	}
	done := float64(m.k-m.missing()+r.Converged) + buildingShare*float64(min(m.basis.size(), r.Want))
	_ = m.Report("eigenvectors", done/((1+buildingShare)*float64(m.k))) // the next step sees a cancellation
}

func (m *monitor) stagnated() bool { return m.restarts-m.bestAt > stagnation }
