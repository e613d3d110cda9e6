package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// side is one run of a measurement, with a score.
type side struct {
	name    string
	rate    stats.Rate
	economy result.Economy
	totals  *result.Totals // nil if only the comparison is at hand
}

// sidesOf returns the runs of a measurement, or nothing if one of them may show no score.
func sidesOf(m *report.Measurement) (sides []side) {
	of := func(s *decide.Summary) side { return side{s.System, s.Headline, s.Economy, s.Totals} }
	c := m.Comparison
	switch {
	case m.Baseline == nil && paired(c): // a comparison without its runs' summaries
		sides = []side{{economy: c.Economy.Baseline}, {economy: c.Economy.Candidate}}
	case m.Candidate.Totals == nil || m.Baseline != nil && m.Baseline.Totals == nil:
		return nil
	case m.Baseline == nil:
		return []side{of(&m.Candidate)}
	default:
		sides = []side{of(m.Baseline), of(&m.Candidate)}
	}
	if c != nil {
		sides[0].name, sides[1].name = c.Names()
	}
	if paired(c) { // these rates are of the shared cases alone
		sides[0].rate, sides[1].rate = c.Baseline, c.Candidate
	}
	return sides
}

// paired reports whether a comparison, which may be nil, has figures to show.
func paired(c *decide.Comparison) bool { return c != nil && c.Figures != nil && c.Difference.N > 0 }

// figures shows what one run or two measured. The views of a run, a comparison, a gate and a
// report all call it, so what is added here reaches every one of them in every format.
// With mayFail, a group that is worse is a failed test.
func figures(p *page.Page, m *report.Measurement, mayFail bool) {
	sides := sidesOf(m)
	if len(sides) == 0 {
		p.Say(page.NoData, "No score is shown: a verdict-only look, or one shard of a protected drawer, gives none.")
		return
	}
	// A single run's rate is in its sentence, which is enough where there is no room for a plot.
	either(len(sides) > 1, p, p.Only(page.HTML)).Figure("Share of cases passed").Add(headlineRates(sides))
	if paired(m.Comparison) {
		differences(p, m.Comparison, mayFail)
		scoreDifferences(p, m.Comparison, mayFail)
	} else if len(sides) == 1 {
		groupRates(p, m.Candidate)
		scoreMeans(p, m.Candidate.Scores)
		trialOutcomes(p.Only(page.Terminal).Gap(), m.Candidate)
	}
	var brief, full page.Facts
	for _, s := range sides {
		economy := economyFacts(s.economy)
		brief = append(brief, page.FactsOf{Name: s.name, Facts: economy})
		full = append(full, page.FactsOf{Name: s.name, Facts: append(trialFacts(s.totals), economy...)})
	}
	p.Only(page.Terminal).Add(brief)
	p.Only(page.HTML, page.Markdown, page.JUnit).Add(full)
}

func headlineRates(sides []side) page.Rates {
	plot := page.Rates{Heading: "system"}
	for i, s := range sides {
		plot.Rows = append(plot.Rows, page.Rate{Name: s.name, Rate: s.rate, Class: phrase.If(i < len(sides)-1, "baseline")})
	}
	return plot
}

func groupRates(p *page.Page, s decide.Summary) {
	plot := page.Rates{Heading: string(decide.ByCapability)}
	groups := s.Capabilities
	if s.Breakdown != nil {
		plot.Heading = string(s.By)
		groups = s.Groups
		p.If(len(groups) == 0).Line("No case in this run has a %s.", s.By)
	}
	small := smallGroups(groups, p.All || s.Breakdown != nil, func(r stats.Rate) bool { return r.N < fewestShown })
	for _, g := range groups {
		if !slices.Contains(small, g.Name) {
			plot.Rows = append(plot.Rows, page.Rate{Name: g.Name, Rate: g.Value})
		}
		verdict := either(g.Value.N > 0, check.Pass, check.Skipped)
		p.Test(page.Test{Name: plot.Heading + " " + g.Name + " is measured", Verdict: verdict, Message: phrase.Rate(g.Value)})
	}
	figure := p.Figure("By " + plot.Heading)
	figure.If(len(plot.Rows) > 0).Add(plot)
	nameSmallGroups(figure, small)
}

// fewestShown is the size below which a rate's 95% interval is about half of the scale or more, whatever the rate.
const fewestShown = 5

// smallGroups returns the names of the groups whose rows are left out. For one or two, that would save no room.
func smallGroups[T any](groups doc.Map[T], asked bool, saysNothing func(T) bool) (names []string) {
	for _, g := range groups {
		if saysNothing(g.Value) {
			names = append(names, g.Name)
		}
	}
	if asked || len(names) <= 2 {
		return nil
	}
	return names
}

func nameSmallGroups(p *page.Page, names []string) {
	p.If(len(names) > 0).Say(page.Faint, "Too small to say anything, with under %d cases each: %s.",
		fewestShown, phrase.List(names, 5))
}

func differences(p *page.Page, c *decide.Comparison, mayFail bool) {
	plot := page.Differences{Heading: string(cmp.Or(c.By, decide.ByCapability))}
	plot.Baseline, plot.Candidate = c.Names()
	plot.Total = page.Difference{Name: "All cases", Difference: c.Difference}
	figure := p.Figure("Difference by " + plot.Heading + ", in percentage points")
	rates := p.Only(page.HTML).Fold("Pass rates by "+plot.Heading).Table("", plot.Baseline, plot.Candidate)
	rates.Class = "facts"
	groups := either(c.By != "", c.Groups, c.Capabilities)
	small := smallGroups(groups, p.All || c.By != "", func(g decide.Group) bool {
		return g.Difference.N < fewestShown && g.Verdict != stats.Worse
	})
	for _, group := range groups {
		g := group.Value
		row := page.Difference{Name: group.Name, Baseline: g.Baseline, Candidate: g.Candidate}
		row.Difference = g.Difference.Difference
		if !slices.Contains(small, group.Name) {
			plot.Rows = append(plot.Rows, row)
		}
		rates.Row(page.Name(group.Name), g.Baseline, g.Candidate)
		message := phrase.Verdict(g.Verdict) + ": " + phrase.Difference(row.Difference)
		p.Test(test(plot.Heading+" "+group.Name, mayFail && g.Verdict == stats.Worse, message))
	}
	figure.Add(plot)
	nameSmallGroups(figure, small)
	wider := " The lines of the groups are " + plot.Level() +
		" intervals, wider than usual because several are tested at once."
	figure.Say(page.Intro, "A line that crosses zero shows no difference: chance could explain it.%s",
		phrase.If(plot.Level() != "95%", wider))
	figure.Gap().Line("Improved: %s.", withExamples(c.Improved, c.ImprovedCases, 3))
	figure.Line("Regressed: %s.", withExamples(c.Regressed, c.RegressedCases, 3))
	critical := p.Only(page.Terminal)
	if f := c.CriticalFailures; len(c.CriticalCases) > 0 {
		critical.Say(page.Bad, "Critical failures of %s: %s.", plot.Candidate, phrase.List(c.CriticalCases, mostIDs))
	} else if f.Baseline+f.Candidate > 0 {
		critical.Line("Critical failures: %d of %s, %d of %s.", f.Baseline, plot.Baseline, f.Candidate, plot.Candidate)
	}
}

// withExamples counts cases, and names the first few of those whose ids may be shown.
func withExamples(cases int, ids []string, most int) string {
	return phrase.Count(cases, "case") + phrase.If(len(ids) > 0, " ("+phrase.List(ids, most)+")")
}

func test(name string, failed bool, message string) page.Test {
	return page.Test{Name: name, Verdict: either(failed, check.Fail, check.Pass), Message: message}
}

// trialOutcomes tells someone at a terminal which cases to look at next.
func trialOutcomes(p *page.Page, s decide.Summary) {
	t := s.Trials
	p.Line("Trials: %s passed, %s failed, %s, %s pending.",
		phrase.Int(t.Pass), phrase.Int(t.Fail), phrase.Count(t.Error, "error"), phrase.Int(t.Pending))
	if len(s.PassK) > 0 {
		last := s.PassK[len(s.PassK)-1]
		p.Line("pass^%d, the chance that all %[1]d trials of a case pass: %s.", last.K, phrase.Rate(last.Rate))
	}
	if s.Cases == nil {
		p.If(s.CriticalFailures > 0).Say(page.Bad,
			"%s; `goldset show %s --reveal critical` moves the cases to dev and shows why.",
			phrase.Count(s.CriticalFailures, "critical failure"), s.Run)
		return
	}
	listed(p, page.Bad, "Critical failures: %s.", s.Critical)
	listed(p, page.Plain, "Unstable, passing only sometimes: %s.", s.Unstable)
	variantGap(p, s.VariantGap, page.Plain)
}

func variantGap(p *page.Page, gap *stats.Difference, usual page.Tone) {
	if gap != nil && gap.Verdict == stats.Worse {
		p.Say(page.Caution, "Variants do worse than their anchors, a sign of memorised cases: %s.", phrase.Difference(*gap))
	} else if gap != nil {
		p.Say(usual, "Variants against their anchors: %s.", phrase.Difference(*gap))
	}
}

func trialFacts(t *result.Totals) [][2]string {
	if t == nil {
		return nil
	}
	var everyRepeat string
	if len(t.PassK) > 0 {
		last := t.PassK[len(t.PassK)-1]
		everyRepeat = fmt.Sprintf("%s at %d trials", phrase.Rate(last.Rate), last.K)
	}
	return [][2]string{
		{"Every repeat passes", everyRepeat},
		{"Trials", trialWords(t.Trials)},
		{"Critical failures", phrase.Int(t.CriticalFailures)},
	}
}

func trialWords(c result.Counts) string {
	return phrase.Join(", ", phrase.Int(c.Pass)+" passed", phrase.Int(c.Fail)+" failed",
		countIfAny(c.Error, "error"), numberIfAny(c.Pending, "pending"), numberIfAny(c.Untried, "not tried"))
}

func economyFacts(e result.Economy) [][2]string {
	var cost string
	if e.Cost != nil {
		perPass := " (" + phrase.Money(float64(e.CostPerPass)) + " per pass)"
		cost = phrase.Money(*e.Cost) + phrase.If(e.CostPerPass.Defined(), perPass)
	}
	judge := countIfAny(e.JudgeCalls, "judge call")
	if e.JudgeCost != nil {
		judge = "cost " + phrase.Money(*e.JudgeCost) + " in " + phrase.Count(e.JudgeCalls, "call")
	}
	cached := phrase.If(e.Tokens.Cached > 0, " ("+phrase.Int(e.Tokens.Cached)+" cached)")
	tokens := phrase.Int(e.Tokens.Input) + " tokens in" + cached + ", " + phrase.Int(e.Tokens.Output) + " out"
	latency := phrase.Millis(float64(e.Latency.Median)) + " median, " + phrase.Millis(float64(e.Latency.P95)) + " p95"
	if e.FirstToken != nil {
		latency += ", first token " + phrase.Millis(float64(e.FirstToken.Median))
	}
	return [][2]string{
		{"Cost", cost},
		{"Tokens", phrase.If(e.Tokens.Input+e.Tokens.Output > 0, tokens)},
		{"Latency", phrase.If(e.Latency.Median.Defined(), latency)},
		{"Judge", judge},
		{"Simulated user", userWords(e.Spend)},
	}
}

func userWords(s result.Spend) string {
	calls := countIfAny(s.UserCalls, "call")
	if s.UserCost != nil {
		calls = "cost " + phrase.Money(*s.UserCost) + " in " + calls
	}
	cutShort := phrase.Count(s.OutOfTurns, "conversation") + " reached max_turns"
	return phrase.Join("; ", calls, phrase.If(s.OutOfTurns > 0, cutShort))
}

// testTypes shows each capability's rate on plain cases, variants and contrasts, beside the baseline's if any.
func testTypes(p *page.Page, rates, baseline doc.Map[doc.Map[stats.Rate]], baselineName string) {
	table := p.Table("capability", "functionality", "invariance", "directional")
	table.Class = "matrix"
	for i, gloss := range []string{"plain", "reworded", "changed"} {
		table.Headings[i+1].Note = gloss
	}
	for _, capability := range rates {
		row := []any{page.Literal(capability.Name, 40)}
		before, _ := baseline.Get(capability.Name)
		for _, kind := range []set.TestType{set.Functionality, set.Invariance, set.Directional} {
			cell := page.Toned(page.Faint, "not tested")
			if rate, _ := capability.Value.Get(string(kind)); rate.N > 0 {
				base, _ := before.Get(string(kind))
				cell = page.WithBar(phrase.Rate(rate), page.RateBar(rate))
				cell.Note = phrase.If(base.N > 0, page.Name(baselineName).String()+": "+phrase.Rate(base))
			}
			row = append(row, cell)
		}
		table.Row(row...)
	}
}

func meanBar(m stats.Mean, scale stats.Scale) *page.Bar {
	return page.Axis{Low: scale.Low, High: scale.High}.Bar(m.Mean, m.Low, m.High)
}

// scoreMeans shows the scores of one run.
func scoreMeans(p *page.Page, scores doc.Map[result.ScoreTotal]) {
	if len(scores) == 0 {
		return
	}
	table := p.Figure("Scores").Table("score", "mean", "scale", "")
	table.Class = "facts"
	for _, score := range scores {
		s := score.Value
		missing := phrase.If(s.Errors > 0, "missing in "+phrase.Count(s.Errors, "trial"))
		mean := phrase.Mean(s.Mean, s.Scale)
		scale := s.Scale.String() + phrase.If(s.Scale.LowerIsBetter, ", lower is better")
		cell := page.WithBar(mean, meanBar(s.Mean, s.Scale))
		table.Row(page.Name(score.Name), cell, scale, page.Toned(page.Caution, missing))
		verdict := either(s.Errors > 0, check.Error, either(s.N > 0, check.Pass, check.Skipped))
		message := phrase.Join("; ", mean, missing)
		p.Test(page.Test{Name: "score " + score.Name + " is measured", Verdict: verdict, Message: message})
	}
}

// scoreDifferences shows the scores of two runs. With mayFail, one that is worse is a failed test.
func scoreDifferences(p *page.Page, c *decide.Comparison, mayFail bool) {
	if len(c.Scores) == 0 {
		return
	}
	const longest = 24
	base, cand := c.Names()
	if phrase.Clip(base, longest) == phrase.Clip(cand, longest) { // as those of one varied system often are
		base, cand = "baseline", "candidate"
	}
	figure := p.Figure("Scores")
	table := figure.Table("score", "", "", "difference", "")
	table.Class = "facts"
	for i, name := range []string{base, cand} {
		table.Headings[i+1] = page.Cell{Tone: page.Faint, Text: page.Literal(name, longest), Right: true}
	}
	for _, score := range c.Scores {
		s := score.Value
		tone, difference := page.ToneOf(s.Verdict), phrase.ScoreDifference(s.Difference, s.Scale)
		table.Row(page.Name(score.Name), phrase.Score(s.Baseline.Mean, s.Scale), phrase.Score(s.Candidate.Mean, s.Scale),
			difference, page.Toned(tone, phrase.If(tone != page.Plain, string(s.Verdict))))
		p.Test(test("score "+score.Name, mayFail && s.Verdict == stats.Worse, phrase.Verdict(s.Verdict)+": "+difference))
	}
	figure.Say(page.Intro, "Each score is in its own units. An interval that takes in zero shows no difference.")
	p.Gap()
}
