package decide

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// finding is what one of the gate's rules says.
type finding struct {
	decision   stats.Decision
	text       string
	figureless string // for a verdict-only look
}

// figureless returns a finding whose text may be shown after any look.
func figureless(decision stats.Decision, format string, args ...any) finding {
	text := fmt.Sprintf(format, args...)
	return finding{decision, text, text}
}

type findings []finding

// decision is the worst of the findings.
func (fs findings) decision() stats.Decision {
	for _, decision := range []stats.Decision{stats.Fail, stats.Inconclusive} {
		if slices.ContainsFunc(fs, func(f finding) bool { return f.decision == decision }) {
			return decision
		}
	}
	return stats.Pass
}

func (fs findings) reasons(decision stats.Decision, noFigures bool) []string {
	var reasons []string
	for _, f := range fs {
		if noFigures {
			f.text = f.figureless
		}
		if f.decision == decision && !slices.Contains(reasons, f.text) {
			reasons = append(reasons, f.text)
		}
	}
	return reasons
}

// applyRules applies every rule under one assumption about the undecided trials.
func (e Evidence) applyRules(pairs []Pair, how assumption) (findings, stats.GateResult) {
	headline := lists.Keep(pairs, Pair.inHeadline)
	scored := passCounts(headline, how)
	test := e.stage().Gate(scored, e.Rules.Margin)
	all := slices.Concat(e.Blockers.findings(how), blockingRules(pairs, e.Cand.Drawer, e.Detail, how))
	all = append(all, overallRule(test, e.stage().Compare(scored), headline))
	hidden := hiddenCapabilities(headline)
	capabilities := byCapability(headline)
	for i, drop := range stats.Drops(passCountsOfGroups(capabilities, how)) {
		switch name := capabilities[i].Name; {
		case e.stage() == stats.Interim && drop.Verdict == stats.Worse:
			all = append(all, figureless(stats.Inconclusive, "a capability may be worse"))
		case drop.Shown && float64(drop.Estimate) < -test.Tolerance-1e-12:
			all = append(all, capabilityRule(name, drop, hidden[name]))
		case drop.Collapsed:
			all = append(all, collapseRule(name))
		}
	}
	if e.Rules.Floor != nil {
		_, rate := ratesOfSides(scored)
		all = append(all, e.floorRule("the pass rate", rate, *e.Rules.Floor, true))
	}
	for _, floor := range e.Rules.Floors {
		group, _ := capabilities.Get(floor.Name)
		_, rate := ratesOfSides(passCounts(group, how))
		if hidden[floor.Name] && !e.floorStood(floor) {
			const why = "the floor of %s was set after the look, and its figures are hidden, so it takes a new look"
			all = append(all, figureless(stats.Inconclusive, why, floor.Name))
			continue
		}
		all = append(all, e.floorRule(floor.Name, rate, floor.Value, !hidden[floor.Name]))
	}
	return all, test
}

// floorStood reports whether a capability had that floor when the candidate's look was spent.
func (e Evidence) floorStood(floor doc.Entry[float64]) bool {
	look := e.Cand.Look
	return look == nil || look.Rules == nil || slices.Contains(look.Rules.Floors, floor)
}

// lowestBaseline returns the baseline's rate with its undecided trials as failures.
func lowestBaseline(headline []Pair) stats.Rate {
	base, _ := ratesOfSides(passCounts(headline, forCandidate))
	return base
}

// crashRule finds a candidate that has more faults of its own than the baseline, however many retries answered.
func crashRule(pairs []Pair) findings {
	var crashed Sides[int]
	scored := passCountsBy(pairs, func(row result.Row, _ result.Role) stats.Case {
		return stats.Case{Passes: len(row.Trials) - row.Trials.Crashed(), Trials: len(row.Trials)}
	})
	if stats.Final.Compare(scored).Verdict != stats.Worse {
		return nil
	}
	for _, p := range pairs {
		crashed.Baseline += p.Base.Trials.Crashed()
		crashed.Candidate += p.Cand.Trials.Crashed()
	}
	const bare = "it crashes or times out more often than the baseline, and retries do not change that"
	text := fmt.Sprintf("%s: in %s, against %s",
		bare, phrase.Count(crashed.Candidate, "trial"), phrase.Int(crashed.Baseline))
	return findings{{stats.Inconclusive, text, bare}}
}

// The findings that one case can cause.
const (
	criticalFailure = "a critical failure"
	smokeRegression = "a smoke regression"
)

func (p Pair) failsCritically(how assumption) bool {
	mayFail := p.Cand.Status != set.Ambiguous && p.Cand.Trials.MayBeCritical() > 0
	return p.Cand.Blocks() || how == againstCandidate && mayFail
}

// breaksSmoke reports whether the baseline mostly passes a smoke case and the candidate mostly fails it.
func (p Pair) breaksSmoke(how assumption) bool {
	base, cand := how.passCount(p.Base.Trials, result.Baseline), how.passCount(p.Cand.Trials, result.Candidate)
	return p.Cand.Status == set.Smoke && 2*base.Passes > base.Trials && 2*cand.Passes < cand.Trials
}

func blocking(pairs []Pair, how assumption) []string {
	return pairIDs(lists.Keep(pairs, func(p Pair) bool { return p.failsCritically(how) || p.breaksSmoke(how) }))
}

// blockingRules are the rules that one case can break, whatever the average.
func blockingRules(pairs []Pair, drawer set.Drawer, detail Detail, how assumption) findings {
	var found findings
	for _, rule := range []struct {
		what   string
		breaks func(Pair, assumption) bool
	}{{criticalFailure, Pair.failsCritically}, {smokeRegression, Pair.breaksSmoke}} {
		broken := lists.Keep(pairs, func(p Pair) bool { return rule.breaks(p, how) })
		if len(broken) == 0 {
			continue
		}
		f := figureless(stats.Fail, "it has %s in %s", rule.what, drawer)
		f.text = fmt.Sprintf("it has %s on %s in %s", rule.what, phrase.Count(len(broken), "case"), drawer)
		if detail == EveryCase {
			f.text += " (" + phrase.List(pairIDs(broken), 5) + ")"
			f.figureless = f.text
		}
		found = append(found, f)
	}
	return found
}

// overallRule words the test of the headline. A baseline near zero cannot drop, so any candidate would pass it.
func overallRule(test stats.GateResult, d stats.Difference, headline []Pair) finding {
	baseline := lowestBaseline(headline)
	margin, tolerance, bound := phrase.Points(test.Margin), phrase.Points(test.Tolerance), phrase.Points(test.Bound)
	ruledOut := fmt.Sprintf("a drop of more than %s points is ruled out", bound)
	if test.Bound >= 0 {
		ruledOut = "any drop is ruled out"
	}
	if test.Decision == stats.Pass && d.Verdict != stats.Better && float64(baseline.Rate) <= test.Margin+1e-12 {
		bare := "the baseline passes too little to drop by the margin of " + margin + " points, " +
			"so only a candidate that is better can pass"
		if slices.ContainsFunc(headline, func(p Pair) bool { return p.Base.Trials.Decided() < len(p.Base.Trials) }) {
			return figureless(stats.Inconclusive, "if its trials without a verdict all fail, %s", bare)
		}
		return finding{stats.Inconclusive, bare + "; check the baseline, which passes " + phrase.Rate(baseline), bare}
	}
	f := finding{decision: test.Decision}
	switch test.Rule {
	case stats.RuleWithinTolerance:
		f.text = ruledOut
		f.figureless = "a drop of more than " + tolerance + " points is ruled out"
		if d.Verdict == stats.Worse {
			const lead = "it is worse, but within the margin: "
			f.text, f.figureless = lead+f.text, lead+f.figureless
		}
	case stats.RuleWorse:
		f.figureless = "it is worse than the baseline, perhaps by more than " + tolerance + " points"
		f.text = f.figureless + ": " + phrase.Difference(d)
	case stats.RuleWithinMargin:
		families := phrase.Count(d.N, "family")
		return figureless(f.decision, "with %s the gate rules out only a drop of more than %s points", families, margin)
	case stats.RuleUndecided:
		f.figureless = "a drop of " + margin + " points, the margin, is not ruled out"
		f.text = fmt.Sprintf("a drop of up to %s points is not ruled out, and the margin is %s", bound, margin)
	default:
		return figureless(f.decision, "no case counts in the headline")
	}
	return f
}

// capabilityRule is for a capability that is shown to be worse. A hidden one is named only if it collapsed.
func capabilityRule(name string, drop stats.Drop, hidden bool) finding {
	const bare = "a capability is worse by more than the margin"
	named := fmt.Sprintf("the capability %s is worse by more than the margin", name)
	switch {
	case !hidden:
		return finding{stats.Fail, named + ": " + phrase.Difference(drop.Difference), bare}
	case drop.Collapsed:
		return finding{stats.Fail, named, bare}
	}
	return finding{stats.Fail, bare, bare}
}

// collapseRule is for a capability that fell far, but is too small to be shown worse among the others.
func collapseRule(name string) finding {
	const fell = "fell by 50 points or more"
	return finding{stats.Inconclusive, "the capability " + name + " " + fell, "a capability " + fell}
}

func (e Evidence) floorRule(name string, rate stats.Rate, floor float64, shown bool) finding {
	if rate.N == 0 {
		return figureless(stats.Inconclusive, "%s has a floor but no case to measure it", name)
	}
	decision := e.stage().Floor(rate, floor)
	standing := map[stats.Decision]string{
		stats.Pass: "clears", stats.Fail: "is below", stats.Inconclusive: "is not shown to clear",
	}
	f := figureless(decision, "%s %s its floor of %s", name, standing[decision], phrase.Percent(floor))
	if shown {
		f.text += ": " + phrase.Rate(rate)
		if needed := stats.FloorFamilies(rate, floor); f.decision == stats.Inconclusive && needed > 0 {
			f.text += fmt.Sprintf("; about %s would settle it", phrase.Count(needed, "family"))
		}
	}
	return f
}
