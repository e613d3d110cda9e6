package set

import (
	"cmp"
	"strings"

	"github.com/goldset/goldset/internal/doc"
)

const defaultMaxTurns = 10

// MostTurns is the highest max_turns.
const MostTurns = 200

// SimulatedUser is the person whom the simulator, the header's user system, plays in a case.
// It is all that the simulator is told of the case.
type SimulatedUser struct {
	Goal     string   `json:"goal"`
	Knows    doc.JSON `json:"knows,omitempty"` // text, a list or a mapping
	Manner   string   `json:"manner,omitempty"`
	MaxTurns int      `json:"max_turns,omitzero"` // see TurnLimit
}

// DecodeNode accepts plain text for a user who has only a goal.
func (u *SimulatedUser) DecodeNode(d *doc.Decoder, n *doc.Node) {
	type fields SimulatedUser
	before := len(d.Problems)
	u.Goal = n.Text
	if !n.Scalar() {
		d.Decode(n, (*fields)(u))
	}
	if knows := n.At("knows"); knows != nil {
		u.Knows = textOrJSON(knows)
	}
	switch limit := n.At("max_turns"); {
	case len(d.Problems) > before:
	case strings.TrimSpace(u.Goal) == "":
		d.Fail(n, "the user needs a goal, such as {goal: Get the order refunded}")
	case limit != nil && (u.MaxTurns < 1 || u.MaxTurns > MostTurns):
		d.Fail(limit, "max_turns must be from 1 to %d", MostTurns)
	}
}

// TurnLimit returns the most messages that the user sends, the input and any scripted turns included.
func (u *SimulatedUser) TurnLimit() int { return cmp.Or(u.MaxTurns, defaultMaxTurns) }

// MostTurns returns how many answers a trial of the case can have.
func (c *Case) MostTurns() int {
	if c.User == nil {
		return len(c.Turns) + 1
	}
	return max(c.User.TurnLimit(), len(c.Turns)+1)
}

// MCPServer is a server that gives a model tools: a program that goldset starts, or an address.
type MCPServer struct {
	Command Argv            `json:"command,omitempty"`
	Env     doc.Map[string] `json:"env,omitempty"`
	URL     string          `json:"url,omitempty"`
	Headers doc.Map[string] `json:"headers,omitempty"`
	Prefix  string          `json:"prefix,omitempty"` // goes before the name of each of its tools
}

// Fixture names the programs that make a world for each trial, read it back and take it down.
type Fixture struct {
	Before  Argv `json:"before,omitempty"`
	After   Argv `json:"after,omitempty"`
	Cleanup Argv `json:"cleanup,omitempty"`
	// KeepWorkers lets a worker or a function serve many trials. It must then
	// take the trial's folder from each request.
	KeepWorkers bool `json:"keep_workers,omitzero"`
}

// StartsAnew reports whether each trial gets its own copy of a worker or a function. f may be nil.
func (f *Fixture) StartsAnew() bool { return f != nil && !f.KeepWorkers }

// AgentPrograms returns the command lines of the system's MCP servers and its fixture.
func (s System) AgentPrograms() (programs []Argv) {
	add := func(argv Argv) {
		if len(argv) > 0 {
			programs = append(programs, argv)
		}
	}
	for _, server := range s.MCP {
		add(server.Command)
	}
	if f := s.Fixture; f != nil {
		add(f.Before)
		add(f.After)
		add(f.Cleanup)
	}
	return programs
}

// HasUser reports whether a simulator takes part in the case.
func (c *Case) HasUser() bool { return c.User != nil }
