package system

import (
	"net/http"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/system/remote"
)

// blockedFor returns the reason if a failure is a content filter's block, and else "".
func blockedFor(f *remote.Failure) string {
	if f.Status != http.StatusBadRequest && f.Status != http.StatusForbidden {
		return ""
	}
	for _, code := range []string{"invalid_prompt", "cyber_policy", "bio_policy"} {
		// OpenRouter gives the first of these to a malformed request too.
		if f.Says(`"`+code+`"`) && !f.Says("invalid responses api request") {
			return code
		}
	}
	filtered := f.Says(`"content_filter"`, `"content_policy_violation"`, "blocked by content filtering policy")
	if f.Says("was flagged") || filtered && f.Status == http.StatusBadRequest {
		return "content_filter"
	}
	return ""
}

func isInvalidRequest(f *remote.Failure) bool {
	return f.Status == http.StatusBadRequest || f.Status == http.StatusUnprocessableEntity
}

// isTooLong reports whether a failure is of one case's length, though it may name a setting such as max_tokens.
func isTooLong(f *remote.Failure) bool {
	return f.Says("context_length", "context length", "context limit", "context window", "context size",
		"too long", "request too large", "maximum number of tokens")
}

var badKeyMarks = []string{"api_key_invalid", "api key not valid", "invalid_api_key", "incorrect api key"}

// classify tells a fault of the definition, which stops the run, from one of a single case.
func (m *model) classify(f *remote.Failure, err error) error {
	stop := func(hint string) error { return &Fatal{fault.Bad("%w", err).WithHint("%s", hint)} }
	invalid := isInvalidRequest(f)
	chat := m.provider.Name == "openai" && m.config.API != provider.ResponsesAPI
	switch {
	case f.Status >= http.StatusInternalServerError, f.Status == http.StatusFailedDependency:
		return external{err}
	case chat && (invalid || f.Status == http.StatusNotFound) && f.Says("v1/responses", "responses api"):
		return stop("write api: responses in the system's definition")
	case f.Status == http.StatusNotFound, f.Status == http.StatusMethodNotAllowed,
		invalid && f.Says("model_not_found", "not a valid model", "invalid model", "unknown model"),
		invalid && f.Says("model identifier is invalid", "on-demand throughput", "not servable in region"):
		address := m.client.URL.Host + m.client.URL.Path
		return stop("check the system's " + m.addressKeys() + "; the request went to " + address)
	// Later on, a 403 is more likely a firewall's objection to one case.
	case f.Status == http.StatusForbidden && (!m.client.Answered() || f.Says("security token")),
		f.Status == http.StatusUnauthorized && m.client.Sign != nil,
		invalid && f.Says(badKeyMarks...):
		if m.client.Sign != nil {
			return stop("check the cloud's credentials, and that they may use this model")
		}
		return stop("check the key, and that it may use this model")
	case invalid && f.Says("location is not supported"):
		return stop("the provider does not serve this machine's region, or not on this plan")
	case isTooLong(f):
		return err
	case invalid && m.blamesSetting(f):
		return stop("change or remove that setting in the system's params or tools")
	}
	return err
}

// addressKeys names the keys of the definition that decide where a request goes.
func (m *model) addressKeys() string {
	switch {
	case m.config.Vertex != nil:
		return "model, project and location"
	case m.config.Region != "":
		return "model and region"
	case m.config.API == provider.ResponsesAPI:
		return "model and base_url, and that the server has the Responses API"
	}
	return "model and base_url"
}

func (m *model) blamesSetting(f *remote.Failure) bool {
	const shortestName = 5 // n, stop and user are everyday words
	params, _ := parseJSON([]byte(m.config.Params))
	return f.Says("unsupported_parameter", "unsupported_value", "unknown_parameter", "unrecognized request argument",
		"extra inputs are not permitted", "cannot find field", "does not support tools", "invalid_function_parameters",
		"doesn't support tool use", "doesn't support system messages", "extraneous key") ||
		slices.ContainsFunc(params.Items, func(param doc.Node) bool {
			return param.Key == f.Param || len(param.Key) >= shortestName && strings.Contains(f.Error(), param.Key)
		})
}
