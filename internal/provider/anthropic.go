package provider

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// anthropicAnswerTokens is the room for an answer when the user sets no max_tokens, which the API requires.
const anthropicAnswerTokens = 4096

// anthropic is the messages API.
type anthropic struct{ settings string }

func newAnthropic(c Config) API {
	params := tree(c.Params)
	if c.Schema != "" && params.Get("output_config").Get("format") == nil && params.Get("output_format") == nil {
		params.Put([]string{"output_config", "format"}, tree(object("type", `"json_schema"`, "schema", c.Schema)))
	}
	var tools []doc.JSON
	for _, tool := range c.Tools {
		tool.Parameters = cmp.Or(tool.Parameters, `{"type":"object"}`)
		tools = append(tools, tool.declaration("input_schema"))
	}
	var limit doc.JSON
	if params.Get("max_tokens") == nil {
		thinking, _ := strconv.Atoi(params.At("thinking", "budget_tokens").AsText())
		limit = doc.JSON(strconv.Itoa(thinking + anthropicAnswerTokens))
	}
	return anthropic{settings(params, tools, "model", doc.Quote(c.Model), "max_tokens", limit)}
}

func (anthropic) Path(base string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1/messages"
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
		Message: object("role", `"assistant"`, "content", response.Content), Reason: response.StopReason,
		InputTokens: usage.Input + usage.CacheWritten + usage.CacheRead, OutputTokens: usage.Output,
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
	switch response.StopReason {
	case "", "end_turn", "stop_sequence", "tool_use":
	case "max_tokens", "model_context_window_exceeded":
		step.Ending = CutOff
	case "refusal":
		step.Ending = Blocked
	case "pause_turn":
		step.Ending = Paused
	default:
		step.Ending = Failed
	}
	return step, nil
}
