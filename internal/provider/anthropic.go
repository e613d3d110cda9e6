package provider

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// The API requires max_tokens, and a model's thinking counts against it.
const (
	anthropicAnswerTokens   = 4096   // every model takes this
	anthropicThinkingTokens = 32_000 // where no budget says how long the model may think
)

// anthropic is the messages API, at Anthropic or on Vertex.
type anthropic struct{ prepared }

func newAnthropic(c Config) API {
	api := anthropic{prepared{config: c}}
	params := c.parameters()
	if c.Schema != "" && params.Get("output_config").Get("format") == nil && params.Get("output_format") == nil {
		params.Put([]string{"output_config", "format"}, tree(object("type", `"json_schema"`, "schema", c.Schema)))
	}
	var tools []doc.JSON
	for _, tool := range c.Tools {
		tool.Parameters = cmp.Or(tool.Parameters, `{"type":"object"}`)
		tools = append(tools, tool.declaration("input_schema"))
	}
	if params.Get("max_tokens") == nil {
		budget, _ := strconv.Atoi(params.At("thinking", "budget_tokens").AsText())
		limit := budget + anthropicAnswerTokens
		if budget == 0 && params.At("thinking", "type").AsText() != "disabled" && !c.Minimal {
			limit = anthropicThinkingTokens
			api.defaults = []string{"max_tokens", "max_completion_tokens", "output tokens", "context length"}
		}
		setDefault(&params, "max_tokens", doc.JSON(strconv.Itoa(limit)))
	}
	model := doc.Quote(c.Model)
	if c.Vertex != nil {
		model = "" // the address names it
		setDefault(&params, "anthropic_version", `"vertex-2023-10-16"`)
	}
	api.settings = settings(params, tools, "model", model)
	return api
}

func (a anthropic) Path(base string) string {
	base = strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1"
	switch c := a.config; {
	case c.Vertex == nil:
		return base + "/messages"
	case c.Stream:
		return base + c.Vertex.modelPath("anthropic", c.Model) + ":streamRawPredict"
	default:
		return base + c.Vertex.modelPath("anthropic", c.Model) + ":rawPredict"
	}
}

func (anthropic) Message(m Message) doc.JSON {
	content := doc.Quote(m.Text)
	if len(m.Media) > 0 {
		var blocks []doc.JSON
		for _, file := range m.Media {
			kind := doc.JSON(`"image"`)
			if file.Type == PDF {
				kind = `"document"`
			}
			source := object("type", `"base64"`, "media_type", doc.Quote(file.Type), "data", doc.Quote(file.base64()))
			blocks = append(blocks, object("type", kind, "source", source))
		}
		if m.Text != "" {
			blocks = append(blocks, object("type", `"text"`, "text", content))
		}
		content = list(blocks...)
	}
	return object("role", doc.Quote(m.Role), "content", content)
}

func (anthropic) Results(calls []Call) []doc.JSON {
	var blocks []doc.JSON
	for _, call := range calls {
		var failed doc.JSON
		if call.Failed {
			failed = "true"
		}
		blocks = append(blocks, object("type", `"tool_result"`, "tool_use_id", doc.Quote(call.ID),
			"content", optional(call.Result.Text()), "is_error", failed))
	}
	return []doc.JSON{object("role", `"user"`, "content", list(blocks...))}
}

func (a anthropic) Request(system string, messages []doc.JSON) []byte {
	return request(a.settings, "system", optional(system), "messages", list(messages...))
}

type anthropicResponse struct {
	Content    doc.JSON `json:"content"`
	StopReason string   `json:"stop_reason"`
	Usage      struct {
		Input        int `json:"input_tokens"` // less those of the cache
		CacheWritten int `json:"cache_creation_input_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		Output       int `json:"output_tokens"`
		reportedCost
	} `json:"usage"`
}

type anthropicBlock struct {
	Type     string   `json:"type"`
	Text     string   `json:"text"`
	Thinking string   `json:"thinking"`
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Input    doc.JSON `json:"input"`
}

func (anthropic) Read(body []byte) (Step, error) {
	var response anthropicResponse
	var blocks []anthropicBlock
	if decode(body, &response) != nil || decode([]byte(response.Content), &blocks) != nil {
		return Step{}, errors.New("this is no message")
	}
	usage := response.Usage
	step := Step{
		Messages: []doc.JSON{object("role", `"assistant"`, "content", response.Content)},
		Usage:    usageBesideCache(usage.Input, usage.Output, usage.CacheRead, usage.CacheWritten),
		Cost:     usage.cost(), Ending: anthropicEnding(response.StopReason), Reason: response.StopReason,
	}
	for _, block := range blocks {
		switch block.Type {
		case "text":
			step.Text += block.Text
		case "thinking":
			step.Reasoning += block.Thinking
		case "tool_use":
			step.Calls = append(step.Calls, Call{ID: block.ID, Name: block.Name, Args: block.Input})
		case "server_tool_use", "mcp_tool_use":
			step.Served = append(step.Served, Call{ID: block.ID, Name: block.Name, Args: block.Input})
		}
	}
	return step, nil
}

func anthropicEnding(reason string) Ending {
	switch reason {
	case "", "end_turn", "stop_sequence", "tool_use":
		return Finished
	case "max_tokens", "model_context_window_exceeded":
		return CutOff
	case "refusal":
		return Blocked
	case "pause_turn", "compaction":
		return Paused
	case "schema_enforcement_failed", "server_timeout":
		return Failed
	}
	return Unknown
}

func (anthropic) join(s *Stream, name string, event *doc.Node) {
	block := func() *part { return s.whole.member("content").item(event.At("index").AsText()) }
	switch cmp.Or(event.At("type").AsText(), name) {
	case "message_start":
		s.whole.add(event.At("message"))
	case "content_block_start":
		block().add(event.At("content_block"))
	case "content_block_delta":
		for _, member := range event.At("delta").Members() {
			switch member.Key {
			case "type":
			case "partial_json":
				block().member("input").addEncoded(&member)
			case "citation":
				block().member("citations").newItem().add(&member)
			default:
				block().member(member.Key).add(&member)
			}
		}
	case "message_delta":
		s.whole.add(event.At("delta"))
		s.whole.member("usage").add(event.At("usage"))
	case "message_stop":
		s.end()
	}
}
