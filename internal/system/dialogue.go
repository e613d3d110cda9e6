package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Line is one thing that was said or done in a trial, as a reader is shown it.
type Line struct {
	Kind  LineKind
	Label string    // such as "User (simulated)" or "Called issue_refund"
	Text  string    // of a call, its arguments
	Call  *ToolCall // nil for other kinds
}

// LineKind says whose line it is.
type LineKind string

// The kinds of line.
const (
	UserLine   LineKind = "user"
	AnswerLine LineKind = "answer"
	AsideLine  LineKind = "aside" // said before a tool call
	CallLine   LineKind = "call"
	StateLine  LineKind = "state"
	NoteLine   LineKind = "note"
)

// String writes the line as plain text.
func (l Line) String() string {
	if l.Kind == CallLine {
		return phrase.Join(" ", l.Label, l.Text) + phrase.If(l.Call.Result != "", ", which gave "+l.Call.Result.Text())
	}
	return phrase.Join(": ", l.Label, l.Text)
}

// Dialogue returns all that followed the case's input, in order, or nil if that is one answer alone.
// c is nil if the case has changed or gone.
func (r *Reply) Dialogue(c *set.Case) []Line {
	c = cmp.Or(c, &set.Case{})
	d := dialogue{reply: r, c: c, interim: r.Interim, calls: r.ToolCalls}
	events := r.Events
	if len(events) == 0 {
		events = r.assumedEvents(c)
	}
	for turn := 0; ; turn++ {
		end := slices.IndexFunc(events, func(e Event) bool { return e.Kind == Asked })
		if end < 0 {
			d.addTurn(turn, events)
			break
		}
		d.addTurn(turn, events[:end])
		d.addUserMessage(turn)
		events = events[end+1:]
	}
	if len(r.Events) == 0 && len(r.EarlierOutputs) > 0 && len(r.Interim)+len(r.ToolCalls) > 0 {
		d.add(NoteLine, "", "The record does not say in which turn each call was made.")
	}
	d.addEnding()
	if len(d.lines) == 1 {
		return nil
	}
	return d.lines
}

// assumedEvents is for a reply without Events: one of a single turn, or one that was recorded without them.
func (r *Reply) assumedEvents(c *set.Case) []Event {
	last := *r
	last.noteTurn(c.State)
	return append(slices.Repeat([]Event{{Kind: Said}, {Kind: Asked}}, len(r.EarlierOutputs)), last.Events...)
}

// dialogue is a Dialogue in the making, with the parts of the reply that have no line yet.
type dialogue struct {
	reply   *Reply
	c       *set.Case
	interim []string
	calls   []ToolCall
	lines   []Line
}

func (d *dialogue) add(kind LineKind, label, text string) {
	d.lines = append(d.lines, Line{Kind: kind, Label: label, Text: text})
}

func (d *dialogue) addTurn(turn int, events []Event) {
	label, answer := "Output", d.reply.Output
	if turn < len(d.reply.EarlierOutputs) {
		label, answer = "Answer "+phrase.Int(turn+1), d.reply.EarlierOutputs[turn]
	}
	isSaid := func(e Event) bool { return e.Kind == Said }
	for i, event := range events {
		switch {
		case event.Kind == Said && !slices.ContainsFunc(events[i+1:], isSaid):
			d.add(AnswerLine, label, answer)
		case event.Kind == Said && len(d.interim) > 0:
			d.add(AsideLine, "Before a tool call", d.interim[0])
			d.interim = d.interim[1:]
		case event.Kind == Called && len(d.calls) > 0:
			call := d.calls[0]
			d.lines = append(d.lines, Line{CallLine, "Called " + call.Name, string(call.Args), &call})
			d.calls = d.calls[1:]
		case event.Kind == Changed:
			d.add(StateLine, "State changed", wordChanges(event.Changes))
		}
	}
	if !slices.ContainsFunc(events, isSaid) {
		d.add(AnswerLine, label, answer)
	}
}

// addUserMessage adds what the user said after the answer to a turn.
func (d *dialogue) addUserMessage(turn int) {
	scripted := d.c.Turns
	var simulated []string
	if d.reply.User != nil {
		simulated = d.reply.User.Messages
	}
	// Counted from the end, since the case's turns may have changed since the run.
	if i := turn - (len(d.reply.EarlierOutputs) - len(simulated)); i >= 0 && i < len(simulated) {
		d.add(UserLine, "User (simulated)", simulated[i])
	} else if turn < len(scripted) {
		d.add(UserLine, "User", scripted[turn])
	} else {
		d.add(NoteLine, "", "The user's next message was in the case, which has changed since.")
	}
}

func (d *dialogue) addEnding() {
	user := cmp.Or(d.reply.User, &Simulation{})
	if user.Parting != "" {
		d.add(UserLine, "User (simulated, not sent)", user.Parting)
	}
	switch {
	case user.Ended == Done:
		d.add(NoteLine, "", "The user ended the conversation.")
	case user.Ended == OutOfTurns:
		d.add(NoteLine, "", "The conversation reached max_turns before the user was done.")
	case d.reply.Unasked > 0:
		d.add(NoteLine, "", "The conversation ended early, at a call that nothing served.")
	}
}

func wordChanges(changes []Change) string {
	const mostShown, longest = 20, 300
	var lines []string
	for _, change := range changes[:min(len(changes), mostShown)] {
		from, to := phrase.Clip(string(change.From), longest), phrase.Clip(string(change.To), longest)
		text := from + " → " + to
		if from == "" {
			text = "added " + to
		} else if to == "" {
			text = "removed " + from
		}
		lines = append(lines, phrase.Join(": ", change.Path, text))
	}
	if more := len(changes) - mostShown; more > 0 {
		lines = append(lines, "and "+phrase.Int(more)+" more")
	}
	return strings.Join(lines, "\n")
}
