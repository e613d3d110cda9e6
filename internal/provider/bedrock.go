package provider

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// bedrock is Amazon Bedrock's Converse API.
type bedrock struct{ prepared }

func newBedrock(c Config) API {
	params := nestInference(tree(c.Params))
	if c.Schema != "" && params.At("outputConfig", "textFormat") == nil {
		schema := object("jsonSchema", object("name", `"answer"`, "schema", doc.Quote(string(c.Schema))))
		params.Put([]string{"outputConfig", "textFormat"}, tree(object("type", `"json_schema"`, "structure", schema)))
	}
	var tools []doc.JSON
	for _, tool := range c.Tools {
		tool.Parameters = object("json", cmp.Or(tool.Parameters, noParameters))
		tools = append(tools, object("toolSpec", tool.declaration("inputSchema")))
	}
	for _, tool := range params.At("toolConfig", "tools").AsList() {
		tools = append(tools, tool.JSON())
	}
	if len(tools) > 0 {
		params.Put([]string{"toolConfig", "tools"}, tree(list(tools...)))
	}
	return bedrock{prepared{config: c, settings: settings(params, nil)}}
}

// nestInference puts each parameter where the API reads it, since it passes over one in the wrong place.
func nestInference(params doc.Node) doc.Node {
	inference := map[string]string{
		"maxtokens": "maxTokens", "temperature": "temperature", "topp": "topP", "stopsequences": "stopSequences",
	}
	var nested doc.Node
	for _, param := range params.Items {
		path := []string{"additionalModelRequestFields", param.Key}
		switch param.Key {
		case "inferenceConfig", "toolConfig", "guardrailConfig", "outputConfig", "performanceConfig", "serviceTier",
			"additionalModelRequestFields", "additionalModelResponseFieldPaths", "requestMetadata", "promptVariables",
			"projectIdentifier":
			path = path[1:]
		case "tools", "toolChoice":
			path[0] = "toolConfig"
		}
		if name, ok := inference[plainName(param)]; ok {
			path = []string{"inferenceConfig", name}
		}
		nested.Put(path, param)
	}
	return nested
}

// Path escapes the colons and slashes of a model's id or ARN, as AWS's SDKs do.
func (b bedrock) Path(base string) string {
	path := base + "/model/" + strings.ReplaceAll(url.PathEscape(b.config.Model), ":", "%3A") + "/converse"
	if b.config.Stream {
		return path + "-stream"
	}
	return path
}

func (bedrock) Message(m Message) doc.JSON {
	var blocks []doc.JSON
	for i, file := range m.Media {
		source := object("bytes", doc.Quote(file.base64()))
		_, format, _ := strings.Cut(file.Type, "/")
		if file.Type == PDF {
			// The API takes few characters in a name, and no name twice.
			name := doc.Quote("document " + strconv.Itoa(i+1))
			blocks = append(blocks, object("document", object("format", `"pdf"`, "name", name, "source", source)))
		} else {
			blocks = append(blocks, object("image", object("format", doc.Quote(format), "source", source)))
		}
	}
	if m.Text != "" || len(blocks) == 0 {
		blocks = append(blocks, object("text", doc.Quote(m.Text)))
	}
	return object("role", doc.Quote(m.Role), "content", list(blocks...))
}

// Results marks a failure in the text, since only some models take the API's status.
func (bedrock) Results(calls []Call) []doc.JSON {
	var blocks []doc.JSON
	for _, call := range calls {
		text := resultText(call)
		if text == `""` { // the API refuses a blank text
			text = doc.Quote(`""`)
		}
		result := object("toolUseId", doc.Quote(call.ID), "content", list(object("text", text)))
		blocks = append(blocks, object("toolResult", result))
	}
	return []doc.JSON{object("role", `"user"`, "content", list(blocks...))}
}

func (b bedrock) Request(system string, messages []doc.JSON) []byte {
	var instruction doc.JSON
	if system != "" {
		instruction = list(object("text", doc.Quote(system)))
	}
	return request(b.settings, "system", instruction, "messages", list(alternating(messages)...))
}

// alternating joins the messages that follow one of the same role, which many of Bedrock's models refuse.
func alternating(messages []doc.JSON) []doc.JSON {
	var joined []doc.JSON
	previous := ""
	for _, message := range messages {
		head, blocks, _ := strings.Cut(string(message), "[") // head is {"role":ROLE,"content":
		if head == previous {
			last := &joined[len(joined)-1]
			*last = doc.JSON(strings.TrimSuffix(string(*last), "]}") + "," + blocks)
		} else {
			joined = append(joined, message)
		}
		previous = head
	}
	return joined
}

type bedrockResponse struct {
	Output *struct {
		Message struct {
			Content doc.JSON `json:"content"`
		} `json:"message"`
	} `json:"output"`
	StopReason string `json:"stopReason"`
	Usage      struct {
		Input        int `json:"inputTokens"` // less those of the cache
		Output       int `json:"outputTokens"`
		CacheRead    int `json:"cacheReadInputTokens"`
		CacheWritten int `json:"cacheWriteInputTokens"`
	} `json:"usage"`
}

func (bedrock) Read(body []byte) (Step, error) {
	var response bedrockResponse
	if decode(body, &response) != nil || response.Output == nil {
		return Step{}, errors.New("this is no response of the Converse API")
	}
	usage, content := response.Usage, cmp.Or(response.Output.Message.Content, "[]")
	step := Step{
		Messages: []doc.JSON{object("role", `"assistant"`, "content", content)},
		Usage:    usageBesideCache(usage.Input, usage.Output, usage.CacheRead, usage.CacheWritten),
		Ending:   bedrockEnding(response.StopReason), Reason: response.StopReason,
	}
	blocks := tree(content)
	if blocks.Kind != doc.List {
		return Step{}, errors.New("the message's content cannot be read")
	}
	for _, block := range blocks.Items {
		step.Text += block.At("text").AsText()
		for _, cited := range block.At("citationsContent", "content").AsList() {
			step.Text += cited.At("text").AsText()
		}
		step.Reasoning += block.At("reasoningContent", "reasoningText", "text").AsText()
		use := block.At("toolUse")
		call := Call{ID: use.At("toolUseId").AsText(), Name: use.At("name").AsText(), Args: "{}"}
		if input := use.At("input"); input != nil {
			call.Args = input.JSON()
		}
		if use.At("type").AsText() == "server_tool_use" {
			step.Served = append(step.Served, call)
		} else if use != nil {
			step.Calls = append(step.Calls, call)
		}
	}
	return step, nil
}

func bedrockEnding(reason string) Ending {
	switch reason {
	case "guardrail_intervened", "content_filtered":
		return Blocked
	case "malformed_model_output", "malformed_tool_use":
		return Failed
	}
	return anthropicEnding(reason)
}

func (bedrock) join(s *Stream, name string, event *doc.Node) {
	message := s.whole.member("output").member("message")
	block := func() *part { return message.member("content").item(event.At("contentBlockIndex").AsText()) }
	switch name {
	case "contentBlockStart":
		if event.At("start", "toolUse") != nil {
			block().add(event.At("start"))
			block().member("toolUse").member("input").addEncoded(&doc.Node{Kind: doc.Text})
		}
	case "contentBlockDelta":
		delta := event.At("delta")
		switch {
		case delta.Either("text") != nil: // an empty block could not be sent back
			block().member("text").add(delta.At("text"))
		case delta.At("toolUse", "input") != nil:
			block().member("toolUse").member("input").addEncoded(delta.At("toolUse", "input"))
		case delta.At("reasoningContent", "redactedContent") != nil:
			block().add(delta)
		case delta.At("reasoningContent") != nil:
			block().member("reasoningContent").member("reasoningText").add(delta.At("reasoningContent"))
		}
	case "messageStop":
		message.member("role").add(&doc.Node{Kind: doc.Text, Text: "assistant"})
		s.whole.member("stopReason").add(event.At("stopReason"))
		s.complete = true
	case "metadata":
		s.whole.member("usage").add(event.At("usage"))
	}
}
