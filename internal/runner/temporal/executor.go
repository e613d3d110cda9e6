package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// Remote implements runner.Backend.
func (Backend) Remote(o runner.RemoteOptions) runner.Remote {
	return &executor{RemoteOptions: o, command: rand.Text()}
}

// executor hands trials to the workers on a task queue.
type executor struct {
	runner.RemoteOptions
	command    string        // the id of this command in its tasks
	connection client.Client // nil until the first use
	host       worker.Worker // of the workflows
}

func (e *executor) connect(ctx context.Context) error {
	if e.connection != nil {
		return nil
	}
	connection, err := dial(ctx, e.Endpoint, "")
	if err != nil {
		return err
	}
	e.host = worker.New(connection, runQueue(e.Endpoint), worker.Options{
		MaxConcurrentWorkflowTaskPollers: 8,
		DeadlockDetectionTimeout:         time.Minute, // the default takes a busy machine for a deadlock
	})
	registerWorkflows(e.host)
	if err := e.host.Start(); err != nil {
		connection.Close()
		return unreachable(e.Endpoint, err)
	}
	e.connection = connection
	return nil
}

// Close disconnects.
func (e *executor) Close() {
	if e.connection != nil {
		e.host.Stop()
		e.connection.Close()
	}
}

// Preflight implements runner.Remote.
func (e *executor) Preflight(
	ctx context.Context, evaluator *runner.Evaluator, drawer set.Drawer, checks runner.Preflight,
) ([]string, error) {
	tasks, err := e.open(ctx, evaluator, drawer)
	if err != nil {
		return nil, err
	}
	id := "goldset/check/" + rand.Text()
	to := route{checkQueue(e.Endpoint), e.Wait}
	var answer response
	run, err := tasks.start(ctx, id, to, request{Preflight: &checks}, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
	if err == nil {
		answer, err = tasks.await(ctx, run)
	}
	switch timeout, timedOut := errors.AsType[*sdk.TimeoutError](err); {
	case ctx.Err() != nil:
		tasks.cancel(id)
		return nil, errors.New("it was interrupted")
	case timedOut && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START:
		return nil, fault.New(fault.NoAnswer, "no worker answered on the task queue %s within %s", e.Queue, e.Wait).
			WithHint("run `goldset worker --temporal %s` in a checkout of the set, with the same namespace and queue; "+
				"--temporal-wait gives workers longer to start", e.Address)
	case err != nil:
		return nil, unreachable(e.Endpoint, err)
	}
	return answer.Warnings, answer.Failure.err()
}

// taskClient starts and awaits the tasks of one RunSpec.
type taskClient struct {
	*codec
	task task // less its request
}

func (e *executor) open(ctx context.Context, evaluator *runner.Evaluator, drawer set.Drawer) (*taskClient, error) {
	if err := e.connect(ctx); err != nil {
		return nil, err
	}
	c, err := newCodec(e.connection, e.Endpoint, evaluator.Set.Runnable(drawer))
	return &taskClient{c, task{Protocol: protocol, Command: e.command, Spec: evaluator.Spec(drawer)}}, err
}

// start begins a workflow. It fails if one with that id is running, or if reuse forbids it.
func (c *taskClient) start(
	ctx context.Context, id string, to route, r request, reuse enums.WorkflowIdReusePolicy,
) (run client.WorkflowRun, err error) {
	t := c.task
	if t.Request, err = c.encode(ctx, id, r); err != nil {
		return nil, err
	}
	options := c.workflowOptions(id)
	options.EnableEagerStart = true
	options.WorkflowIDReusePolicy = reuse
	options.WorkflowExecutionErrorWhenAlreadyStarted = true
	return c.connection.ExecuteWorkflow(ctx, options, taskWorkflow, to, t)
}

// await returns a workflow's response. Its error is Temporal's; the worker's is in the response.
func (c *taskClient) await(ctx context.Context, run client.WorkflowRun) (answer response, err error) {
	var r taskResult
	if err := run.Get(ctx, &r); err != nil || r.Refusal != nil {
		return response{Failure: r.Refusal}, err
	}
	err = c.decode(ctx, run.GetID(), r.Response, &answer)
	return answer, err
}

// cancel withdraws a workflow. If that fails, a resumed run picks its result up.
func (c *taskClient) cancel(id string) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	_ = c.connection.CancelWorkflow(ctx, id, "")
}
