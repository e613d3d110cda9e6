package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
)

// toolbox serves a model's calls. Its worker is handed the state with every
// call and hands it back, so no trial can see another's.
type toolbox struct {
	declared []provider.Tool
	worker   *worker // nil without a tool_worker
}

func openToolbox(in *Instance) toolbox {
	t := toolbox{declared: in.expanded.Tools}
	if argv := in.expanded.ToolWorker; len(argv) > 0 {
		t.worker = newWorker(in.program(argv), `{"name":"connection_test","args":{},"state":null}`)
		// Tools answer quickly as a rule, so unless the user has set a timeout,
		// a worker that is silent from the start is not given the minutes that a model gets.
		t.worker.start.diagnoseAfter = 5 * time.Second
		t.worker.start.program.Timeout = cmp.Or(time.Duration(in.Spec.Timeout), 30*time.Second)
	}
	return t
}

// serves reports whether there is anything to answer a call of that tool in this trial.
func (t toolbox) serves(c *conversation, name string) bool {
	return t.worker != nil || c.request.ToolResults.Has(name)
}

// serve fills in the call's result, and updates the state. A call that the model got wrong
// has a failed result, for the model to read; only a broken worker is an error.
func (t toolbox) serve(ctx context.Context, c *conversation, call *provider.Call, state *doc.JSON) error {
	result, canned := c.request.ToolResults.Get(call.Name)
	switch {
	case call.Args.Kind() != doc.Mapping:
		call.Result, call.Failed = `"the arguments are not a valid JSON object"`, true
	case canned:
		call.Result = cmp.Or(result, "null")
	case !slices.ContainsFunc(t.declared, func(tool provider.Tool) bool { return tool.Name == call.Name }):
		call.Result, call.Failed = `"there is no tool of that name"`, true
	default:
		return t.askWorker(ctx, call, state)
	}
	return nil
}

func (t toolbox) askWorker(ctx context.Context, call *provider.Call, state *doc.JSON) error {
	line := `{"name":` + doc.Quote(call.Name) + `,"args":` + call.Args + `,"state":` + cmp.Or(*state, "null") + `}`
	return t.worker.ask(ctx, line, func(line []byte) error {
		n, err := parseJSON(line)
		switch failure := errorIn(&n); {
		case failure != "":
			call.Result, call.Failed = doc.Quote(failure), true
		case n.Get("result") == nil:
			return cmp.Or(err, errors.New(`a tool's reply is a JSON object with "result" or "error"`))
		default:
			call.Result = n.Get("result").JSON()
		}
		*state = cmp.Or(jsonOf(n.At("state")), *state)
		return nil
	})
}
