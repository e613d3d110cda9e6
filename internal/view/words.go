package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

type groups = doc.Map[decide.Group]

const (
	longestName     = 80
	longestSentence = 1000
)

// title says what kind of report it is.
func title(rep *report.Report) string {
	switch {
	case rep.Gate != nil:
		return "Release gate"
	case rep.Main().Baseline != nil:
		return "Comparison"
	}
	return "Run"
}

// details returns what must be read together with the report's sentence.
func details(rep *report.Report) []string {
	var lines []string
	if g := rep.Gate; g != nil {
		for _, reason := range g.Reasons[1:] {
			lines = append(lines, asSentence(reason))
		}
		if g.Bound.Defined() {
			lines = append(lines, fmt.Sprintf("One-sided 95%% bound on the difference: %s points. Margin: %s points.", phrase.Signed(g.Bound), phrase.Points(g.Margin)))
		}
		if g.Blockers > 0 && len(g.Blocking) == 0 && g.Complete {
			lines = append(lines, fmt.Sprintf("Dev's critical and smoke cases hold (%s).", phrase.Int(g.Blockers)))
		}
		if rep.Protected == nil {
			lines = append(lines, fmt.Sprintf("The gate ended at dev's critical and smoke cases, so nothing ran on %s and no look was spent.", g.Drawer))
		}
	}
	if m := rep.Main(); m != nil && m.Comparison != nil {
		for _, warning := range m.Comparison.Warnings {
			lines = append(lines, "Warning: "+warning+".")
		}
	}
	if m := rep.Main(); rep.Gate == nil && m.Candidate.Totals != nil && m.Candidate.CriticalFailures > 0 {
		lines = append(lines, fmt.Sprintf("%s has %s: a case or a criterion that must never fail did.", m.Candidate.System, phrase.Count(m.Candidate.CriticalFailures, "critical failure")))
	}
	if rep.Unmet != "" {
		lines = append(lines, asSentence(rep.Unmet))
	}
	return append(lines, rep.Notes...)
}

// asSentence leaves the first letter of a name as it is.
func asSentence(reason string) string {
	if first, _, _ := strings.Cut(reason, " "); slices.Contains([]string{"a", "any", "it", "no", "that", "the", "to", "with"}, first) {
		reason = strings.ToUpper(reason[:1]) + reason[1:]
	}
	return reason + "."
}

func sentenceOf(m *report.Measurement) string {
	switch {
	case m.Comparison != nil:
		return m.Comparison.Sentence
	case m.Baseline != nil:
		return m.Baseline.Sentence + " " + m.Candidate.Sentence
	}
	return m.Candidate.Sentence
}

func notesOf(m *report.Measurement) []string {
	if m.Comparison != nil {
		return m.Comparison.Notes
	}
	return m.Candidate.Notes
}

// figuresOf returns nil unless the measurement has paired figures to show.
func figuresOf(m *report.Measurement) *decide.Figures {
	if m.Comparison == nil || m.Comparison.Figures == nil || m.Comparison.Difference.N == 0 {
		return nil
	}
	return m.Comparison.Figures
}

// groupsOf returns a comparison's groups, and what they are.
func groupsOf(f *decide.Figures) (decide.By, groups) {
	if f.By != "" {
		return f.By, f.Groups
	}
	return decide.ByCapability, f.Capabilities
}

// side is one run of a measurement, with a score.
type side struct {
	Name string
	Rate stats.Rate
	*result.Totals
}

// sidesOf returns the runs of a measurement, or nothing if one of them may show no score.
func sidesOf(m *report.Measurement) []side {
	if m.Candidate.Totals == nil || m.Baseline != nil && m.Baseline.Totals == nil {
		return nil
	}
	cand := side{m.Candidate.System, m.Candidate.Headline, m.Candidate.Totals}
	if m.Baseline == nil {
		return []side{cand}
	}
	base := side{m.Baseline.System, m.Baseline.Headline, m.Baseline.Totals}
	if m.Comparison != nil {
		base.Name, cand.Name = m.Comparison.Names()
	}
	if f := figuresOf(m); f != nil {
		base.Rate, cand.Rate = f.Baseline, f.Candidate
	}
	return []side{base, cand}
}

// fact is a row of a table with a column for each side or run.
type fact struct {
	Name   string
	Values []string
}

// facts leaves out the rows that are empty throughout.
type facts[T any] struct {
	of   []T
	rows []fact
}

func (f *facts[T]) add(name string, value func(T) string) {
	row := fact{Name: name}
	for _, item := range f.of {
		row.Values = append(row.Values, value(item))
	}
	if strings.Join(row.Values, "") != "" {
		f.rows = append(f.rows, row)
	}
}

func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func money(cost *float64) string {
	if cost == nil {
		return ""
	}
	return phrase.Money(*cost)
}

const passRate = "Pass rate"

func sideFacts(sides []side) []fact {
	f := facts[side]{of: sides}
	f.add(passRate, func(s side) string { return phrase.Rate(s.Rate) })
	f.add("Every repeat passes", func(s side) string {
		if len(s.PassK) == 0 {
			return ""
		}
		last := s.PassK[len(s.PassK)-1]
		return fmt.Sprintf("%s at %d trials", phrase.Rate(last.Rate), last.K)
	})
	f.add("Trials", func(s side) string { return trialWords(s.Trials) })
	f.add("Critical failures", func(s side) string { return phrase.Int(s.CriticalFailures) })
	f.add("Cost", func(s side) string { return money(s.Cost) })
	f.add("Cost per pass", func(s side) string { return only(s.CostPerPass.Defined(), phrase.Money(float64(s.CostPerPass))) })
	f.add("Cost of the judge", func(s side) string { return money(s.JudgeCost) })
	f.add("Tokens", func(s side) string {
		return only(s.Tokens.Input+s.Tokens.Output > 0, phrase.Int(s.Tokens.Input)+" in, "+phrase.Int(s.Tokens.Output)+" out")
	})
	f.add("Latency", func(s side) string {
		return only(s.Latency.Median.Defined(), phrase.Millis(float64(s.Latency.Median))+" median, "+phrase.Millis(float64(s.Latency.P95))+" p95")
	})
	return f.rows
}

func trialWords(c result.Counts) string {
	return phrase.Int(c.Pass) + " passed, " + phrase.Int(c.Fail) + " failed" + only(c.Error > 0, ", "+phrase.Count(c.Error, "error")) +
		only(c.Pending > 0, ", "+phrase.Int(c.Pending)+" pending") + only(c.Untried > 0, ", "+phrase.Int(c.Untried)+" not tried")
}

func changeWords(f *decide.Figures) string {
	return fmt.Sprintf("%s improved and %s regressed.", phrase.Count(f.Improved, "case"), phrase.Int(f.Regressed))
}

// level words the confidence of groups' intervals, which widen as more are tested together.
func level(all groups) string {
	level := 0.95
	for _, group := range all {
		if group.Value.Difference.N > 0 {
			level = group.Value.Difference.Level
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", level*100), ".0") + "%"
}

// looksOf words how far the report's protected drawer was used up, or returns "".
func looksOf(rep *report.Report) string {
	const words = "Looks at %s: %d of %d used."
	if g := rep.Gate; g != nil {
		return fmt.Sprintf(words, g.Drawer, g.Looks.Used, g.Looks.Budget)
	}
	if s := rep.Main().Candidate; s.Looks != nil {
		return fmt.Sprintf(words, s.Drawer, s.Looks.Used, s.Looks.Budget)
	}
	return ""
}

// notable returns the cases whose standing is before that one.
func notable(rep *report.Report, upTo report.Standing) []report.CaseResult {
	order := report.Standings()
	end := slices.IndexFunc(rep.Cases, func(c report.CaseResult) bool { return slices.Index(order, c.Standing) >= slices.Index(order, upTo) })
	if end < 0 {
		return rep.Cases
	}
	return rep.Cases[:end]
}
