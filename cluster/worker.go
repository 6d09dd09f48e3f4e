package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/eigenwalk/eigenwalk"
	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
)

// heartbeatPeriod is how often a step says that it is alive, and so how soon it hears of a cancellation.
const heartbeatPeriod = time.Second

// WorkOptions adjust a worker. The zero value is the default.
type WorkOptions struct {
	// Workers is the number of cores to use; by default, GOMAXPROCS.
	Workers int
	// Steps is how many run at once, each with its share of the cores and with the memory that its build
	// states. By default it is 1.
	Steps int
}

// Work runs the steps of builds until the context ends. A step that is then under way goes to another worker.
func (c Cluster) Work(ctx context.Context, options *WorkOptions) error {
	o := job.Options(options)
	steps := max(1, o.Steps)
	cores := max(1, cmp.Or(o.Workers, runtime.GOMAXPROCS(0))/steps)
	host, _ := os.Hostname() // only for people
	identity := fmt.Sprintf("%d@%s (%s)", os.Getpid(), host, passes.Build())

	// This one is given no tasks. It lets a submitter see the workers of every build.
	rollCall := worker.New(c.Temporal, c.queue(), worker.Options{Identity: identity, LocalActivityWorkerOnly: true})
	rollCall.RegisterWorkflowWithOptions(runPasses, workflow.RegisterOptions{Name: workflowName})
	if err := rollCall.Start(); err != nil {
		return err
	}
	defer rollCall.Stop()

	w := worker.New(c.Temporal, c.ownQueue(), worker.Options{
		Identity:                           identity,
		MaxConcurrentActivityExecutionSize: steps,
		MaxHeartbeatThrottleInterval:       heartbeatPeriod,
	})
	w.RegisterWorkflowWithOptions(runPasses, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivity(&activities{bucket: c.Bucket, cores: cores})
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	return w.Run(stop)
}

// activities are the steps. Only the names of what they read and write pass through Temporal.
type activities struct {
	bucket *Bucket
	cores  int
}

// Advance is the coordinator's step, which plans a pass.
func (a *activities) Advance(ctx context.Context, name string, number int) (pass passes.Pass, err error) {
	err = a.run(ctx, func(j *job.Job) (err error) {
		pass, err = passes.Advance(j, folder{a.bucket, name}, number)
		return err
	})
	return pass, err
}

// Step is one part's work in a pass.
func (a *activities) Step(ctx context.Context, name string, pass passes.Pass, part int) error {
	return a.run(ctx, func(j *job.Job) error { return passes.Step(j, folder{a.bucket, name}, pass, part) })
}

// run does a step with heartbeats, and marks the failures that another attempt would only repeat.
func (a *activities) run(ctx context.Context, step func(*job.Job) error) error {
	defer repeat(heartbeatPeriod, func() { activity.RecordHeartbeat(ctx) })()
	j := job.New(ctx, eigenwalk.Settings{Workers: a.cores})
	defer j.End()
	err := step(j)
	if _, mayPass := errors.AsType[*passes.StoreError](err); err == nil || mayPass {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return temporal.NewNonRetryableApplicationError(err.Error(), string(causeOf(err)), nil)
}

// repeat calls do after each period, until the function that it returns is called.
func repeat(period time.Duration, do func()) (stop func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(period); ; {
			select {
			case <-done:
				return
			case <-ticks:
				do()
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}
