// Package system calls the systems under test, and judges: one adapter for each
// type, behind one small interface.
package system

import (
	"context"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// System answers requests. It is safe for concurrent use.
//
// An error makes that one trial an error, unless it is a *Fatal or the context
// has ended. The reply beside an error holds what was said and spent until then.
type System interface {
	Answer(ctx context.Context, request Request) (Reply, error)
}

// Func is a function as a System.
type Func func(ctx context.Context, request Request) (Reply, error)

// Answer implements System.
func (f Func) Answer(ctx context.Context, request Request) (Reply, error) { return f(ctx, request) }

// Request is all that a system sees of a case.
type Request struct {
	Input    doc.JSON        `json:"input"`
	Files    doc.Map[string] `json:"files"`    // absolute paths
	Messages []set.Message   `json:"messages"` // the history, then the input as the user's message
	State    doc.JSON        `json:"state"`

	// For the adapters, which do not pass these on.
	Turns       []string          `json:"-"`
	ToolResults doc.Map[doc.JSON] `json:"-"`
	CaseID      string            `json:"-"`
	Repeat      int               `json:"-"` // from 0
	Schema      doc.JSON          `json:"-"` // a JSON Schema to hold a model's answer to, where its server can

	session string // the same for all turns of a trial
}

// NewRequest returns the request for one trial of a case.
func NewRequest(s *set.Set, c *set.Case, repeat int) Request {
	request := InputRequest(c.Input)
	request.Messages = append(c.History[:len(c.History):len(c.History)], request.Messages...)
	request.State, request.Turns, request.ToolResults = c.State, c.Turns, c.ToolResults
	request.CaseID, request.Repeat = c.ID, repeat
	for _, file := range c.Files {
		request.Files = append(request.Files, doc.Entry[string]{Name: file.Name, Value: s.FilePath(file.Value)})
	}
	return request
}

// InputRequest returns a request that is only an input.
func InputRequest(input doc.JSON) Request {
	return Request{Input: input, Messages: []set.Message{{Role: set.RoleUser, Content: input.Text()}}}
}

// Reply is a system's answer.
type Reply struct {
	Output    string     `json:"output"` // an output that is not text is its JSON
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Context   []Passage  `json:"context,omitempty"`
	State     doc.JSON   `json:"state,omitempty"` // "" if the system returned none
	Usage     Usage      `json:"usage,omitzero"`
	Cost      *float64   `json:"cost,omitempty"`       // nil if unknown
	LatencyMS float64    `json:"latency_ms,omitempty"` // without waits for retries or the rate limit
	Truncated bool       `json:"truncated,omitempty"`  // cut off by the token limit
	Blocked   string     `json:"blocked,omitempty"`    // the provider's word for a refusal or a content filter's block

	EarlierOutputs []string `json:"earlier_outputs,omitempty"` // the answers to the turns before that of Output
	Interim        []string `json:"interim_outputs,omitempty"` // what a model said beside tool calls, before an answer

	Unseen  []Part `json:"unseen,omitempty"`       // empty here because they could not be reported or read
	Unasked int    `json:"unasked_turns,omitzero"` // the last turns, left out because a tool call ended the trial
	Fault   string `json:"fault,omitempty"`        // the error that broke the conversation off after this much
	Crashes int    `json:"crashes,omitzero"`       // faults of the system's own that were retried away, over all turns

	HeldSecret bool `json:"held_secret,omitzero"` // something in it was redacted
	// AsSaid is what the grader found before that, by the digest of each condition.
	AsSaid map[set.Digest]string `json:"as_said,omitempty"`
	said   *Reply                // with its secrets; never stored or sent
}

// Part names a part of a reply, as the reply format does.
type Part string

// The parts that conditions read.
const (
	PartOutput    Part = "output"
	PartToolCalls Part = "tool_calls"
	PartArguments Part = "args" // of some tool call
	PartContext   Part = "context"
	PartState     Part = "state"
)

// textOnly is the reply of a system that has no way to say what it did.
func textOnly(output string) Reply {
	return Reply{Output: output, Unseen: []Part{PartContext, PartState, PartToolCalls}}
}

// ToolCall is a call that the system made.
type ToolCall struct {
	Name   string   `json:"name"`
	Args   doc.JSON `json:"args,omitempty"`
	Result doc.JSON `json:"result,omitempty"`
}

// Passage is a piece of text that the system retrieved.
type Passage struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// Fatal is an error that every further call would meet too, such as a bad key, an
// unknown model or a spent quota. It stops the run.
type Fatal struct{ Err error }

func (f *Fatal) Error() string { return f.Err.Error() }
func (f *Fatal) Unwrap() error { return f.Err }
