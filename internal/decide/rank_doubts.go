package decide

import (
	"slices"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// doubtsOfPick words the reasons to prefer a rival, which is another system that could be best.
func (o RankOptions) doubtsOfPick(pick *Ranked, rivals []Ranked) (warnings []string) {
	// warn puts the rivals of which something holds between two parts of a sentence.
	warn := func(before, after string, holds func(rival *Ranked) bool) {
		named := lists.Keep(rivals, func(rival Ranked) bool { return holds(&rival) })
		if labels := lists.Map(named, func(rival Ranked) string { return rival.Label }); len(labels) > 0 {
			warnings = append(warnings, pick.Label+" "+before+" "+phrase.List(labels, 5)+after)
		}
	}
	// Among many rivals, one would beat the pick by chance.
	shownWorse := func(d stats.Difference) bool {
		return d.Verdict == stats.Worse && float64(d.P)*float64(len(rivals)) <= 1-d.Level
	}
	const wouldFail = "; a gate against that would fail it"

	if cases := o.casesFailingAnyGate(pick); cases > 0 {
		warnings = append(warnings, pick.Label+" has "+criticalFailureOn(cases)+", which would fail a gate")
	}
	warn("has a critical failure that is new against", "; a gate would recheck it", func(rival *Ranked) bool {
		fails := func(p Pair) bool { return p.Cand.Blocks() }
		return o.Rules.Critical == set.CriticalNew && slices.ContainsFunc(o.mayBlock(rival, pick), fails)
	})
	warn("has a smoke regression against", wouldFail, func(rival *Ranked) bool {
		return slices.ContainsFunc(o.mayBlock(rival, pick), func(p Pair) bool { return p.breaksSmoke(forCandidate) })
	})
	warn("is shown to be worse than", " on all the cases where both have a verdict", func(rival *Ranked) bool {
		return shownWorse(stats.Final.Compare(passCounts(headlineOf(rival, pick), asTheyAre)))
	})
	for _, name := range pick.Scores.Names() {
		definition, _ := pick.Stored.Scores.Get(name)
		limit, limited := o.Rules.Scores.Get(name)
		advice := wouldFail
		if !limited {
			advice = "; set the drop that you accept under gate.scores"
		}
		warn("is shown to be worse than", " on "+name+advice, func(rival *Ranked) bool {
			headline := headlineOf(rival, pick)
			worse := shownWorse(pairScore(headline, name, definition, asTheyAre).compare(stats.Final).Difference)
			if !worse || !limited {
				return worse
			}
			return pairScore(headline, name, definition, forCandidate).gate(limit, stats.Final).Decision == stats.Fail
		})
	}
	warn("is over the limit on latency against", wouldFail, func(rival *Ranked) bool { return o.tooSlow(rival, pick) })
	warn("may cost more than", ", whose cost is not known", func(rival *Ranked) bool {
		return pick.CostPerTrial != nil && rival.CostPerTrial == nil
	})
	return warnings
}
