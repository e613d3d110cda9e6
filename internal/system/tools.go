package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/system/mcp"
)

// toolbox serves a model's calls. Its worker is handed the state with every
// call and hands it back, so no trial can see another's.
type toolbox struct {
	declared []provider.Tool
	worker   *worker // nil without a tool_worker
	servers  []*mcpServer
	hasWorld bool // the system has a fixture
}

func openToolbox(in *Instance) (toolbox, error) {
	t := toolbox{declared: in.expanded.Tools}
	if argv := in.expanded.ToolWorker; len(argv) > 0 {
		t.worker = newWorker(in, in.program(argv), `{"name":"connection_test","args":{},"state":null}`)
		// Tools answer quickly as a rule, so unless the user has set a timeout,
		// a worker that is silent from the start is not given the minutes that a model gets.
		t.worker.start.diagnoseAfter = 5 * time.Second
		t.worker.start.program.Timeout = cmp.Or(time.Duration(in.Spec.Timeout), 30*time.Second)
	}
	for i, spec := range in.expanded.MCP {
		server, err := openMCPServer(in, i+1, spec)
		if err != nil {
			return t, err
		}
		t.servers = append(t.servers, server)
	}
	t.hasWorld = in.Spec.Fixture != nil
	return t, nil
}

// probe starts the worker, and connects to the servers unless they need a trial's world.
func (t toolbox) probe(ctx context.Context, c *conversation) error {
	if t.worker != nil {
		if err := t.worker.probe(ctx); err != nil {
			return fmt.Errorf("tool_worker: %w", err)
		}
	}
	if t.hasWorld {
		return nil
	}
	return t.connect(ctx, c)
}

func (t toolbox) close() {
	if t.worker != nil {
		t.worker.close()
	}
	for _, server := range t.servers {
		if server.Client != nil {
			server.Client.CloseIdleConnections()
		}
	}
}

func (t toolbox) declares(name string) bool {
	return slices.ContainsFunc(t.declared, func(tool provider.Tool) bool { return tool.Name == name })
}

// serves reports whether there is anything to answer a call of that tool in this trial.
func (t toolbox) serves(c *conversation, name string) bool {
	return t.worker != nil || c.request.ToolResults.Has(name) || len(t.servers) > 0 && !t.declares(name)
}

// serve fills in the call's result, and updates the state. A call that the model got wrong
// has a failed result, for the model to read; only a broken worker or server is an error.
// The mcp.Result is empty unless a server gave it.
func (t toolbox) serve(ctx context.Context, c *conversation, call *provider.Call, state *doc.JSON) (mcp.Result, error) {
	result, canned := c.request.ToolResults.Get(call.Name)
	tool, onServer := c.mcpTools[call.Name]
	switch {
	case call.Args.Kind() != doc.Mapping:
		call.Result, call.Failed = `"the arguments are not a valid JSON object"`, true
	case canned:
		call.Result = cmp.Or(result, "null")
	case onServer:
		return tool.call(ctx, call)
	case !t.declares(call.Name):
		call.Result, call.Failed = `"there is no tool of that name"`, true
	default:
		if err := t.askWorker(ctx, c, call, state); err != nil {
			return mcp.Result{}, fmt.Errorf("tool_worker: %w", err)
		}
	}
	return mcp.Result{}, nil
}

func (t toolbox) askWorker(ctx context.Context, c *conversation, call *provider.Call, state *doc.JSON) error {
	line := `{"name":` + doc.Quote(call.Name) + `,"args":` + call.Args + `,"state":` + cmp.Or(*state, "null")
	if dir := c.request.TrialDir; dir != "" {
		line += `,"trial_dir":` + doc.Quote(string(dir))
	}
	return t.worker.ask(ctx, c, line+"}", func(line []byte) error {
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
