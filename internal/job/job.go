// Package job carries one call's context, workers, seed, memory limit and progress callback.
package job

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/mem"
	"github.com/eigenwalk/eigenwalk/internal/par"
)

// Job is the environment of one long call.
type Job struct {
	*par.Pool
	ctx       context.Context
	settings  eigenwalk.Settings
	budget    *budget
	reporting *sync.Mutex
	fault     *atomic.Pointer[error] // set by Failable
}

// New starts a job, which the caller must End.
func New(ctx context.Context, s eigenwalk.Settings) *Job {
	pool := par.New(s.Workers)
	pool.Cancel = ctx.Done()
	pool.Workspaces = new(mem.Arena)
	budget := newBudget(float64(s.MemoryLimit))
	return &Job{Pool: pool, ctx: ctx, settings: s, budget: budget, reporting: new(sync.Mutex)}
}

// End gives back the job's workspaces.
func (j *Job) End() { j.Arena().Close() }

// Context returns the job's.
func (j *Job) Context() context.Context { return j.ctx }

// Quiet returns a job that shares everything with j, but reports no progress.
func (j *Job) Quiet() *Job {
	quiet := *j
	quiet.settings.Progress = nil
	return &quiet
}

// Serial is Quiet for work too small to share, which then runs on the caller's goroutine.
func (j *Job) Serial() *Job {
	serial := j.Quiet()
	serial.Pool = nil
	return serial
}

// Failable returns a job like j that Fail can end, for faults that surface where no error can be
// returned.
func (j *Job) Failable() *Job {
	failable := *j
	failable.fault = new(atomic.Pointer[error])
	return &failable
}

// Fail makes err the error of a failable job, unless it has one.
func (j *Job) Fail(err error) { j.fault.CompareAndSwap(nil, &err) }

// Err returns the fault that ended the job, or else the context's error.
func (j *Job) Err() error {
	if j.fault != nil && j.fault.Load() != nil {
		return *j.fault.Load()
	}
	if j.Failed() { // a panic is on its way to the caller, so all other work should stop
		return context.Canceled
	}
	return j.ctx.Err()
}

// Report tells the caller how far a stage has come, and returns the context's error.
func (j *Job) Report(stage string, fraction float64) error {
	if j.settings.Progress != nil {
		j.reporting.Lock()
		defer j.reporting.Unlock()
		j.settings.Progress(eigenwalk.Progress{Stage: stage, Fraction: min(1, max(0, fraction))})
	}
	return j.Err()
}

// Rand returns the generator that the job's seed gives to one numbered use.
func (j *Job) Rand(stream uint64) *rand.Rand { return Rand(j.settings.Seed, stream) }

// Rand returns one of a seed's independent generators.
func Rand(seed, stream uint64) *rand.Rand {
	// PCG states that differ only in a few bits give related streams, so scramble them first.
	mixer := rand.NewPCG(seed, stream)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// Options returns *o, or the defaults if o is nil.
func Options[T any](o *T) (options T) {
	if o != nil {
		options = *o
	}
	return options
}
