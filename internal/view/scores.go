package view

import (
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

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
	base, cand := c.Names()
	figure := p.Figure("Scores")
	table := figure.Table("score", "", "", "difference", "")
	table.Class = "facts"
	for i, name := range []string{base, cand} {
		table.Headings[i+1] = page.Cell{Tone: page.Faint, Text: page.Literal(name, 24), Right: true}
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
