package promptfoo

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lazy"
	"github.com/goldset/goldset/internal/provider"
	"github.com/goldset/goldset/internal/set"
)

// modelSystem returns the system for a provider's id, if that names a model's API.
func modelSystem(id string) (system set.System, ok bool) {
	vendor, model, _ := strings.Cut(id, ":")
	model = strings.TrimPrefix(strings.TrimPrefix(model, "chat:"), "messages:")
	switch vendor {
	case "openai":
		system.Type = set.OpenAI
		if name, found := strings.CutPrefix(model, "responses:"); found {
			system.API, model = provider.ResponsesAPI, name
		}
	case "anthropic":
		system.Type = set.Anthropic
	case "google":
		system.Type = set.Gemini
	case "ollama":
		system = set.System{Type: set.OpenAI, BaseURL: "http://localhost:11434/v1"}
	case "openrouter":
		system = set.System{Type: set.OpenAI, BaseURL: "https://openrouter.ai/api/v1", APIKeyEnv: "OPENROUTER_API_KEY"}
	}
	system.Model = model
	// These name another API or an agent, or an API with no model after it.
	others := strings.Fields(`agents assistant audio chat chatkit claude-agent-sdk claude-code codex codex-app-server
		codex-desktop codex-sdk completion embedding embeddings image live messages moderation realtime responses speech
		transcription tts video`)
	first, _, _ := strings.Cut(model, ":")
	return system, system.Type != "" && model != "" && !slices.Contains(others, first) && !strings.Contains(model, "{")
}

// settings are what promptfoo makes of a provider's config for one model.
type settings struct {
	passed   string     // the keys that go into the request
	stripped string     // those that it takes and does not send to this model
	defaults []doc.Node // for keys that the config lacks
}

var (
	reasoningModel = lazy.Regexp(`(?:^|/|ft:)(?:o[134]|gpt-[5-9])`)
	// unsampledClaude matches the models that take no temperature. Those in its group think unless told not to.
	unsampledClaude = lazy.Regexp(`claude-(?:opus-4-[78]|((?:opus|sonnet|fable|mythos)-5))(?:\D|$)`)
)

func defaultNumber(key, value string) doc.Node {
	return doc.Node{Kind: doc.Number, Key: key, Text: value}
}

func settingsOf(vendor string, system set.System, config *doc.Node) settings {
	switch vendor {
	case "google":
		return settings{passed: "temperature maxOutputTokens topP topK stopSequences"}
	case "ollama":
		return settings{passed: "temperature top_p seed stop frequency_penalty presence_penalty"}
	case "anthropic":
		return anthropicSettings(system.Model, config)
	}
	s := settings{passed: "top_p seed stop frequency_penalty presence_penalty response_format"}
	limit, forReasoning := "max_tokens", "max_completion_tokens reasoning_effort"
	if system.API == provider.ResponsesAPI {
		s.passed, limit, forReasoning = "top_p", "max_output_tokens", "max_output_tokens reasoning"
	}
	if reasoningModel().MatchString(system.Model) {
		s.passed += " " + forReasoning
		s.stripped = "temperature max_tokens omitDefaults"
		return s
	}
	s.passed += " temperature " + limit
	s.stripped = "max_completion_tokens reasoning_effort omitDefaults"
	if !isOn(config.At("omitDefaults")) {
		s.defaults = []doc.Node{defaultNumber("temperature", "0"), defaultNumber(limit, "1024")}
	}
	return s
}

func anthropicSettings(model string, config *doc.Node) settings {
	s := settings{passed: "max_tokens stop_sequences thinking"}
	unsampled := unsampledClaude().FindStringSubmatch(model)
	thinking := config.At("thinking", "type").AsText()
	thinks := thinking == "enabled" || thinking == "adaptive" || thinking == "" && unsampled != nil && unsampled[1] != ""
	switch {
	case unsampled != nil:
		s.stripped = "temperature top_p top_k"
	case thinks:
		s.passed, s.stripped = s.passed+" top_p", "temperature top_k"
	case config.At("top_p") != nil:
		s.passed, s.stripped = s.passed+" top_p top_k", "temperature"
	default:
		s.passed += " temperature top_k"
		s.defaults = []doc.Node{defaultNumber("temperature", "0")}
	}
	limit := "1024"
	if thinks {
		limit = "2048"
	}
	s.defaults = append(s.defaults, defaultNumber("max_tokens", limit))
	return s
}

// configure gives a system the parameters that promptfoo would send, and returns the names of the settings left
// behind. Keys and headers are always among them.
func configure(vendor string, system *set.System, config *doc.Node) (left []string) {
	s := settingsOf(vendor, *system, config)
	var given []doc.Node
	for _, setting := range config.Members() {
		switch value := setting.AsText(); {
		case slices.Contains(strings.Fields(s.stripped), setting.Key) || setting.Kind == doc.Null:
		case strings.Contains(value, "{{") || strings.Contains(value, "${") || strings.Contains(value, filePrefix):
			left = append(left, setting.Key)
		case setting.Key == "apiBaseUrl" && !strings.ContainsAny(value, "@?"):
			system.BaseURL = value
		case setting.Key == "apiKeyEnvar":
			system.APIKeyEnv = value
		case slices.Contains(strings.Fields(s.passed), setting.Key):
			given = append(given, setting)
		default:
			left = append(left, setting.Key)
		}
	}
	if params := mapping("", merge(s.defaults, given)...); len(params.Items) > 0 {
		system.Params = params.JSON()
	}
	return left
}
