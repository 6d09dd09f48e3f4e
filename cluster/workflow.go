package cluster

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/eigenwalk/eigenwalk/internal/passes"
)

const (
	workflowName = "Passes"
	// batchMemo names the memo that says which steps are scheduled.
	batchMemo = "batch"

	// mostSteps is half of the activities that Temporal lets a workflow have pending. A run ends once it
	// has made so many, which keeps its history to a quarter of Temporal's limit.
	mostSteps = 1000
	// longestStep only meets Temporal's need for a bound: heartbeats show whether a step is alive.
	longestStep = 24 * time.Hour
)

// retries ride out about ten minutes of a bucket's failures.
var retries = temporal.RetryPolicy{MaximumInterval: 30 * time.Second, MaximumAttempts: 25}

// position is the workflow's input: where a build is, and how far it has come.
type position struct {
	Folder   string
	Patience time.Duration
	Batch    int // the most steps at once

	Number int          // of the pass
	Pass   *passes.Pass // nil until the coordinator's step has planned it
	Part   int          // the first whose step is not done
}

// batch is some steps of a pass: those of the parts before End that are not done.
type batch struct {
	Pass passes.Pass
	End  int
}

// runPasses is the workflow. Each pass is the coordinator's step, and then one for each part.
func runPasses(ctx workflow.Context, at position) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestStep,
		HeartbeatTimeout:    at.Patience,
		RetryPolicy:         &retries,
		WaitForCancellation: true, // so that no step writes to a folder that is being cleared
	})
	var a *activities
	for steps := 0; steps < at.Batch; {
		if at.Pass == nil {
			steps++
			if err := workflow.ExecuteActivity(ctx, a.Advance, at.Folder, at.Number).Get(ctx, &at.Pass); err != nil {
				return err
			}
		}
		if at.Pass.Done {
			return nil
		}
		end := min(at.Pass.Parts, at.Part+at.Batch)
		if err := runSteps(ctx, at, end); err != nil {
			return err
		}
		steps += end - at.Part
		at.Part = end
		if end == at.Pass.Parts {
			at.Number++
			at.Pass = nil
			at.Part = 0
		}
	}
	return workflow.NewContinueAsNewError(ctx, workflowName, at)
}

// runSteps runs a pass's steps up to a part. The first that fails cancels the others.
func runSteps(ctx workflow.Context, at position, end int) (failure error) {
	if err := workflow.UpsertMemo(ctx, map[string]any{batchMemo: batch{*at.Pass, end}}); err != nil {
		return err
	}
	cancellable, cancel := workflow.WithCancel(ctx)
	defer cancel()
	var a *activities
	finished := workflow.NewSelector(ctx)
	for part := at.Part; part < end; part++ {
		finished.AddFuture(
			workflow.ExecuteActivity(cancellable, a.Step, at.Folder, *at.Pass, part),
			func(f workflow.Future) {
				if err := f.Get(ctx, nil); err != nil {
					failure = cmp.Or(failure, err)
					cancel()
				}
			},
		)
	}
	for range end - at.Part {
		finished.Select(ctx)
	}
	return failure
}
