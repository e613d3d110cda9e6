package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system/provider"
	"github.com/goldset/goldset/internal/system/remote"
	"github.com/goldset/goldset/internal/system/template"
)

// model talks to a provider's API.
type model struct {
	api      provider.API
	client   *remote.Client
	wording  wording
	tools    toolbox
	maxSteps int
	params   []string // the names of the user's own
	format   *structured
}

func (in *Instance) newModel(spec set.System, warn func(string)) (_ adapter, err error) {
	params, _ := parseJSON([]byte(spec.Params))
	m := &model{api: provider.New(spec, ""), maxSteps: cmp.Or(spec.MaxSteps, defaultMaxSteps)}
	m.tools.declared = spec.Tools
	m.format = &structured{spec: spec, turn: make(chan struct{}, 1)}
	for _, param := range params.Items {
		m.params = append(m.params, param.Key)
	}
	if len(spec.ToolWorker) > 0 {
		m.tools.use(in.pool(spec.ToolWorker), time.Duration(spec.Timeout))
	}
	if m.wording.system, err = readTemplate(in.origin.dir, spec.System, spec.SystemFile); err != nil {
		return nil, err
	}
	if m.wording.prompt, err = readTemplate(in.origin.dir, spec.Prompt, spec.PromptFile); err != nil {
		return nil, err
	}
	access := m.api.Access()
	if m.client, err = in.connect(spec, cmp.Or(spec.BaseURL, in.env[access.BaseURLEnv], access.BaseURL), access, warn); err != nil {
		return nil, err
	}
	m.client.URL.Path = m.api.Path(strings.TrimRight(m.client.URL.Path, "/"))
	return m, nil
}

func (m *model) messages(o opening) []doc.JSON {
	messages := make([]doc.JSON, len(o.messages))
	for i, message := range o.messages {
		var media []provider.Media
		if i == len(messages)-1 {
			media = o.media
		}
		messages[i] = m.api.Message(message.Role, message.Content, media)
	}
	return messages
}

// step makes one call. A prompt that a content filter blocks has been answered.
func (m *model) step(ctx context.Context, body []byte) (step provider.Step, latencyMS float64, err error) {
	attempts, err := m.client.Post(ctx, body, func(response remote.Response) (err error) {
		if step, err = m.api.Read(response.Body); err != nil {
			return m.client.Unusable(response, err)
		}
		return nil
	})
	if failure, ok := errors.AsType[*remote.Failure](err); ok && filtered(failure) {
		return provider.Step{Ending: provider.Blocked, Reason: "content_filter"}, milliseconds(attempts.Took), nil
	} else if ok {
		err = m.diagnose(failure, err)
	}
	return step, milliseconds(attempts.Took), stopping(err)
}

func filtered(f *remote.Failure) bool {
	return f.Status == http.StatusBadRequest && f.Says(`"content_filter"`, `"content_policy_violation"`, "was flagged", "blocked by content filtering policy") ||
		f.Status == http.StatusForbidden && f.Says("was flagged")
}

// diagnose tells a fault of the definition, which stops the run, from one of a single case.
func (m *model) diagnose(f *remote.Failure, err error) error {
	stop := func(hint string) error { return &Fatal{fault.Bad("%w", err).WithHint("%s", hint)} }
	invalid := f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity
	switch {
	case f.Status >= http.StatusInternalServerError:
		return external{err}
	case f.Status == http.StatusNotFound, f.Status == http.StatusMethodNotAllowed,
		invalid && f.Says("model_not_found", "not a valid model", "invalid model", "unknown model"):
		return stop("check the system's model and base_url; the request went to " + m.client.URL.Host + m.client.URL.Path)
	// Later on, a 403 is more likely a firewall's objection to one case.
	case f.Status == http.StatusForbidden && !m.client.Answered(), invalid && f.Says("api_key_invalid", "api key not valid", "invalid_api_key", "incorrect api key"):
		return stop("check the key, and that it may use this model")
	case invalid && f.Says("location is not supported"):
		return stop("the provider does not serve this machine's region, or not on this plan")
	case !invalid || f.Says("context_length", "context length", "context limit", "context window", "too long", "maximum number of tokens"):
		return err
	case m.blamesSetting(f):
		return stop("change or remove that setting in the system's params or tools")
	}
	return err
}

func (m *model) blamesSetting(f *remote.Failure) bool {
	const shortestName = 5 // n, stop and user are everyday words
	return f.Says("unsupported_parameter", "unsupported_value", "unknown_parameter", "unrecognized request argument",
		"extra inputs are not permitted", "cannot find field", "does not support tools", "invalid_function_parameters") ||
		slices.ContainsFunc(m.params, func(name string) bool {
			return name == f.Param || len(name) >= shortestName && strings.Contains(f.Error(), name)
		})
}

// probe sends the real parameters and tools, since those are what a provider refuses.
func (m *model) probe(ctx context.Context) error {
	system, err := m.wording.system.Render(func(template.Ref) (doc.JSON, error) { return `""`, nil })
	if err == nil {
		_, _, err = m.step(ctx, m.api.Request(system, []doc.JSON{m.api.Message(set.RoleUser, probeText, nil)}))
	}
	if err != nil || m.tools.pool == nil {
		return err
	}
	if err := m.tools.pool.Warm(ctx, startWatch); err != nil {
		return fmt.Errorf("tool_worker: %w", err)
	}
	return nil
}

func (m *model) check(request Request) error {
	_, err := m.wording.open(request)
	return err
}

func (m *model) preview(request Request) (string, error) {
	const shownBytes = 24
	o, err := m.wording.open(request)
	if err != nil {
		return "", err
	}
	var notes string
	for i, file := range o.media {
		o.media[i].Data = file.Data[:min(len(file.Data), shownBytes)]
		notes += fmt.Sprintf("\n(only the start of %s is shown: it has %d bytes)", file.Name, len(file.Data))
	}
	return m.client.Preview(m.api.Request(o.system, m.messages(o))) + notes, nil
}

func (m *model) close() {
	m.client.Close()
	if m.tools.pool != nil {
		m.tools.pool.Close()
	}
}
