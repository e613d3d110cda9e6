package decide

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// betterScoresFirst goes by the scores that the gate limits, since a pick is held to those against the leader.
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

// choose picks the cheapest system that could be best and would pass the gate's test against the leader.
// Not being shown worse is no proof of being as good.
func (k *Ranking) choose(detail Detail, o RankOptions) {
	// Only a critical failure rules out the top system, since the gate's other tests depend on a baseline.
	place := slices.IndexFunc(k.Rows, func(r Ranked) bool { return r.CouldBeBest && o.casesFailingAnyGate(&r) == 0 })
	leader := &k.Rows[max(place, 0)]
	pick := leader
	switch {
	case place > 0:
		k.PickReason = "it has the highest rate of those without a critical failure"
	case leader.CostPerTrial == nil:
		k.PickReason = "it has the highest rate, and its cost is not known"
	default:
		k.PickReason = "no cheaper system is shown to be as good"
	}
	for i := range k.Rows {
		row := &k.Rows[i]
		if leader.CostPerTrial == nil || cheaperFirst(*row, *pick) >= 0 || !row.CouldBeBest {
			continue
		}
		if bound, ok := o.goodEnough(leader, row, detail); ok {
			pick = row
			k.PickReason = fmt.Sprintf("it is the cheapest that is shown to be good enough: "+
				"at most %s points below %s, at %s of its cost",
				phrase.Points(max(0, -bound)), leader.Label, phrase.Percent(*row.CostPerTrial / *leader.CostPerTrial))
		}
	}
	pick.Picked = true
	k.Pick, k.PickRun = pick.System, pick.Run
	rivals := lists.Keep(k.Rows, func(r Ranked) bool { return r.CouldBeBest && !r.Picked })
	k.Warnings = append(k.Warnings, o.doubtsOfPick(pick, rivals)...)
	k.Notes = noteNames(k.Notes, "Waived, and so no bar to the pick: %s.", ids(pick.shared, o.isWaived))
}

// goodEnough counts trials without a verdict against the cheaper system, as a gate does.
func (o RankOptions) goodEnough(leader, cheaper *Ranked, detail Detail) (bound stats.Number, ok bool) {
	headline := headlineOf(leader, cheaper)
	test := stats.Final.Gate(passCounts(headline, againstCandidate), o.Rules.Margin)
	blocked := len(blocking(o.mayBlock(leader, cheaper), againstCandidate)) > 0
	if test.Decision != stats.Pass || blocked || o.tooSlow(leader, cheaper) {
		return test.Bound, false
	}
	e := Evidence{Base: leader.Stored, Cand: cheaper.Stored, Rules: o.Rules, Detail: detail}
	fallsShort := func(limit doc.Entry[float64]) bool { return e.scoreRule(headline, limit).decision != stats.Pass }
	return test.Bound, !slices.ContainsFunc(o.Rules.Scores, fallsShort)
}

func pairsOf(base, cand *Ranked) []Pair {
	pairs, _ := Match(base.shared, cand.shared)
	return pairs
}

func headlineOf(base, cand *Ranked) []Pair { return lists.Keep(pairsOf(base, cand), Pair.inHeadline) }

func (o RankOptions) isWaived(row result.Row) bool { return slices.Contains(o.Waived, row.ID) }

// casesFailingAnyGate counts the cases whose critical failure blocks whatever the baseline.
func (o RankOptions) casesFailingAnyGate(r *Ranked) int {
	if o.Rules.Critical == set.CriticalNew {
		return 0
	}
	return lists.Count(r.shared, func(row result.Row) bool { return row.Blocks() && !o.isWaived(row) })
}

// mayBlock returns the cases that could stop a gate of the two. A ranking rechecks
// nothing, so a critical failure counts as new unless the baseline has it too.
func (o RankOptions) mayBlock(base, cand *Ranked) []Pair {
	return lists.Keep(pairsOf(base, cand), func(p Pair) bool {
		known := o.Rules.Critical == set.CriticalNew && p.Base.Blocks()
		return !known && !o.isWaived(p.Cand)
	})
}

// tooSlow reports whether a gate of the two would fail its limit on latency.
func (o RankOptions) tooSlow(base, cand *Ranked) bool {
	e := Evidence{Base: base.Stored, Cand: cand.Stored}
	return o.Rules.Latency != nil && e.latencyRule(pairsOf(base, cand), *o.Rules.Latency).decision == stats.Fail
}
