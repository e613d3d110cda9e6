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

// choose picks the cheapest system that could be best and would pass the gate's test against the leader.
// Not being shown worse is no proof of being as good.
func (k *Ranking) choose(detail Detail, rules set.GateRules) {
	leader := k.leader()
	pick := leader
	for i := range k.Rows {
		row := &k.Rows[i]
		if leader.CostPerTrial == nil || cheaperFirst(*row, *pick) >= 0 || !row.CouldBeBest {
			continue
		}
		if bound, ok := goodEnough(leader, row, detail, rules); ok {
			pick = row
			k.PickReason = fmt.Sprintf("it is the cheapest that is shown to be good enough: "+
				"at most %s points below %s, at %s of its cost",
				phrase.Points(max(0, -bound)), leader.Label, phrase.Percent(*row.CostPerTrial / *leader.CostPerTrial))
		}
	}
	switch {
	case pick != leader:
	case leader != &k.Rows[0]:
		k.PickReason = "it has the highest rate of those without a critical failure"
	case leader.CostPerTrial == nil:
		k.PickReason = "it has the highest rate, and its cost is not known"
	default:
		k.PickReason = "no cheaper system is shown to be as good"
	}
	pick.Picked = true
	k.Pick, k.PickRun = pick.System, pick.Run
	k.Warnings = append(k.Warnings, k.doubtsOfPick(pick, rules)...)
}

// leader returns the first row that could be best and has no critical failure, or else the top one.
func (k *Ranking) leader() *Ranked {
	place := slices.IndexFunc(k.Rows, func(r Ranked) bool { return r.CouldBeBest && r.CriticalFailures == 0 })
	return &k.Rows[max(place, 0)]
}

// doubtsOfPick words the reasons to prefer another system that could be best.
func (k *Ranking) doubtsOfPick(pick *Ranked, rules set.GateRules) []string {
	rivals := lists.Keep(k.Rows, func(r Ranked) bool { return r.CouldBeBest && !r.Picked })
	warnings := worseScores(pick, rivals, rules)
	if i := slices.IndexFunc(rivals, func(rival Ranked) bool { return tooSlow(pick, &rival, rules) }); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("%s is over %g times as slow as %s; a gate of the two would fail it",
			pick.Label, *rules.Latency, rivals[i].Label))
	}
	if pick.CriticalFailures > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has %s, which would fail a gate", pick.Label, pick.Critical()))
	}
	if pick.CostPerTrial == nil {
		return warnings
	}
	unpriced := lists.Keep(rivals, func(r Ranked) bool { return r.CostPerTrial == nil })
	return noteNames(warnings, "%s may be as good as the pick and cheaper; a system of unknown cost is passed over",
		lists.Map(unpriced, func(r Ranked) string { return r.Label }))
}

// worseScores words each score on which a rival is shown to beat the pick, allowing for
// the number of rivals, unless the drop is within the gate's limit.
func worseScores(pick *Ranked, rivals []Ranked, rules set.GateRules) (warnings []string) {
	for _, name := range pick.Scores.Names() {
		definition, _ := pick.Stored.Scores.Get(name)
		limit, limited := rules.Scores.Get(name)
		beats := func(rival Ranked) bool {
			pairs, _ := Match(rival.shared, pick.shared)
			headline := lists.Keep(pairs, Pair.inHeadline)
			d := pairScore(headline, name, definition, asTheyAre).compare(stats.Final).Difference
			shown := d.Verdict == stats.Worse && float64(d.P)*float64(len(rivals)) <= 1-d.Level
			if !shown || !limited {
				return shown
			}
			return pairScore(headline, name, definition, forCandidate).gate(limit, stats.Final).Decision == stats.Fail
		}
		advice := "set the drop that you accept under gate.scores"
		if limited {
			advice = "a gate of the two would fail it"
		}
		if i := slices.IndexFunc(rivals, beats); i >= 0 {
			warnings = append(warnings,
				fmt.Sprintf("%s is shown to be worse than %s on %s; %s", pick.Label, rivals[i].Label, name, advice))
		}
	}
	return warnings
}

// goodEnough counts trials without a verdict against the cheaper system, as a gate does.
func goodEnough(leader, cheaper *Ranked, detail Detail, rules set.GateRules) (bound stats.Number, ok bool) {
	pairs, _ := Match(leader.shared, cheaper.shared)
	headline := lists.Keep(pairs, Pair.inHeadline)
	test := stats.Final.Gate(passCounts(headline, againstCandidate), rules.Margin)
	if test.Decision != stats.Pass || len(blocking(pairs, againstCandidate)) > 0 || tooSlow(cheaper, leader, rules) {
		return test.Bound, false
	}
	e := Evidence{Base: leader.Stored, Cand: cheaper.Stored, Rules: rules, Detail: detail}
	fallsShort := func(limit doc.Entry[float64]) bool { return e.scoreRule(headline, limit).decision != stats.Pass }
	return test.Bound, !slices.ContainsFunc(rules.Scores, fallsShort)
}

// tooSlow reports whether a system would fail the gate's limit on latency against another.
func tooSlow(row, against *Ranked, rules set.GateRules) bool {
	if rules.Latency == nil {
		return false
	}
	pairs, _ := Match(against.shared, row.shared)
	return Evidence{Base: against.Stored, Cand: row.Stored}.latencyRule(pairs, *rules.Latency).decision == stats.Fail
}
