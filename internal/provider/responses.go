package provider

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// responses is OpenAI's Responses API. Every request holds the whole conversation, so the provider need keep none.
type responses struct {
	prepared
	limit int // max_output_tokens, or 0
}

func newResponses(c Config) API {
	const reasoning = `"reasoning.encrypted_content"`
	var api responses
	params := c.parameters()
	if params.At("store") == nil { // the API takes null, like none, for true
		params.Put([]string{"store"}, tree("false"))
	}
	// Reasoning that the provider does not keep can go back to the model only in this form.
	if params.At("store").AsText() != "true" && !c.Minimal {
		included := []doc.JSON{reasoning}
		for _, item := range params.At("include").AsList() {
			if item.JSON() != reasoning {
				included = append(included, item.JSON())
			}
		}
		params.Put([]string{"include"}, tree(list(included...)))
		api.defaults = []string{"encrypted content", "encrypted_content", `"include"`, "'include'"}
	}
	if c.Schema != "" && params.At("text", "format") == nil {
		format := object("type", `"json_schema"`, "name", `"answer"`, "strict", "true", "schema", c.Schema)
		params.Put([]string{"text", "format"}, tree(format))
	}
	var tools []doc.JSON
	for _, tool := range c.Tools {
		// Left to itself, this API makes a schema strict, and with that every argument required.
		tools = append(tools, object("type", `"function"`, "name", doc.Quote(tool.Name), "strict", "false",
			"description", optional(tool.Description), "parameters", cmp.Or(tool.Parameters, noParameters)))
	}
	api.limit, _ = strconv.Atoi(params.At("max_output_tokens").AsText())
	api.settings = settings(params, tools, "model", doc.Quote(c.Model))
	return api
}

const noParameters = `{"type":"object","properties":{}}`

func (responses) Path(base string) string {
	base = strings.TrimSuffix(cmp.Or(base, "/v1"), "/chat/completions")
	return strings.TrimSuffix(base, "/responses") + "/responses"
}

func (responses) Message(m Message) doc.JSON {
	content := doc.Quote(m.Text)
	if len(m.Media) > 0 {
		parts := []doc.JSON{object("type", `"input_text"`, "text", content)}
		for _, file := range m.Media {
			data := doc.Quote(file.DataURL())
			if file.Type == PDF {
				parts = append(parts, object("type", `"input_file"`, "filename", pdfName(file), "file_data", data))
			} else {
				parts = append(parts, object("type", `"input_image"`, "image_url", data, "detail", `"auto"`))
			}
		}
		content = list(parts...)
	}
	return object("type", `"message"`, "role", doc.Quote(m.Role), "content", content)
}

func (responses) Results(calls []Call) []doc.JSON {
	var items []doc.JSON
	for _, call := range calls {
		id := doc.Quote(call.ID)
		items = append(items, object("type", `"function_call_output"`, "call_id", id, "output", resultText(call)))
	}
	return items
}

func (r responses) Request(system string, messages []doc.JSON) []byte {
	return request(r.settings, "instructions", optional(system), "input", list(messages...))
}

type responsesResponse struct {
	Status     string     `json:"status"`
	Error      doc.JSON   `json:"error"`
	Output     []doc.JSON `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage openAIUsage `json:"usage"`
}

func (r responses) Read(body []byte) (Step, error) {
	var response responsesResponse
	switch err := decode(body, &response); {
	case err == nil && response.Error != "":
		spent := Step{Usage: response.Usage.tokens(), Cost: response.Usage.cost()}
		return spent, &Reported{object("error", response.Error)}
	case err != nil, response.Output == nil && response.Status == "":
		return Step{}, errors.New("this is no response of the Responses API")
	}
	step := Step{Messages: response.Output, Usage: response.Usage.tokens(), Cost: response.Usage.cost()}
	step.Reason = cmp.Or(response.Incomplete.Reason, response.Status)
	step.Ending = responsesEnding(step.Reason)
	// llama.cpp calls a response completed when it has cut it off.
	if step.Ending == Finished && r.limit > 0 && step.Usage.Output == r.limit {
		step.Ending, step.Reason = CutOff, "max_output_tokens"
	}
	for _, item := range response.Output {
		step.readItem(new(tree(item)))
	}
	thought, text := SplitThought(step.Text, "think")
	step.Text, step.Reasoning = text, cmp.Or(step.Reasoning, thought)
	if slices.ContainsFunc(step.Calls, func(call Call) bool { return call.Name == "" }) {
		step.Ending, step.Reason = Failed, "a tool call that cannot be read"
	}
	return step, nil
}

func responsesEnding(reason string) Ending {
	switch reason {
	case "", "completed":
		return Finished
	case "max_output_tokens":
		return CutOff
	case "content_filter":
		return Blocked
	case "failed", "cancelled", "in_progress", "queued", "incomplete":
		return Failed
	}
	return Unknown
}

// readItem reads an item of a response's output.
func (s *Step) readItem(item *doc.Node) {
	kind := item.At("type").AsText()
	call := Call{ID: item.At("call_id").AsText(), Name: item.At("name").AsText()}
	if args := item.Either("arguments", "action", "input"); args != nil {
		call.Args = args.JSON()
	}
	switch {
	case kind == "message":
		for _, content := range item.At("content").AsList() {
			s.Text += content.Either("text", "refusal").AsText()
			if content.At("type").AsText() == "refusal" {
				s.Ending, s.Reason = Blocked, "refusal"
			}
		}
	case kind == "reasoning":
		for _, content := range slices.Concat(item.At("summary").AsList(), item.At("content").AsList()) {
			s.Reasoning = strings.TrimPrefix(s.Reasoning+"\n\n"+content.At("text").AsText(), "\n\n")
		}
	case kind == "function_call":
		s.Calls = append(s.Calls, call)
	case strings.HasSuffix(kind, "_call_output"): // the provider has answered a call itself
		if i := slices.IndexFunc(s.Calls, func(made Call) bool { return made.ID == call.ID }); i >= 0 {
			s.Served = append(s.Served, s.Calls[i])
			s.Calls = slices.Delete(s.Calls, i, i+1)
		}
	case strings.HasSuffix(kind, "_call"):
		call.Name = cmp.Or(call.Name, strings.TrimSuffix(kind, "_call"))
		if call.ID == "" {
			s.Served = append(s.Served, call)
		} else {
			s.Calls = append(s.Calls, call)
		}
	case kind == "mcp_approval_request":
		s.Ending, s.Reason = Failed, "it waits for a person's approval"
	}
}

// join needs no deltas, since the API repeats each item when that is done.
func (responses) join(s *Stream, name string, event *doc.Node) {
	switch name = cmp.Or(event.At("type").AsText(), name); name {
	case "response.output_item.done":
		s.whole.member("output").newItem().set(event.At("item"))
	case "response.completed", "response.incomplete", "response.failed":
		s.whole.member("status").set(&doc.Node{Kind: doc.Text, Text: strings.TrimPrefix(name, "response.")})
		for _, member := range event.At("response").Members() {
			if member.Key != "output" || len(member.Items) > 0 { // some servers leave the items out here
				s.whole.member(member.Key).set(&member)
			}
		}
		s.end()
	default:
		if strings.HasSuffix(name, ".delta") {
			s.Begun = true
			s.ignored = name
		}
	}
}
