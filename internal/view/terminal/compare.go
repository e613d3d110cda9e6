package terminal

import (
	"fmt"
	"math"
	"strings"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
)

// Comparison shows a comparison.
func Comparison(p *screen.Printer, c decide.Comparison) {
	p.Styled(verdictStyle(c.Verdict, screen.Strong), "%s", c.Sentence)
	figures(p, c)
	notes(p, c.Notes)
}

// Decision shows a gate's decision, and why the dev cases that block it do.
func Decision(p *screen.Printer, d decide.Decision, blocking []decide.CaseOutputs) {
	style := map[stats.Decision]screen.Style{stats.Pass: screen.Good, stats.Fail: screen.Bad, stats.Inconclusive: screen.Caution}[d.Decision]
	p.Styled(style, "%s", d.Sentence)
	for _, reason := range d.Reasons[1:] {
		p.Line("  - %s", reason)
	}
	if len(blocking) > 0 {
		p.Blank()
		Failures(p, blocking)
	}
	if d.Finding != "" {
		p.Blank()
		p.Line("%s", d.Finding)
	}
	if figures(p, d.Comparison); d.Figures == nil {
		p.Blank()
	}
	if d.Bound.Defined() {
		p.Line("One-sided 95%% bound: %s points. Margin: %s points.", phrase.Signed(d.Bound), phrase.Points(d.Margin))
	}
	if d.Figures != nil && d.CriticalFailures.Candidate > 0 {
		p.Line("`goldset show %s --reveal critical` moves the critical failures to dev and shows why.", d.CandidateRun.Run)
	}
	if d.Blockers > 0 && len(d.Blocking) == 0 && d.Complete {
		p.Line("Dev's critical and smoke cases hold (%s).", phrase.Int(d.Blockers))
	}
	looks(p, d.Drawer, d.Looks)
	notes(p, d.Notes)
}

func verdictStyle(v stats.Verdict, otherwise screen.Style) screen.Style {
	switch v {
	case stats.Better:
		return screen.Good
	case stats.Worse:
		return screen.Bad
	}
	return otherwise
}

func figures(p *screen.Printer, c decide.Comparison) {
	if c.Figures == nil || c.Difference.N == 0 {
		return
	}
	base, cand := c.Names()
	rateTable(p, "system", doc.Map[stats.Rate]{{Name: base, Value: c.Baseline}, {Name: cand, Value: c.Candidate}})
	if c.By != "" {
		differences(p, string(c.By), c.Groups)
	} else {
		differences(p, "capability", c.Capabilities)
	}
	p.Blank()
	changed(p, "Improved", c.Improved, c.ImprovedCases)
	changed(p, "Regressed", c.Regressed, c.RegressedCases)
	if len(c.CriticalCases) > 0 {
		p.Styled(screen.Bad, "Critical failures of %s: %s.", cand, phrase.List(c.CriticalCases, mostListed))
	} else if f := c.CriticalFailures; f.Baseline+f.Candidate > 0 {
		p.Line("Critical failures: %d of %s, %d of %s.", f.Baseline, base, f.Candidate, cand)
	}
	economy(p, base, c.Economy.Baseline)
	economy(p, cand, c.Economy.Candidate)
}

func changed(p *screen.Printer, what string, count int, ids []string) {
	if len(ids) > 0 {
		p.Line("%s: %s (%s).", what, phrase.Count(count, "case"), phrase.List(ids, 3))
	} else {
		p.Line("%s: %s.", what, phrase.Count(count, "case"))
	}
}

// differences draws every group on one scale around zero.
func differences(p *screen.Printer, heading string, groups doc.Map[decide.Group]) {
	if len(groups) == 0 {
		return
	}
	reach, level := 0.1, 0.0
	for _, group := range groups {
		if d := group.Value.Difference; d.N > 0 {
			reach, level = max(reach, math.Abs(float64(d.Low)), math.Abs(float64(d.High))), d.Level
		}
	}
	reach = math.Ceil(reach*10-1e-9) / 10
	scale := fmt.Sprintf("%-10s0%10s", fmt.Sprintf("-%.0f", reach*100), fmt.Sprintf("+%.0f", reach*100))
	p.Blank()
	table := p.Table(heading, ">n", ">points", ">"+strings.TrimSuffix(fmt.Sprintf("%.1f", level*100), ".0")+"% interval", scale, "")
	for _, group := range groups {
		d, verdict := group.Value.Difference, screen.Cell{}
		if d.Verdict != stats.Unclear {
			verdict = screen.Cell{Style: verdictStyle(d.Verdict, screen.Plain), Text: string(d.Verdict)}
		}
		table.Row(phrase.Clip(group.Name, 40), phrase.Int(d.N), phrase.Signed(d.Estimate), phrase.SignedInterval(d.Low, d.High),
			screen.Bar(d.Estimate, d.Low, d.High, stats.Number(-reach), stats.Number(reach)), verdict)
	}
	table.Print()
}

// Power shows what a set of some size can detect.
func Power(p *screen.Printer, w decide.Power) {
	size := fmt.Sprintf("%s at %s each", phrase.Count(w.Cases, "case"), phrase.Count(w.Repeats, "trial"))
	if w.Detectable.Defined() {
		p.Styled(screen.Strong, "%s can show a difference of %s points or more, four times in five.", size, phrase.Points(w.Detectable))
	} else {
		p.Styled(screen.Strong, "%s can show nothing: no difference is large enough.", size)
	}
	p.Line("Showing a difference of %s points takes %s.", phrase.Points(w.Difference), phrase.Count(w.CasesNeeded, "case"))
	p.Line("A rate near %s would come with an interval of %s (n=%s, standard error %s points).",
		phrase.Percent(w.Rate), phrase.Interval(w.Low, w.High), phrase.Int(w.Cases), phrase.Points(w.SE))
	p.Blank()
	table := p.Table(">trials each", ">detectable, points", ">cases for "+phrase.Points(w.Difference)+" points")
	for _, repeats := range []int{1, 3, 5} {
		table.Row(repeats, phrase.Points(stats.Detectable(w.Variance, w.Cases, repeats)), phrase.Int(stats.FamiliesNeeded(w.Variance, w.Difference, repeats)))
	}
	table.Print()
	p.Blank()
	notes(p, append(w.Notes, "A case and its variants count as one."))
}
