package temporal

import (
	"errors"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/system"
)

// protocol goes up when a worker of an earlier version would misread a task, or grade by other rules.
const protocol = 2

// task is the input of a workflow and its activity.
type task struct {
	Protocol int            `json:"protocol"`
	Command  string         `json:"command"` // random; workers read their checkout anew for each
	RunSpec  runner.RunSpec `json:"order"`
	Request  payload        `json:"request"`
}

// request holds either a trial or a checks.
type request struct {
	Run       int                `json:"lane"`
	Trial     *result.Transcript `json:"trial,omitempty"` // with a reply if it only needs grading
	Preflight *runner.Preflight  `json:"readiness,omitempty"`
}

// taskResult is the result of a workflow and its activity.
type taskResult struct {
	// Refusal is in the clear, since a worker with other cases has another key.
	// It comes before any call, and quotes no protected case.
	Refusal  *failure `json:"refusal,omitempty"`
	Response payload  `json:"response,omitzero"`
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
