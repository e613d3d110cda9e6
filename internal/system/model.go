package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
)

const defaultMaxSteps = 20

// model is the adapter of every provider.
type model struct {
	provider provider.Provider
	config   provider.Config
	api      provider.API // for config, which has no schema
	client   *remote.Client
	prompts  promptTemplates
	tools    toolbox
	maxSteps int

	// What the calls so far have shown of whether the server takes a schema for the answer.
	firstSchema                sync.Once
	takesSchema, refusesSchema atomic.Bool
}

func openModel(in *Instance, p provider.Provider) (_ adapter, err error) {
	spec := in.expanded
	m := &model{provider: p, tools: openToolbox(in), maxSteps: cmp.Or(spec.MaxSteps, defaultMaxSteps)}
	m.config = provider.Config{Model: spec.Model, Params: spec.Params, Tools: spec.Tools}
	m.api = p.New(m.config)
	if m.prompts.system, err = readTemplate(in.origin.dir, spec.System, spec.SystemFile); err != nil {
		return nil, err
	}
	if m.prompts.user, err = readTemplate(in.origin.dir, spec.Prompt, spec.PromptFile); err != nil {
		return nil, err
	}
	address := cmp.Or(spec.BaseURL, in.env[p.Access.BaseURLEnv], p.Access.BaseURL)
	if m.client, err = in.connect(address, p.Access); err != nil {
		return nil, err
	}
	m.client.URL.Path = m.api.Path(strings.TrimRight(m.client.URL.Path, "/"))
	return m, nil
}

// step is one response of a model, and how long it took.
type step struct {
	provider.Step
	latencyMS float64
}

// call sends a chat, with a schema for the answer unless that is "".
func (m *model) call(ctx context.Context, c chat, schema doc.JSON) (s step, err error) {
	if schema == "" {
		return m.post(ctx, m.api, c)
	}
	first := false
	m.firstSchema.Do(func() { // the other calls wait for this one, so that none of them is refused too
		first = true
		s, err = m.trySchema(ctx, c, schema)
	})
	if first {
		return s, err
	}
	return m.trySchema(ctx, c, schema)
}

// trySchema does without the schema if the server refuses it. Servers word that in too many
// ways to list, so an error counts as a refusal if the same request then succeeds without.
func (m *model) trySchema(ctx context.Context, c chat, schema doc.JSON) (step, error) {
	if !m.refusesSchema.Load() {
		config := m.config
		config.Schema = schema
		s, err := m.post(ctx, m.provider.New(config), c)
		if err == nil && s.Ending != provider.Blocked {
			m.takesSchema.Store(true)
		}
		if m.takesSchema.Load() || !mayRefuseSchema(err) {
			return s, err
		}
	}
	s, err := m.post(ctx, m.api, c)
	if err == nil {
		m.refusesSchema.Store(true)
	}
	return s, err
}

func mayRefuseSchema(err error) bool {
	failure, ok := errors.AsType[*remote.Failure](err)
	return ok && failure.Says("response_format", "json_schema") || hasStatus(err,
		http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusNotImplemented)
}

// post makes one request, with its retries. A prompt that a content filter blocks has been answered.
func (m *model) post(ctx context.Context, api provider.API, c chat) (s step, err error) {
	attempts, err := m.client.Post(ctx, api.Request(c.system, c.messages), func(response remote.Response) (err error) {
		if s.Step, err = api.Read(response.Body); err != nil {
			return m.client.Unusable(response, err)
		}
		return nil
	})
	s.latencyMS = milliseconds(attempts.Took)
	if failure, ok := errors.AsType[*remote.Failure](err); ok {
		if isContentFilter(failure) {
			s.Step = provider.Step{Ending: provider.Blocked, Reason: "content_filter"}
			return s, nil
		}
		err = m.classify(failure, err)
	}
	return s, markFatal(err)
}

func isContentFilter(f *remote.Failure) bool {
	if f.Status == http.StatusBadRequest {
		return f.Says(`"content_filter"`, `"content_policy_violation"`, "was flagged", "blocked by content filtering policy")
	}
	return f.Status == http.StatusForbidden && f.Says("was flagged")
}

// classify tells a fault of the definition, which stops the run, from one of a single case.
func (m *model) classify(f *remote.Failure, err error) error {
	stop := func(hint string) error { return &Fatal{fault.Bad("%w", err).WithHint("%s", hint)} }
	invalid := f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity
	switch {
	case f.Status >= http.StatusInternalServerError:
		return external{err}
	case f.Status == http.StatusNotFound, f.Status == http.StatusMethodNotAllowed,
		invalid && f.Says("model_not_found", "not a valid model", "invalid model", "unknown model"):
		return stop("check the system's model and base_url; the request went to " + m.client.URL.Host + m.client.URL.Path)
	// Later on, a 403 is more likely a firewall's objection to one case.
	case f.Status == http.StatusForbidden && !m.client.Answered(),
		invalid && f.Says("api_key_invalid", "api key not valid", "invalid_api_key", "incorrect api key"):
		return stop("check the key, and that it may use this model")
	case invalid && f.Says("location is not supported"):
		return stop("the provider does not serve this machine's region, or not on this plan")
	case f.Says("context_length", "context length", "context limit", "context window"),
		f.Says("too long", "maximum number of tokens"):
		return err // of this case alone, though the message may name a setting such as max_tokens
	case invalid && m.blamesSetting(f):
		return stop("change or remove that setting in the system's params or tools")
	}
	return err
}

func (m *model) blamesSetting(f *remote.Failure) bool {
	const shortestName = 5 // n, stop and user are everyday words
	params, _ := parseJSON([]byte(m.config.Params))
	return f.Says("unsupported_parameter", "unsupported_value", "unknown_parameter", "unrecognized request argument",
		"extra inputs are not permitted", "cannot find field", "does not support tools", "invalid_function_parameters") ||
		slices.ContainsFunc(params.Items, func(param doc.Node) bool {
			return param.Key == f.Param || len(param.Key) >= shortestName && strings.Contains(f.Error(), param.Key)
		})
}

// probe sends the real parameters and tools, since those are what a provider refuses.
func (m *model) probe(ctx context.Context) error {
	system, err := m.prompts.system.Render(func(template.Ref) (doc.JSON, error) { return `""`, nil })
	if err == nil {
		_, err = m.post(ctx, m.api, chat{system, []doc.JSON{m.textMessage(set.RoleUser, probeText)}})
	}
	if err != nil || m.tools.worker == nil {
		return err
	}
	if err := m.tools.worker.probe(ctx); err != nil {
		return fmt.Errorf("tool_worker: %w", err)
	}
	return nil
}

func (m *model) check(request Request) error {
	_, _, err := m.prompts.render(request)
	return err
}

func (m *model) preview(request Request) (string, error) {
	const shownBytes = 24
	system, messages, err := m.prompts.render(request)
	if err != nil {
		return "", err
	}
	var notes string
	media := messages[len(messages)-1].Media
	for i, file := range media {
		media[i].Data = file.Data[:min(len(file.Data), shownBytes)]
		notes += fmt.Sprintf("\n(only the start of %s is shown: it has %d bytes)", file.Name, len(file.Data))
	}
	return m.client.Preview(m.api.Request(system, mapped(messages, m.api.Message))) + notes, nil
}

func (m *model) close() {
	m.client.Close()
	if m.tools.worker != nil {
		m.tools.worker.close()
	}
}
