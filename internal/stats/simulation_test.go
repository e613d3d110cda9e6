package stats

import (
	"math"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// With -v, the simulations print the figures of docs/reference/simulations.md. The limits
// that they assert allow for the noise of this many replications, about half a
// point on a coverage of 95%.
const replications = 2000

// Settling can take thousands of families, so it is tried less often.
const settleReplications = 400

func within(t *testing.T, what string, got, least, most float64) {
	t.Helper()
	if !(least <= got && got <= most) {
		t.Errorf("%s = %.1f%%, want %v%% to %v%%", what, got, least, most)
	}
}

func TestSimulateCoverage(t *testing.T) {
	testkit.Slow(t)
	rng := seeded()
	for _, design := range []struct {
		families, repeats int
		variations        bool
	}{{15, 1, false}, {15, 3, true}, {40, 1, false}, {40, 3, true}, {100, 3, false}, {300, 1, false}} {
		var rates, naive, diffs []float64
		for _, w := range []world{
			{rate: 0.5}, {rate: 0.8}, {rate: 0.95},
			{rate: 0.8, drop: 0.1}, {rate: 0.8, drop: 0.1, breaks: true}, {rate: 0.95, drop: 0.2, breaks: true},
		} {
			w.variations = design.variations
			var rate, plain, diff frequency
			for range replications {
				pairs := w.run(rng, design.families, design.repeats)
				r, d := PassRate(baseline(pairs)), Final.Compare(pairs)
				rate.add(r.Interval().holds(w.rate))
				plain.add(math.Abs(float64(r.Rate)-w.rate) <= 1.96*float64(r.SE))
				diff.add(Estimate{Low: d.Low, High: d.High}.holds(-w.drop))
			}
			rates, naive, diffs = append(rates, rate.percent()), append(naive, plain.percent()), append(diffs, diff.percent())
		}
		t.Logf("%+v: rate %.1f to %.1f, rate ± 1.96 se %.1f to %.1f, difference %.1f to %.1f", design,
			slices.Min(rates), slices.Max(rates), slices.Min(naive), slices.Max(naive), slices.Min(diffs), slices.Max(diffs))
		within(t, "worst coverage of a rate", slices.Min(rates), 92, 97.5)
		within(t, "worst coverage of a difference", slices.Min(diffs), 92, 98.5)
	}
}

// With repeats, one more failure can make a drop look less certain, by adding to the variance.
func TestSimulateFailingMoreWithRepeats(t *testing.T) {
	testkit.Slow(t)
	rng := seeded()
	order := []Decision{Fail, Inconclusive, Pass}
	var improved frequency
	for range replications {
		w := world{rate: 0.8, drop: 0.2 * rng.Float64(), variations: rng.IntN(2) == 0}
		pairs := w.run(rng, 15+rng.IntN(86), 3+2*rng.IntN(2))
		before := slices.Index(order, Final.Gate(pairs, nil).Decision)
		for i := range pairs {
			if pairs[i].Cand.Passes > 0 {
				pairs[i].Cand.Passes--
				improved.add(slices.Index(order, Final.Gate(pairs, nil).Decision) > before)
				pairs[i].Cand.Passes++
			}
		}
	}
	t.Logf("%d of %d further failures improved the decision", improved.hits, improved.n)
	within(t, "further failures that help", improved.percent(), 0, 0.1)
}

func TestSimulateHolm(t *testing.T) {
	rng := seeded()
	var alone, together frequency
	for range replications {
		groups := make([][]Pair, 8)
		for i := range groups {
			groups[i] = world{rate: 0.8}.run(rng, 40, 1)
		}
		rows := Final.CompareGroups(groups)
		alone.add(slices.ContainsFunc(rows, func(d GroupDifference) bool { return d.P < Alpha }))
		together.add(slices.ContainsFunc(rows, func(d GroupDifference) bool { return d.Verdict != Unclear }))
	}
	t.Logf("a false verdict among 8 groups of 40: %.1f unadjusted, %.1f with Holm", alone.percent(), together.percent())
	within(t, "false verdicts unadjusted", alone.percent(), 15, 40)
	within(t, "false verdicts with Holm", together.percent(), 0, 5)
}

func TestSimulatePower(t *testing.T) {
	rng := seeded()
	for _, w := range []world{{rate: 0.8, drop: 0.1}, {rate: 0.8, drop: 0.1, breaks: true},
		{rate: 0.8, drop: 0.3, breaks: true}} {
		pilot, _ := Pilot(w.run(rng, 20_000, 3))
		for _, repeats := range []int{1, 3} {
			families := FamiliesNeeded(pilot.Variance, w.drop, repeats)
			shownWorse := func() bool { return Final.Compare(w.run(rng, families, repeats)).Verdict == Worse }
			power := percentOf(replications, shownWorse)
			t.Logf("%+v, %d repeats: %d families show it %.1f", w, repeats, families, power)
			within(t, "power", power, 78, 100)
		}
	}
}

// Families are drawn again from the inconclusive run, which makes its difference the true one.
func TestSimulateSettleByFamilies(t *testing.T) {
	testkit.Slow(t)
	rng, fixed := seeded(), 0.05
	for _, margin := range []*float64{nil, &fixed} {
		for _, families := range []int{15, 40, 100} {
			var advised, halved frequency
			for advised.n < settleReplications {
				pairs := world{rate: 0.8, drop: 0.05, breaks: true}.run(rng, families, 1+2*rng.IntN(2))
				decides := func(n int) bool {
					again := make([]Pair, n)
					for i := range again {
						again[i] = pairs[rng.IntN(families)]
						again[i].Cand.Family = i
					}
					return Final.Gate(again, margin).Decision != Inconclusive
				}
				if n := Settle(pairs, margin).Families; n > 0 {
					advised.add(decides(n))
					halved.add(decides(n / 2))
				}
			}
			t.Logf("fixed margin %t, from %d families: decided %.1f, with half as many %.1f", margin != nil, families,
				advised.percent(), halved.percent())
			within(t, "decided at the advised size", advised.percent(), 77, 95)
			within(t, "decided at half of it", halved.percent(), 0, 75)
		}
	}
}

func TestSimulateSettleByRepeats(t *testing.T) {
	testkit.Slow(t)
	rng, fixed := seeded(), 0.05
	for _, margin := range []*float64{nil, &fixed} {
		var holding, all frequency
		for holding.n < settleReplications {
			w := world{rate: 0.8, drop: 0.1 * rng.Float64(), breaks: rng.IntN(2) == 0}
			cases := w.draw(rng, 40+rng.IntN(61))
			pairs := runBoth(rng, cases, 3)
			repeats := Settle(pairs, margin).Repeats
			if repeats == 0 {
				continue
			}
			decided := Final.Gate(runBoth(rng, cases, repeats), margin).Decision != Inconclusive
			all.add(decided)
			miss := float64(Final.Compare(pairs).Estimate)
			for _, c := range cases {
				miss -= (c.cand - c.base) / float64(len(cases))
			}
			if math.Abs(miss) < 0.005 {
				holding.add(decided)
			}
		}
		t.Logf("fixed margin %t: decided %.1f where the difference held, %.1f in all", margin != nil, holding.percent(),
			all.percent())
		within(t, "decided at the advised repeats", holding.percent(), 70, 92)
	}
}

func TestSimulateAgreement(t *testing.T) {
	rng := seeded()
	const good, slip = 0.8, 0.05
	marginal := good*(1-slip) + (1-good)*slip
	differ, guess := 2*slip*(1-slip), 2*marginal*(1-marginal)
	for _, n := range []int{10, 30, 100} {
		var kappa, alpha, ac1, labelError frequency
		for range replications {
			items := make([][]Label, n)
			for i := range items {
				right := passes(rng, good, 1)
				items[i] = []Label{{0, right ^ passes(rng, slip, 1)}, {1, right ^ passes(rng, slip, 1)}}
			}
			a := Agree(items, 2)
			if a.Kappa.Estimate.Defined() {
				kappa.add(a.Kappa.holds(1 - differ/guess))
				alpha.add(a.Alpha.holds(1 - differ/guess))
			}
			ac1.add(a.AC1.holds(1 - differ/(1-guess)))
			labelError.add(a.LabelError.holds(slip))
		}
		t.Logf("%d items: kappa %.1f, alpha %.1f, AC1 %.1f, label error %.1f", n, kappa.percent(), alpha.percent(),
			ac1.percent(), labelError.percent())
		within(t, "worst coverage", min(kappa.percent(), alpha.percent(), ac1.percent(), labelError.percent()), 91, 98.5)
	}
}

func TestSimulateJudge(t *testing.T) {
	rng := seeded()
	const good, sensitivity, specificity, outputs, labels = 0.7, 0.95, 0.65, 300, 50
	judge := func(n int) (c Confusion) {
		for range n {
			if rng.Float64() < good {
				c.Add(true, rng.Float64() < sensitivity)
			} else {
				c.Add(false, rng.Float64() >= specificity)
			}
		}
		return c
	}
	var covered [3]frequency
	var width [3]Number
	for range replications {
		sample, rest := judge(labels), judge(outputs-labels)
		judged := Proportion(sample.TP+sample.FP+rest.TP+rest.FP, outputs)
		for i, e := range []Estimate{judged.Interval(), sample.CorrectSameRun(judged),
			judge(labels).CorrectOtherRun(judged)} {
			if e.Estimate.Defined() {
				covered[i].add(e.holds(good))
				width[i] += e.High - e.Low
			}
		}
	}
	for i, name := range []string{"uncorrected", "same run", "other run"} {
		t.Logf("%s: coverage %.1f, width %.0f", name, covered[i].percent(), 100*width[i]/Number(covered[i].n))
	}
	within(t, "coverage uncorrected", covered[0].percent(), 0, 50)
	within(t, "coverage from the same run", covered[1].percent(), 93, 99)
	within(t, "coverage from another run", covered[2].percent(), 93, 99)
}

// A single-trial pilot cannot tell noise from real change, so it plans for one or the other and not for both.
func TestSimulateSingleTrialPilot(t *testing.T) {
	rng := seeded()
	pilot, _ := Pilot(world{rate: 0.8}.run(rng, 20_000, 1))
	w := world{rate: 0.8, drop: 0.1, breaks: true}
	families := FamiliesNeeded(pilot.Variance, w.drop, 1)
	power := percentOf(replications, func() bool { return Final.Compare(w.run(rng, families, 1)).Verdict == Worse })
	t.Logf("planned from two single-trial runs of one system, %d families show a 10-point drop %.1f", families, power)
	within(t, "power", power, 50, 70)
}
