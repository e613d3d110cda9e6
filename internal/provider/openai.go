package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// openAI is the chat completions API, which many other servers offer too.
type openAI struct{ prepared }

// The values of Config.API.
const (
	ChatAPI      = "chat"
	ResponsesAPI = "responses"
)

func newOpenAI(c Config) API {
	if c.API == ResponsesAPI {
		return newResponses(c)
	}
	var api openAI
	params := c.parameters()
	if c.Stream && !c.Minimal {
		setDefault(&params, "stream_options", `{"include_usage":true}`)
		api.defaults = []string{"stream_options"}
	}
	if c.Schema != "" && params.Get("response_format") == nil {
		format := object("name", `"answer"`, "strict", "true", "schema", c.Schema)
		params.Put([]string{"response_format"}, tree(object("type", `"json_schema"`, "json_schema", format)))
	}
	var tools []doc.JSON
	for _, tool := range c.Tools {
		tools = append(tools, object("type", `"function"`, "function", tool.declaration("parameters")))
	}
	api.settings = settings(params, tools, "model", doc.Quote(c.Model))
	return api
}

func (openAI) Path(base string) string {
	return strings.TrimSuffix(cmp.Or(base, "/v1"), "/chat/completions") + "/chat/completions"
}

func (openAI) Message(m Message) doc.JSON {
	content := doc.Quote(m.Text)
	if len(m.Media) > 0 {
		parts := []doc.JSON{object("type", `"text"`, "text", content)}
		for _, file := range m.Media {
			data := doc.Quote(file.DataURL())
			if file.Type == PDF {
				pdf := object("filename", pdfName(file), "file_data", data)
				parts = append(parts, object("type", `"file"`, "file", pdf))
			} else {
				parts = append(parts, object("type", `"image_url"`, "image_url", object("url", data)))
			}
		}
		content = list(parts...)
	}
	return object("role", doc.Quote(m.Role), "content", content)
}

func pdfName(file Media) doc.JSON { return doc.Quote(strings.TrimSuffix(file.Name, ".pdf") + ".pdf") }

// resultText is for the APIs that have no flag for a failed call.
func resultText(call Call) doc.JSON {
	if call.Failed {
		call.Result = object("error", call.Result)
	}
	return doc.Quote(call.Result.Text())
}

func (openAI) Results(calls []Call) []doc.JSON {
	var messages []doc.JSON
	for _, call := range calls {
		content := resultText(call)
		messages = append(messages, object("role", `"tool"`, "tool_call_id", doc.Quote(call.ID), "content", content))
	}
	return messages
}

func (o openAI) Request(system string, messages []doc.JSON) []byte {
	if system != "" {
		messages = append([]doc.JSON{o.Message(Message{Role: "system", Text: system})}, messages...)
	}
	return request(o.settings, "messages", list(messages...))
}

type openAIResponse struct {
	Choices []struct {
		FinishReason string   `json:"finish_reason"`
		Message      doc.JSON `json:"message"`
	} `json:"choices"`
	Usage openAIUsage `json:"usage"`
}

type openAIMessage struct {
	Role             string   `json:"role"`
	Content          doc.JSON `json:"content"`
	Refusal          string   `json:"refusal"`
	Reasoning        doc.JSON `json:"reasoning"`
	ReasoningContent string   `json:"reasoning_content"`
	ToolCalls        []struct {
		ID       string         `json:"id"`
		Function openAIFunction `json:"function"`
	} `json:"tool_calls"`
	FunctionCall *openAIFunction `json:"function_call"` // the older form, for functions among the params
}

type openAIFunction struct {
	Name      string   `json:"name"`
	Arguments doc.JSON `json:"arguments"`
}

func (openAI) Read(body []byte) (Step, error) {
	var response openAIResponse
	err := decode(body, &response)
	spent := Step{Usage: response.Usage.tokens(), Cost: response.Usage.cost()}
	if err != nil || len(response.Choices) == 0 {
		return spent, errors.New("this is no chat completion")
	}
	choice := response.Choices[0]
	step := Step{Ending: openAIEnding(choice.FinishReason), Reason: choice.FinishReason}
	step.Usage, step.Cost = spent.Usage, spent.Cost
	if step.Ending == Blocked {
		choice.Message = cmp.Or(choice.Message, "{}")
	}
	if step.Ending == Failed {
		return spent, errors.New("the server gave up on the completion")
	}
	var message openAIMessage
	if decode([]byte(choice.Message), &message) != nil {
		return spent, errors.New("the completion has no message that can be read")
	}
	if message.Role == "" {
		named := tree(choice.Message)
		named.Put([]string{"role"}, tree(`"assistant"`))
		choice.Message = named.JSON()
	}
	step.Messages = []doc.JSON{choice.Message}
	thought, text := SplitThought(contentText(message.Content), "think")
	step.Text = cmp.Or(text, message.Refusal)
	step.Reasoning = cmp.Or(message.Reasoning.Text(), message.ReasoningContent, thought)
	if message.Refusal != "" {
		step.Ending, step.Reason = Blocked, "refusal"
	}
	for _, call := range message.ToolCalls {
		step.Calls = append(step.Calls, Call{ID: call.ID, Name: call.Function.Name, Args: call.Function.Arguments})
	}
	if call := message.FunctionCall; call != nil && call.Name != "" && len(step.Calls) == 0 {
		step.Calls = []Call{{Name: call.Name, Args: call.Arguments}}
	}
	unnamed := slices.ContainsFunc(step.Calls, func(call Call) bool { return call.Name == "" })
	if unnamed || choice.FinishReason == "tool_calls" && len(step.Calls) == 0 {
		step.Ending, step.Reason = Failed, "a tool call that cannot be read"
	}
	return step, nil
}

// openAIEnding knows the words of the compatible servers too.
func openAIEnding(reason string) Ending {
	switch strings.ToLower(reason) {
	case "", "stop", "stop_sequence", "end_turn", "tool_calls", "function_call":
		return Finished
	case "length", "model_length", "max_tokens":
		return CutOff
	case "content_filter":
		return Blocked
	case "error":
		return Failed
	}
	return Unknown
}

func (openAI) join(s *Stream, _ string, event *doc.Node) {
	s.whole.member("usage").add(event.At("usage"))
	for _, choice := range event.At("choices").AsList() {
		if index := choice.At("index").AsText(); index != "" && index != "0" {
			continue
		}
		whole := s.whole.member("choices").item("0")
		message := whole.member("message")
		message.add(choice.At("delta"))
		if s.complete && choice.At("delta").Either("content") != nil { // a gateway has run the tools, and goes on
			s.complete = whole.member("finish_reason").fixed != `"tool_calls"`
		}
		if reason := choice.Either("finish_reason"); reason != nil {
			if message.kind == doc.Mapping && message.byKey["role"] == nil { // Read would parse it all again to add this
				message.member("role").add(&doc.Node{Kind: doc.Text, Text: "assistant"})
			}
			whole.member("finish_reason").add(reason)
			s.complete = true
		}
	}
}

// stopsWithinCall reports whether the arguments of a streamed tool call are half written,
// as when a proxy loses the model and still sends its own mark of the end.
func stopsWithinCall(s *Stream) bool {
	for _, call := range s.whole.at("choices", "0", "message", "tool_calls").items {
		if arguments := call.at("function", "arguments").text; len(arguments) > 0 && !doc.IsJSON(string(arguments)) {
			return true
		}
	}
	return false
}

// contentText takes the list of parts that some compatible servers send, too.
func contentText(content doc.JSON) string {
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	if content.Kind() != doc.List || decode([]byte(content), &parts) != nil {
		return content.Text()
	}
	var b strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			b.WriteString(part.Text)
		}
	}
	return b.String()
}

// SplitThought takes off the reasoning between such tags that a server without a reasoning
// parser leaves before the answer. Where the chat template opens the tag, only its end is
// there, which counts at the start or the end of a line.
func SplitThought(content, tag string) (thought, answer string) {
	opening, closing := "<"+tag+">", "</"+tag+">"
	if rest, opened := strings.CutPrefix(strings.TrimSpace(content), opening); opened {
		thought, answer, _ = strings.Cut(rest, closing)
		return strings.TrimSpace(thought), strings.TrimSpace(answer)
	}
	thought, answer, closed := strings.Cut(content, closing)
	atEdge := strings.HasSuffix(thought, "\n") || strings.HasPrefix(answer, "\n") || strings.HasPrefix(answer, "\r\n")
	if !closed || !atEdge || strings.Contains(thought, opening) {
		return "", content
	}
	return strings.TrimSpace(thought), strings.TrimSpace(answer)
}
