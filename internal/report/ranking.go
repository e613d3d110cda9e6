package report

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
)

// MostSideBySide bounds the systems whose answers a ranking's report quotes.
const MostSideBySide = 20

// OfRankedNames returns the report of the ranking of stored runs, as Records.FindAll finds them.
func OfRankedNames(rs *records.Records, names []string, o Options) (*Report, error) {
	runs, err := rs.FindAll(names, o.Drawer)
	if err != nil {
		return nil, err
	}
	ranking, err := rs.Rank(runs, o.Common)
	if err != nil {
		return nil, err
	}
	return OfRanking(rs, ranking)
}

// OfRanking returns the report of a ranking. Its cases are those on which the systems differ,
// the most divisive first, and then those that none passes.
func OfRanking(rs *records.Records, ranking *decide.Ranking) (*Report, error) {
	rep := newReport(rs)
	rep.Ranking, rep.Sentence = ranking, ranking.Sentence
	for _, r := range ranking.Runs() {
		rep.Runs = append(rep.Runs, reportedRuns(&Measurement{cand: r})...)
	}
	shown := ranking.Rows[:min(len(ranking.Rows), MostSideBySide)]
	others := make([]func(result.Row) *Answer, len(shown))
	for i, ranked := range shown {
		others[i] = baselineAnswers(rs, ranked.Stored)
	}
	rep.Cases = []CaseResult{}
	for _, row := range access.Rows(rs.Set, shown[0].Stored) {
		c := caseResult(shown[0].Stored, row)
		c.Candidate.System = shown[0].Label
		for i := 1; i < len(shown); i++ {
			if answer := others[i](row); answer != nil {
				answer.System = shown[i].Label
				c.Others = append(c.Others, answer)
			}
		}
		switch c.Standing = Divided; c.Passers() {
		case 0:
			c.Standing = Failing
		case len(c.Others) + 1:
			c.Standing = Passing
		}
		rep.Cases = append(rep.Cases, c)
	}
	minority := func(c CaseResult) int { return min(c.Passers(), len(c.Others)+1-c.Passers()) }
	slices.SortStableFunc(rep.Cases, func(a, b CaseResult) int {
		return cmp.Or(a.Standing.rank()-b.Standing.rank(), minority(b)-minority(a))
	})
	return rep, quoteCases(rs, rep.Cases)
}

// Answers returns the case's answers in the order in which they are shown.
func (c *CaseResult) Answers() []*Answer {
	answers := append([]*Answer{c.Baseline, &c.Candidate}, c.Others...)
	return slices.DeleteFunc(answers, func(a *Answer) bool { return a == nil })
}

// Passers counts the answers of which every trial passed.
func (c *CaseResult) Passers() int {
	return lists.Count(c.Answers(), func(a *Answer) bool { return a.row.AllPassed() })
}

// Regressions returns the first so many dev cases that regressed in a comparison, with both runs' text.
func Regressions(rs *records.Records, base, cand *result.Run, c decide.Comparison, most int) ([]CaseResult, error) {
	if c.Figures == nil || rs.Set == nil {
		return nil, nil
	}
	rows, before := result.ByID(cand.Rows), baselineAnswers(rs, base)
	var cases []CaseResult
	for _, id := range c.RegressedCases[:min(len(c.RegressedCases), most)] {
		regressed := caseResult(cand, rows[id])
		regressed.Standing = Regressed
		if regressed.Baseline = before(rows[id]); regressed.Baseline != nil {
			regressed.Baseline.showBest()
			cases = append(cases, regressed)
		}
	}
	return cases, quoteCases(rs, cases)
}

// showBest quotes a trial that passed, if there is one, since that is what a regression has lost.
func (a *Answer) showBest() {
	a.repeat = max(0, slices.IndexFunc(a.row.Trials, func(t result.Trial) bool { return t.Verdict == check.Pass }))
}
