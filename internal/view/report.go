package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// Report shows a report. Its web page has the sections on the set too, if the report holds those.
func Report(rep *report.Report) *page.Page {
	p := new(page.Page)
	title := page.Title{Kind: "Run", Date: string(rep.Date)}
	if rep.Set != nil {
		title.Set = rep.Set.Name
	}
	if rep.Ranking != nil {
		title.Kind = "Ranking"
		p.Add(title)
		rankingReport(p, rep)
		return p
	}
	var verdict *page.Verdict
	if rep.Gate != nil {
		title.Kind = "Release gate"
		verdict = gateVerdict(rep.Gate)
	} else {
		title.Kind = either(rep.Main().Baseline != nil, "Comparison", "Run")
		verdict = verdictOf(rep.Main(), rep.Sentence)
	}
	list := verdict.List(page.Bullets, details(rep)...)
	criticalLines(list, cmp.Or(rep.Gate, new(decide.Decision)).Critical)
	waiverLines(list, rep.Waivers)
	p.Add(title)
	p.Add(verdict)
	p.Only(page.HTML).Say(page.Faint, "In brackets after a figure are the range in which its true value probably lies "+
		"(its 95%% interval, unless stated) and n, the number of cases behind it. A case and its variations count as one.")
	if rep.Gate != nil && rep.Gate.Bound.Defined() {
		p.Only(page.HTML).Say(page.Faint, "The one-sided bound is the worst that the new version's gain or loss is likely "+
			"to be. The margin is the largest loss that a release may have.")
	}
	overallTests(p, rep)

	// The cases that block a gate are its reason, so they come before its figures.
	blocked := rep.Gate != nil && len(rep.Gate.Blocking) > 0
	if blocked {
		failures(p, rep)
	}
	measurements(p, rep)
	if !blocked {
		failures(p, rep)
	}
	web := p.Only(page.HTML)
	if rep.Confusion != nil {
		heatMap(web.LinkedSection("confusion", "Classes", "Which classes are confused on dev"), rep.Confusion)
	}
	reportedTestTypes(web.LinkedSection("types", "Test types", "Capability by test type"), rep.Dev)
	setHealth(web, rep)
	provenance(web.LinkedSection("provenance", "Provenance", "Provenance"), rep)
	web.Say(page.Faint, "Written by goldset %s. "+
		"This page holds no heldout or sealed case, and does not say which of them failed.", rep.Version)
	briefProvenance(p.Only(page.Markdown), rep.Runs)
	return p
}

// details returns what must be read together with the report's sentence.
func details(rep *report.Report) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	g, m := rep.Gate, rep.Main()
	if g != nil {
		for _, reason := range g.Reasons[1:] {
			add("%s", asSentence(reason))
		}
		lines = append(lines, gateFacts(g)...)
	}
	if m == nil {
		add("The gate ended at dev's critical and smoke cases, so nothing ran on %s and no look was spent.", g.Drawer)
	} else if m.Comparison != nil {
		for _, warning := range m.Comparison.Warnings {
			add("Warning: %s.", warning)
		}
	}
	if g == nil && m.Candidate.Totals != nil && m.Candidate.CriticalFailures > 0 {
		add("%s has %s: a case or a criterion that must never fail did.%s",
			m.Candidate.System, phrase.Count(m.Candidate.CriticalFailures, "critical failure"), inHowManyCases(m.Candidate))
	}
	if rep.Unmet != "" {
		add("%s", asSentence(rep.Unmet))
	}
	lines = append(lines, rep.Notes...)
	if g != nil {
		add("%s", looksUsed(g.Drawer, g.Looks))
	} else if m.Candidate.Looks != nil {
		add("%s", looksUsed(m.Candidate.Drawer, *m.Candidate.Looks))
	}
	return lines
}

// inHowManyCases explains a count of critical failures that is of trials.
func inHowManyCases(s decide.Summary) string {
	switch {
	case s.Repeats <= 1:
		return ""
	case s.Cases == nil:
		return " Each trial of a case counts as one."
	}
	return " Each trial counts as one, and they are of " + phrase.Count(len(s.Critical), "case") + "."
}

// asSentence gives a capital only to words that cannot be a system's name.
func asSentence(reason string) string {
	word, _, _ := strings.Cut(reason, " ")
	if slices.Contains([]string{"a", "any", "it", "no", "that", "the", "to", "with"}, word) {
		reason = strings.ToUpper(reason[:1]) + reason[1:]
	}
	return reason + "."
}

func measurements(p *page.Page, rep *report.Report) {
	if rep.Protected == nil && rep.Dev == nil {
		p.Section("Results").Say(page.NoData, "No pass rate yet: this version has run only on the gate’s critical and "+
			"smoke cases. `goldset run` measures it on all of dev, and costs no look.")
	}
	for _, m := range []*report.Measurement{rep.Protected, rep.Dev} {
		if m == nil {
			continue
		}
		// Tests of other runs than the main ones could contradict the verdict.
		part := either(m == rep.Main(), p, p.Only(page.HTML, page.Markdown))
		title := "Results on " + string(m.Drawer())
		s := part.LinkedSection("on-"+string(m.Drawer()), title, title)
		s.Say(page.Intro, "%s", either(m == rep.Protected,
			"These cases are kept from the people who build the system, so they are the best guide to how it does on new ones.",
			"The team sees these cases and tunes the system on them, so the scores may flatter it."))
		s.If(m.Sentence() != rep.Sentence).Say(page.Strong, "%s", m.Sentence())
		figures(s, m, rep.Gate == nil || rep.Gate.Decision == stats.Fail)
		s.List(page.Notes, m.Notes()...)
	}
}

func reportedTestTypes(p *page.Page, dev *report.Measurement) {
	if dev == nil {
		p.Say(page.NoData, "No data yet: this is shown for dev only, and this version has no run on all of dev.")
		return
	}
	if dev.Candidate.Cases == nil || len(dev.Candidate.TestTypes) == 0 {
		p.Say(page.NoData, "No data yet: every case in this dev run is a plain one. "+
			"`goldset vary` adds rewordings, which test whether the answer holds when the wording changes.")
		return
	}
	baseline, system := "", dev.Candidate.System
	var before doc.Map[doc.Map[stats.Rate]]
	if dev.Comparison != nil && dev.Baseline.Cases != nil {
		baseline, system = dev.Comparison.Names()
		before = dev.Baseline.TestTypes
	}
	p.Say(page.Intro, "How %s does on dev’s plain cases, on rewordings (variants) that must not change the answer of "+
		"their original (anchor), and on small changes that must.", page.Name(system))
	testTypes(p, dev.Candidate.TestTypes, before, baseline)
	variantGap(p, dev.Candidate.VariantGap, page.Faint)
}

func overallTests(p *page.Page, rep *report.Report) {
	main := page.Test{Name: "decision", Message: rep.Sentence, Details: new(page.Page)}
	waiverLines(main.Details.List(page.Notes, details(rep)...), rep.Waivers)
	if g := rep.Gate; g != nil {
		main.Verdict = map[stats.Decision]check.Verdict{
			stats.Pass: check.Pass, stats.Fail: check.Fail, stats.Inconclusive: check.Error,
		}[g.Decision]
		p.Test(main)
		return
	}
	m := rep.Main()
	main.Details.List(page.Notes, m.Notes()...)
	main.Name = either(m.Comparison != nil, "not worse", "pass rate")
	main.Verdict = either(m.Scored(), check.Pass, check.Skipped)
	if rep.Unmet != "" || m.Comparison != nil && m.Comparison.Verdict == stats.Worse {
		main.Verdict = check.Fail
	}
	p.Test(main)

	sides := sidesOf(m)
	complete := test("every trial has a verdict", false, "")
	if !m.Candidate.Complete || m.Baseline != nil && !m.Baseline.Complete {
		errs := len(sides) == 0 || slices.ContainsFunc(sides, func(s side) bool { return s.totals.Trials.Error > 0 })
		complete.Verdict = either(errs, check.Error, check.Pending)
		complete.Message = m.Sentence()
	}
	p.Test(complete)
	if len(sides) > 0 {
		critical := m.Candidate.CriticalFailures
		p.Test(test("no critical failure", critical > 0, phrase.Count(critical, "critical failure")))
	}
}

func briefProvenance(p *page.Page, runs []report.Run) {
	table := p.Table("Run", "Drawer", "Date", "System version", "Commit", "Set version", "Cases")
	for _, r := range runs {
		table.Row(page.Name(r.Run), r.Drawer, r.Date, page.Name(r.Fingerprint), page.Name(fmt.Sprintf("%.12s", r.Commit)),
			phrase.If(r.SetVersion > 0, phrase.Int(r.SetVersion)), page.Name(r.Cases))
	}
	p.Line("A rate is followed by its 95%% interval and n, which counts a case and its variants as one.")
}

func provenance(p *page.Page, rep *report.Report) {
	p.Say(page.Intro, "What was measured, and by whom. Equal digests mean the same cases and the same grading; "+
		"a fingerprint names one version of a system.%s",
		phrase.If(rep.Gate != nil, " The decision follows from these runs under the set’s rules as of "+string(rep.Date)+"."))
	for runs := rep.Runs; len(runs) > 0; {
		r := runs[0]
		facts := page.Facts{runFacts(r)}
		if len(runs) > 1 && runs[1].Drawer == r.Drawer && runs[1].Blockers == r.Blockers {
			facts = append(facts, runFacts(runs[1]))
		}
		p.Figure("On " + string(r.Drawer) + phrase.If(r.Blockers, ": the gate’s critical and smoke cases")).Add(facts)
		runs = runs[len(facts):]
	}
	if s := rep.Set; s != nil {
		today := p.Figure("The set today")
		today.Line("%s, version %d; %s; %s.", page.Name(s.Name), s.Version,
			either(s.Owner != "", page.Textf("owned by %s", page.Name(s.Owner)), page.Textf("it has no owner")),
			either(s.Reviewed != "", "last reviewed "+string(s.Reviewed), "never reviewed"))
		if rep.Health != nil {
			drawersToday(today, rep.Health.Drawers)
			latestEvents(p.Figure("The ledger: each use of protected cases, the latest first"), rep.Health.Events)
		}
	}
}

func runFacts(r report.Run) page.FactsOf {
	var look string
	if r.Look != nil {
		look = fmt.Sprintf("%d of %d%s", r.Look.Used, r.Look.Budget, phrase.If(r.Reason != "", ", for "+r.Reason))
	}
	return page.FactsOf{Facts: [][2]string{
		{"System", phrase.Join(", version ", r.System, r.Declared)},
		{"Model", r.Model},
		{"Run", phrase.Join(", shard ", r.Run, r.Shard)},
		{"Made", phrase.Join(" by ", string(r.Date), r.Who)},
		{"Imported from", r.Source},
		{"Set version", phrase.If(r.SetVersion > 0, phrase.Int(r.SetVersion))},
		{"Trials of a case", phrase.If(r.Repeats > 1, phrase.Int(r.Repeats))},
		{"Judge", r.Judge},
		{"Look", look},
		{"Commit", asCode(r.Commit)},
		{"Fingerprint", asCode(r.Fingerprint)},
		{"Digest of cases", asCode(r.Cases)},
		{"Digest of grader", asCode(r.Grader)},
	}}
}

func asCode[T ~string](text T) string { return phrase.If(text != "", "`"+string(text)+"`") }
