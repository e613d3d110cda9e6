package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// Run shows a run that was just made.
func Run(p *page.Page, outcome *measure.Outcome) {
	summary(p, outcome.Summary)
	p.If(outcome.Next != "").Line("%s", outcome.Next)
}

// StoredRun shows a run with its failures.
func StoredRun(p *page.Page, r *report.Explained) {
	summary(p, r.Summary)
	if r.Cases != nil {
		testTypes(p, r.TestTypes, nil, "")
	}
	if r.Confusion != nil {
		confusion(p, r.Confusion)
	}
	Failures(p.Gap(), r.Outputs)
	if len(r.Outputs) == 0 && len(r.IDs) > 0 {
		p.Line("Not passed, with no outputs on this machine: %s.", phrase.List(r.IDs, r.Shown))
	} else if r.Shown < len(r.IDs) {
		p.Line("… and %s more; --failures lists all.", phrase.Int(len(r.IDs)-r.Shown))
	}
	p.Say(page.Faint, "Run %s of %s, version %s of the system.", r.Run, r.Date, r.Fingerprint.Short())
}

func summary(p *page.Page, s decide.Summary) {
	m := &report.Measurement{Candidate: s}
	p.Add(verdictOf(m, s.Sentence))
	figures(p, m, true)
	if s.Looks != nil {
		p.Line("%s", looksUsed(s.Drawer, *s.Looks))
	}
	p.List(page.Notes, s.Notes...)
}

// MostRegressions is how many regressed cases a comparison shows, unless the reader asks for all.
const MostRegressions = 5

// Comparison shows a comparison, and both outputs of some cases that regressed.
func Comparison(p *page.Page, c decide.Comparison, regressed []report.CaseResult) {
	const longest = 300
	p.Warn(c.Warnings...)
	m := &report.Measurement{Comparison: &c}
	p.Add(verdictOf(m, c.Sentence))
	figures(p, m, true)
	regressed = slices.DeleteFunc(regressed, func(r report.CaseResult) bool { return !r.Candidate.Found })
	for _, r := range regressed {
		p.Gap().Line("✗ %s", phrase.Join(": ", r.Case, phrase.Clip(r.Input, longest/2)))
		for i, a := range r.Answers() {
			p.If(a.Found).Line("    %s%s %s", either(i == 0, "before:", "after: "),
				phrase.If(a.Repeated(), " ("+trialWords(a.Trials)+")"), phrase.Clip(phrase.Join(" ", a.Calls, a.Output), longest))
		}
		for _, reason := range r.Candidate.Why {
			p.Say(page.Faint, "    %s", reason)
		}
	}
	if len(regressed) > 0 {
		p.If(len(regressed) < len(c.RegressedCases)).Gap().Say(page.Faint, "… and %s more%s; "+
			"`goldset show %s ID` has any in full.", phrase.Int(len(c.RegressedCases)-len(regressed)),
			phrase.If(!p.All, allListsThem), c.CandidateRun.Run)
		p.Gap()
	}
	p.List(page.Notes, c.EverydayNotes()...)
}

// Gate shows a gate's decision, and why the dev cases that block it do.
func Gate(p *page.Page, d *gate.Decision, blocking []decide.CaseOutputs) {
	verdict := gateVerdict(&d.Decision)
	verdict.List(page.Bullets, d.Reasons[1:]...)
	p.Add(verdict)
	Failures(p.Gap(), blocking)
	criticalLines(p.List(page.Notes), d.Critical)
	if i := slices.IndexFunc(d.Critical, knownFailure); i >= 0 {
		p.Line("If that is known, `goldset waive %s --until DATE --reason TEXT` lets it through for a while.",
			d.Critical[i].Case)
	}
	waiverLines(p.List(page.Bullets), d.Waivers)
	p.Gap().If(d.Finding != "").Line("%s", d.Finding)
	figures(p, &report.Measurement{Comparison: &d.Comparison}, d.Decision.Decision == stats.Fail)
	p.If(d.Figures == nil).Gap()
	for _, fact := range gateFacts(&d.Decision) {
		p.Line("%s", fact)
	}
	if d.Figures != nil && d.CriticalFailures.Candidate > 0 {
		p.Line("`goldset show %s --reveal critical` moves the critical failures to dev and shows why.", d.CandidateRun.Run)
	}
	p.Line("%s", looksUsed(d.Drawer, d.Looks))
	p.List(page.Notes, d.Notes...)
	p.If(d.ResumeCommand() != "").Line("`%s` tries the errors again.", d.ResumeCommand())
}

// verdictOf is the main finding of one run or two.
func verdictOf(m *report.Measurement, sentence string) *page.Verdict {
	v := &page.Verdict{Tone: page.Strong, Sentence: sentence}
	summarised := m.Comparison == nil || m.Baseline != nil
	switch c := m.Comparison; {
	case c != nil && !c.Complete, summarised && !m.Candidate.Complete:
		v.Tone, v.Word = page.Caution, "Incomplete"
		v.Meaning = "Some answers have no verdict. The figures leave them out, and may change once they have one."
	case c != nil && c.Verdict == stats.Unclear:
		v.Word = phrase.Verdict(c.Verdict)
		v.Meaning = "Chance could explain the difference. That does not show the two to be equally good."
	case c != nil:
		v.Tone, v.Word = page.ToneOf(c.Verdict), phrase.Verdict(c.Verdict)
		v.Meaning = "The difference is larger than chance would explain. " +
			"This compares averages, and is not a decision to release."
	}
	return v
}

func gateVerdict(d *decide.Decision) *page.Verdict {
	v := &page.Verdict{Sentence: d.Sentence}
	v.Word, _, _ = strings.Cut(d.Sentence, ": ")
	switch d.Decision {
	case stats.Fail:
		v.Tone = page.Bad
		v.Meaning = either(d.Verdict == stats.Worse,
			"The new version does worse than the old one, and broke a release rule.",
			"The new version broke a release rule. That stops a release however good its average is.")
	case stats.Pass:
		v.Tone = page.Good
		v.Meaning = "The new version broke none of the release rules" + either(d.Verdict == stats.Better,
			", and does better than the old one by more than chance would explain.",
			". That rules out a large drop; it does not show the new version to be better.")
	default:
		v.Tone = page.Caution
		v.Meaning = "The evidence is not enough to clear the new version, or to reject it. This is not a pass."
	}
	return v
}

// gateFacts words what a gate found beside its reasons.
func gateFacts(d *decide.Decision) (lines []string) {
	if d.Bound.Defined() {
		lines = append(lines, fmt.Sprintf("One-sided %s bound on the difference: %s points. Margin: %s points.",
			either(d.Saved != nil, "99%", "95%"), phrase.Signed(d.Bound), phrase.Points(d.Margin)))
	}
	if d.Blockers > 0 && len(d.Blocking)+len(d.Critical) == 0 && d.Complete {
		lines = append(lines, fmt.Sprintf("Dev's critical and smoke cases hold (%s).", phrase.Int(d.Blockers)))
	}
	return lines
}

func looksUsed(drawer set.Drawer, l decide.Looks) string {
	return fmt.Sprintf("Looks at %s: %d of %d used.", drawer, l.Used, l.Budget)
}

// Estimate shows what a run or a gate would take.
func Estimate(p *page.Page, e measure.Estimate) {
	p.Say(page.Strong, "This would make %s on %s, and spend %s.",
		phrase.Count(e.Calls, "call"), phrase.Count(e.Cases, "case"), phrase.Count(e.Looks, "look"))
	counted(p, page.Plain, "The judge would get at most %s more.", e.JudgeCalls, "call")
	counted(p, page.Plain, "The simulated user would get at most %s.", e.UserCalls, "call")
	p.List(page.Lines, e.Systems...)
	standIn := fmt.Sprintf("The request for a dev case, since those of %s are not shown", e.Drawer)
	p.Quote(either(e.FromDev, standIn, "The first request"), e.Request)
}

// Progress words how far a run has come.
func Progress(state runner.Progress, elapsed time.Duration) string {
	var left string
	if done := state.Done - state.Resumed; done > 0 {
		estimate := time.Duration(float64(elapsed) * float64(state.Total-state.Done) / float64(done))
		left = "ETA " + max(estimate.Round(time.Second), time.Second).String()
	}
	return phrase.Join(", ", phrase.Int(state.Done)+" of "+phrase.Count(state.Total, "trial"),
		countIfAny(state.Errors, "error"), phrase.If(state.Cost > 0, "cost "+phrase.Money(state.Cost)), left)
}

// Power shows what a set of some size can detect.
func Power(p *page.Page, w decide.Power) {
	shows := either(w.Detectable.Defined(),
		"a difference of "+phrase.Points(w.Detectable)+" points or more, four times in five",
		"nothing: no difference is large enough")
	p.Say(page.Strong, "%s at %s each can show %s.",
		phrase.Count(w.Cases, "case"), phrase.Count(w.Repeats, "trial"), shows)
	p.Line("Showing a difference of %s points takes %s.", phrase.Points(w.Difference), phrase.Count(w.CasesNeeded, "case"))
	p.Line("A rate near %s would come with an interval of %s (n=%s, standard error %s points).",
		phrase.Percent(w.Rate), phrase.Interval(w.Low, w.High), phrase.Int(w.Cases), phrase.Points(w.SE))
	table := p.Table(">trials each", ">detectable, points", ">cases for "+phrase.Points(w.Difference)+" points")
	for _, repeats := range []int{1, 3, 5} {
		detectable := stats.Detectable(w.Variance, w.Cases, repeats)
		table.Row(repeats, phrase.Points(detectable), stats.FamiliesNeeded(w.Variance, w.Difference, repeats))
	}
	p.Gap().List(page.Notes, w.Notes...).Item("A case and its variants count as one.")
}

// waiverLines words each waiver.
func waiverLines(list *page.List, waivers []set.CaseWaiver) {
	for _, w := range waivers {
		format := either(w.Expired, "The waiver of %s ended on %s (%s): %s", "%s is waived until %s (%s): %s")
		list.Item(format, page.Name(w.Case), w.Until, page.Name(w.By), page.Literal(w.Reason, longestInAgenda))
	}
}

// criticalLines says how the baseline did on the first few dev cases that failed critically.
func criticalLines(list *page.List, failures []decide.CriticalFailure) {
	for _, f := range failures[:min(len(failures), mostIDs)] {
		list.Item("%s failed critically. %s", page.Name(f.Case), f.Sentence())
	}
}

// knownFailure reports whether a failure blocks although the baseline has it too.
func knownFailure(f decide.CriticalFailure) bool {
	return f.Blocks && f.Recheck == nil && f.Baseline != nil && f.Baseline.Fails > 0
}
