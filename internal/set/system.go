package set

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/provider"
)

// SystemType is the value of type in a definition. Package system says what each takes and does.
type SystemType string

// The types of system that code refers to by name. A provider needs no constant.
const (
	Replay    SystemType = "replay"
	Command   SystemType = "command"
	Worker    SystemType = "worker"
	Python    SystemType = "python"
	Node      SystemType = "node"
	HTTP      SystemType = "http"
	OpenAI    SystemType = "openai"
	Anthropic SystemType = "anthropic"
	Gemini    SystemType = "gemini"
)

// SystemTypes returns every type of system.
func SystemTypes() []SystemType {
	types := []SystemType{Replay, Command, Worker, Python, Node, HTTP}
	for _, p := range provider.All() {
		types = append(types, SystemType(p.Name))
	}
	return types
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *SystemType) UnmarshalText(text []byte) error { return oneOf(t, text, SystemTypes()...) }

// System is the header's definition of a system, with ${ENV} not yet expanded.
// Fingerprints are digests of its JSON, so fields keep their order, and a new one is omitted when empty.
type System struct {
	Type SystemType `json:"type"`

	File string `json:"file,omitempty"`

	Command Argv            `json:"command,omitempty"`
	Env     doc.Map[string] `json:"env,omitempty"`
	Setup   Argv            `json:"setup,omitempty"`

	Function string `json:"function,omitempty"`
	Python   Argv   `json:"python,omitempty"` // the interpreter
	Node     Argv   `json:"node,omitempty"`

	URL     string          `json:"url,omitempty"`
	Headers doc.Map[string] `json:"headers,omitempty"`
	Query   doc.Map[string] `json:"query,omitempty"`
	Body    doc.JSON        `json:"body,omitempty"`
	Output  string          `json:"output,omitempty"`

	Model         string          `json:"model,omitempty"`
	BaseURL       string          `json:"base_url,omitempty"`
	APIKeyEnv     string          `json:"api_key_env,omitempty"`
	APIKeyCommand Argv            `json:"api_key_command,omitempty"`
	System        string          `json:"system,omitempty"`
	SystemFile    string          `json:"system_file,omitempty"`
	Prompt        string          `json:"prompt,omitempty"`
	PromptFile    string          `json:"prompt_file,omitempty"`
	Params        doc.JSON        `json:"params,omitempty"`
	Tools         []provider.Tool `json:"tools,omitempty"`
	ToolWorker    Argv            `json:"tool_worker,omitempty"`
	MCP           []MCPServer     `json:"mcp,omitempty"`
	MaxSteps      int             `json:"max_steps,omitempty"`
	Price         *Price          `json:"price,omitempty"`

	Fixture *Fixture `json:"fixture,omitzero"`

	Timeout     Duration `json:"timeout,omitempty"`
	Concurrency int      `json:"concurrency,omitempty"`
	Retries     *int     `json:"retries,omitempty"`
	RPM         float64  `json:"rpm,omitempty"`
	Version     string   `json:"version,omitempty"`

	API           string           `json:"api,omitempty"`
	Region        string           `json:"region,omitempty"`
	Vertex        *provider.Vertex `json:"vertex,omitempty"`
	Stream        bool             `json:"stream,omitzero"`
	StreamEnd     string           `json:"stream_end,omitempty"`
	StreamText    string           `json:"stream_text,omitempty"`
	NormalEndings []string         `json:"normal_endings,omitempty"`
}

// RunsPrograms reports whether the user's own code has a part in the answers.
func (s System) RunsPrograms() bool {
	return len(s.Command)+len(s.Function)+len(s.ToolWorker)+len(s.AgentPrograms()) > 0
}

// Price is the cost of a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`

	CachedInput *float64 `json:"cached_input,omitempty"` // read from the provider's cache; nil for Input
	CacheWrite  *float64 `json:"cache_write,omitempty"`  // written to it; nil for Input
}

// Valid reports whether no part of the price is below zero.
func (p Price) Valid() bool {
	return min(p.Input, p.Output, *cmp.Or(p.CachedInput, &p.Input), *cmp.Or(p.CacheWrite, &p.Input)) >= 0
}

// Argv is a program and its arguments. No shell ever reads it.
type Argv []string

// DecodeNode accepts one line too, split into words as a shell would.
func (a *Argv) DecodeNode(d *doc.Decoder, n *doc.Node) {
	if !n.Scalar() {
		d.Decode(n, (*[]string)(a))
		return
	}
	words, err := shellquote.Split(n.Text)
	if err != nil {
		d.Fail(n, "%s: %v; write it as a list, such as [python3, bot.py]", n.Key, err)
	}
	*a = words
}

// Duration is written as 90s or 2m, or as a number of seconds.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	spelt := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if _, err := strconv.ParseFloat(spelt, 64); err == nil {
		spelt += "s"
	}
	value, err := time.ParseDuration(spelt)
	if err != nil || value <= 0 {
		return errors.New("write a time above zero, such as 500ms, 30s or 2m")
	}
	*d = Duration(value)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }
