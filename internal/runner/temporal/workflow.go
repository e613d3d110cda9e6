package temporal

import (
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// The names that Temporal knows them by.
const (
	taskWorkflow = "goldset-task"
	partWorkflow = "goldset-part"
	taskActivity = "goldset-work"
)

const (
	heartbeatEvery = time.Second
	// heartbeatTimeout is the silence after which a worker's trials go to another.
	// A shorter one would pay twice for trials whenever the network stalls.
	heartbeatTimeout = 8 * time.Second
	// attempts keeps a trial that kills its worker from killing them all.
	attempts = 5
	// lifetime ends the workflows of a run that nobody resumes.
	lifetime = 7 * 24 * time.Hour
)

// route says where a task goes.
type route struct {
	Queue string        `json:"queue"`
	Wait  time.Duration `json:"wait"` // for a worker to take it; 0 for no limit
}

func registerWorkflows(host worker.Worker) {
	host.RegisterWorkflowWithOptions(carryTask, workflow.RegisterOptions{Name: taskWorkflow})
	host.RegisterWorkflowWithOptions(func(workflow.Context, []byte) error { return nil }, workflow.RegisterOptions{Name: partWorkflow})
}

func carryTask(ctx workflow.Context, to route, t task) (r taskResult, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: to.Queue, ScheduleToStartTimeout: to.Wait, StartToCloseTimeout: lifetime, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy:         &sdk.RetryPolicy{InitialInterval: heartbeatEvery, BackoffCoefficient: 1, MaximumAttempts: attempts},
		WaitForCancellation: true, // a cancelled trial still reports what was paid for
	})
	err = workflow.ExecuteActivity(ctx, taskActivity, t).Get(ctx, &r)
	return r, err
}
