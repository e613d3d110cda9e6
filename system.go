package goldset

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/system"
)

// System is something that answers cases.
type System struct {
	name, version string
	answer        system.System // nil for a system that the header or the name defines
}

// Named returns a system as the command line names it: one of the header's,
// NAME@GITREF, or an inline one such as "openai:MODEL".
func Named(name string) System { return System{name: name} }

// Func returns a function as a system. Its runs are stored under NAME@VERSION.
// Change the version whenever its behaviour changes: nothing else tells results of
// one version from those of another. An error or a panic makes that trial an error.
func Func(name, version string, answer func(context.Context, Request) (Reply, error)) System {
	return System{name, version, system.Func(func(ctx context.Context, r system.Request) (system.Reply, error) {
		reply, err := answer(ctx, newRequest(r))
		if err != nil {
			return system.Reply{}, err
		}
		value, err := doc.Marshal(reply)
		if err != nil {
			return system.Reply{}, fmt.Errorf("the reply cannot be written as JSON: %w", err)
		}
		return system.ParseReply(value)
	})}
}

func (s System) label() string {
	if s.version == "" {
		return s.name
	}
	return s.name + "@" + s.version
}

func (s System) instance(concurrency int) *system.Instance {
	instance := system.Wrap(s.name, s.version, s.answer, concurrency)
	instance.Name = s.label()
	return instance
}

// Request is all that a system sees of a case. A case with further turns gives one
// request for each.
type Request struct {
	Input    string            // a mapping of named values arrives as its JSON
	Messages []Message         // the conversation so far, ending with the input
	Files    map[string]string // absolute paths, by name
	State    json.RawMessage   // nil if the case has none
}

// Message is one message of a conversation.
type Message struct {
	Role    string // "user", "assistant" or "system"
	Content string
}

func newRequest(r system.Request) Request {
	request := Request{Input: r.Input.Text(), Files: map[string]string{}}
	for _, message := range r.Messages {
		request.Messages = append(request.Messages, Message{string(message.Role), message.Content})
	}
	for _, file := range r.Files {
		request.Files[file.Name] = file.Value
	}
	if r.State != "" {
		request.State = json.RawMessage(r.State)
	}
	return request
}

// Reply is a system's answer. Only Output is needed.
type Reply struct {
	Output    string     `json:"output"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Context   []Passage  `json:"context,omitempty"`
	State     any        `json:"state,omitempty"` // the final state, as anything that marshals to JSON
	Usage     Usage      `json:"usage,omitzero"`
	Cost      *float64   `json:"cost,omitempty"`
}

// ToolCall is a call that the system made. Args and Result are anything that marshals to JSON.
type ToolCall struct {
	Name   string `json:"name"`
	Args   any    `json:"args,omitempty"`
	Result any    `json:"result,omitempty"`
}

// Passage is a piece of text that the system retrieved.
type Passage struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}
