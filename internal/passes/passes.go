// Package passes finds the stationary vector and the basis of a graph that does not fit in memory.
//
// The graph is cut into parts and an interface. A job is a chain of passes. In each, every part takes one step that
// reads only its own objects in a store; between two, a coordinator works on the interface and says what is next.
// All state is in the store, and every step may be repeated. So one process can drive a job, or many machines, and
// either can stop at any time. docs/scale.md describes the method.
package passes

import (
	"errors"
	"fmt"
	"time"

	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/store"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
)

type (
	// Store holds one job.
	Store = store.Store
	// StoreError is a failure of the store. No other error of a step passes by trying again.
	StoreError = store.Error
)

var (
	// ErrCorrupt is for a stored object that is missing or fails its checksum.
	ErrCorrupt = store.ErrCorrupt
	// ErrOtherBuild is for a job that another version or instruction set began.
	ErrOtherBuild = errors.New("the job was begun by another build")
	// ErrOtherJob is for a store that holds another graph or request.
	ErrOtherJob = errors.New("the store holds another job")
)

// Pass is what the coordinator asks of the parts.
type Pass struct {
	Number, Parts int
	Name          string  // of its steps, for people
	Expected      int     // passes in all, as a guess
	StepBytes     float64 // of memory that a step needs, as a guess
	Done          bool    // there are no steps, and the result is ready
}

// manifest identifies a job.
type manifest struct {
	Request
	Build string
	Graph streamed.Summary
}

const manifestName = "job"

// Prepare checks a request, and copies its graph into a store. If the store already has the job, it is left as it is.
func Prepare(j *job.Job, s Store, w csr.Source, r Request) error {
	_, err := prepare(j, s, w, r)
	return err
}

func prepare(j *job.Job, s Store, w csr.Source, r Request) (m manifest, err error) {
	if err := r.settle(j); err != nil {
		return m, err
	}
	client := store.New(j.Context(), s)
	var old manifest
	found, err := client.Find(manifestName, &old)
	if err != nil {
		return m, err
	}
	to := client
	if found {
		to = nil
	}
	m = manifest{Request: r, Build: Build()}
	m.Graph, err = streamed.Copy(j, to, w, !r.Rates)
	switch {
	case err != nil:
		return m, err
	case found && old.Build != m.Build:
		return m, otherBuild(old)
	case found && old != m:
		return m, ErrOtherJob
	}
	if err := r.checkSize(m.Graph.N); err != nil {
		return m, err
	}
	return m, client.Save(manifestName, m)
}

func otherBuild(m manifest) error {
	return fmt.Errorf("%w: %s, and this is %s", ErrOtherBuild, m.Build, Build())
}

// session is one step's view of a job. It has an arena of its own, and the job's seed.
type session struct {
	*job.Job
	*store.Client
	manifest
}

// begin returns a session, which the caller must End if there is no error.
func begin(j *job.Job, s Store) (*session, error) {
	client := store.New(j.Context(), s)
	var m manifest
	if err := client.Load(manifestName, &m); err != nil {
		return nil, err
	}
	if m.Build != Build() {
		return nil, otherBuild(m)
	}
	settings := j.Rest()
	settings.Seed = m.Seed
	settings.MemoryLimit = max(1, int64(min(j.Left(), float64(m.Memory))))
	return &session{job.New(j.Context(), settings).Failable(), client, m}, nil
}

// Advance is the coordinator's step before a pass. It needs all the steps of the pass before.
func Advance(j *job.Job, s Store, number int) (Pass, error) {
	start := time.Now()
	own, err := begin(j, s)
	if err != nil {
		return Pass{}, err
	}
	defer own.End()
	c := &coordinator{session: own}
	found, err := c.Find(stateName(number), &c.state)
	if err != nil {
		return Pass{}, err
	}
	if !found {
		if err := c.advance(number); err != nil {
			return Pass{}, err
		}
		c.Scale.Passes = number
		c.Scale.BytesWritten += c.Written.Load()
		c.Scale.BytesRead += c.Read.Load()
		c.Scale.CoordinatorSeconds += time.Since(start).Seconds()
		if err := c.Save(stateName(number), c.state); err != nil {
			return Pass{}, err
		}
	}
	return c.Pass, c.Remove(c.Obsolete...)
}

// Step does one part's share of a pass, unless that is done.
func Step(j *job.Job, s Store, pass Pass, number int) error {
	own, err := begin(j.Quiet(), s)
	if err != nil {
		return err
	}
	defer own.End()
	name := outcomes.name(pass.Number, number)
	if done, err := own.Find(name, new(outcome)); done || err != nil {
		return err
	}
	p := &part{session: own, number: number}
	if err := p.Load(stateName(pass.Number), &p.state); err != nil {
		return err
	}
	result, err := p.step()
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	result.Written = p.Written.Load()
	result.Read = p.Read.Load()
	return p.Save(name, result)
}
