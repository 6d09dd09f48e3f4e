package perron

import (
	"context"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// PassOptions adjust InPasses. The zero value is the default.
type PassOptions struct {
	eigenwalk.Settings

	// Eta and Rates are as in [Options].
	Eta   float64
	Rates bool

	// Scratch is the folder under which the job keeps its files; by default, one in [os.UserCacheDir].
	Scratch string
}

// InPasses is [Stationary] by GTH, for a graph that does not fit in memory. It reads w once, and works in passes over
// its parts in scratch files, within the memory limit. Read the result with EachPsi or save it with package matio, and
// then close it.
//
// The graph must have small separators, as maps and meshes do; otherwise the error is a
// [*eigenwalk.InterfaceError]. After a cancellation or a crash, the same call goes on from the last finished step.
func InPasses(ctx context.Context, w csr.Source, options *PassOptions) (*spectrum.Stored, error) {
	o := job.Options(options)
	return passes.Run(ctx, o.Settings, o.Scratch, w, passes.Request{Eta: o.Eta, Rates: o.Rates})
}
