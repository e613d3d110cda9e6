package label

import (
	"slices"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// lean returns the grader's verdict that the labelled outputs have more often than
// chance would draw from their runs, or "". Outputs picked by people's verdict lean
// harmlessly. Picked by the grader's, they misstate its sensitivity and specificity.
// The pairs are drawn from the rows that among accepts.
func lean(pairs []pair, among func(result.Row) bool) Verdict {
	rates := map[*result.Run]stats.Number{}
	passed, expected := 0, stats.Number(0)
	for _, p := range pairs {
		if _, known := rates[p.run]; !known {
			rates[p.run] = result.Rate(slices.DeleteFunc(result.Headline(p.run.Rows), func(row result.Row) bool { return !among(row) })).Rate
		}
		if expected += rates[p.run]; p.passed() {
			passed++
		}
	}
	share, expected := stats.Proportion(passed, len(pairs)), expected/stats.Number(len(pairs))
	switch {
	case share.High < expected:
		return Fail
	case share.Low > expected:
		return Pass
	}
	return ""
}

// possible reports whether people could give a run that pass rate, whatever they
// made of the outputs that they have not decided.
func (v *Overlay) possible(r *result.Run, rate stats.Number) bool {
	rows := result.Headline(r.Rows)
	least, most := result.Scores(rows), result.Scores(rows)
	for i := range rows {
		least[i].Passes, most[i].Passes = 0, most[i].Trials
		for _, t := range gradedTrials(r, &rows[i]) {
			switch p, labelled := v.pairOf(t); {
			case !labelled || !p.decided():
			case p.labels.has(Pass):
				least[i].Passes++
			default:
				most[i].Passes--
			}
		}
	}
	const rounding = 1e-9
	return stats.PassRate(least).Rate-rounding <= rate && rate <= stats.PassRate(most).Rate+rounding
}
