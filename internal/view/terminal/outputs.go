package terminal

import (
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

// Failures shows, for each case, why it did not pass.
func Failures(p *screen.Printer, cases []decide.CaseOutputs) {
	for _, c := range cases {
		passes := 0
		for _, o := range c.Outputs {
			if o.Verdict == check.Pass {
				passes++
			}
		}
		line := "✗ " + c.Case
		if len(c.Outputs) > 1 {
			line += " (" + phrase.Int(passes) + " of " + phrase.Count(len(c.Outputs), "trial") + " passed)"
		}
		if c.Source != nil && !c.Changed {
			line += ": " + phrase.Clip(c.Source.Input.Text(), 70)
		}
		p.Line("%s", line)
		for _, reason := range c.Why() {
			p.Styled(screen.Faint, "    %s", phrase.Clip(reason, 400))
		}
	}
}

// Case shows one case with all its outputs.
func Case(p *screen.Printer, c decide.CaseOutputs) {
	if c.Source == nil {
		p.Styled(screen.Strong, "%s (no longer in the set)", c.Case)
	} else {
		p.Styled(screen.Strong, "%s (%s, %s:%d)", c.Case, c.Source.Capability, c.Source.File, c.Source.Line)
		if c.Changed {
			p.Styled(screen.Caution, "The case has changed since this run; this is today's text.")
		}
		request(p, c.Source)
	}
	for _, o := range c.Outputs {
		p.Blank()
		output(p, o)
	}
}

func request(p *screen.Printer, c *set.Case) {
	for _, message := range c.History {
		section(p, "Earlier, "+string(message.Role), message.Content)
	}
	section(p, "Input", c.Input.Text())
	for _, turn := range c.Turns {
		section(p, "Then", turn)
	}
	for _, file := range c.Files {
		p.Line("File %s: %s", file.Name, file.Value)
	}
	section(p, "State before", string(c.State))
}

func output(p *screen.Printer, o decide.Output) {
	heading := string(o.Verdict)
	if o.Labelled {
		heading += ", by a label"
	}
	p.Styled(outcomeStyle(o.Verdict), "Trial %d: %s", o.Repeat+1, heading)
	section(p, "Error", o.Error)
	section(p, "Refused or filtered", o.Blocked)
	if o.Truncated {
		p.Line("The token limit cut this answer off.")
	}
	section(p, "Reasoning", o.Reasoning)
	for _, earlier := range o.EarlierOutputs {
		section(p, "Earlier output", earlier)
	}
	for _, interim := range o.Interim {
		section(p, "Before a tool call", interim)
	}
	if o.Error+o.Fault == "" || o.Output != "" {
		p.Line("Output:")
		p.Quote(o.Output)
	}
	for _, call := range o.ToolCalls {
		p.Line("Called %s %s", call.Name, call.Args)
		if call.Result != "" {
			p.Quote(call.Result.Text())
		}
	}
	for _, passage := range o.Context {
		p.Line("Retrieved %s", passage.ID)
		if passage.Text != "" {
			p.Quote(passage.Text)
		}
	}
	section(p, "State after", string(o.State))
	for _, outcome := range o.Conditions {
		p.Styled(outcomeStyle(outcome.Verdict), "  %-7s %s", outcome.Verdict, decide.WordOutcome(outcome))
	}
}

func section(p *screen.Printer, heading, text string) {
	if text != "" {
		p.Line("%s:", heading)
		p.Quote(text)
	}
}

func outcomeStyle(v check.Verdict) screen.Style {
	switch v {
	case check.Pass:
		return screen.Plain
	case check.Fail, check.Error:
		return screen.Bad
	}
	return screen.Caution
}
