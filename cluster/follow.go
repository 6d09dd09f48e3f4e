package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/eigenwalk/eigenwalk/internal/job"
	"github.com/eigenwalk/eigenwalk/internal/passes"
)

// lookPeriod is how often a submitter asks the server how its build stands.
const lookPeriod = time.Second

// follow reports on a workflow until it ends, and returns its error.
func (c Cluster) follow(ctx context.Context, j *job.Job, run client.WorkflowRun, notice func(string)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	id := run.GetID()
	ended := make(chan error, 1)
	go func() {
		ended <- run.Get(ctx, nil)
		cancel()
	}()
	said := ""
	for ticks := time.Tick(lookPeriod); ; {
		select {
		case err := <-ended:
			return err
		case <-ticks:
		}
		obstacle := c.look(ctx, j, id)
		if obstacle != said && obstacle != "" && notice != nil && ctx.Err() == nil {
			notice(obstacle)
		}
		said = obstacle
	}
}

// look reports a workflow's progress, and returns what holds it up, if anything. It asks only the server,
// which answers even when no worker does.
func (c Cluster) look(ctx context.Context, j *job.Job, id string) (obstacle string) {
	described, err := c.Temporal.DescribeWorkflow(ctx, id, "")
	if err != nil {
		return fmt.Sprint("the server does not answer: ", err)
	}
	state := described.RawResponse
	pending := state.GetPendingActivities()
	var now batch
	memo := state.GetWorkflowExecutionInfo().GetMemo().GetFields()[batchMemo]
	if memo != nil && converter.GetDefaultDataConverter().FromPayload(memo, &now) == nil {
		done := now.End
		for _, step := range pending {
			if step.GetActivityType().GetName() == "Step" {
				done--
			}
		}
		_ = j.Report(now.Pass.Progress(done)) // the workflow's end brings a cancellation too
	}
	for _, step := range pending {
		if failure := step.GetLastFailure(); failure != nil {
			return "a step is being retried after this: " + failure.GetMessage()
		}
	}
	return c.missingWorkers(ctx)
}

// missingWorkers says so if no worker of this version and instruction set polls.
func (c Cluster) missingWorkers(ctx context.Context) string {
	own, err := c.Temporal.DescribeTaskQueue(ctx, c.ownQueue(), enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil || len(own.GetPollers()) > 0 {
		return ""
	}
	message := fmt.Sprintf("waiting for a worker of this version and instruction set (%s) on the queue %s",
		passes.Build(), c.queue())
	all, _ := c.Temporal.DescribeTaskQueue(ctx, c.queue(), enums.TASK_QUEUE_TYPE_WORKFLOW) // only adds to the message
	var others []string
	for _, poller := range all.GetPollers() {
		others = append(others, poller.GetIdentity())
	}
	if others == nil {
		return message
	}
	const shown = 3
	slices.Sort(others)
	return fmt.Sprintf("%s; those there, such as %s, would give other bits",
		message, strings.Join(others[:min(shown, len(others))], " and "))
}
