// Package system calls the systems under test, and judges. Open makes an Instance of a
// definition. Each type of system is an adapter with a row in types.go, and the loop in
// conversation.go leads all of them through a trial.
package system

import (
	"context"
	"slices"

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

	TrialDir trialDir           `json:"trial_dir,omitempty"` // with a fixture
	Plays    *set.SimulatedUser `json:"user,omitempty"`      // only in a request to a simulator

	// For the adapters, which do not pass these on.
	Turns       []string           `json:"-"`
	User        *set.SimulatedUser `json:"-"` // who goes on after Turns
	Simulator   *Instance          `json:"-"` // plays User
	ToolResults doc.Map[doc.JSON]  `json:"-"`
	CaseID      string             `json:"-"`
	Repeat      int                `json:"-"` // from 0
	Schema      doc.JSON           `json:"-"` // a JSON Schema to hold a model's answer to, where its server can

	session string // the value of {{session}}
}

// NewRequest returns the request for one trial of a case.
func NewRequest(s *set.Set, c *set.Case, repeat int) Request {
	request := InputRequest(c.Input)
	request.Messages = append(slices.Clip(c.History), request.Messages...)
	request.State = c.State
	request.Turns, request.User = c.Turns, c.User
	request.ToolResults = c.ToolResults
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

// json returns the request as programs and services are sent it.
func (r Request) json() doc.JSON {
	value, _ := doc.Marshal(r) // it holds only text, and JSON that has been checked
	return value
}
