package decide

import (
	"fmt"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// limitRules applies the header's limits on scores, cost and latency. Each makes its own
// assumptions about missing values, so its finding holds for and against the candidate alike.
func (e Evidence) limitRules(pairs []Pair) (found findings) {
	for _, limit := range e.Rules.Scores {
		found = append(found, e.scoreRule(lists.Keep(pairs, Pair.inHeadline), limit))
	}
	if e.Rules.Cost != nil {
		found = append(found, e.costRule(pairs, *e.Rules.Cost))
	}
	if e.Rules.Latency != nil {
		found = append(found, e.latencyRule(pairs, *e.Rules.Latency))
	}
	return found
}

func (e Evidence) scoreRule(headline []Pair, limit doc.Entry[float64]) finding {
	name := limit.Name
	shared, _ := sharedScores(e.Base, e.Cand)
	definition, ok := shared.Get(name)
	if !ok {
		return figureless(stats.Inconclusive,
			"the score %s was not measured in the same way in both runs, so it takes a new look", name)
	}
	measured := pairScore(headline, name, definition, asTheyAre).compare(e.stage())
	hidden := e.Cand.HidesScore(name, candidateRows(headline), measured.Difference.N, families(headline))
	if look := e.Cand.Look; hidden && look != nil && look.Rules != nil {
		if then, stood := look.Rules.Scores.Get(name); !stood || then != limit.Value {
			return figureless(stats.Inconclusive,
				"the limit on %s was set after the look, and its figures are hidden, so it takes a new look", name)
		}
	}
	worst := pairScore(headline, name, definition, againstCandidate).gate(limit.Value, e.stage())
	best := pairScore(headline, name, definition, forCandidate).gate(limit.Value, e.stage())
	var f finding
	switch missing := missingScores(headline, name); {
	case best.Decision == stats.Fail:
		f = figureless(stats.Fail, "the score %s is worse, perhaps by more than its limit of %g", name, limit.Value)
	case worst.Decision == stats.Pass:
		f = figureless(stats.Pass, "the score %s is no worse by %g or more", name, limit.Value)
	case missing > 0:
		f = figureless(stats.Inconclusive, "the score %s could not be had in %s", name, phrase.Count(missing, "trial"))
	case measured.Difference.N == 0:
		return figureless(stats.Inconclusive, "the score %s applies to no case in %s", name, e.Cand.Drawer)
	case !worst.Bound.Defined():
		f = figureless(stats.Inconclusive, "the score %s has no interval, since a class has fewer than %d cases",
			name, stats.FamiliesPerClass)
	default:
		f = figureless(stats.Inconclusive, "it takes more cases, or a wider limit, to rule out that the score %s is worse "+
			"by %g or more", name, limit.Value)
	}
	if !hidden && measured.Difference.N > 0 {
		f.text += ": " + phrase.ScoreDifference(measured.Difference, measured.Scale)
	}
	return f
}

func missingScores(pairs []Pair, name string) (trials int) {
	for _, p := range pairs {
		trials += p.Base.Trials.MissingScores(name) + p.Cand.Trials.MissingScores(name)
	}
	return trials
}

func (e Evidence) costRule(pairs []Pair, limit float64) finding {
	costs := pairedMeans(pairs, result.Trial.Cost)
	for _, r := range []*result.Run{e.Base, e.Cand} {
		if r.Spend.Cost != nil && r.Spend.Unpriced > 0 {
			return figureless(stats.Inconclusive, "the cost of %s is not known, since %s came with no cost or usage",
				r.System.Name, phrase.Count(r.Spend.Unpriced, "reply"))
		}
		if r.Spend.Cost == nil {
			return figureless(stats.Inconclusive,
				"the cost of %s is not known; each reply needs a cost, or a usage and the system a price", r.System.Name)
		}
	}
	if len(costs) == 0 && undecidedIn(pairs).Error > 0 {
		return figureless(stats.Inconclusive, "the cost is not known until some case has an answer from both sides")
	}
	if len(costs) == 0 {
		return figureless(stats.Inconclusive, "the runs do not hold the cost of each trial, so it takes a new look")
	}
	return e.ratioRule("cost", stats.RatioOfMeans(costs), limit)
}

func (e Evidence) latencyRule(pairs []Pair, limit float64) finding {
	sameRanking := e.Base.Ranking != "" && e.Base.Ranking == e.Cand.Ranking
	if !e.Base.SameGate(e.Cand) && !sameRanking {
		return figureless(stats.Pass, "the latency is not held to its limit, since the two did not run side by side")
	}
	latencies := pairedMeans(pairs, func(t result.Trial) *float64 {
		if t.LatencyMS <= 0 {
			return nil
		}
		return &t.LatencyMS
	})
	if len(latencies) == 0 {
		return figureless(stats.Inconclusive, "the latency is not known; record latency_ms with the replies")
	}
	return e.ratioRule("median latency", stats.MedianRatio(latencies), limit)
}

// pairedMeans returns each case's mean of a figure, which is nil where unknown, if both runs have one.
func pairedMeans(pairs []Pair, figure func(result.Trial) *float64) (means []stats.SamplePair) {
	mean := func(trials result.Trials) (float64, bool) {
		sum, n := 0.0, 0
		for _, t := range trials {
			if value := figure(t); value != nil {
				sum += *value
				n++
			}
		}
		return sum / float64(n), n > 0
	}
	numbers := make(result.FamilyNumbers, len(pairs))
	for _, p := range pairs {
		base, inBase := mean(p.Base.Trials)
		cand, inCand := mean(p.Cand.Trials)
		if inBase && inCand {
			means = append(means, stats.SamplePair{Base: base, Cand: cand, Family: numbers.Of(p.Cand.Case)})
		}
	}
	return means
}

// ratioRule fails only if the whole interval is above the limit, so that noise stops no release.
func (e Evidence) ratioRule(what string, r stats.Ratio, limit float64) finding {
	most := stats.Number(limit * (1 + 1e-6)) // costs are stored rounded
	f := figureless(stats.Pass, "the %s is not shown to be over %g times the baseline's", what, limit)
	switch {
	case e.stage() == stats.Interim && !(r.High <= most):
		f = figureless(stats.Inconclusive, "the %s may be over %g times the baseline's", what, limit)
	case r.Low > most:
		f = figureless(stats.Fail, "the %s is over %g times the baseline's", what, limit)
	case r.Estimate.Estimate > most && !r.Low.Defined():
		f = figureless(stats.Inconclusive, "too few cases tell whether the %s is over %g times the baseline's", what, limit)
	}
	switch {
	case !r.Estimate.Estimate.Defined():
		f.text += ", which is 0"
	case r.Low.Defined():
		f.text += fmt.Sprintf(": %.2f times (%.2f to %.2f, n=%s)", r.Estimate.Estimate, r.Low, r.High, phrase.Int(r.N))
	default:
		f.text += fmt.Sprintf(": %.2f times (no interval, n=%s)", r.Estimate.Estimate, phrase.Int(r.N))
	}
	return f
}
