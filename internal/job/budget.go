package job

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

const (
	// surelyAllowed spares small calls a look at the system's limits.
	surelyAllowed = 64 << 20
	// mostShares keeps a share of the budget from being smaller than any number of cores needs.
	mostShares = 64
)

// budget is the memory of one call. Steps declare what they need, from the sizes of their inputs, so
// a route depends on neither the workers, nor the timing, nor what else the machine holds.
type budget struct {
	limit   float64 // 0 for the process's, until that is looked up
	lookUp  sync.Once
	held    atomic.Int64
	limited bool // by the caller
}

func newBudget(limit float64) *budget { return &budget{limit: limit, limited: limit > 0} }

// isSmall reports whether so many more bytes fit without a look at the limit.
func (b *budget) isSmall(bytes float64) bool {
	return !b.limited && float64(b.held.Load())+bytes <= surelyAllowed
}

func (b *budget) left() float64 {
	b.lookUp.Do(func() {
		if !b.limited {
			b.limit = max(surelyAllowed, mem.Limit())
		}
	})
	return b.limit - float64(b.held.Load())
}

// Fits returns a MemoryError if what needs more bytes than the job has left.
func (j *Job) Fits(what string, bytes float64) error {
	b := j.budget
	if b.isSmall(bytes) || bytes <= b.left() {
		return nil
	}
	return &eigenwalk.MemoryError{What: what, Needed: whole(bytes + float64(b.held.Load())), Limit: whole(b.limit)}
}

// Reserve is Fits for memory that stays in use, and so is left to no later step.
func (j *Job) Reserve(what string, bytes float64) error {
	if err := j.Fits(what, bytes); err != nil {
		return err
	}
	j.Hold(bytes)
	return nil
}

// Hold counts bytes that are in use; negative ones, that no longer are.
func (j *Job) Hold(bytes float64) { j.budget.held.Add(whole(bytes)) }

func whole(bytes float64) int64 { return int64(min(bytes, math.MaxInt64/2)) }

// Rest returns the settings for a public call that is a step of this job, with the memory that is left.
func (j *Job) Rest() eigenwalk.Settings {
	s := j.settings
	if !j.budget.isSmall(0) {
		s.MemoryLimit = max(1, whole(j.budget.left()))
	}
	return s
}

// Restate returns err. If that is a step's refusal for memory, it first adds what the job holds beside
// the step to both of its figures, so that they are the whole call's.
func (j *Job) Restate(err error) error {
	if e, refused := errors.AsType[*eigenwalk.MemoryError](err); refused {
		j.budget.left() // looks the limit up
		beside := max(0, whole(j.budget.limit)-e.Limit)
		e.Needed += beside
		e.Limit += beside
	}
	return err
}

// Share runs tasks side by side, each in a job with its own part of the memory that is left. needs
// has a generous guess at the bytes of each. A task that is refused for memory runs again alone, with
// all of it. Share returns the first error.
func (j *Job) Share(needs []float64, task func(i int, own *Job) error) error {
	lanes, limits := j.shares(needs)
	errs := make([]error, len(needs))
	var next atomic.Int64
	j.For(lanes, func(int) {
		for i := int(next.Add(1) - 1); i < len(needs); i = int(next.Add(1) - 1) {
			errs[i] = task(i, j.within(limits(i), lanes))
		}
	})
	for i, err := range errs {
		if _, refused := errors.AsType[*eigenwalk.MemoryError](err); refused && lanes > 1 {
			errs[i] = task(i, j.within(max(1, j.budget.left()), 1))
		}
		if errs[i] != nil {
			break
		}
	}
	return j.Restate(par.First(errs))
}

// shares returns how many tasks may run at once, and each one's limit. Any so many limits fit together.
func (j *Job) shares(needs []float64) (lanes int, limit func(i int) float64) {
	largest := slices.SortedFunc(slices.Values(needs), func(a, b float64) int { return cmp.Compare(b, a) })
	total := 0.0
	for _, need := range largest[:min(len(needs), mostShares)] {
		if lanes > 0 && j.Fits("", total+need) != nil {
			break
		}
		total += need
		lanes++
	}
	if j.budget.isSmall(total) {
		return lanes, func(int) float64 { return 0 }
	}
	left := j.budget.left()
	return lanes, func(i int) float64 { return max(1, left*max(needs[i], largest[lanes-1])/total) }
}

// within returns a job like j with a budget of its own, for one of so many lanes.
func (j *Job) within(limit float64, lanes int) *Job {
	own := *j
	own.budget = newBudget(limit)
	own.settings.MemoryLimit = whole(limit)
	own.settings.Workers = max(1, j.Workers()/lanes)
	return &own
}

// Left returns the bytes that the job may still take.
func (j *Job) Left() float64 { return j.budget.left() }
