package provider

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/goldset/goldset/internal/doc"
)

// API is one provider's API, set up for one model with its tools and parameters.
type API interface {
	// Path completes the escaped path of a base URL, which has no slash at its end. It may add a query.
	Path(base string) string
	// Message writes a user's or an assistant's message.
	Message(m Message) doc.JSON
	// Results writes the messages that answer tool calls.
	Results(calls []Call) []doc.JSON
	// Request writes the body of a request.
	Request(system string, messages []doc.JSON) []byte
	// Defaults returns the words, in lower case, by which a refusal names what Config.Minimal would change.
	Defaults() []string
	// Read reads the body of a response. The error may be a *Reported. Beside an error,
	// the step has the usage and cost, if the body reports them.
	Read(body []byte) (Step, error)
	// join puts an event into the response that a stream stands for; see Stream.
	join(s *Stream, name string, event *doc.Node)
}

// prepared is what an API has worked out for all of a model's requests.
type prepared struct {
	config   Config
	settings string // the members that every request has
	defaults []string
}

func (p prepared) Defaults() []string { return p.defaults }

// Config is what stays the same in all of a model's requests.
type Config struct {
	Model  string
	Params doc.JSON // the user's own fields of a request: a mapping, or ""
	Tools  []Tool
	Schema doc.JSON // a JSON Schema to hold the answer to, or ""; a format among Params wins over it

	API     string // ChatAPI, ResponsesAPI or "", for openai
	Stream  bool
	Region  string  // for bedrock
	Vertex  *Vertex // nil for the provider's own service
	Minimal bool    // do without the defaults that older models and other servers refuse
}

// Tool declares a tool to a model, as the header does.
type Tool struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Parameters  doc.JSON `json:"parameters,omitempty"` // a JSON Schema
}

// declaration writes the tool as the APIs take it, which differ in the key of its parameters.
func (t Tool) declaration(parametersKey doc.JSON) doc.JSON {
	return object("name", doc.Quote(t.Name), "description", optional(t.Description), parametersKey, t.Parameters)
}

// Message is a message of a conversation.
type Message struct {
	Role  string // "user" or "assistant"
	Text  string
	Media []Media
}

// Media is an image or a PDF.
type Media struct {
	Name string
	Type string // a MIME type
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
	Served          []Call     // those that the provider made and answered itself
	Messages        []doc.JSON // as they came and must be sent back, signatures and all
	Usage           Usage
	Cost            *float64 // nil unless the server reports one
	Ending          Ending
	Reason          string // the provider's word for the ending
}

// Usage counts tokens.
type Usage struct {
	Input        int `json:"input_tokens"`                 // those of the cache included
	Output       int `json:"output_tokens"`                // reasoning included
	Cached       int `json:"cached_input_tokens,omitzero"` // read from the cache
	CacheWritten int `json:"cache_write_tokens,omitzero"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cached + v.Cached, u.CacheWritten + v.CacheWritten}
}

// Reported is an error that a server sent under the status 200, in a response or a stream.
type Reported struct {
	Body doc.JSON // shaped like that of any other failure
}

func (r *Reported) Error() string { return string(r.Body) }

// Ending says why a model stopped.
type Ending int

// The endings.
const (
	Finished Ending = iota
	CutOff          // by the token limit
	Blocked         // by a refusal or a content filter
	Paused          // it goes on if its message is sent back
	Failed          // for a reason that says nothing about the answer
	Unknown         // in a word that is not the API's; a system may list it as normal
)

// EndingOf reads the word for an ending when it is not known which API's it is.
func EndingOf(reason string) Ending {
	reason = strings.ReplaceAll(strings.ToLower(reason), "-", "_")
	for _, ending := range []Ending{
		openAIEnding(reason), anthropicEnding(reason), geminiEnding(strings.ToUpper(reason)), responsesEnding(reason),
	} {
		if ending != Unknown {
			return ending
		}
	}
	return Unknown
}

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

// tree parses JSON that is known to be valid; "" gives null.
func tree(value doc.JSON) doc.Node {
	n, _ := doc.ParseJSON([]byte(value), 1)
	return n
}

// setDefault gives a parameter a value unless the user has. Their null leaves the parameter out.
func setDefault(params *doc.Node, key string, value doc.JSON) {
	switch own := params.Get(key); {
	case own == nil:
		params.Put([]string{key}, tree(value))
	case own.Kind == doc.Null:
		params.Items = slices.DeleteFunc(params.Items, func(param doc.Node) bool { return param.Key == key })
	}
}

// parameters returns the user's parameters, for the APIs that are asked for a stream among them.
func (c Config) parameters() doc.Node {
	params := tree(c.Params)
	if c.Stream {
		params.Put([]string{"stream"}, tree("true"))
	}
	return params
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

// object writes keys and their values, given in turn, as a JSON object.
func object(pairs ...doc.JSON) doc.JSON { return doc.JSON("{" + members(pairs...) + "}") }

// list writes a JSON list, or "" if there are no items, so that its key is left out.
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

// optional quotes text, but gives "" for empty text, so that its key is left out.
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

// request writes a body from the settings and further keys and values.
func request(settings string, pairs ...doc.JSON) []byte {
	if settings != "" {
		settings += ","
	}
	return []byte("{" + settings + members(pairs...) + "}")
}
