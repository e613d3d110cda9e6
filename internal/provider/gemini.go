package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

// gemini is the generateContent API, at Google AI or on Vertex.
type gemini struct{ prepared }

func newGemini(c Config) API {
	var declarations, tools []doc.JSON
	for _, tool := range c.Tools {
		declarations = append(declarations, tool.declaration("parametersJsonSchema"))
	}
	if len(declarations) > 0 {
		tools = append(tools, object("functionDeclarations", list(declarations...)))
	}
	return gemini{prepared{config: c, settings: settings(nestGeneration(tree(c.Params), c.Schema), tools)}}
}

// nestGeneration moves all but the request's own fields into generationConfig, as Google's SDKs do.
func nestGeneration(params doc.Node, schema doc.JSON) doc.Node {
	top := doc.Node{Kind: doc.Mapping}
	generation := doc.Node{Kind: doc.Mapping, Key: "generationConfig"}
	for _, param := range params.Items {
		switch plainName(param) {
		case "generationconfig":
			generation.Items = append(generation.Items, param.Items...)
		case "safetysettings", "tools", "toolconfig", "labels", "cachedcontent", "servicetier", "store", "cachecontrol",
			"modelarmorconfig":
			top.Items = append(top.Items, param)
		default:
			generation.Items = append(generation.Items, param)
		}
	}
	if schema != "" && !slices.ContainsFunc(generation.Items, setsGeminiFormat) {
		generation.Put(nil, tree(object("responseMimeType", `"application/json"`, "responseJsonSchema", schema)))
	}
	if len(generation.Items) > 0 {
		top.Items = append(top.Items, generation)
	}
	return top
}

// plainName is the same for both spellings of a parameter, such as top_p and topP.
func plainName(param doc.Node) string {
	return strings.ToLower(strings.ReplaceAll(param.Key, "_", ""))
}

func setsGeminiFormat(param doc.Node) bool {
	formats := []string{"responsemimetype", "responseschema", "responsejsonschema", "responseformat"}
	return slices.Contains(formats, plainName(param))
}

func (g gemini) Path(base string) string {
	c := g.config
	version, model := "/v1beta", "/"+escapePath(c.Model)
	if c.Vertex != nil {
		version, model = "/v1beta1", c.Vertex.modelPath("google", c.Model)
	} else if !strings.Contains(c.Model, "/") {
		model = "/models" + model
	}
	if !strings.Contains(base, "/v1") {
		base += version
	}
	path := strings.TrimSuffix(base, "/models") + model
	if c.Stream {
		return path + ":streamGenerateContent?alt=sse"
	}
	return path + ":generateContent"
}

func (gemini) Message(m Message) doc.JSON {
	var parts []doc.JSON
	for _, file := range m.Media {
		data := object("mimeType", doc.Quote(file.Type), "data", doc.Quote(file.base64()))
		parts = append(parts, object("inlineData", data))
	}
	if m.Text != "" || len(parts) == 0 {
		parts = append(parts, object("text", doc.Quote(m.Text)))
	}
	if m.Role == "assistant" {
		m.Role = "model"
	}
	return object("role", doc.Quote(m.Role), "parts", list(parts...))
}

func (gemini) Results(calls []Call) []doc.JSON {
	var parts []doc.JSON
	for _, call := range calls {
		response := object("output", call.Result)
		if call.Failed {
			response = object("error", call.Result)
		}
		result := object("id", optional(call.ID), "name", doc.Quote(call.Name), "response", response)
		parts = append(parts, object("functionResponse", result))
	}
	return []doc.JSON{object("role", `"user"`, "parts", list(parts...))}
}

func (g gemini) Request(system string, messages []doc.JSON) []byte {
	var instruction doc.JSON
	if system != "" {
		instruction = object("parts", list(object("text", doc.Quote(system))))
	}
	return request(g.settings, "systemInstruction", instruction, "contents", list(messages...))
}

type geminiResponse struct {
	Candidates []struct {
		Content struct {
			Parts doc.JSON `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		Cached     int `json:"cachedContentTokenCount"`
		ToolPrompt int `json:"toolUsePromptTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

type geminiPart struct {
	Text         string `json:"text"`
	Thought      bool   `json:"thought"`
	FunctionCall *struct {
		ID   string   `json:"id"`
		Name string   `json:"name"`
		Args doc.JSON `json:"args"`
	} `json:"functionCall"`
}

func (gemini) Read(body []byte) (Step, error) {
	var response geminiResponse
	if decode(body, &response) != nil || len(response.Candidates) == 0 && response.PromptFeedback.BlockReason == "" {
		return Step{}, errors.New("there is no candidate")
	}
	usage := response.Usage
	step := Step{Usage: Usage{
		Input: usage.Prompt + usage.ToolPrompt, Output: usage.Candidates + usage.Thoughts, Cached: usage.Cached,
	}}
	if len(response.Candidates) == 0 {
		step.Ending, step.Reason = Blocked, response.PromptFeedback.BlockReason
		return step, nil
	}
	candidate := response.Candidates[0]
	var parts []geminiPart
	if decode([]byte(cmp.Or(candidate.Content.Parts, "[]")), &parts) != nil {
		return Step{}, errors.New("the candidate's parts cannot be read")
	}
	step.Messages = []doc.JSON{object("role", `"model"`, "parts", candidate.Content.Parts)}
	step.Ending, step.Reason = geminiEnding(candidate.FinishReason), candidate.FinishReason
	for _, part := range parts {
		switch call := part.FunctionCall; {
		case call != nil:
			step.Calls = append(step.Calls, Call{ID: call.ID, Name: call.Name, Args: call.Args})
		case part.Thought:
			step.Reasoning += part.Text
		default:
			step.Text += part.Text
		}
	}
	return step, nil
}

func geminiEnding(reason string) Ending {
	switch strings.TrimPrefix(reason, "IMAGE_") {
	case "", "STOP":
		return Finished
	case "MAX_TOKENS", "CONTINUATION":
		return CutOff
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION":
		return Blocked
	case "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS",
		"MISSING_THOUGHT_SIGNATURE":
		return Failed
	}
	return Unknown
}

func (gemini) join(s *Stream, _ string, event *doc.Node) {
	s.whole.member("usageMetadata").add(event.At("usageMetadata"))
	if event.At("promptFeedback", "blockReason") != nil {
		s.whole.member("promptFeedback").add(event.At("promptFeedback"))
		s.complete = true
	}
	for _, candidate := range event.At("candidates").AsList() {
		if index := candidate.At("index").AsText(); index != "" && index != "0" {
			continue
		}
		whole := s.whole.member("candidates").item("0")
		for _, piece := range candidate.At("content", "parts").AsList() {
			joinGeminiPart(whole.member("content").member("parts"), &piece)
		}
		if reason := candidate.Either("finishReason"); reason != nil {
			whole.member("finishReason").add(reason)
			s.complete = true
		}
	}
}

// joinGeminiPart continues a text with more of its kind. A part with a signature stays on
// its own, since the signature is of that part.
func joinGeminiPart(parts *part, piece *doc.Node) {
	thought := piece.At("thought").AsText() == "true"
	plainText := !slices.ContainsFunc(piece.Items, func(n doc.Node) bool { return n.Key != "text" && n.Key != "thought" })
	kind := "text"
	if thought {
		kind = "thought"
	}
	switch last := parts.last(); {
	case !plainText:
		parts.newItem().set(piece)
		parts.stream.Begun = true
	case piece.Either("text") == nil: // the API refuses an empty part
	case last != nil && last == parts.byKey[kind]:
		last.add(piece)
	default:
		parts.newItemAs(kind).add(piece)
	}
}
