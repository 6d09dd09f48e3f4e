package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"gocloud.dev/blob"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/csr"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
	"github.com/eigenwalk/eigenwalk/spectrum"
)

// Options say what to build. Beside K, the zero value is the default.
type Options struct {
	// Settings' MemoryLimit is that of a step on any worker; by default, this machine's. It decides the
	// size of the parts.
	eigenwalk.Settings

	// K is the number of vectors, or 0 for the stationary vector alone.
	K int

	// These are as in basis.PassOptions and perron.PassOptions.
	Undirected, Rates bool
	Laplacian         spectrum.Kind
	Component         string
	Eta, Tolerance    float64

	// Patience is how long a worker may be silent before its step goes to another; by default, 30 s.
	Patience time.Duration

	// Fresh drops all that an earlier build of the same name has done.
	Fresh bool

	// Notice, if set, is told what holds the build up: that no worker can take it, or that a step is retried.
	Notice func(message string)

	batch int // mostSteps if 0
}

const (
	defaultPatience = 30 * time.Second
	// leastPatience allows for a heartbeat that is throttled, and then late.
	leastPatience = 3 * heartbeatPeriod
)

var plainName = regexp.MustCompile(`^\w[\w.-]{0,199}$`)

func (o Options) check(name string) error {
	if !plainName.MatchString(name) {
		problem := fmt.Sprintf("is %q, but must have only letters, digits, points, dashes and underscores", name)
		return &eigenwalk.ArgumentError{Name: "the build's name", Problem: problem}
	}
	if o.Patience != 0 && o.Patience < leastPatience {
		problem := fmt.Sprintf("is %v, but must be at least %v", o.Patience, leastPatience)
		return &eigenwalk.ArgumentError{Name: "the patience", Problem: problem}
	}
	return nil
}

func (o Options) request() passes.Request {
	return passes.Request{
		K: o.K, Undirected: o.Undirected, Rates: o.Rates, Laplacian: string(o.Laplacian), Component: o.Component,
		Eta: o.Eta, Tolerance: o.Tolerance, Seed: o.Seed, Memory: o.MemoryLimit,
	}
}

// Submit copies a graph into the bucket, and follows the workers as they build on it. The name is that
// of the workflow and of its folder, which the result's Close clears.
//
// The build goes on if the context ends. Submitting it again under its name attaches to it if it still
// runs, and else resumes from its finished steps.
func (c Cluster) Submit(ctx context.Context, name string, w csr.Source, options *Options) (*spectrum.Stored, error) {
	o := job.Options(options)
	if err := o.check(name); err != nil {
		return nil, err
	}
	j := job.New(ctx, o.Settings)
	defer j.End()
	parts := folder{c.Bucket, name}
	if o.Fresh {
		if err := c.drop(ctx, parts); err != nil {
			return nil, err
		}
	}
	resumed, err := parts.prepare(j, w, o.request())
	if err != nil {
		return nil, err
	}
	start := position{Folder: name, Patience: cmp.Or(o.Patience, defaultPatience), Batch: cmp.Or(o.batch, mostSteps)}
	run, err := c.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       name,
		TaskQueue:                c.ownQueue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, workflowName, start)
	if err != nil {
		return nil, fmt.Errorf("starting the workflow: %w", err)
	}
	if err := c.follow(ctx, j, run, o.Notice); err != nil {
		return nil, parts.afterFailure(ctx, err)
	}
	stored, err := passes.Result(j, parts)
	if err != nil {
		return nil, err
	}
	stored.Workers = o.Workers
	stored.Scale.Resumed = resumed
	stored.Close = func() error { return parts.clear(context.WithoutCancel(ctx)) }
	return stored, nil
}

// prepare copies the graph into the folder, or if that holds a build already, checks that it is this one.
func (f folder) prepare(j *job.Job, w csr.Source, r passes.Request) (resumed bool, err error) {
	some, _, err := f.blobs.ListPage(j.Context(), blob.FirstPageToken, 1, &blob.ListOptions{Prefix: f.key("")})
	if err != nil {
		return false, fmt.Errorf("listing the bucket: %w", err)
	}
	resumed = len(some) > 0
	if err = passes.Prepare(j, f, w, r); err != nil && !resumed {
		_ = f.clear(context.WithoutCancel(j.Context())) // half a graph is of no use, and the first error says more
	}
	return resumed, err
}

// drop ends a build if it runs, and clears its folder.
func (c Cluster) drop(ctx context.Context, parts folder) error {
	err := c.Temporal.CancelWorkflow(ctx, parts.name, "")
	if err == nil {
		_ = c.Temporal.GetWorkflow(ctx, parts.name, "").Get(ctx, nil) // however it ends, its steps have stopped
	} else if !errors.As(err, new(*serviceerror.NotFound)) {
		return fmt.Errorf("cancelling the earlier workflow: %w", err)
	}
	return parts.clear(ctx)
}

// afterFailure words a workflow's error, and clears the folder if the same request could only fail again.
func (f folder) afterFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	step, ok := errors.AsType[*temporal.ApplicationError](err)
	if !ok || !step.NonRetryable() {
		return fmt.Errorf("the build stopped, and will resume if it is submitted again: %w", err)
	}
	failure := &StepError{Cause: Cause(step.Type()), Message: step.Message()}
	if slices.Contains([]Cause{Corrupt, OtherBuild, Memory}, failure.Cause) { // which may be one worker's fault
		return failure
	}
	return errors.Join(failure, f.clear(ctx))
}
