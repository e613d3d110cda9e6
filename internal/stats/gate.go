package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Decision is what a gate makes of the evidence.
type Decision string

// The decisions.
const (
	Pass         Decision = "pass"
	Fail         Decision = "fail"
	Inconclusive Decision = "inconclusive"
)

// The gate's rules, in the order in which they are tried.
const (
	RuleWithinTolerance = 1 + iota // pass: a drop as large as Tolerance is ruled out
	RuleWorse                      // fail: the candidate is shown to be worse
	RuleWithinMargin               // pass: only a drop as large as Margin is ruled out
	RuleUndecided                  // inconclusive
)

// DefaultTolerance is the drop that a gate accepts when no margin is configured.
const DefaultTolerance = 0.05

// FamiliesToWiden is the size from which the automatic margin follows the
// number of families. Below it, the margin would let a collapse through.
const FamiliesToWiden = 10

// GateResult is a gate's decision and the figures behind it.
type GateResult struct {
	Decision Decision `json:"decision"`
	// Rule is the rule that decided, or 0 if no case was shared.
	Rule int `json:"rule"`
	// Bound is the one-sided 95% lower bound of the difference.
	Bound Number `json:"bound"`
	// Tolerance is the drop that is accepted even when it is shown to be real.
	Tolerance float64 `json:"tolerance"`
	// Margin is the drop that must be ruled out for a pass. It is at least Tolerance.
	Margin float64 `json:"margin"`
}

// Gate decides whether the candidate is not materially worse than the
// baseline. With a nil margin, the margin follows the number of families.
func (s Stage) Gate(pairs []Pair, margin *float64) GateResult {
	return changesOf(pairs).gate(margin, s)
}

func (c changes) gate(margin *float64, stage Stage) GateResult {
	g := GateResult{Decision: Inconclusive, Bound: Undefined(), Tolerance: DefaultTolerance, Margin: DefaultTolerance}
	if margin != nil {
		g.Tolerance, g.Margin = *margin, *margin
	} else if c.n >= FamiliesToWiden {
		g.Margin = max(DefaultTolerance, 1/math.Sqrt(float64(c.n)))
	}
	if c.n == 0 {
		return g
	}
	table := c.table()
	bound := table.lower(stage.oneSided())
	g.Bound = Number(bound)
	switch {
	case bound > -g.Tolerance:
		g.Decision, g.Rule = Pass, RuleWithinTolerance
	case table.verdict(stage.twoSided()) == Worse:
		g.Decision, g.Rule = Fail, RuleWorse
	case bound > -g.Margin && (stage == Final || table.mcNemar() > -1): // further rounds might yet show it worse
		g.Decision, g.Rule = Pass, RuleWithinMargin
	default:
		g.Rule = RuleUndecided
	}
	return g
}

// bound is the one-sided lower bound of a rate, a little above Low.
func (s Stage) bound(r Rate) Number {
	if r.N == 0 {
		return Undefined()
	}
	low, _ := wilson(float64(r.Rate), r.NEff, s.oneSided())
	return Number(low)
}

// Floor decides whether a rate is at least floor: it passes if its bound reaches
// the floor, and fails if the whole interval is below it.
func (s Stage) Floor(r Rate, floor float64) Decision {
	switch _, high := wilson(float64(r.Rate), r.NEff, s.twoSided()); {
	case float64(s.bound(r)) >= floor:
		return Pass
	case r.N > 0 && high < floor:
		return Fail
	}
	return Inconclusive
}

// FloorFamilies is the number of families at which the same rate would pass
// or fail the floor. It is 0 if no number up to a million would.
func FloorFamilies(r Rate, floor float64) int {
	if r.N == 0 {
		return 0
	}
	if Final.Floor(r, floor) != Inconclusive {
		return r.N
	}
	gap := float64(r.Rate) - floor
	z := Final.oneSided()
	if gap < 0 {
		z = zTwoSided()
	}
	// A Wilson limit meets the floor where the score statistic there equals z.
	effective := z * z * floor * (1 - floor) / square(gap)
	needed := math.Ceil(effective * float64(r.N) / r.NEff)
	if zeroIfTiny(gap) == 0 || needed > mostFamilies {
		return 0
	}
	return max(int(needed), r.N+1)
}

// collapseSize is the least fall of a group's rate that counts as a collapse.
const collapseSize = 0.5

// Drop is what the gate needs to know of one of several groups.
type Drop struct {
	Difference // of this group alone
	// Shown is true if the group is worse, allowing for the number of groups.
	Shown bool
	// Collapsed is true if it lost half of the scale or more, and taken alone is worse.
	Collapsed bool
}

// Drops tests each group for being worse. Unlike CompareGroups, it never lets
// Holm's method pass on the level of a group that improved: a candidate could then
// escape a finding by failing more cases in that group.
func Drops(groups [][]Pair) []Drop {
	drops, p := make([]Drop, len(groups)), make([]Number, len(groups))
	for i, pairs := range groups {
		d := Final.Compare(pairs)
		drops[i] = Drop{Difference: d, Collapsed: d.Verdict == Worse && zeroIfTiny(float64(d.Estimate)+collapseSize) <= 0}
		p[i] = d.P
		if d.Estimate > 0 {
			p[i] = 1
		}
	}
	adjusted, _ := holm(p, Alpha)
	for i := range drops {
		drops[i].Shown = adjusted[i] < Alpha
	}
	return drops
}

// FailsMore reports whether a candidate is shown to fail one case more than a baseline, in the same number
// of trials of each: by Fisher's one-sided exact test, or because only the candidate fails most of them.
// The second takes a gap of a quarter of the trials, or two systems near a half would often differ by it.
func FailsMore(candFails, baseFails, trials int) bool {
	if 2*candFails > trials && 2*baseFails <= trials && 4*(candFails-baseFails) >= trials {
		return true
	}
	fails := candFails + baseFails
	logChoose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	p := 0.0
	for k := candFails; k <= min(fails, trials); k++ {
		p += math.Exp(logChoose(trials, k) + logChoose(trials, fails-k) - logChoose(2*trials, fails))
	}
	return p < Alpha
}
