package view

import (
	"html/template"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// page is a report as the templates take it.
type page struct {
	*report.Report
	Links  Links
	Style  template.CSS
	Script template.JS
	Policy string
}

// shown is the start of a list, and how much of it is left out.
type shown[T any] struct {
	Rows    []T
	LeftOut int
}

const mostRows = 60

func first[T any](all []T, most int) shown[T] {
	return shown[T]{all[:min(len(all), most)], max(0, len(all)-most)}
}

// headline is the top of the page.
type headline struct {
	Kind, Tone, Word, Sentence, Meaning, Looks string
	Details                                    shown[string]
}

func (p *page) Headline() headline {
	h := headline{Kind: title(p.Report), Sentence: p.Sentence, Details: first(details(p.Report), mostRows), Looks: looksOf(p.Report)}
	switch m := p.Main(); {
	case p.Gate != nil:
		h.Tone = string(p.Gate.Decision)
		h.Word, h.Sentence, _ = strings.Cut(p.Sentence, ": ")
		h.Sentence = strings.Replace(h.Sentence, "do not release", "Do not release", 1)
		h.Meaning = gateMeaning(p.Gate)
	case !m.Candidate.Complete || m.Comparison != nil && !m.Comparison.Complete:
		h.Tone, h.Word, h.Meaning = "inconclusive", "Incomplete", "Some answers have no verdict. The figures leave them out, and may change once they have one."
	case m.Comparison != nil:
		h.Tone, h.Word = string(m.Comparison.Verdict), phrase.Verdict(m.Comparison.Verdict)
		h.Meaning = "The difference is larger than chance would explain. This compares averages, and is not a decision to release."
		if m.Comparison.Verdict == stats.Unclear {
			h.Meaning = "Chance could explain the difference. That does not show the two to be equally good."
		}
	}
	return h
}

func gateMeaning(g *decide.Decision) string {
	switch {
	case g.Decision == stats.Fail && g.Verdict == stats.Worse:
		return "The new version does worse than the old one, and broke a release rule."
	case g.Decision == stats.Fail:
		return "The new version broke a release rule. That stops a release however good its average is."
	case g.Decision == stats.Inconclusive:
		return "The evidence is not enough to clear the new version, or to reject it. This is not a pass."
	case g.Verdict == stats.Better:
		return "The new version broke none of the release rules, and does better than the old one by more than chance would explain."
	}
	return "The new version broke none of the release rules. That rules out a large drop; it does not show the new version to be better."
}

// measured is the section on one drawer.
type measured struct {
	ID, Sentence, Changes string
	Protected             bool
	Sides                 []side
	Facts                 []fact
	Overall, Rates        shown[rateRow]
	Forest                *forest
	Notes                 shown[string]
}

type rateRow struct {
	Name, Class string
	Rate        stats.Rate
	Bar         bar
}

func newRateRow(name, class string, r stats.Rate) rateRow {
	return rateRow{name, class, r, scale{0, 1}.bar(r.Rate, r.Low, r.High)}
}

func (p *page) Measurements() (all []measured) {
	for _, m := range []*report.Measurement{p.Protected, p.Dev} {
		if m == nil {
			continue
		}
		v := measured{ID: string(m.Candidate.Drawer), Protected: m == p.Protected, Sides: sidesOf(m), Notes: first(notesOf(m), mostRows)}
		if m.Comparison != nil {
			v.ID = string(m.Comparison.Drawer)
		}
		if v.Sentence = sentenceOf(m); v.Sentence == p.Sentence {
			v.Sentence = ""
		}
		for i, s := range v.Sides {
			v.Overall.Rows = append(v.Overall.Rows, newRateRow(s.Name, only(i < len(v.Sides)-1, "baseline"), s.Rate))
		}
		v.Facts = slices.DeleteFunc(sideFacts(v.Sides), func(f fact) bool { return f.Name == passRate })
		if f := figuresOf(m); f != nil {
			v.Forest, v.Changes = newForest(f), changeWords(f)
		} else if len(v.Sides) == 1 {
			var rows []rateRow
			for _, c := range v.Sides[0].Capabilities {
				rows = append(rows, newRateRow(c.Name, "", c.Value))
			}
			v.Rates = first(rows, mostRows)
		}
		all = append(all, v)
	}
	return all
}

// matrix is each capability by test type.
type matrix struct {
	shown[matrixRow]
	System, Baseline string
	Gap              *stats.Difference
}

type matrixRow struct {
	Name  string
	Cells []matrixCell
}

type matrixCell struct {
	rateRow
	Baseline stats.Rate
}

func (p *page) Matrix() *matrix {
	if p.Dev == nil || p.Dev.Candidate.Cases == nil || len(p.Dev.Candidate.TestTypes) == 0 {
		return nil
	}
	m := &matrix{System: p.Dev.Candidate.System, Gap: p.Dev.Candidate.VariantGap}
	var before doc.Map[doc.Map[stats.Rate]]
	if c := p.Dev.Comparison; c != nil && p.Dev.Baseline.Cases != nil {
		m.Baseline, m.System = c.Names()
		before = p.Dev.Baseline.TestTypes
	}
	types := first(p.Dev.Candidate.TestTypes, mostRows)
	for _, capability := range types.Rows {
		row := matrixRow{Name: capability.Name}
		earlier, _ := before.Get(capability.Name)
		for _, kind := range []set.TestType{set.Functionality, set.Invariance, set.Directional} {
			rate, _ := capability.Value.Get(string(kind))
			base, _ := earlier.Get(string(kind))
			row.Cells = append(row.Cells, matrixCell{newRateRow(string(kind), "", rate), base})
		}
		m.Rows = append(m.Rows, row)
	}
	m.LeftOut = types.LeftOut
	return m
}

// ceiling is the best score that the labels allow, beside the scores reached.
type ceiling struct {
	report.LabelQuality
	Best  stats.Rate
	Rates shown[rateRow]
}

func (p *page) Ceiling() *ceiling {
	if p.Health == nil || p.Health.Labels.Error == nil {
		return nil
	}
	c, e := &ceiling{LabelQuality: p.Health.Labels}, p.Health.Labels.Error
	c.Best = stats.Rate{N: c.Items, Rate: 1 - e.Estimate, Low: 1 - e.High, High: 1 - e.Low}
	if all := p.Measurements(); len(all) > 0 {
		c.Rates = all[0].Overall
	}
	c.Rates.Rows = append(c.Rates.Rows, newRateRow("a perfect system", "ceiling", c.Best))
	return c
}

// Symptoms returns the audit's symptoms with a status.
func (p *page) Symptoms(status string) []upkeep.Symptom {
	return p.Health.Audit.With(upkeep.Status(status))
}

// caseList is the dev cases that are worth reading.
type caseList struct {
	Open, Folded, More []report.CaseResult
	LeftOut            int
	Standings          []tally
	Capabilities       []string
}

type tally struct {
	Standing   report.Standing
	All, Shown int
}

func (p *page) CaseList() (l caseList) {
	all, open, folded := notable(p.Report, report.Passing), 3, 12
	if p.Gate != nil && len(p.Gate.Blocking) > 0 { // these come before the figures, and must not bury them
		open = min(len(p.Gate.Blocking), open)
		folded = open + 4
	}
	quoted := slices.DeleteFunc(slices.Clone(all), func(c report.CaseResult) bool { return !c.Quoted })
	a, b := min(len(quoted), open), min(len(quoted), folded)
	l.Open, l.Folded, l.More, l.LeftOut = quoted[:a], quoted[a:b], quoted[b:], len(all)-len(quoted)
	for _, c := range all {
		if len(l.Standings) == 0 || l.Standings[len(l.Standings)-1].Standing != c.Standing {
			l.Standings = append(l.Standings, tally{Standing: c.Standing})
		}
		t := &l.Standings[len(l.Standings)-1]
		if t.All++; c.Quoted {
			t.Shown++
			l.Capabilities = append(l.Capabilities, c.Capability)
		}
	}
	slices.Sort(l.Capabilities)
	l.Capabilities = slices.DeleteFunc(slices.Compact(l.Capabilities), func(name string) bool { return name == "" })
	return l
}

// runPair is one or two runs on the same cases, with where they come from.
type runPair struct {
	Title string
	Facts []fact
}

func (p *page) Provenance() (pairs []runPair) {
	for rest := p.Runs; len(rest) > 0; {
		n := 1
		if len(rest) > 1 && rest[1].Drawer == rest[0].Drawer && rest[1].Blockers == rest[0].Blockers {
			n = 2
		}
		heading := "On " + string(rest[0].Drawer) + only(rest[0].Blockers, ": the gate’s critical and smoke cases")
		pairs, rest = append(pairs, runPair{heading, runFacts(rest[:n])}), rest[n:]
	}
	return pairs
}

func runFacts(runs []report.Run) []fact {
	type run = report.Run
	f := facts[run]{of: runs}
	f.add("System", func(r run) string { return r.System + only(r.Declared != "", ", version "+r.Declared) })
	f.add("Model", func(r run) string { return r.Model })
	f.add("Run", func(r run) string { return r.Run + only(r.Shard != "", ", shard "+r.Shard) })
	f.add("Made", func(r run) string { return string(r.Date) + only(r.Who != "", " by "+r.Who) })
	f.add("Imported from", func(r run) string { return r.Source })
	f.add("Set version", func(r run) string { return only(r.SetVersion > 0, phrase.Int(r.SetVersion)) })
	f.add("Trials of a case", func(r run) string { return only(r.Repeats > 1, phrase.Int(r.Repeats)) })
	f.add("Judge", func(r run) string { return r.Judge })
	f.add("Look", func(r run) string {
		if r.Look == nil {
			return ""
		}
		return phrase.Int(r.Look.Used) + " of " + phrase.Int(r.Look.Budget) + only(r.Reason != "", ", for "+r.Reason)
	})
	inCode := func(text string) string { return only(text != "", "`"+text+"`") }
	f.add("Commit", func(r run) string { return inCode(r.Commit) })
	f.add("Fingerprint", func(r run) string { return inCode(string(r.Fingerprint)) })
	f.add("Digest of cases", func(r run) string { return inCode(string(r.Cases)) })
	f.add("Digest of grader", func(r run) string { return inCode(string(r.Grader)) })
	return f.rows
}

func (p *page) Ledger() shown[ledger.Event] { return first(p.Health.Events, 25) }
