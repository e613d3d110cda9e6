package stats

import "math"

// FamiliesPerClass is the fewest families that every class needs for macro-F1 to get an interval.
// With fewer, the estimate's bias outgrows its standard error.
const FamiliesPerClass = 5

// Classified is a case's class, and what each of its trials predicted. It has at least one trial.
type Classified struct {
	Expected  string
	Predicted []string
	Family    int
}

// ClassCounts weighs the predictions that concern one class. Each family has a weight of 1 in all.
type ClassCounts struct{ Expected, Predicted, Right float64 }

// Precision is undefined for a class that was never predicted.
func (c ClassCounts) Precision() Number { return Number(c.Right / c.Predicted) }

// Recall returns the share of the class's cases that were predicted to be of it.
func (c ClassCounts) Recall() Number { return Number(c.Right / c.Expected) }

// F1 is the harmonic mean of precision and recall, and 0 if no prediction of the class was right.
func (c ClassCounts) F1() float64 {
	if zeroIfTiny(c.Right) == 0 {
		return 0
	}
	return 2 * c.Right / (c.Expected + c.Predicted)
}

// classTable counts predictions by class, in all and in each family. Its classes are those that
// cases expect: any other prediction is wrong, and is no class of its own.
type classTable struct {
	classes  map[string]int
	total    []ClassCounts
	families [][]classShare
}

// classShare is what a family adds to the counts of a class.
type classShare struct {
	class int
	ClassCounts
}

func newClassTable(cases []Classified) *classTable {
	t := &classTable{classes: map[string]int{}}
	grouped := newFamilies(len(cases))
	for _, c := range cases {
		grouped.add(c.Family, 0)
		if _, known := t.classes[c.Expected]; !known {
			t.classes[c.Expected] = len(t.classes)
		}
	}
	t.total = make([]ClassCounts, len(t.classes))
	t.families = make([][]classShare, len(grouped.sizes))
	for _, c := range cases {
		family := grouped.position(c.Family)
		weight := 1 / float64(grouped.sizes[family])
		t.add(family, c.Expected, ClassCounts{Expected: weight})
		for _, predicted := range c.Predicted {
			share := ClassCounts{Predicted: weight / float64(len(c.Predicted))}
			if predicted == c.Expected {
				share.Right = share.Predicted
			}
			t.add(family, predicted, share)
		}
	}
	return t
}

func (c ClassCounts) plus(other ClassCounts, times float64) ClassCounts {
	return ClassCounts{c.Expected + times*other.Expected, c.Predicted + times*other.Predicted, c.Right + times*other.Right}
}

func (t *classTable) add(family int, name string, counts ClassCounts) {
	class, known := t.classes[name]
	if !known {
		return
	}
	t.total[class] = t.total[class].plus(counts, 1)
	for i, share := range t.families[family] {
		if share.class == class {
			t.families[family][i].ClassCounts = share.plus(counts, 1)
			return
		}
	}
	t.families[family] = append(t.families[family], classShare{class, counts})
}

// CountClasses returns the counts of each class that a case expects.
func CountClasses(cases []Classified) map[string]ClassCounts {
	t := newClassTable(cases)
	counts := make(map[string]ClassCounts, len(t.classes))
	for name, class := range t.classes {
		counts[name] = t.total[class]
	}
	return counts
}

// jackknife is an estimate, with how far it moves when each family in turn is left out.
type jackknife struct {
	estimate float64
	shifts   []float64
	// evidence is the number of families that would say as much in classes of one size, or 0 if a class is too small.
	evidence float64
}

func (t *classTable) macroF1() jackknife {
	classes := float64(len(t.total))
	j := jackknife{shifts: make([]float64, len(t.families))}
	inverseSizes := 0.0
	for _, counts := range t.total {
		j.estimate += counts.F1()
		inverseSizes += 1 / counts.Expected
		if counts.Expected < FamiliesPerClass-1e-9 {
			inverseSizes = math.Inf(1)
		}
	}
	j.estimate /= classes
	j.evidence = classes * classes / inverseSizes
	for family, shares := range t.families {
		for _, share := range shares {
			whole := t.total[share.class]
			j.shifts[family] += (whole.plus(share.ClassCounts, -1).F1() - whole.F1()) / classes
		}
	}
	return j
}

// spread returns the jackknife's estimates of the bias and the variance.
func (j jackknife) spread() (bias, variance float64) {
	n := float64(len(j.shifts))
	mean, squares := meanAndSquares(j.shifts)
	return (n - 1) * mean, squares * (n - 1) / n
}

// MacroF1 returns the mean of the classes' F1. It has no interval if a class has fewer than FamiliesPerClass.
func MacroF1(cases []Classified) Mean {
	j := newClassTable(cases).macroF1()
	m := Mean{N: len(j.shifts), Mean: Number(j.estimate)}
	if !(j.evidence > 0) {
		return m.WithoutInterval()
	}
	// Wilson's interval on an effective n, as for a rate. It reaches as far as that of the corrected estimate would.
	bias, variance := j.spread()
	g, p := j.evidence, j.estimate
	effective := g * (g*p*(1-p) + 0.5) / (g*g*variance + 0.5)
	low, high := wilson(p, effective, zTwoSided())
	lowCorrected, highCorrected := wilson(clamp(p-bias, 0, 1), effective, zTwoSided())
	m.Low, m.High = Number(min(low, lowCorrected)), Number(max(high, highCorrected))
	return m
}

// changeOfF1 is the candidate's macro-F1 less the baseline's, on the same cases in the same order.
func changeOfF1(base, cand []Classified) jackknife {
	before, change := newClassTable(base).macroF1(), newClassTable(cand).macroF1()
	change.estimate = zeroIfTiny(change.estimate - before.estimate)
	for family := range change.shifts {
		change.shifts[family] -= before.shifts[family]
	}
	return change
}

// reach returns how far the interval of a change goes from its estimate at z. Where no prediction has
// changed that is z²/n, near what Tango's interval gives for a rate.
func (j jackknife) reach(z float64) float64 {
	bias, variance := j.spread()
	return z * math.Sqrt(variance+square(bias)+square(zTwoSided()/j.evidence))
}

// CompareF1 tests the difference in macro-F1 between two runs of the same cases, given in the same order.
func CompareF1(base, cand []Classified, stage Stage) Difference {
	c := changeOfF1(base, cand)
	d := Difference{N: len(c.shifts), Estimate: Number(c.estimate), Level: stage.Level(), Verdict: Unclear}
	if !(c.evidence > 0) {
		return d.WithoutTest()
	}
	reach := c.reach(stage.twoSided())
	interval := bounded(c.estimate, c.estimate-reach, c.estimate+reach, -1)
	d.Low, d.High = interval.Low, interval.High
	d.SE = Number(c.reach(1))
	d.P = Number(2 * normalCDF(-math.Abs(c.estimate)/c.reach(1)))
	if d.Low > 0 {
		d.Verdict = Better
	} else if d.High < 0 {
		d.Verdict = Worse
	}
	return d
}

// GateF1 decides whether macro-F1 has dropped by no more than a limit. Without an interval it is inconclusive.
func GateF1(base, cand []Classified, limit float64, stage Stage) GateResult {
	c := changeOfF1(base, cand)
	g := GateResult{Decision: Inconclusive, Bound: Undefined(), Tolerance: limit, Margin: limit}
	if !(c.evidence > 0) {
		return g
	}
	g.Bound = Number(c.estimate - c.reach(stage.oneSided()))
	switch {
	case g.Bound > Number(-limit):
		g.Decision, g.Rule = Pass, RuleWithinTolerance
	case CompareF1(base, cand, stage).Verdict == Worse:
		g.Decision, g.Rule = Fail, RuleWorse
	default:
		g.Rule = RuleUndecided
	}
	return g
}
