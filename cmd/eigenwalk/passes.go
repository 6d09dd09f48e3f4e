package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/graphfile"
	"github.com/eigenwalk/eigenwalk/internal/sparse"
	"github.com/eigenwalk/eigenwalk/matio"
	"github.com/eigenwalk/eigenwalk/smdp"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

type scratchFlag struct {
	Scratch string `placeholder:"DIR" help:"Where a job that does not fit in memory keeps its parts (default: under the user's cache folder)."`
}

// twoRoutes is a job that runs in memory if it fits, and else in passes over a scratch folder.
type twoRoutes struct {
	*inputFlags
	graph   graphfile.Options // beside what the input's flags say
	output  string
	vectors int  // of the basis; 0 for a stationary vector alone
	psi     bool // the result has a stationary vector
	shrinks bool // the result may leave out most vertices

	inMemory func(*session) error
	// inPasses computes the result and reports it. It is nil if the flags ask for what passes cannot give.
	inPasses func(*session, *graphfile.Graph) (*spectrum.Stored, error)
}

func (r twoRoutes) run(s *session) error {
	info, err := os.Stat(r.File)
	withOptions := r.Options != "auto" && r.Options != "none"
	if r.inPasses == nil || r.File == "-" || err != nil || withOptions {
		return r.inMemory(s)
	}
	unstreamed := r.runIfTooLarge(s, info.Size())
	if !errors.Is(unstreamed, errMayFit) && !errors.Is(unstreamed, matio.ErrNoStream) {
		return unstreamed
	}
	refusal := s.attempt(r.inMemory)
	if !refusedForMemory(refusal) {
		return refusal
	}
	debug.FreeOSMemory()
	g, err := r.open(s)
	if err == nil {
		err = r.runInPasses(s, g)
	}
	if errors.Is(err, matio.ErrNoStream) {
		return &bothRefused{refusal, err}
	}
	return err
}

// bothRefused is the error of a job that is too large for memory, and whose file cannot be streamed.
type bothRefused struct{ memory, passes error }

func (e *bothRefused) Unwrap() error { return e.memory }

func (e *bothRefused) Error() string {
	return fmt.Sprintf("%v; nor can it be done in passes: %v", e.memory, e.passes)
}

var errMayFit = errors.New("the job may fit in memory")

// runIfTooLarge runs in passes if the file's header, or its map, shows that memory cannot do.
func (r twoRoutes) runIfTooLarge(s *session, fileBytes int64) error {
	// A map has the most vertices for its size. If even that would fit, the file is not opened twice.
	if s.fits("", r.leastBytes(smdp.GridMoves*float64(fileBytes), 0)+mapStateBytes*float64(fileBytes)) == nil {
		return errMayFit
	}
	g, err := r.open(s)
	if err != nil {
		return errMayFit // and if it does, reading it whole will explain the fault
	}
	least := r.leastBytes(float64(g.Vertices), float64(g.Listed))
	if g.Grid != nil {
		least = max(least, mapStateBytes*float64(g.Grid.States()))
	}
	if s.fits("", least) == nil {
		return errMayFit
	}
	return r.runInPasses(s, g)
}

// leastBytes is the memory of just the matrix and the result.
func (r twoRoutes) leastBytes(vertices, entries float64) float64 {
	bytes := sparse.Bytes(1, 0)*vertices + sparse.Bytes(0, 1)*entries
	if r.shrinks {
		return bytes
	}
	return bytes + 8*float64(max(1, r.vectors))*vertices
}

func (r twoRoutes) open(s *session) (*graphfile.Graph, error) {
	o := r.graph
	o.Options = *r.readingOptions()
	o.Settings = s.settings
	o.OnStates = r.Graph == "states"
	o.Pooled = r.Pooled
	o.Transpose = r.Transpose
	return graphfile.Open(s.ctx, r.File, o)
}

func (r twoRoutes) runInPasses(s *session, g *graphfile.Graph) error {
	start := time.Now()
	if err := g.Survey(s.ctx); err != nil {
		return err
	}
	if r.output != "" {
		if err := g.CheckSpace(r.output, r.vectors, r.psi); err != nil {
			return err
		}
	}
	s.input = &input{
		Reading:    g.Reading,
		format:     g.Format,
		states:     g.Vertices,
		labels:     g.Labels,
		transposed: g.Transposed,
	}
	s.hold(g.Bytes())
	s.settings.Progress = graphfile.WithTimeLeft(s.settings.Progress)
	r.reportGraph(s, g, start)
	stored, err := r.inPasses(s, g)
	if err != nil {
		return err
	}
	s.report(fields{"entries": g.Passed}, "")
	facts, said := graphfile.DescribeScale(stored.Scale)
	s.report(facts, "%s", said)
	labels := s.input.labelsFor(r.output).Select(stored.Vertices)
	if stored.Parts != nil { // which has a vertex column of its own
		labels = g.Labels
	}
	if err := s.write(r.output, func() error { return matio.SaveStored(s.ctx, r.output, stored, labels) }); err != nil {
		return fmt.Errorf("%w; the result is still in the scratch folder, where the same command will find it", err)
	}
	return stored.Close()
}

func (r twoRoutes) reportGraph(s *session, g *graphfile.Graph, start time.Time) {
	s.report(
		fields{
			"format":       g.Format,
			"rows":         g.Vertices,
			"columns":      g.Vertices,
			"read_seconds": time.Since(start).Seconds(),
		},
		"%s (%s): %d×%[3]d, too large for memory, so streamed",
		r.File,
		g.Format,
		g.Vertices,
	)
	reportReading(s, g.Reading)
	if g.Transposed {
		reportTransposed(s, r.Transpose == nil)
	}
	if g.Grid != nil {
		r.reportVertices(s, r.graph.Chain, true)
	}
	if g.Doubled {
		reportDoubled(s)
	}
}

// attempt runs work in a session of its own, which leaves nothing behind if it is refused for memory.
// If the process outgrows its limit meanwhile, the work is stopped with such a refusal.
func (s *session) attempt(work func(*session) error) error {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	own := *s
	own.ctx = ctx
	defer s.guard.sacrifice(cancel)()
	err := work(&own)
	if err != nil && s.ctx.Err() == nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if !refusedForMemory(err) {
		s.input, s.fields, s.summary = own.input, own.fields, own.summary
	}
	return err
}

func refusedForMemory(err error) bool {
	_, refused := errors.AsType[*eigenwalk.MemoryError](err)
	return refused
}
