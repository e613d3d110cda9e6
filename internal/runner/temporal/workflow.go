package temporal

import (
	"errors"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/system"
)

// protocol goes up when a worker of an earlier version would misread a task, or grade by other rules.
// The JSON names in this file are part of it.
const protocol = 2

// The names that Temporal knows the workflows and the activity by.
const (
	taskWorkflow = "goldset-task"
	partWorkflow = "goldset-part" // does nothing; its input is a part of a large payload
	taskActivity = "goldset-work"
)

const (
	// heartbeatEvery is about the pace that the SDK's throttling would keep, since Temporal
	// Cloud bills each heartbeat. Most trials end before their first.
	heartbeatEvery = 8 * time.Second
	// heartbeatTimeout is the silence after which a worker's trials go to another.
	// A shorter one would pay twice for trials whenever the network stalls.
	heartbeatTimeout = 12 * time.Second
	// attempts keeps a trial that kills its worker from killing them all.
	attempts = 5
	// lifetime ends the workflows of a run that nobody resumes.
	lifetime = 7 * 24 * time.Hour
)

func registerWorkflows(host worker.Worker) {
	holdPart := func(workflow.Context, []byte) error { return nil }
	host.RegisterWorkflowWithOptions(holdPart, workflow.RegisterOptions{Name: partWorkflow})
	host.RegisterWorkflowWithOptions(runTask, workflow.RegisterOptions{Name: taskWorkflow})
}

func runTask(ctx workflow.Context, to route, t task) (r taskResult, err error) {
	retries := &sdk.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1, MaximumAttempts: attempts}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: to.Queue, RetryPolicy: retries,
		ScheduleToStartTimeout: to.Wait, StartToCloseTimeout: lifetime, HeartbeatTimeout: heartbeatTimeout,
		WaitForCancellation: true, // a cancelled trial still reports what was paid for
	})
	err = workflow.ExecuteActivity(ctx, taskActivity, t).Get(ctx, &r)
	return r, err
}

// route says where a task goes.
type route struct {
	Queue string        `json:"queue"`
	Wait  time.Duration `json:"wait"` // for a worker to take it; 0 for no limit
}

// task is the input of a workflow and its activity.
type task struct {
	Protocol int            `json:"protocol"`
	Command  string         `json:"command"` // a random id; workers read their checkout anew for each
	Spec     runner.RunSpec `json:"order"`
	Request  payload        `json:"request"` // holds a request
}

// request holds either a trial or a preflight.
type request struct {
	Run       int                `json:"lane"`            // index in the spec's Systems
	Trial     *result.Transcript `json:"trial,omitempty"` // with a reply if it only needs grading
	Preflight *runner.Preflight  `json:"readiness,omitempty"`
}

// taskResult is the result of a workflow and its activity.
type taskResult struct {
	// Refusal is in the clear, since a worker with other cases has another key.
	// It comes before any call, and quotes no protected case.
	Refusal  *failure `json:"refusal,omitempty"`
	Response payload  `json:"response,omitzero"` // holds a response
}

// response is what came of a request. A trial may be there beside a failure, as far as it got.
type response struct {
	Trial    *result.Transcript `json:"trial,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	Failure  *failure           `json:"failure,omitempty"`
}

// failure is an error that stops the run, on its way between machines.
type failure struct {
	Message string     `json:"message"`
	Hint    string     `json:"hint,omitempty"`
	Kind    fault.Kind `json:"kind"`
	Fatal   bool       `json:"fatal,omitempty"` // it was a *system.Fatal
}

func failureOf(worker string, err error) *failure {
	if err == nil {
		return nil
	}
	_, fatal := errors.AsType[*system.Fatal](err)
	return &failure{"the worker " + worker + ": " + err.Error(), fault.HintOf(err), fault.KindOf(err), fatal}
}

func (f *failure) err() error {
	if f == nil {
		return nil
	}
	err := fault.New(f.Kind, "%s", f.Message).WithHint("%s", f.Hint)
	if f.Fatal {
		return &system.Fatal{Err: err}
	}
	return err
}
