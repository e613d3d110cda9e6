package set

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/goldset/goldset/internal/doc"
)

// SystemType names an adapter.
type SystemType string

// The types of system.
const (
	Replay    SystemType = "replay"
	Command   SystemType = "command"
	Worker    SystemType = "worker"
	HTTP      SystemType = "http"
	OpenAI    SystemType = "openai"
	Anthropic SystemType = "anthropic"
	Gemini    SystemType = "gemini"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *SystemType) UnmarshalText(text []byte) error {
	return oneOf(t, text, Replay, Command, Worker, HTTP, OpenAI, Anthropic, Gemini)
}

// IsModel reports whether the type is a provider's model API.
func (t SystemType) IsModel() bool { return t == OpenAI || t == Anthropic || t == Gemini }

// Keys returns the key that a definition of this type needs, and all that it may have.
func (t SystemType) Keys() (required string, allowed []string) {
	own := "model base_url api_key_env api_key_command headers query system system_file prompt prompt_file params tools tool_worker max_steps env setup"
	switch t {
	case Replay:
		own = "file"
	case Command, Worker:
		own = "command env setup"
	case HTTP:
		own = "url headers query body output api_key_env api_key_command"
	}
	allowed = strings.Fields(own + " type price timeout concurrency retries rpm version")
	return allowed[0], allowed
}

// System is the header's definition of a system, with ${ENV} not yet expanded.
type System struct {
	Type SystemType `json:"type"`

	File string `json:"file,omitempty"`

	Command Argv            `json:"command,omitempty"`
	Env     doc.Map[string] `json:"env,omitempty"`
	Setup   Argv            `json:"setup,omitempty"`

	URL     string          `json:"url,omitempty"`
	Headers doc.Map[string] `json:"headers,omitempty"`
	Query   doc.Map[string] `json:"query,omitempty"`
	Body    doc.JSON        `json:"body,omitempty"`
	Output  string          `json:"output,omitempty"`

	Model         string     `json:"model,omitempty"`
	BaseURL       string     `json:"base_url,omitempty"`
	APIKeyEnv     string     `json:"api_key_env,omitempty"`
	APIKeyCommand Argv       `json:"api_key_command,omitempty"`
	System        string     `json:"system,omitempty"`
	SystemFile    string     `json:"system_file,omitempty"`
	Prompt        string     `json:"prompt,omitempty"`
	PromptFile    string     `json:"prompt_file,omitempty"`
	Params        doc.JSON   `json:"params,omitempty"`
	Tools         []ToolSpec `json:"tools,omitempty"`
	ToolWorker    Argv       `json:"tool_worker,omitempty"`
	MaxSteps      int        `json:"max_steps,omitempty"`
	Price         *Price     `json:"price,omitempty"`

	Timeout     Duration `json:"timeout,omitempty"`
	Concurrency int      `json:"concurrency,omitempty"`
	Retries     *int     `json:"retries,omitempty"`
	RPM         float64  `json:"rpm,omitempty"`
	Version     string   `json:"version,omitempty"`
}

// RunsPrograms reports whether the user's own code has a part in the answers.
func (s System) RunsPrograms() bool { return len(s.Command)+len(s.ToolWorker) > 0 }

// ToolSpec declares a tool to a model.
type ToolSpec struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Parameters  doc.JSON `json:"parameters,omitempty"` // a JSON Schema
}

// Price is the cost of a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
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
