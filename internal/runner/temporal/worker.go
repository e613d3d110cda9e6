package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// checkSlots is how many runs can be checked at once, each perhaps with a long setup.
const checkSlots = 32

// trialWorker carries out the tasks on a queue.
type trialWorker struct {
	runner.WorkerOptions
	name       string
	connection client.Client
	cache      runCache
	graded     atomic.Int64
}

// Serve implements runner.Backend.
func (Backend) Serve(ctx context.Context, o runner.WorkerOptions) (trials int, err error) {
	host, _ := os.Hostname()
	w := &trialWorker{WorkerOptions: o, name: fmt.Sprintf("%d@%s", os.Getpid(), host)}
	w.cache.runs = map[set.Digest]*openRun{}
	if w.connection, err = dial(ctx, w.Endpoint, fmt.Sprint(w.name, slotsMark, w.Slots)); err != nil {
		return 0, err
	}
	defer w.connection.Close()
	defer w.cache.close()
	err = w.poll(ctx)
	return int(w.graded.Load()), err
}

// poll takes tasks until ctx ends or Temporal fails, and then waits for those that it took.
func (w *trialWorker) poll(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	var polling sync.WaitGroup
	defer polling.Wait()
	defer fail(nil)
	for _, queue := range []struct {
		name           string
		slots, pollers int
	}{{w.Queue, w.Slots, min(w.Slots, 8)}, {checkQueue(w.Endpoint), checkSlots, 2}} {
		poller := worker.New(w.connection, queue.name, worker.Options{
			MaxConcurrentActivityExecutionSize: queue.slots, MaxConcurrentActivityTaskPollers: queue.pollers,
			DisableWorkflowWorker: true, WorkerStopTimeout: lifetime,
			OnFatalError: func(err error) { fail(unreachable(w.Endpoint, err)) },
		})
		poller.RegisterActivityWithOptions(w.doTask, activity.RegisterOptions{Name: taskActivity})
		if err := poller.Start(); err != nil {
			return unreachable(w.Endpoint, err)
		}
		polling.Go(func() {
			<-ctx.Done()
			poller.Stop()
		})
	}
	w.Say(fmt.Sprintf("The worker %s takes trials from the task queue %s, %d at once.", w.name, w.Queue, w.Slots))
	<-ctx.Done()
	if cause, failed := errors.AsType[*fault.Error](context.Cause(ctx)); failed {
		return cause
	}
	w.Say("Finishing the trials that have begun. Ctrl-C again leaves them to other workers.")
	return nil
}

// doTask is the activity. Its error is stored in the clear and has the task tried
// again, so it is only ever about Temporal.
func (w *trialWorker) doTask(ctx context.Context, t task) (_ taskResult, err error) {
	id := activity.GetInfo(ctx).WorkflowExecution.ID
	beat := startHeartbeat(ctx, w.connection)
	defer beat.end()
	run := w.cache.acquire(t)
	defer w.cache.release(run)
	run.opened.Do(func() { run.err = w.open(run, t) })
	if run.err != nil {
		return taskResult{Refusal: failureOf(w.name, run.err)}, nil
	}
	var asked request
	if err := run.decode(ctx, id, t.Request, &asked); err != nil {
		return taskResult{}, err
	}
	var answer response
	if asked.Preflight != nil {
		answer.Warnings, err = run.Preflight(beat.calls, *asked.Preflight)
	} else {
		answer.Trial, err = w.runTrial(ctx, run, t.Spec.Drawer, asked, beat)
	}
	if beat.calls.Err() == nil { // the error of a cancelled trial is no failure
		answer.Failure = failureOf(w.name, err)
	}
	sent, err := run.encode(ctx, id, answer)
	return taskResult{Response: sent}, err
}

// open fills in a new entry of the cache. Other tasks share it, so it does not end with this one's context.
func (w *trialWorker) open(run *openRun, t task) (err error) {
	if t.Protocol == protocol {
		run.WorkerRun, err = w.Open(context.Background(), t.Spec)
	} else {
		err = fault.Refused("it has another version of goldset").WithHint("install the same version on every machine")
	}
	if err != nil {
		w.Say(fmt.Sprintf("Refused a run on %s: %v", t.Spec.Drawer, err))
		return err
	}
	w.Say(fmt.Sprintf("Joined a run on %s.", t.Spec.Drawer))
	run.codec, err = newCodec(w.connection, w.Endpoint, run.Evaluator().Set.Runnable(t.Spec.Drawer))
	return err
}

// runTrial returns the trial as far as it got, or nil if nothing was paid for.
func (w *trialWorker) runTrial(
	ctx context.Context, run *openRun, drawer set.Drawer, asked request, beat *heartbeat,
) (latest *result.Transcript, err error) {
	id := activity.GetInfo(ctx).WorkflowExecution.ID
	_ = run.decode(ctx, id, beat.inherited, &latest) // the reply that a lost worker got, if any
	trial := cmp.Or(latest, asked.Trial, new(result.Transcript))
	evaluator := run.Evaluator()
	c := evaluator.Set.Case(trial.Case)
	if c == nil || c.Drawer != drawer || !c.Runnable() || asked.Run < 0 || asked.Run >= len(evaluator.Systems) {
		return nil, fault.Refused("the trial is not one of the run's")
	}
	err = evaluator.RunTrial(beat.calls, runner.Job{Run: asked.Run, Case: c, Trial: *trial}, func(job runner.Job) error {
		latest = &job.Trial
		if latest.Graded() {
			w.graded.Add(1)
		} else if saved, err := run.encode(ctx, id, latest); err == nil {
			beat.save(saved)
		}
		return nil
	})
	return latest, err
}
