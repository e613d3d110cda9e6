package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/runner"
)

// stopTimeout is the longest that a stopped run waits for its trials. As a rule the workers hear
// of the stop with a heartbeat, give their calls runner.StopGrace, and report much sooner.
const stopTimeout = 30 * time.Second

// Execute implements runner.Executor.
func (e *executor) Execute(ctx context.Context, s *runner.Schedule) error {
	tasks, err := e.open(ctx, s.Evaluator, s.Runs[0].Run.Drawer)
	if err != nil {
		return err
	}
	overCost, reachLimit := context.WithCancel(context.Background())
	defer reachLimit()
	following, stopFollowing := context.WithCancel(ctx)
	defer stopFollowing()
	go e.followCapacity(following, s)
	return s.Dispatch(ctx, stopTimeout, func(stopping, waiting context.Context, job runner.Job) error {
		id := tasks.trialID(s.Runs[job.Run].Run.Log, job.Trial.Case, job.Trial.Repeat)
		trial := remoteTrial{tasks, s, id, job, stopping, overCost}
		err := trial.run(waiting)
		if s.OverCost() {
			reachLimit()
		}
		return err
	})
}

// followCapacity keeps as many trials under way as the workers can use, as they come and go.
func (e *executor) followCapacity(ctx context.Context, s *runner.Schedule) {
	const recountEvery = 2 * time.Second
	warned := false
	for ctx.Err() == nil {
		if slots, err := capacity(ctx, e.connection, e.Endpoint); err == nil {
			if slots == 0 && !warned {
				e.Warn(fmt.Sprintf("no worker is polling the task queue %s; the run waits for one", e.Queue))
			}
			warned = slots == 0
			if s.MaxCost == 0 { // a trial that waits in the queue saves its worker a round trip
				slots *= 2
			}
			for run := range s.Runs {
				s.SetConcurrency(run, cmp.Or(e.Concurrency, (slots+len(s.Runs)-1)/len(s.Runs)))
			}
		}
		time.Sleep(recountEvery)
	}
}

// remoteTrial is a job on its way through Temporal.
type remoteTrial struct {
	tasks    *taskClient
	schedule *runner.Schedule
	id       string // of its workflow
	job      runner.Job
	stopping context.Context // ends on Ctrl-C or an error, which cancels the trial
	overCost context.Context // ends at the cost limit, which withdraws the trial if no worker has begun it
}

// run has a worker carry out the job, and records it. An error stops the run.
func (t *remoteTrial) run(ctx context.Context) error {
	answer, err := t.ask(ctx, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
	if _, earlier := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); earlier {
		if done, err := t.takeEarlierResult(ctx); done || err != nil {
			return err
		}
		answer, err = t.ask(ctx, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE)
	}
	_, outOfAttempts := errors.AsType[*sdk.ActivityError](err)
	switch {
	case sdk.IsCanceledError(err), outOfAttempts && t.stopping.Err() != nil:
		return context.Cause(t.stopping) // nil if the trial was only withdrawn
	case outOfAttempts && t.job.Trial.LacksOnlyScores(): // its verdict stands
	case outOfAttempts:
		message := fmt.Sprintf("no worker finished the trial in %d attempts: %v", attempts, errors.Unwrap(errors.Unwrap(err)))
		t.job.Trial.Grade = check.Grade{Verdict: check.Error, Error: message}
	case err != nil:
		return unreachable(t.tasks.endpoint, err)
	case answer.Trial == nil:
		return answer.Failure.err()
	default:
		t.job.Trial = *answer.Trial
	}
	return errors.Join(answer.Failure.err(), t.schedule.Record(t.job))
}

// takeEarlierResult records what an earlier command's workflow for the job came to: a verdict
// that stands, or at least a reply. done says that the job needs no new workflow now.
func (t *remoteTrial) takeEarlierResult(ctx context.Context) (done bool, err error) {
	answer, waitErr := t.await(ctx, t.tasks.connection.GetWorkflow(ctx, t.id, ""))
	if _, failed := errors.AsType[*sdk.WorkflowExecutionError](waitErr); waitErr != nil && !failed {
		return true, unreachable(t.tasks.endpoint, waitErr)
	}
	switch trial := answer.Trial; {
	case trial != nil && trial.LacksOnlyScores():
		t.job.Trial = *trial
	case trial != nil && trial.Graded() && trial.Verdict != check.Error:
		t.job.Trial = *trial
		return true, t.schedule.Record(t.job)
	case trial != nil && trial.Reply != nil && t.job.Trial.Reply == nil:
		t.job.Trial = trial.Reopened()
		err = t.schedule.Record(t.job)
	}
	return t.stopping.Err() != nil || t.schedule.OverCost(), err
}

func (t *remoteTrial) ask(ctx context.Context, reuse enums.WorkflowIdReusePolicy) (response, error) {
	to := route{Queue: t.tasks.endpoint.Queue}
	run, err := t.tasks.start(ctx, t.id, to, request{Run: t.job.Run, Trial: &t.job.Trial}, reuse)
	if err != nil {
		return response{}, err
	}
	return t.await(ctx, run)
}

// await waits for the trial's workflow, and passes a stop on to it.
func (t *remoteTrial) await(ctx context.Context, run client.WorkflowRun) (response, error) {
	defer context.AfterFunc(t.stopping, func() { t.tasks.cancel(t.id) })()
	defer context.AfterFunc(t.overCost, func() {
		if !t.begun(ctx) {
			t.tasks.cancel(t.id)
		}
	})()
	return t.tasks.await(ctx, run)
}

// begun reports whether a worker has taken the trial. In doubt it has.
func (t *remoteTrial) begun(ctx context.Context) bool {
	state, err := t.tasks.connection.DescribeWorkflow(ctx, t.id, "")
	if err != nil {
		return true
	}
	pending := state.RawResponse.GetPendingActivities()
	return len(pending) > 0 && pending[0].GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED
}
