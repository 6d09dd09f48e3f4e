package passes

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/scratch"
	"github.com/eigenwalk/eigenwalk/internal/streamed"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Run drives a job on this machine, in a folder of its own under root. After a cancellation or a crash, the same call
// goes on from the last finished step.
func Run(ctx context.Context, s eigenwalk.Settings, root string, w csr.Source, r Request) (*spectrum.Stored, error) {
	r.Seed = s.Seed
	return scratch.Job{
		Read: func(to Store) (any, float64, error) {
			j := job.New(ctx, s)
			defer j.End()
			m, err := prepare(j, to, w, r)
			return m, m.diskBytes(m.Graph) - streamed.EntryBytes*float64(m.Graph.Entries), err
		},
		Work: func(in Store) (*spectrum.Stored, error) { return drive(ctx, s, in) },
	}.Run(ctx, root)
}

// drive runs one pass after another, with as many steps side by side as memory allows.
func drive(ctx context.Context, settings eigenwalk.Settings, s Store) (*spectrum.Stored, error) {
	j := job.New(ctx, settings)
	defer j.End()
	for number := 0; ; number++ {
		coordinating := j.Quiet()
		if number == 0 { // cutting the graph takes as long as a few passes
			coordinating = j
		}
		pass, err := Advance(coordinating, s, number)
		if err != nil {
			return nil, err
		}
		if pass.Done {
			return Result(j, s)
		}
		var done atomic.Int64
		err = j.Share(slices.Repeat([]float64{pass.StepBytes}, pass.Parts), func(part int, own *job.Job) error {
			if err := Step(own, s, pass, part); err != nil {
				return err
			}
			return j.Report(pass.Progress(int(done.Add(1))))
		})
		if err != nil {
			return nil, err
		}
	}
}

// Progress describes a pass in which so many steps are done, and says how far the whole job then is.
func (p Pass) Progress(done int) (stage string, fraction float64) {
	stage = fmt.Sprintf("pass %d of about %d: %s, part %d of %d", p.Number+1, p.Expected, p.Name, done, p.Parts)
	return stage, (float64(p.Number) + float64(done)/float64(p.Parts)) / float64(p.Expected)
}
