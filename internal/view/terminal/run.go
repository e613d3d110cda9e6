// Package terminal shows runs, comparisons and decisions in a terminal: one
// sentence of verdict, then a small table with each interval drawn as a bar.
package terminal

import (
	"fmt"
	"strings"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

const mostListed = 8

// Summary shows a run.
func Summary(p *screen.Printer, s decide.Summary) {
	p.Styled(screen.Strong, "%s", s.Sentence)
	if s.Totals != nil {
		if s.Breakdown != nil {
			rateTable(p, string(s.By), s.Groups)
			if len(s.Groups) == 0 {
				p.Line("No case in this run has a %s.", s.By)
			}
		} else {
			rateTable(p, "capability", s.Capabilities)
		}
		p.Blank()
		totals(p, s)
	}
	if s.Looks != nil {
		looks(p, s.Drawer, *s.Looks)
	}
	notes(p, s.Notes)
}

func rateTable(p *screen.Printer, heading string, rates doc.Map[stats.Rate]) {
	if len(rates) == 0 {
		return
	}
	p.Blank()
	table := p.Table(heading, ">n", ">rate", ">95% interval", "0%       50%     100%")
	for _, row := range rates {
		r := row.Value
		table.Row(phrase.Clip(row.Name, 40), phrase.Int(r.N), phrase.Percent(r.Rate), phrase.Interval(r.Low, r.High), screen.Bar(r.Rate, r.Low, r.High, 0, 1))
	}
	table.Print()
}

func totals(p *screen.Printer, s decide.Summary) {
	t := s.Trials
	p.Line("Trials: %s passed, %s failed, %s, %s pending.", phrase.Int(t.Pass), phrase.Int(t.Fail), phrase.Count(t.Error, "error"), phrase.Int(t.Pending))
	if len(s.PassK) > 0 {
		last := s.PassK[len(s.PassK)-1]
		p.Line("pass^%d, the chance that all %[1]d trials of a case pass: %s.", last.K, phrase.Rate(last.Rate))
	}
	if s.CriticalFailures > 0 && s.Cases != nil {
		p.Styled(screen.Bad, "Critical failures: %s.", phrase.List(s.Critical, mostListed))
	} else if s.CriticalFailures > 0 {
		p.Styled(screen.Bad, "%s; `goldset show %s --reveal critical` moves the cases to dev and shows why.", phrase.Count(s.CriticalFailures, "critical failure"), s.Run)
	}
	if s.Cases != nil && len(s.Unstable) > 0 {
		p.Line("Unstable, passing only sometimes: %s.", phrase.List(s.Unstable, mostListed))
	}
	if s.Cases != nil && s.VariantGap != nil {
		variantGap(p, *s.VariantGap)
	}
	economy(p, s.System, s.Economy)
}

func variantGap(p *screen.Printer, gap stats.Difference) {
	if gap.Verdict == stats.Worse {
		p.Styled(screen.Caution, "Variants do worse than their anchors, a sign of memorised cases: %s.", phrase.Difference(gap))
		return
	}
	p.Line("Variants against their anchors: %s.", phrase.Difference(gap))
}

// TestTypes shows each capability by test type, if the run has variants or contrasts.
func TestTypes(p *screen.Printer, s decide.Summary) {
	if s.Cases == nil || len(s.TestTypes) == 0 {
		return
	}
	p.Blank()
	table := p.Table("capability", "functionality", "invariance", "directional")
	for _, capability := range s.TestTypes {
		cells := []any{phrase.Clip(capability.Name, 40)}
		for _, kind := range []set.TestType{set.Functionality, set.Invariance, set.Directional} {
			if rate, ok := capability.Value.Get(string(kind)); ok {
				cells = append(cells, phrase.Rate(rate))
			} else {
				cells = append(cells, "-")
			}
		}
		table.Row(cells...)
	}
	table.Print()
}

// economy shows what is known of a system's cost and speed, if anything.
func economy(p *screen.Printer, name string, e result.Economy) {
	var parts []string
	if e.Cost != nil {
		cost := "cost " + phrase.Money(*e.Cost)
		if e.CostPerPass.Defined() {
			cost += fmt.Sprintf(" (%s per pass)", phrase.Money(float64(e.CostPerPass)))
		}
		parts = append(parts, cost)
	}
	if e.Tokens.Input+e.Tokens.Output > 0 {
		parts = append(parts, fmt.Sprintf("%s tokens in, %s out", phrase.Int(e.Tokens.Input), phrase.Int(e.Tokens.Output)))
	}
	if e.Latency.Median.Defined() {
		parts = append(parts, fmt.Sprintf("latency %s median, %s p95", phrase.Millis(float64(e.Latency.Median)), phrase.Millis(float64(e.Latency.P95))))
	}
	if e.JudgeCost != nil {
		parts = append(parts, fmt.Sprintf("judge cost %s in %s", phrase.Money(*e.JudgeCost), phrase.Count(e.JudgeCalls, "call")))
	} else if e.JudgeCalls > 0 {
		parts = append(parts, phrase.Count(e.JudgeCalls, "judge call"))
	}
	if len(parts) > 0 {
		p.Line("%s: %s.", name, strings.Join(parts, "; "))
	}
}

func looks(p *screen.Printer, drawer set.Drawer, l decide.Looks) {
	p.Line("Looks at %s: %d of %d used.", drawer, l.Used, l.Budget)
}

func notes(p *screen.Printer, lines []string) {
	for _, line := range lines {
		p.Styled(screen.Faint, "%s", line)
	}
}
