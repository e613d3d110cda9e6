package temporal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/runner"
)

const (
	// patience is the longest that a stopped run waits for its trials. As a rule the workers
	// hear of the stop with a heartbeat, give their calls the grace, and report much sooner.
	patience     = 30 * time.Second
	recountEvery = 2 * time.Second
)

// dispatch is one call of Execute.
type dispatch struct {
	*executor
	channel *channel
	work    runner.Work

	stopping context.Context // ends on Ctrl-C or an error, and cancels every trial
	stop     context.CancelCauseFunc
	capped   context.Context // ends at the cost limit, and withdraws the trials that have not begun
	waiting  context.Context // ends a while after stopping
}

// Execute implements runner.Executor.
func (e *executor) Execute(ctx context.Context, work runner.Work) error {
	c, err := e.open(ctx, work.Evaluator, work.Drawer)
	if err != nil {
		return err
	}
	stopping, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(stopping, func() { time.AfterFunc(patience, giveUp) })()
	capped, reachCap := context.WithCancel(waiting)
	defer reachCap()
	d := &dispatch{e, c, work, stopping, stop, capped, waiting}

	room := newWindow(len(work.Systems))
	go d.follow(room)
	var trials sync.WaitGroup
	for job := range work.Jobs {
		if !room.enter(stopping, job.Run) || work.Stopped() {
			break
		}
		trials.Go(func() {
			defer room.leave(job.Run)
			if err := d.carry(job); err != nil {
				stop(err)
			}
			if work.Stopped() {
				reachCap()
			}
		})
	}
	trials.Wait()
	return context.Cause(stopping)
}

// follow keeps the window as wide as the workers can use, as they come and go.
func (d *dispatch) follow(room *window) {
	runs, deserted := len(d.work.Systems), false
	for {
		slots, err := capacity(d.stopping, d.connection, d.Endpoint)
		if err == nil {
			if slots == 0 && !deserted {
				d.Warn(fmt.Sprintf("no worker is polling the task queue %s; the run waits for one", d.Queue))
			}
			deserted = slots == 0
			if !d.work.Capped { // a trial that waits in the queue saves its worker a round trip
				slots *= 2
			}
			if d.Concurrency > 0 {
				slots = d.Concurrency * runs
			}
			room.resize((slots + runs - 1) / runs)
		}
		select {
		case <-d.stopping.Done():
			return
		case <-time.After(recountEvery):
		}
	}
}

// carry sees one job through. An error stops the run.
func (d *dispatch) carry(job runner.Job) error {
	id := d.channel.trialID(d.work.Logs[job.Run], job.Trial.Case, job.Trial.Repeat)
	answer, err := d.ask(id, job, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
	if _, earlier := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); earlier {
		if done, err := d.pickUp(id, &job); done || err != nil {
			return err
		}
		answer, err = d.ask(id, job, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE)
	}
	switch _, spent := errors.AsType[*sdk.ActivityError](err); {
	case sdk.IsCanceledError(err), spent && d.stopping.Err() != nil:
		return context.Cause(d.stopping) // nil if the trial was only withdrawn
	case spent:
		job.Trial.Grade = check.Grade{Verdict: check.Error, Error: fmt.Sprintf("no worker finished the trial in %d attempts: %v", attempts, errors.Unwrap(errors.Unwrap(err)))}
		return d.work.Record(job)
	case err != nil:
		return unreachable(d.Endpoint, err)
	case answer.Trial == nil:
		return answer.Failure.err()
	}
	job.Trial = *answer.Trial
	return errors.Join(answer.Failure.err(), d.work.Record(job))
}

// pickUp takes what an earlier command's workflow for the job came to: a verdict
// that stands, or at least a reply. done says that the job needs no new workflow now.
func (d *dispatch) pickUp(id string, job *runner.Job) (done bool, err error) {
	answer, err := d.await(d.connection.GetWorkflow(d.waiting, id, ""))
	if _, failed := errors.AsType[*sdk.WorkflowExecutionError](err); err != nil && !failed {
		return true, unreachable(d.Endpoint, err)
	}
	switch trial := answer.Trial; {
	case trial != nil && trial.Graded() && trial.Verdict != check.Error:
		job.Trial = *trial
		return true, d.work.Record(*job)
	case trial != nil && trial.Reply != nil && job.Trial.Reply == nil:
		job.Trial = trial.Reopened()
		err = d.work.Record(*job)
	default:
		err = nil
	}
	return d.stopping.Err() != nil || d.work.Stopped(), err
}

func (d *dispatch) ask(id string, job runner.Job, reuse enums.WorkflowIdReusePolicy) (response, error) {
	run, err := d.channel.start(d.waiting, id, route{Queue: d.Queue}, request{Run: job.Run, Trial: &job.Trial}, reuse)
	if err != nil {
		return response{}, err
	}
	return d.await(run)
}

// await waits for a workflow, and passes a stop on to it.
func (d *dispatch) await(run client.WorkflowRun) (response, error) {
	id := run.GetID()
	defer context.AfterFunc(d.stopping, func() { d.channel.cancel(id) })()
	defer context.AfterFunc(d.capped, func() {
		if !d.begun(id) {
			d.channel.cancel(id)
		}
	})()
	return d.channel.await(d.waiting, run)
}

// begun reports whether a worker has taken a trial. In doubt it has.
func (d *dispatch) begun(id string) bool {
	state, err := d.connection.DescribeWorkflow(d.waiting, id, "")
	if err != nil {
		return true
	}
	pending := state.RawResponse.GetPendingActivities()
	return len(pending) > 0 && pending[0].GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED
}
