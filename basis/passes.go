package basis

import (
	"context"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/eigs"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/perron"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// PassOptions adjust InPasses. The zero value is the default.
type PassOptions struct {
	Options // but for Start; and the methods can be set only with Parts

	Undirected bool

	// Parts, if not 0, asks for a basis in so many parts, as from [InParts], which any graph can have. Every vertex
	// is then kept. Overlap is as in [PartOptions], and each GroupSize consecutive vertices stay together.
	Parts     int
	Overlap   *int
	GroupSize int

	// Scratch is the folder under which the job keeps its files; by default, one in [os.UserCacheDir].
	Scratch string
}

// InPasses is [Directed] or [Undirected] for a graph that does not fit in memory. It reads w once, and works in
// passes over its parts in scratch files, within the memory limit. The basis is the whole graph's, with the same
// checks. Save it with package matio, and then close it.
//
// The whole graph's basis needs small separators, as maps and meshes have; otherwise the error is a
// [*eigenwalk.InterfaceError]. After a cancellation or a crash, the same call goes on from the last finished step.
func InPasses(ctx context.Context, w csr.Source, k int, options *PassOptions) (*spectrum.Stored, error) {
	o := job.Options(options)
	forced := o.Eigs != "" && o.Eigs != eigs.Auto || o.Perron != "" && o.Perron != perron.Auto && o.Perron != perron.GTH
	switch {
	case forced && o.Parts == 0 || o.Start != nil:
		return nil, &eigenwalk.ArgumentError{Name: "work in passes", Problem: "takes no start, and no other method"}
	case k < 1 || o.Parts < 0:
		return nil, &eigenwalk.ArgumentError{Name: "k", Problem: "must be at least 1, and the parts at least 0"}
	case o.Parts > 0:
		return partsInPasses(ctx, w, k, o)
	}
	return passes.Run(ctx, o.Settings, o.Scratch, w, passes.Request{
		K:          k,
		Undirected: o.Undirected,
		Laplacian:  string(o.Laplacian),
		Component:  string(o.Component),
		Eta:        o.Eta,
		Tolerance:  o.Tolerance,
	})
}
