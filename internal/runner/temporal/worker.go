package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
)

// checkSlots is how many runs can be checked at once, each perhaps with a long setup.
const checkSlots = 32

// server carries out the trials on a task queue.
type server struct {
	runner.WorkerOptions
	name       string
	connection client.Client
	runCache   runCache
	trials     atomic.Int64
}

// Serve implements runner.Backend.
func (Backend) Serve(ctx context.Context, o runner.WorkerOptions) (trials int, err error) {
	w := &server{WorkerOptions: o, name: workerName()}
	if w.connection, err = dial(ctx, w.Endpoint, fmt.Sprint(w.name, slotsMark, w.Slots)); err != nil {
		return 0, err
	}
	defer w.connection.Close()
	defer w.runCache.close()
	err = w.poll(ctx)
	return int(w.trials.Load()), err
}

func (w *server) poll(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	var polling sync.WaitGroup
	defer polling.Wait()
	defer fail(nil)
	for _, queue := range []struct {
		name           string
		slots, pollers int
	}{{w.Queue, w.Slots, min(w.Slots, 8)}, {checkQueue(w.Endpoint), checkSlots, 2}} {
		poller := worker.New(w.connection, queue.name, worker.Options{
			DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: queue.slots, MaxConcurrentActivityTaskPollers: queue.pollers,
			WorkerStopTimeout: lifetime,
			OnFatalError:      func(err error) { fail(unreachable(w.Endpoint, err)) },
		})
		poller.RegisterActivityWithOptions(w.work, activity.RegisterOptions{Name: taskActivity})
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

// work is the activity. Its error is stored in the clear and has the task tried
// again, so it is only ever about Temporal.
func (w *server) work(ctx context.Context, t task) (taskResult, error) {
	id := activity.GetInfo(ctx).WorkflowExecution.ID
	beat := startHeartbeat(ctx, w.connection)
	defer beat.end()
	openRun, release, err := w.runCache.acquire(t, w.open)
	defer release()
	if err != nil {
		return taskResult{Refusal: failureOf(w.name, err)}, nil
	}
	var asked request
	if err := openRun.receive(ctx, id, t.Request, &asked); err != nil {
		return taskResult{}, err
	}
	var answer response
	if asked.Preflight != nil {
		answer.Warnings, err = openRun.Preflight(beat.calls, *asked.Preflight)
	} else {
		answer.Trial, err = w.try(ctx, openRun, asked, beat)
	}
	if beat.calls.Err() == nil {
		answer.Failure = failureOf(w.name, err)
	}
	sent, err := openRun.send(ctx, id, answer)
	return taskResult{Response: sent}, err
}

func (w *server) open(ctx context.Context, t task) (*openRun, error) {
	opened, err := w.openWorkerRun(ctx, t)
	if err != nil {
		w.Say(fmt.Sprintf("Refused a run on %s: %v", t.RunSpec.Drawer, err))
		return nil, err
	}
	c, err := newCodec(w.connection, w.Endpoint, opened.Evaluator().Set.Runnable(t.RunSpec.Drawer))
	if err != nil {
		opened.Close()
		return nil, err
	}
	w.Say(fmt.Sprintf("Joined a run on %s.", t.RunSpec.Drawer))
	return &openRun{opened, c, t.RunSpec}, nil
}

func (w *server) openWorkerRun(ctx context.Context, t task) (runner.WorkerRun, error) {
	if t.Protocol != protocol {
		return nil, fault.Refused("it has another version of goldset").WithHint("install the same version on every machine")
	}
	return w.Open(ctx, t.RunSpec)
}

// try returns the trial as far as it got, or nil if nothing was paid for.
func (w *server) try(ctx context.Context, openRun *openRun, asked request, beat *heartbeat) (latest *result.Transcript, err error) {
	id, evaluator := activity.GetInfo(ctx).WorkflowExecution.ID, openRun.Evaluator()
	_ = openRun.receive(ctx, id, beat.inherited, &latest) // the reply that a lost worker got, if any
	trial := cmp.Or(latest, asked.Trial, new(result.Transcript))
	c := evaluator.Set.Case(trial.Case)
	if c == nil || c.Drawer != openRun.spec.Drawer || !c.Runnable() || asked.Run < 0 || asked.Run >= len(evaluator.Systems) {
		return nil, fault.Refused("the trial is not one of the run's")
	}
	err = evaluator.RunTrial(beat.calls, runner.Job{Run: asked.Run, Case: c, Trial: *trial}, func(job runner.Job) error {
		if latest = &job.Trial; latest.Graded() {
			w.trials.Add(1)
		} else if saved, err := openRun.send(ctx, id, latest); err == nil {
			beat.save(saved)
		}
		return nil
	})
	return latest, err
}
