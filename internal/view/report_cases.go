package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// failures shows a report's dev cases: on the web those worth reading, in Markdown those that
// did not pass, and for a report on dev alone each case as a test.
func failures(p *page.Page, rep *report.Report) {
	notable := rep.CasesBefore(report.Passing)
	all := page.Cases{Open: 3, Listed: 12}
	if rep.Gate != nil && len(rep.Gate.Blocking) > 0 { // these come before the figures, and must not bury them
		all.Open = min(len(rep.Gate.Blocking), all.Open)
		all.Listed = all.Open + 4
	}
	var quotedFailures []page.Case
	failed := len(rep.CasesBefore(report.Waiting))
	compared := rep.Dev != nil && rep.Dev.Comparison != nil
	for i, c := range notable {
		if !c.Quoted {
			continue
		}
		row := quotedCase(c)
		if i < failed {
			quotedFailures = append(quotedFailures, row)
		}
		row.Outcome, row.Also = outcomesOf(c, compared)
		all.Rows = append(all.Rows, row)
	}
	heading := either(slices.ContainsFunc(notable, isImproved), "Failures and improvements", "Failures")
	web := p.Only(page.HTML).LinkedSection("cases", heading, heading+" on dev")
	switch {
	case len(notable) > 0:
		web.Say(page.Intro, "The most pressing come first. Of %s: %s", phrase.Count(len(rep.Cases), "case"),
			tally(notable, compared))
		if n := headlineSize(rep.Dev); n > 0 && n != len(rep.Cases) {
			web.Say(page.Faint, "The pass rate has n=%s: it counts a case and its variations as one, and leaves out "+
				"smoke, ambiguous, burned and undecided cases.", phrase.Int(n))
		}
		web.Add(all)
		counted(web, page.Faint, "Left out to keep this file small: %s, first those that are no better or worse than "+
			"before. The pages of `goldset serve` list them all.", len(notable)-len(all.Rows), "case")
	case len(rep.Cases) > 0:
		web.Say(page.NoData, "None: every trial of the %s passed.", phrase.Count(len(rep.Cases), "case"))
	default:
		web.Say(page.NoData, "No data yet: this version has no run on all of dev. "+
			"Failures on heldout and sealed are never shown.")
	}

	title := fmt.Sprintf("Dev cases that did not pass (%s)", phrase.Int(failed))
	p.If(failed > 0).Only(page.Markdown).Section(title).
		Add(page.Cases{Rows: quotedFailures, Unlisted: failed - len(quotedFailures)})

	p.If(rep.Gate == nil && rep.Protected == nil).Tests(func() []page.Test {
		tests := lists.Map(rep.Cases, caseTest)
		slices.SortFunc(tests, func(a, b page.Test) int {
			return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name))
		})
		return tests
	})
}

func isImproved(c report.CaseResult) bool {
	return c.Standing == report.Improved || c.Change == report.Improved
}

func headlineSize(dev *report.Measurement) int {
	if dev == nil || dev.Candidate.Totals == nil {
		return 0
	}
	return dev.Candidate.Headline.N
}

// outcomesOf returns a case's tag, and a second one if it has improved or regressed besides. Beside a
// comparison those two words are kept for the cases that it counts.
func outcomesOf(c report.CaseResult, compared bool) (outcome, also string) {
	switch uncounted := compared && c.Change != c.Standing; {
	case uncounted && c.Standing == report.Regressed:
		return "worse", string(c.Change)
	case uncounted && c.Standing == report.Improved:
		return "better", string(c.Change)
	case uncounted:
		return string(c.Standing), string(c.Change)
	}
	return string(c.Standing), ""
}

// tally counts cases by their tags, and explains those that need it.
func tally(cases []report.CaseResult, compared bool) string {
	var all page.Cases
	for _, c := range cases {
		var row page.Case
		row.Outcome, row.Also = outcomesOf(c, compared)
		all.Rows = append(all.Rows, row)
	}
	var counts, meanings []string
	for _, tag := range all.Outcomes() {
		counts = append(counts, numberIfAny(tag.Cases, either(tag.Name == string(report.Errored), "with an error", tag.Name)))
		meanings = append(meanings, map[string]string{
			string(report.Blocking):  "A blocking case fails the gate by itself.",
			string(report.Critical):  "A critical failure is of a case or a criterion that must never fail.",
			string(report.Regressed): "A regressed case did better with the baseline.",
			"worse":                  "One that is only marked worse is outside the comparison’s figures.",
			"better":                 "One that is only marked better is outside the comparison’s figures.",
		}[tag.Name])
	}
	twice := slices.ContainsFunc(all.Rows, func(c page.Case) bool { return c.Also != "" })
	meanings = append(meanings, phrase.If(twice, "A case with two tags counts under both."))
	return strings.Join(counts, ", ") + ". " + phrase.Join(" ", meanings...)
}

func quotedCase(c report.CaseResult) page.Case {
	row := page.Case{
		ID: c.Case, Outcome: string(c.Standing), Capability: c.Capability, Status: string(c.Status),
		Input: c.Input, Why: c.Candidate.Why,
	}
	quotedInput(&row.Page, c)
	add := func(role string, a *report.Answer) {
		answer := &page.Answer{System: role + page.Name(a.System).String(), Verdict: a.Verdict}
		answer.Trials = phrase.If(a.Repeated(), trialWords(a.Trials))
		quotedAnswer(&answer.Page, a, a.Plainly)
		row.Answers = append(row.Answers, answer)
	}
	if c.Baseline != nil {
		add("Baseline: ", c.Baseline)
	}
	add(phrase.If(c.Baseline != nil, "Candidate: "), &c.Candidate)
	for _, other := range c.Others {
		add("", other)
	}
	return row
}

func quotedInput(p *page.Page, c report.CaseResult) {
	p.Quote("Input", c.Input)
	p.If(c.Changed).Say(page.Faint, "The case has changed or gone since this run, so its input is not shown.")
}

func quotedAnswer(p *page.Page, a *report.Answer, why []string) {
	p.If(!a.Found).Say(page.Faint, "The output is not on the machine that wrote this report.")
	p.If(a.Found && a.Output == "").Say(page.Faint, "No output.")
	if a.Conversation != "" {
		p.Quote("Conversation", a.Conversation)
	} else {
		p.Quote("Output", a.Output)
	}
	reasons := p.Gap().List(page.Reasons)
	for _, reason := range why {
		reasons.Item("%s", page.Literal(reason, len(reason)))
	}
}

func caseTest(c report.CaseResult) page.Test {
	a := &c.Candidate
	t := page.Test{Suite: cmp.Or(c.Capability, "cases"), Name: c.Case, Verdict: a.Verdict}
	if a.Verdict == check.Pass {
		return t
	}
	t.Message = string(c.Standing) + " (" + trialWords(a.Trials) + ")"
	if len(a.Why) > 0 {
		t.Message += ": " + a.Why[0]
	}
	if c.Status == set.Ambiguous && a.Verdict == check.Fail {
		t.Verdict = check.Skipped
		t.Message = "ambiguous, so it does not count; " + t.Message
	}
	t.Details = new(page.Page)
	if c.Quoted {
		quotedInput(t.Details, c)
		quotedAnswer(t.Details.Gap(), a, a.Why)
	} else {
		t.Details.Line("Its text is left out for want of room; `goldset show RUN ID` has it.")
	}
	return t
}
