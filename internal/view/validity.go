package view

import (
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// Validity shows the cases that grade a known answer wrongly, and what could not be tried.
func Validity(p *page.Page, r health.Validity) {
	switch cases := phrase.Count(r.Cases, "case"); {
	case r.Invalid > 0:
		p.Say(page.Bad, "Invalid: %s of %s.", phrase.Int(r.Invalid), cases)
	case len(r.Undecided)+len(r.Errors)+len(r.Unsolved)+len(r.Unheard) > 0:
		p.Say(page.Strong, "Nothing invalid found in %s, but not everything could be tried.", cases)
	default:
		p.Say(page.Good, "Nothing invalid found in %s.", cases)
	}
	invalid(p.Section("Too strict (loosen the condition, or correct the solution):"), r, health.TooStrict)
	invalid(p.Section("Too lax (add a must that only a right answer meets):"), r, health.TooLax)
	invalid(p.Section("Unsolvable (give the system what is missing, or retire the case):"), r, health.Unsolvable)
	invalid(p.Section("The simulated user went wrong (reword the case's user, or have a better model play them):"),
		r, health.FaultyUser)
	invalid(p.Section("Not checked (mend the cause, and validate again):"), r, health.Unchecked)
	p.Gap()
	p.If(len(r.Undecided) > 0).Say(page.Caution, "Undecided for want of a judge, so possibly too strict or too lax: %s.",
		withExamples(len(r.Undecided), r.Undecided, 5))
	p.If(len(r.Unsolved) > 0).Say(page.Caution, "Without a solution, so not known to be passable: %s.",
		withExamples(len(r.Unsolved), r.Unsolved, 5))
	p.If(len(r.Unheard) > 0).Say(page.Caution,
		"No conversation with today's simulated user to read; run a system on dev, and validate again: %s.",
		withExamples(len(r.Unheard), r.Unheard, 5))
	counted(p, page.Faint, "Read %s with the simulated user.", r.Conversations, "stored conversation")
	counted(p, page.Plain, "Left out for want of an input or a condition: %s.", r.Unfinished, "case")
	counted(p, page.Plain, "Left out of the inbox, being encrypted or variations of protected cases: %s.",
		r.Withheld, "case")
	counted(p, page.Faint, "This took %s to the judge.", r.JudgeCalls, "call")
	if r.Sample != nil {
		solvedSample(p.Gap(), r.Sample)
	}
}

// invalid gives a line to each case with findings of one kind.
func invalid(p *page.Page, r health.Validity, kind health.Invalidity) {
	const mostCases = 20
	findings := lists.Keep(r.Findings, func(f health.ValidityFinding) bool { return f.Kind == kind })
	cases, messages := groupBy(findings, func(f health.ValidityFinding) (string, string) {
		return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Case), f.Message
	})
	for _, c := range first(p, cases, mostCases) {
		// What keeps one answer from being checked keeps the others too.
		p.Line("  %s: %s", c, either(kind == health.Unchecked, messages[c][0], strings.Join(messages[c], "; ")))
	}
	rest(p, len(cases), mostCases, allListsThem)
}

func solvedSample(p *page.Page, s *health.ValiditySample) {
	tried := s.Invalid.N
	p.Say(page.Strong, "People have tried %s of %s drawn with seed %d.",
		phrase.Int(tried), phrase.Count(len(s.Cases), "case"), s.Seed)
	p.If(tried > 0).Line("Share of cases that are unsolvable or turn down a right answer: %s.", phrase.Rate(s.Invalid))
	p.If(tried > 0 && tried < len(s.Cases)).Say(page.Caution, "That is too low if the cases not tried are the hard ones.")
	if len(s.Remaining) > 0 {
		p.Line("Still to solve: %s.", phrase.List(s.Remaining, mostIDs))
		p.Line("Solve them in `goldset serve`, or with `goldset validate --sample %d` in a terminal.", len(s.Cases))
	}
}

// CaseToSolve shows all that a case gives the system. It leaves out the id, which often gives the answer away.
func CaseToSolve(p *page.Page, s *set.Set, c *set.Case) {
	for _, message := range c.History {
		p.Quote("earlier, "+string(message.Role), message.Content)
	}
	var named doc.Map[doc.JSON]
	if c.Input.Kind() != doc.Mapping || doc.Unmarshal([]byte(c.Input), &named) != nil {
		p.Quote("input", c.Input.Text())
	}
	for _, value := range named {
		p.Add(page.Quote{Label: value.Name, Text: value.Value.Text()})
	}
	for _, turn := range c.Turns {
		p.Quote("then", turn)
	}
	if c.User != nil {
		p.Quote("the user's goal", c.User.Goal)
		p.Quote("what the user can tell if asked", c.User.Knows.Text())
	}
	for _, file := range c.Files {
		p.Quote("file "+file.Name, s.FilePath(file.Value))
	}
	p.Quote("state", string(c.State))
	for _, tool := range c.ToolResults {
		p.Add(page.Quote{Label: "the tool " + tool.Name + " would return", Text: tool.Value.Text()})
	}
}
