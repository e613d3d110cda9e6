package stats

import "math"

// Beyond these, advice to collect more is of no use to anyone.
const (
	mostFamilies = 1_000_000
	mostRepeats  = 50
)

// Settlement holds two separate ways to settle an inconclusive gate. Both are
// totals, not additions, and 0 where there is no such number.
type Settlement struct {
	// Families is how many families to run, at the same repeats.
	Families int `json:"families"`
	// Repeats is how many trials to give each case of the same families. It
	// is 0 if some case had one trial, since the trial noise is then unknown.
	Repeats int `json:"repeats"`
}

// Settle estimates the size at which a new pair of runs would pass or fail the
// gate with chance Power, if the observed difference is the true one. It is
// zero for a gate that has decided or has no cases.
func Settle(pairs []Pair, margin *float64) Settlement {
	seen := changesOf(pairs)
	if seen.gate(margin, Final).Rule != RuleUndecided {
		return Settlement{}
	}
	return Settlement{Families: familiesToSettle(seen, margin), Repeats: repeatsToSettle(pairs, seen, margin)}
}

// familiesToSettle walks upwards in steps of 2%. It cannot bisect: the
// automatic margin narrows as the set grows, so a larger set may decide less.
func familiesToSettle(seen changes, margin *float64) int {
	for n := seen.n + 1; n <= mostFamilies; n += 1 + n/50 {
		growth := float64(n) / float64(seen.n)
		expected := changes{n, seen.mean, seen.squares * growth, seen.up * growth, seen.down * growth}
		if expected.settles(margin, math.Sqrt(expected.squares)/float64(n)) {
			return n
		}
	}
	return 0
}

func repeatsToSettle(pairs []Pair, seen changes, margin *float64) int {
	pilot, _ := Pilot(pairs)
	if !pilot.RepeatsKnown || pilot.Within == 0 {
		return 0
	}
	repeats := 0
	for _, p := range pairs {
		if p.shared() {
			repeats = max(repeats, min(p.Base.Trials, p.Cand.Trials))
		}
	}
	for repeats++; repeats <= mostRepeats; repeats++ {
		// The families stay the same, so only trial noise moves the estimate.
		se := math.Sqrt(pilot.noise(repeats) / float64(seen.n))
		if seen.withVariance(pilot.total(repeats)).settles(margin, se) {
			return repeats
		}
	}
	return 0
}

// withVariance rescales the changes to another variance and keeps their mean.
func (c changes) withVariance(variance float64) changes {
	n := float64(c.n)
	net, squares := n*c.mean, variance*(n-1)
	moved := c.up + c.down
	if moved > 0 {
		moved *= math.Sqrt((squares + net*c.mean) / (c.squares + net*c.mean))
	}
	moved = clamp(moved, math.Abs(net), n)
	return changes{c.n, c.mean, squares, (moved + net) / 2, (moved - net) / 2}
}

// settles reports whether the gate decides on these expected changes, and
// does so with chance Power when their mean varies with standard error se.
func (c changes) settles(margin *float64, se float64) bool {
	gate := c.gate(margin, Final)
	if gate.Decision == Inconclusive {
		return false
	}
	if se == 0 {
		return true
	}
	// The gate is inconclusive while the mean is off by between these two amounts.
	table := c.table()
	toFail := -zTwoSided()*math.Sqrt(table.gains+table.losses)/table.n - c.mean
	toPass := -gate.Margin - float64(gate.Bound)
	return normalCDF(toPass/se)-normalCDF(toFail/se) <= 1-Power
}
