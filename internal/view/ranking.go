package view

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/view/page"
)

// Ranking shows several systems, the best first.
func Ranking(p *page.Page, k *decide.Ranking) {
	p.Warn(k.Warnings...)
	p.Add(rankingVerdict(k))
	rankingTable(p, k)
	p.Gap().Line("%s", pickSentence(k))
	p.If(k.Definition != "").Add(page.Quote{Label: "Its definition, for goldset.yaml", Text: k.Definition, Code: true})
	p.List(page.Notes, k.Notes...)
	if r := k.WithErrors; r != nil && r.Ranking != "" {
		p.Line("`%s` tries the errors again, and `goldset show %s` shows them.", r.ResumeCommand(), r.Name)
	}
	p.If(k.Rows[0].Stored.Ranking != "").Say(page.Faint,
		"`goldset rank --runs %s --report rank.html` sets their answers side by side.", k.PickRun)
}

func rankingVerdict(k *decide.Ranking) *page.Verdict {
	v := &page.Verdict{Tone: page.Strong, Sentence: k.Sentence}
	v.Meaning = "A system could be the best unless another beats it by more than chance would explain."
	if !k.Complete {
		v.Tone, v.Word = page.Caution, "Incomplete"
	}
	return v
}

func pickSentence(k *decide.Ranking) page.Text {
	pick := k.Rows[slices.IndexFunc(k.Rows, func(row decide.Ranked) bool { return row.Picked })]
	return page.Textf("Pick %s: %s.", page.Literal(pick.Label, longestSystem), k.PickReason)
}

// longestSystem has room for a name with a few varied keys.
const longestSystem = 120

// rankingTable has a column for each figure that some system has.
func rankingTable(p *page.Page, k *decide.Ranking) {
	const most = 30
	priced := slices.ContainsFunc(k.Rows, func(r decide.Ranked) bool { return r.CostPerTrial != nil })
	timed := slices.ContainsFunc(k.Rows, func(r decide.Ranked) bool { return r.Latency.Median.Defined() })
	headings := append([]string{">", "system", "pass rate"}, k.Rows[0].Scores.Names()...)
	if priced {
		headings = append(headings, ">cost of 1,000")
	}
	if timed {
		headings = append(headings, ">latency")
	}
	table := p.Table(append(headings, "")...)
	for place, r := range first(p, k.Rows, most) {
		rate := page.WithBar(withoutN(phrase.Rate(r.Headline), r), page.RateBar(r.Headline))
		cells := []any{place + 1, page.Literal(r.Label, longestSystem), rate}
		for i, score := range k.Rows[0].Scores {
			mean, scale := r.Scores[i].Value.Mean, score.Value.Scale
			cells = append(cells, page.WithBar(withoutN(phrase.Mean(mean, scale), r), meanBar(mean, scale)))
		}
		if priced {
			cells = append(cells, either(r.CostPerTrial != nil, phrase.Money(perThousand(r)), phrase.None))
		}
		if timed {
			cells = append(cells, either(r.Latency.Median.Defined(), phrase.Millis(float64(r.Latency.Median)), phrase.None))
		}
		marks := phrase.Join(", ", phrase.If(r.Picked, "pick"), phrase.If(r.CouldBeBest, "could be best"), r.Critical(),
			countIfAny(r.Trials.Error, "error"), numberIfAny(r.Trials.Pending, "pending"),
			numberIfAny(r.Truncated, "cut off"))
		table.Row(append(cells, page.Toned(either(r.CouldBeBest, page.Good, page.Plain), marks))...)
	}
	rest(p, len(k.Rows), most, allListsThem)
}

// withoutN drops the number of cases from a figure if it is the headline's, which the sentence above the table gives.
func withoutN(figure string, r decide.Ranked) string {
	return strings.Replace(figure, ", n="+phrase.Int(r.Headline.N)+")", ")", 1)
}

func perThousand(r decide.Ranked) float64 { return 1000 * *cmp.Or(r.CostPerTrial, new(0.0)) }

// rankingReport is Report for a ranking.
func rankingReport(p *page.Page, rep *report.Report) {
	k := rep.Ranking
	verdict := rankingVerdict(k)
	details := verdict.List(page.Bullets)
	details.Item("%s", pickSentence(k))
	for _, warning := range k.Warnings {
		details.Item("Warning: %s.", warning)
	}
	p.Add(verdict)
	complete := either(k.Complete, check.Pass, check.Error)
	p.Test(page.Test{Name: "every trial has a verdict", Verdict: complete, Message: k.Sentence})

	systems := p.LinkedSection("systems", "Systems", "Systems on "+string(k.Drawer))
	systems.All = true
	systems.Say(page.Intro, "In brackets is the 95%% interval. Latency is the median.")
	rankingTable(systems, k)
	systems.If(k.Definition != "").Add(page.Quote{Label: "The pick’s definition", Text: k.Definition, Code: true})
	systems.List(page.Notes, k.Notes...)

	web := p.Only(page.HTML)
	rankedCosts(web.LinkedSection("cost", "Cost", "Cost against quality"), k)
	sideBySide(web.LinkedSection("cases", "Answers", "Answers side by side"), rep)
	briefProvenance(web.LinkedSection("provenance", "Provenance", "Provenance"), rep.Runs)
}

func rankedCosts(p *page.Page, k *decide.Ranking) {
	var dots []page.Dot
	for place, row := range k.Rows {
		if row.CostPerTrial != nil {
			d := rateDot(perThousand(row), row.Headline, row.Label)
			d.Mark = phrase.Int(place + 1)
			d.Class = phrase.If(!row.CouldBeBest, "hollow ") + phrase.If(row.Picked, "own")
			dots = append(dots, d)
		}
	}
	if len(dots) < 2 {
		p.Say(page.NoData, "No data yet: this takes two systems with a cost. "+
			"List each model under `prices`, or have a system report the `cost` of each answer.")
		return
	}
	slices.SortStableFunc(dots, func(a, b page.Dot) int { return cmp.Compare(a.X, b.X) })
	figure := p.Figure("")
	figure.Add(costChart(dots))
	figure.Say(page.Intro, "Up and to the left is better. The numbers are places in the table; "+
		"the gold dot is the pick, and a hollow one is shown not to be the best. The judge’s cost is left out.")
}

// costChart plots pass rates against the cost of 1,000 answers. The dots are in the order of their costs.
func costChart(dots []page.Dot) page.Chart {
	c := page.Chart{Label: "Each version’s pass rate against its cost", Dots: dots, Y: page.RateAxis(dots)}
	dearest := cmp.Or(dots[len(dots)-1].X, 1) * 1.05 // with room for its mark
	step := page.RoundStep(dearest / 5)
	c.X = page.Axis{Title: "Cost of 1,000 answers", High: step * math.Ceil(dearest/step)}.Every(step, plainNumber)
	c.JoinMarks()
	return c
}

func sideBySide(p *page.Page, rep *report.Report) {
	notable := rep.CasesBefore(report.Passing)
	all := page.Cases{Open: 2, Listed: 12}
	for _, c := range notable {
		if c.Quoted {
			row := quotedCase(c)
			row.Status = phrase.Int(c.Passers()) + " of " + phrase.Int(len(row.Answers)) + " pass"
			all.Rows = append(all.Rows, row)
		}
	}
	if len(notable) == 0 {
		p.Say(page.NoData, "%s", either(len(rep.Cases) > 0, "Every system passes every case.",
			"Answers on heldout and sealed are never shown."))
		return
	}
	p.Say(page.Intro, "The cases that divide the systems most come first, and those that all pass are left out.")
	p.If(len(rep.Runs) > report.MostSideBySide).Say(page.Intro, "These are the first %d systems.", report.MostSideBySide)
	p.Add(all)
	counted(p, page.Faint, "Left out to keep this page small: the last %s in this order. "+
		"`goldset show RUN ID` shows any case in full.", len(notable)-len(all.Rows), "case")
}

// Preference shows which of two runs' outputs a judge prefers.
func Preference(p *page.Page, f *decide.Preference) {
	p.Say(either(f.Complete, cmp.Or(page.ToneOf(f.Verdict), page.Strong), page.Caution), "%s", f.Sentence)
	p.Line("%s, %s, %s. The order decided %s of the ties%s.",
		phrase.Count(f.Wins, "win"), phrase.Count(f.Losses, "loss"), phrase.Count(f.Ties, "tie"), phrase.Int(f.OrderDecided),
		phrase.If(f.Identical > 0, ", and in "+phrase.Int(f.Identical)+" the outputs were identical"))
	for _, group := range []struct {
		outcome check.PairOutcome
		title   string
	}{{check.Unjudged, "Not judged"}, {check.Loss, "Lost, with the baseline as A and the candidate as B"}} {
		pairs := lists.Keep(f.Cases, func(j decide.Judged) bool { return j.Outcome == group.outcome })
		section := p.If(len(pairs) > 0).Section(group.title)
		list := section.List(page.Lines)
		for _, j := range first(p, pairs, MostRegressions) {
			list.Item("%s", phrase.Join(": ", j.Case, phrase.Clip(j.Reason, 200)))
		}
		rest(section, len(pairs), MostRegressions, allListsThem)
	}
	cost := ""
	if f.Judge.Cost != nil {
		cost = ", for " + phrase.Money(*f.Judge.Cost)
	}
	p.Gap().List(page.Notes, f.Notes...).Item("The judge got %s%s. Its question: %s",
		phrase.Count(f.Judge.Calls, "new call"), cost, f.Question)
}
