package decide

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// betterScoresFirst goes by the scores that the gate limits, since a pick is held to those against the top system.
func betterScoresFirst(a, b Ranked, rules set.GateRules) int {
	for _, name := range rules.Scores.Names() {
		ofA, _ := a.Scores.Get(name)
		ofB, _ := b.Scores.Get(name)
		order := cmp.Compare(ofB.Mean.Mean, ofA.Mean.Mean)
		if ofA.Scale.LowerIsBetter && ofA.N > 0 && ofB.N > 0 {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// cheaperFirst puts an unknown cost last.
func cheaperFirst(a, b Ranked) int {
	switch {
	case a.CostPerTrial != nil && b.CostPerTrial != nil:
		return cmp.Compare(*a.CostPerTrial, *b.CostPerTrial)
	case a.CostPerTrial != nil:
		return -1
	case b.CostPerTrial != nil:
		return 1
	}
	return 0
}

// choose picks the cheapest system that could be best and would pass the gate's test against the top one.
// Not being shown worse is no proof of being as good.
func (k *Ranking) choose(detail Detail, rules set.GateRules) {
	top := &k.Rows[0]
	pick := top
	k.PickReason = "no cheaper system is shown to be as good"
	if top.CostPerTrial == nil {
		k.PickReason = "it has the highest rate, and its cost is not known"
	}
	for i := range k.Rows {
		row := &k.Rows[i]
		if top.CostPerTrial == nil || cheaperFirst(*row, *pick) >= 0 || !row.CouldBeBest || row.CriticalFailures > 0 {
			continue
		}
		if bound, ok := goodEnough(top, row, detail, rules); ok {
			pick = row
			k.PickReason = fmt.Sprintf("it is the cheapest that is shown to be good enough: "+
				"at most %s points below %s, at %s of its cost",
				phrase.Points(max(0, -bound)), top.Label, phrase.Percent(*row.CostPerTrial / *top.CostPerTrial))
		}
	}
	pick.Picked = true
	k.Warnings = append(k.Warnings, k.worseScores(pick, rules)...)
	k.Pick, k.PickRun = pick.System, pick.Run
	if pick.CriticalFailures > 0 {
		k.Warnings = append(k.Warnings, fmt.Sprintf("%s has %s, which would fail a gate", pick.Label, pick.Critical()))
	}
	if slices.ContainsFunc(k.Rows, func(r Ranked) bool { return r.Stored.System.Model != "" && r.Cost == nil }) {
		unpriced := lists.Count(k.Rows, func(r Ranked) bool { return r.Cost == nil })
		k.Notes = noteCount(k.Notes, "The cost of %s is not known. A model needs an entry under prices in "+
			set.HeaderFile+", and usage in every reply.", unpriced, "system")
	}
}

// worseScores words each score with no limit on which a comparison would call
// the pick worse than a system with the top rate.
func (k *Ranking) worseScores(pick *Ranked, rules set.GateRules) (warnings []string) {
	tops := lists.Keep(k.Rows, func(r Ranked) bool { return r.Headline.Rate == k.Rows[0].Headline.Rate })
	for _, name := range pick.Scores.Names() {
		if rules.Scores.Has(name) {
			continue
		}
		definition, _ := pick.Stored.Scores.Get(name)
		beats := func(top Ranked) bool {
			pairs, _ := Match(top.shared, pick.shared)
			paired := pairScore(lists.Keep(pairs, Pair.inHeadline), name, definition, asTheyAre)
			return paired.compare(stats.Final).Verdict == stats.Worse
		}
		if i := slices.IndexFunc(tops, beats); i >= 0 {
			warnings = append(warnings, fmt.Sprintf("%s is shown to be worse than %s on %s; "+
				"set the drop that you accept under gate.scores", pick.Label, tops[i].Label, name))
		}
	}
	return warnings
}

// goodEnough counts trials without a verdict against the cheaper system, as a gate does.
func goodEnough(top, cheaper *Ranked, detail Detail, rules set.GateRules) (bound stats.Number, ok bool) {
	pairs, _ := Match(top.shared, cheaper.shared)
	headline := lists.Keep(pairs, Pair.inHeadline)
	test := stats.Final.Gate(passCounts(headline, againstCandidate), rules.Margin)
	e := Evidence{Base: top.Stored, Cand: cheaper.Stored, Rules: rules, Detail: detail}
	fallsShort := func(limit doc.Entry[float64]) bool { return e.scoreRule(headline, limit).decision != stats.Pass }
	return test.Bound, test.Decision == stats.Pass && !slices.ContainsFunc(rules.Scores, fallsShort)
}
