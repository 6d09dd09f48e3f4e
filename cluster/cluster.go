// Package cluster builds a basis or a stationary vector on many machines. Temporal runs the passes of
// basis.InPasses as a workflow, with an activity for each part's step, and the parts lie in a bucket. The
// result has the same bits as on one machine.
package cluster

import (
	"cmp"
	"errors"

	"go.temporal.io/sdk/client"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/passes"
)

// Cluster is what workers and submitters share.
type Cluster struct {
	Temporal client.Client
	Bucket   *Bucket
	// Queue starts the names of the task queues, and is "eigenwalk" by default. Each bucket needs its own.
	Queue string
}

func (c Cluster) queue() string { return cmp.Or(c.Queue, "eigenwalk") }

// ownQueue is for this version and instruction set alone, since any other would give other bits.
func (c Cluster) ownQueue() string { return c.queue() + "/" + passes.Build() }

// Cause is the kind of a step's failure, and its type in Temporal's history.
type Cause string

// The causes that no retry would cure.
const (
	Corrupt    Cause = "Corrupt"    // a stored part is missing or damaged
	OtherBuild Cause = "OtherBuild" // the folder was prepared by another version or instruction set
	Memory     Cause = "Memory"     // as in eigenwalk.MemoryError
	Reducible  Cause = "Reducible"  // as in eigenwalk.ReducibleError
	Interface  Cause = "Interface"  // as in eigenwalk.InterfaceError
	Refused    Cause = "Refused"    // any other fault of the graph or the request
)

func causeOf(err error) Cause {
	switch {
	case errors.Is(err, passes.ErrCorrupt):
		return Corrupt
	case errors.Is(err, passes.ErrOtherBuild):
		return OtherBuild
	case errors.As(err, new(*eigenwalk.MemoryError)):
		return Memory
	case errors.As(err, new(*eigenwalk.ReducibleError)):
		return Reducible
	case errors.As(err, new(*eigenwalk.InterfaceError)):
		return Interface
	}
	return Refused
}

// StepError is the failure of a step on some worker, which no retry would cure.
type StepError struct {
	Cause   Cause
	Message string
}

func (e *StepError) Error() string { return e.Message }
