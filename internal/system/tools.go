package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/process"
	"github.com/goldset/goldset/internal/system/provider"
)

// toolbox serves a model's calls. Its workers are handed the state with every
// call and hand it back, so no trial can see another's.
type toolbox struct {
	declared []set.ToolSpec
	pool     *process.Pool // nil without a tool_worker
	start    *startCheck
}

// use gives the toolbox its workers. Tools answer quickly as a rule, so unless the user has set a
// timeout, a worker that is silent from the start is not given the minutes that a model gets.
func (t *toolbox) use(pool *process.Pool, timeout time.Duration) {
	const patience, defaultLimit = 5 * time.Second, 30 * time.Second
	program := pool.Program
	program.Timeout = cmp.Or(timeout, defaultLimit)
	t.pool = pool
	t.start = newStartCheck(program, `{"name":"connection_test","args":{},"state":null}`)
	t.start.patience = patience
}

// serve fills in the call's result. A call that the model got wrong has a failed
// result, for the model to read; only a broken worker is an error.
func (t toolbox) serve(ctx context.Context, call *provider.Call, canned doc.Map[doc.JSON], state *doc.JSON) error {
	result, isCanned := canned.Get(call.Name)
	switch {
	case call.Args.Kind() != doc.Mapping:
		call.Result, call.Failed = `"the arguments are not a valid JSON object"`, true
	case isCanned:
		call.Result = cmp.Or(result, "null")
	case !slices.ContainsFunc(t.declared, func(tool set.ToolSpec) bool { return tool.Name == call.Name }):
		call.Result, call.Failed = `"there is no tool of that name"`, true
	default:
		return t.ask(ctx, call, state)
	}
	return nil
}

func (t toolbox) ask(ctx context.Context, call *provider.Call, state *doc.JSON) error {
	line := `{"name":` + doc.Quote(call.Name) + `,"args":` + call.Args + `,"state":` + cmp.Or(*state, "null") + `}`
	accept := func(line []byte) error {
		n, err := parseJSON(line)
		switch failure := errorIn(&n); {
		case failure != "":
			call.Result, call.Failed = doc.Quote(failure), true
		case n.Get("result") == nil:
			return strayLine(t.pool, line, cmp.Or(err, errors.New(`a tool's reply is a JSON object with "result" or "error"`)))
		default:
			call.Result = n.Get("result").JSON()
		}
		*state = cmp.Or(jsonOf(member(&n, "state")), *state)
		return nil
	}
	return t.start.call(ctx, func(ctx context.Context) error { return t.pool.Ask(ctx, []byte(line), accept) })
}
