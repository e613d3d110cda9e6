package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// forAll checks a property on seeded random input, and stops at the first that breaks it.
func forAll[T any](t *testing.T, draw func(*rand.Rand) T, check func(T)) {
	t.Helper()
	rng := seeded()
	for range 3000 {
		input := draw(rng)
		if check(input); t.Failed() {
			t.Fatalf("input: %+v", input)
		}
	}
}

// anyPairs has uneven families and repeats, missing results, and rates up to the extremes.
func anyPairs(rng *rand.Rand) []Pair {
	pairs, repeats := make([]Pair, 1+rng.IntN(40)), 1+rng.IntN(5)
	base, cand := float64(rng.IntN(6))/5, float64(rng.IntN(6))/5
	for i := range pairs {
		family, k := rng.IntN(2*len(pairs)), rng.IntN(repeats+1)
		if i == 0 {
			k = repeats
		}
		pairs[i] = Pair{Case{passes(rng, base, repeats), repeats, family}, Case{passes(rng, cand, k), k, family}}
	}
	return pairs
}

func anyConfusion(rng *rand.Rand) Confusion {
	return Confusion{TP: rng.IntN(30), FN: rng.IntN(5), FP: rng.IntN(5), TN: rng.IntN(10)}
}

func ordered(t *testing.T, what string, e Estimate, least Number) {
	t.Helper()
	if !(least <= e.Low && e.Low <= e.Estimate && e.Estimate <= e.High && e.High <= 1 && e.Low < e.High) {
		t.Errorf("%s: %+v is not an interval within [%v, 1]", what, e, least)
	}
}

func consistent(t *testing.T, d Difference, p Number) {
	t.Helper()
	ordered(t, "difference", Estimate{d.Estimate, d.Low, d.High}, -1)
	if (d.Low > 0) != (d.Verdict == Better) || (d.High < 0) != (d.Verdict == Worse) ||
		(p < Alpha) != (d.Verdict != Unclear) {
		t.Errorf("%+v disagrees with itself or with p = %v", d, p)
	}
}

func TestIntervalPValueAndVerdictAgree(t *testing.T) {
	forAll(t, anyPairs, func(pairs []Pair) {
		d := Final.Compare(pairs)
		consistent(t, d, d.P)
	})
	groups := func(rng *rand.Rand) [][]Pair {
		return [][]Pair{anyPairs(rng), anyPairs(rng), anyPairs(rng), anyPairs(rng)}[rng.IntN(4):]
	}
	forAll(t, groups, func(groups [][]Pair) {
		for _, row := range Final.CompareGroups(groups) {
			consistent(t, row.Difference, row.AdjustedP)
		}
	})
}

func TestSwappingMirrors(t *testing.T) {
	forAll(t, anyPairs, func(pairs []Pair) {
		swapped, failures := slices.Clone(pairs), baseline(pairs)
		for i, p := range pairs {
			swapped[i] = Pair{p.Cand, p.Base}
			failures[i].Passes = p.Base.Trials - p.Base.Passes
		}
		d, mirror := Final.Compare(pairs), Final.Compare(swapped)
		near(t, "low", d.Low, -float64(mirror.High), 1e-9)
		near(t, "p", d.P, float64(mirror.P), 1e-9)
		rate := PassRate(baseline(pairs))
		ordered(t, "rate", rate.Interval(), 0)
		near(t, "rate's low", rate.Low, 1-float64(PassRate(failures).High), 1e-9)
	})
}

func TestCopiesOrderAndNumberingAddNoEvidence(t *testing.T) {
	forAll(t, anyPairs, func(pairs []Pair) {
		copies := slices.Repeat(pairs, 3)
		slices.Reverse(copies)
		for i := range copies {
			copies[i].Base.Family *= 1000
			copies[i].Cand.Family *= 1000
		}
		near(t, "difference's low", Final.Compare(copies).Low, float64(Final.Compare(pairs).Low), 1e-7)
		near(t, "rate's low", PassRate(baseline(copies)).Low, float64(PassRate(baseline(pairs)).Low), 1e-9)
	})
}

func TestGateAgreesWithComparison(t *testing.T) {
	forAll(t, anyPairs, func(pairs []Pair) {
		d, g, s := Final.Compare(pairs), Final.Gate(pairs, nil), Settle(pairs, nil)
		switch {
		case g.Bound < d.Low || g.Bound > d.Estimate+negligible:
			t.Error("the bound is not between the low limit and the estimate")
		case g.Decision == Pass && g.Bound <= Number(-g.Margin):
			t.Error("passed without ruling out the margin")
		case g.Decision == Fail && d.Verdict != Worse, d.Verdict == Better && g.Decision != Pass:
			t.Errorf("%s with verdict %s", g.Decision, d.Verdict)
		case s.Families != 0 && s.Families <= d.N:
			t.Errorf("advised %d families, and has %d", s.Families, d.N)
		}
	})
}

func TestFloorFamiliesIsTheLeastThatDecides(t *testing.T) {
	type input struct {
		rate  Rate
		floor float64
	}
	draw := func(rng *rand.Rand) input { return input{Proportion(rng.IntN(21), 20), rng.Float64()} }
	forAll(t, draw, func(in input) {
		n, p := FloorFamilies(in.rate, in.floor), float64(in.rate.Rate)
		at := func(n int) Decision { return Final.Floor(newRate(n, p, float64(n)*p*(1-p)), in.floor) }
		if n == 0 && at(mostFamilies) != Inconclusive || n > 0 && at(n) == Inconclusive || n > 20 && at(n-1) != Inconclusive {
			t.Errorf("advised %d", n)
		}
	})
}

func TestDetectableInvertsFamiliesNeeded(t *testing.T) {
	type plan struct {
		Variance
		families, repeats int
	}
	draw := func(rng *rand.Rand) plan {
		return plan{Variance{rng.Float64() / 4, rng.Float64() / 4}, 15 + rng.IntN(2000), 1 + rng.IntN(5)}
	}
	forAll(t, draw, func(p plan) {
		if n := FamiliesNeeded(p.Variance, float64(Detectable(p.Variance, p.families, p.repeats)),
			p.repeats); n != p.families {
			t.Errorf("needs %d", n)
		}
	})
}

func TestCorrectedRatesAreRates(t *testing.T) {
	forAll(t, anyConfusion, func(c Confusion) {
		for _, judged := range []Rate{Proportion(0, 50), Proportion(35, 50), Proportion(50, 50)} {
			for _, e := range []Estimate{c.CorrectSameRun(judged), c.CorrectOtherRun(judged)} {
				if e.Estimate.Defined() {
					ordered(t, "corrected rate", e, 0)
				}
			}
		}
	})
}

func TestKappaIgnoresNamesAndOrderOfLabels(t *testing.T) {
	forAll(t, anyConfusion, func(c Confusion) {
		a := Agree(slices.Concat(
			slices.Repeat([][]Label{{{7, -1}, {3, -1}}}, c.TP), slices.Repeat([][]Label{{{7, -1}, {3, 9}}}, c.FN),
			slices.Repeat([][]Label{{{3, -1}, {7, 9}}}, c.FP), slices.Repeat([][]Label{{{3, 9}, {7, 9}}}, c.TN),
		), 2)
		want := c.Kappa()
		if a.Kappa.Estimate.Defined() || want.Estimate.Defined() {
			ordered(t, "kappa", a.Kappa, -1)
			ordered(t, "alpha", a.Alpha, -1)
			near(t, "kappa", a.Kappa.Estimate, float64(want.Estimate), 1e-9)
			near(t, "kappa's low", a.Kappa.Low, float64(want.Low), 1e-9)
		}
		if e := float64(a.LabelError.Estimate); e < 0.5 {
			near(t, "agreement at that label error", a.Observed.Estimate, square(e)+square(1-e), 1e-9)
		}
	})
}
