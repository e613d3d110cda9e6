package view

import (
	"cmp"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
	"github.com/goldset/goldset/internal/view/page"
)

// Failures shows, for each case, why it did not pass.
func Failures(p *page.Page, cases []decide.CaseOutputs) {
	var all page.Cases
	for _, c := range cases {
		row := page.Case{ID: c.Case, Outcome: string(report.Failing), Why: c.Why()}
		if trials := len(c.Outputs); trials > 1 {
			passed := lists.Count(c.Outputs, func(o decide.Output) bool { return o.Verdict == check.Pass })
			row.Note = phrase.Int(passed) + " of " + phrase.Count(trials, "trial") + " passed"
		}
		if c.Source != nil && !c.Changed {
			row.Input = c.Source.Input.Text()
		}
		all.Rows = append(all.Rows, row)
	}
	p.Add(all)
}

// StoredCase shows one case with all its outputs.
func StoredCase(p *page.Page, c report.CaseInRun) {
	if c.Source == nil {
		p.Say(page.Strong, "%s (no longer in the set)", c.Case)
	} else {
		p.Say(page.Strong, "%s (%s, %s:%d)", c.Case, c.Source.Capability, c.Source.File, c.Source.Line)
		p.If(c.Changed).Say(page.Caution, "The case has changed since this run; this is today's text.")
		request(p, c.Source)
	}
	asRun := c.Source
	if c.Changed {
		asRun = nil
	}
	for _, o := range c.Outputs {
		trial(p.Gap(), o, asRun)
	}
}

func request(p *page.Page, c *set.Case) {
	for _, message := range c.History {
		p.Quote("Earlier, "+string(message.Role), message.Content)
	}
	p.Quote("Input", c.Input.Text())
	for _, turn := range c.Turns {
		p.Quote("Then", turn)
	}
	if c.User != nil {
		p.Quote("The user's goal", c.User.Goal)
		p.Quote("The user knows", c.User.Knows.Text())
		p.Quote("The user's manner", c.User.Manner)
	}
	for _, file := range c.Files {
		p.Line("File %s: %s", file.Name, file.Value)
	}
	p.Quote("State before", string(c.State))
}

// trial takes the case as it ran, or nil.
func trial(p *page.Page, o decide.Output, c *set.Case) {
	p.Say(outcomeTone(o.Verdict), "Trial %d: %s%s", o.Repeat+1, o.Verdict, phrase.If(o.Labelled, ", by a label"))
	p.Quote("Error", cmp.Or(o.Error, o.Fault))
	p.Quote("Refused or filtered", o.Blocked)
	p.If(o.Truncated).Line("The token limit cut this answer off.")
	p.Quote("Reasoning", o.Reasoning)
	if lines := cmp.Or(o.BeforeError, &o.Reply).Dialogue(c); lines != nil {
		dialogue(p, lines)
	} else if o.Error+o.Fault == "" || o.Output != "" {
		p.Add(page.Quote{Label: "Output", Text: o.Output})
	}
	for _, passage := range o.Context {
		p.Line("Retrieved %s", passage.ID)
		p.Quote("", passage.Text)
	}
	p.Quote("State after", string(o.State))
	Conditions(p, o.Conditions)
	for _, line := range o.WordObjections() {
		p.Quote("", line)
	}
	for _, score := range o.Scores {
		p.Say(either(score.Value.Error != "", page.Bad, page.Plain), "  %-7s %s", "score", decide.WordScore(score))
	}
}

func dialogue(p *page.Page, lines []system.Line) {
	for _, line := range lines {
		switch line.Kind {
		case system.CallLine:
			p.Line("%s %s", line.Label, line.Text)
			p.Quote("", line.Call.Result.Text())
		case system.NoteLine:
			p.Say(page.Faint, "%s", line.Text)
		default:
			p.Add(page.Quote{Label: line.Label, Text: line.Text})
		}
	}
}

// Conditions shows how an answer fared against each condition.
func Conditions(p *page.Page, outcomes []check.Outcome) {
	for _, outcome := range outcomes {
		p.Say(outcomeTone(outcome.Verdict), "  %-7s %s", outcome.Verdict, decide.WordOutcome(outcome))
	}
}

func outcomeTone(v check.Verdict) page.Tone {
	switch v {
	case check.Pass:
		return page.Plain
	case check.Fail, check.Error:
		return page.Bad
	}
	return page.Caution
}

// Revealed shows the failures of a protected run that have been moved to dev.
func Revealed(p *page.Page, run decide.Ref, r *curate.RevealReport) {
	if len(r.Revealed) == 0 {
		p.Line("%s has no such failure left to reveal, so nothing has moved.", r.Run)
		return
	}
	p.Say(page.Strong, "Revealed %s: %s.", phrase.Count(len(r.Revealed), "case"), phrase.List(r.Revealed, 20))
	p.If(len(r.Moved) > 0).Line("%s moved from %s to dev for good, families included; the ledger says so.",
		phrase.Count(len(r.Moved), "case"), run.Drawer)
	if len(r.Cases) == 0 {
		p.Line("The outputs are not on this machine; `goldset run %s --case ID` makes new ones.", run.System)
	}
	for _, c := range r.Cases {
		StoredCase(p.Gap(), report.CaseInRun{Ref: run, CaseOutputs: c})
	}
}
