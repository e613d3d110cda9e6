// Package provider writes and reads the wire formats of model APIs. It does no I/O.
package provider

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// API is one provider's API, set up for one model with its tools and parameters.
type API interface {
	// Access says where requests go and how they are signed.
	Access() Access
	// Path completes the path of a base URL, which has no slash at its end.
	Path(base string) string
	// Message writes a user's or an assistant's message.
	Message(role set.Role, text string, media []Media) doc.JSON
	// Results writes the messages that answer tool calls.
	Results(calls []Call) []doc.JSON
	// Request writes the body of a request.
	Request(system string, messages []doc.JSON) []byte
	// Read reads the body of a response.
	Read(body []byte) (Step, error)
}

// Access is the convention of a provider's own SDKs.
type Access struct {
	BaseURL    string
	BaseURLEnv string
	KeyEnvs    []string // the first that is set counts
	KeyHeader  string
	KeyScheme  string
	Headers    map[string]string
}

// New returns the API for a model system's definition. schema, unless it is "", is a JSON Schema
// for the server to hold the answer to. A format among the user's own params wins over it.
func New(spec set.System, schema doc.JSON) API {
	params, _ := doc.ParseJSON([]byte(spec.Params), 1)
	switch spec.Type {
	case set.Anthropic:
		return newAnthropic(spec, params, schema)
	case set.Gemini:
		return newGemini(spec, params, schema)
	}
	return newOpenAI(spec, params, schema)
}

// with returns a mapping with one more member.
func with(mapping doc.Node, key string, value doc.JSON) doc.Node {
	member, _ := doc.ParseJSON([]byte(value), 1)
	member.Key = key
	others := slices.DeleteFunc(slices.Clone(mapping.Items), func(n doc.Node) bool { return n.Key == key })
	return doc.Node{Kind: doc.Mapping, Key: mapping.Key, Items: append(others, member)}
}

// Media is an image or a PDF.
type Media struct {
	Name string
	Type string
	Data []byte
}

// PDF is the one type of Media that is no image.
const PDF = "application/pdf"

func (m Media) base64() string { return base64.StdEncoding.EncodeToString(m.Data) }

// DataURL returns the content as a data: URL.
func (m Media) DataURL() string { return "data:" + m.Type + ";base64," + m.base64() }

// Step is one response of a model.
type Step struct {
	Text, Reasoning string
	Calls           []Call
	Served          []Call   // those that the provider made and answered itself
	Message         doc.JSON // as it must be sent back, signatures and all, for the model to go on
	InputTokens     int
	OutputTokens    int
	Ending          Ending
	Reason          string // the provider's word for the ending
}

// Ending says why a model stopped.
type Ending int

// The endings.
const (
	Finished Ending = iota
	CutOff          // by the token limit
	Blocked         // by a refusal or a content filter
	Paused          // it goes on if its message is sent back
	Failed          // for a reason that says nothing about the answer
)

// Call is a call of a tool and, once served, its result.
type Call struct {
	ID, Name string
	Args     doc.JSON // a mapping, or a string that should hold one
	Result   doc.JSON
	Failed   bool // Result is an error's text
}

func decode(body []byte, v any) error {
	return json.Unmarshal(body, v, doc.Lenient)
}

// members writes keys and their values, given in turn, without braces. A key without a value is left out.
func members(pairs ...doc.JSON) string {
	var b strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "" {
			continue
		}
		if b.Len() > 0 {
			b.WriteByte(',')
		}
		b.WriteString(string(doc.Quote(string(pairs[i]))))
		b.WriteByte(':')
		b.WriteString(string(pairs[i+1]))
	}
	return b.String()
}

func object(pairs ...doc.JSON) doc.JSON { return doc.JSON("{" + members(pairs...) + "}") }

// list is no value if it has no items.
func list(items ...doc.JSON) doc.JSON {
	if len(items) == 0 {
		return ""
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return doc.JSON("[" + strings.Join(texts, ",") + "]")
}

// optional is no value for empty text.
func optional(text string) doc.JSON {
	if text == "" {
		return ""
	}
	return doc.Quote(text)
}

// settings writes what is the same in every request. Tools among the user's
// parameters, which the provider serves itself, join the declared ones.
func settings(params doc.Node, tools []doc.JSON, pairs ...doc.JSON) string {
	for _, param := range params.Items {
		if param.Key != "tools" {
			pairs = append(pairs, doc.JSON(param.Key), param.JSON())
			continue
		}
		for _, tool := range param.Items {
			tools = append(tools, tool.JSON())
		}
	}
	return members(append(pairs, "tools", list(tools...))...)
}

func request(settings string, pairs ...doc.JSON) []byte {
	if settings != "" {
		settings += ","
	}
	return []byte("{" + settings + members(pairs...) + "}")
}
