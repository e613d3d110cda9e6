package provider

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// gemini is the generateContent API.
type gemini struct{ model, settings string }

func newGemini(spec set.System, params doc.Node, schema doc.JSON) gemini {
	var declarations, tools []doc.JSON
	for _, tool := range spec.Tools {
		declarations = append(declarations, object("name", doc.Quote(tool.Name), "description", optional(tool.Description), "parametersJsonSchema", tool.Parameters))
	}
	if len(declarations) > 0 {
		tools = append(tools, object("functionDeclarations", list(declarations...)))
	}
	return gemini{spec.Model, settings(nestGeneration(params, schema), tools)}
}

// nestGeneration moves all but the request's own fields into generationConfig, as Google's SDKs do.
func nestGeneration(params doc.Node, schema doc.JSON) doc.Node {
	top, generation := doc.Node{Kind: doc.Mapping}, doc.Node{Kind: doc.Mapping, Key: "generationConfig"}
	for _, param := range params.Items {
		switch geminiName(param) {
		case "generationconfig":
			generation.Items = append(generation.Items, param.Items...)
		case "safetysettings", "tools", "toolconfig", "labels", "cachedcontent", "servicetier", "store", "cachecontrol":
			top.Items = append(top.Items, param)
		default:
			generation.Items = append(generation.Items, param)
		}
	}
	if schema != "" && !slices.ContainsFunc(generation.Items, setsGeminiFormat) {
		generation = with(with(generation, "responseMimeType", `"application/json"`), "responseJsonSchema", schema)
	}
	if len(generation.Items) > 0 {
		top.Items = append(top.Items, generation)
	}
	return top
}

// geminiName is the same for both spellings that the API takes.
func geminiName(param doc.Node) string {
	return strings.ToLower(strings.ReplaceAll(param.Key, "_", ""))
}

func setsGeminiFormat(param doc.Node) bool {
	formats := []string{"responsemimetype", "responseschema", "responsejsonschema", "responseformat"}
	return slices.Contains(formats, geminiName(param))
}

func (gemini) Access() Access {
	return Access{
		BaseURL: "https://generativelanguage.googleapis.com", BaseURLEnv: "GOOGLE_GEMINI_BASE_URL",
		KeyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, KeyHeader: "X-Goog-Api-Key",
	}
}

func (g gemini) Path(base string) string {
	if !strings.Contains(base, "/v1") {
		base += "/v1beta"
	}
	model := g.model
	if !strings.Contains(model, "/") {
		model = "models/" + model
	}
	return strings.TrimSuffix(base, "/models") + "/" + model + ":generateContent"
}

func (gemini) Message(role set.Role, text string, media []Media) doc.JSON {
	var parts []doc.JSON
	for _, m := range media {
		parts = append(parts, object("inlineData", object("mimeType", doc.Quote(m.Type), "data", doc.Quote(m.base64()))))
	}
	if text != "" || len(parts) == 0 {
		parts = append(parts, object("text", doc.Quote(text)))
	}
	if role == set.RoleAssistant {
		role = "model"
	}
	return object("role", doc.Quote(string(role)), "parts", list(parts...))
}

func (gemini) Results(calls []Call) []doc.JSON {
	var parts []doc.JSON
	for _, call := range calls {
		response := object("output", call.Result)
		if call.Failed {
			response = object("error", call.Result)
		}
		parts = append(parts, object("functionResponse", object("id", optional(call.ID), "name", doc.Quote(call.Name), "response", response)))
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
	step := Step{InputTokens: usage.Prompt + usage.ToolPrompt, OutputTokens: usage.Candidates + usage.Thoughts}
	if len(response.Candidates) == 0 {
		step.Ending, step.Reason = Blocked, response.PromptFeedback.BlockReason
		return step, nil
	}
	candidate := response.Candidates[0]
	var parts []geminiPart
	if decode([]byte(cmp.Or(candidate.Content.Parts, "[]")), &parts) != nil {
		return Step{}, errors.New("the candidate's parts cannot be read")
	}
	step.Message = object("role", `"model"`, "parts", candidate.Content.Parts)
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
	}
	return Failed
}
