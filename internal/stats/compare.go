package stats

import (
	"cmp"
	"math"
	"slices"
)

// Pair is one case in two runs. It counts only if both have trials, and
// belongs to Cand's family.
type Pair struct{ Base, Cand Case }

func (p Pair) shared() bool { return p.Base.Trials > 0 && p.Cand.Trials > 0 }

// Verdict says what a comparison shows of the candidate.
type Verdict string

// The verdicts. Unclear means that no difference was shown, not that there is none.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
)

// Difference is the candidate's rate minus the baseline's on the same cases.
// Interval, p-value and verdict come from one test, so they always agree.
type Difference struct {
	// N counts families. With none, the figures are undefined.
	N        int    `json:"n"`
	Estimate Number `json:"estimate"`
	SE       Number `json:"se"`
	Low      Number `json:"low"`
	High     Number `json:"high"`
	P        Number `json:"p"`
	// Level is the confidence level of the interval and the verdict, such as 0.95.
	Level   float64 `json:"level"`
	Verdict Verdict `json:"verdict"`
}

// WithoutTest returns the bare difference, for a sample that stands for nothing beyond itself.
func (d Difference) WithoutTest() Difference {
	d.SE, d.Low, d.High, d.P = Undefined(), Undefined(), Undefined(), Undefined()
	d.Verdict = Unclear
	return d
}

// Compare tests the paired difference between two runs.
func (s Stage) Compare(pairs []Pair) Difference { return changesOf(pairs).difference(s.alpha()) }

// differences groups the change in score of each shared case.
func differences(pairs []Pair) *families {
	grouped := newFamilies(len(pairs))
	for _, p := range pairs {
		if p.shared() {
			grouped.add(p.Cand.Family, p.Cand.score()-p.Base.score())
		}
	}
	return grouped
}

// changes sums up the differences d of n families.
type changes struct {
	n        int
	mean     float64
	squares  float64 // sum of (d - mean)²
	up, down float64 // sums of the gains and of the losses, both positive
}

func changesOf(pairs []Pair) changes { return summarise(differences(pairs).means()) }

func summarise(differences []float64) changes {
	c := changes{n: len(differences)}
	c.mean, c.squares = meanAndSquares(differences)
	for _, d := range differences {
		c.up += max(d, 0)
		c.down += max(-d, 0)
	}
	return c
}

// table rescales fractional changes to the whole gains and losses that would
// carry as much evidence. Whole changes are left as they are.
func (c changes) table() pairedTable {
	n := float64(c.n)
	scale := (c.squares + n*square(c.mean) + 1) / (c.up + c.down + 1)
	return pairedTable{gains: c.up / scale, losses: c.down / scale, n: n / scale}
}

func (c changes) difference(alpha float64) Difference {
	d := Difference{N: c.n, Estimate: Undefined(), Level: 1 - alpha}
	if c.n == 0 {
		return d.WithoutTest()
	}
	table := c.table()
	z := normalQuantile(1 - alpha/2)
	interval := bounded(c.mean, table.lower(z), table.upper(z), -1)
	d.Estimate, d.Low, d.High = interval.Estimate, interval.Low, interval.High
	d.SE = standardError(c.squares, c.n)
	d.P = Number(table.pValue())
	d.Verdict = table.verdict(z)
	return d
}

// pairedTable holds the discordant counts among n pairs. They need not be whole.
type pairedTable struct{ gains, losses, n float64 }

// mcNemar is the score statistic for no difference, without continuity correction.
func (t pairedTable) mcNemar() float64 {
	if t.gains+t.losses == 0 {
		return 0
	}
	return zeroIfTiny(t.gains-t.losses) / math.Sqrt(t.gains+t.losses)
}

func (t pairedTable) pValue() float64 { return 2 * normalCDF(-math.Abs(t.mcNemar())) }

func (t pairedTable) verdict(z float64) Verdict {
	switch statistic := t.mcNemar(); {
	case statistic > z:
		return Better
	case statistic < -z:
		return Worse
	}
	return Unclear
}

// exceeds reports whether Tango's (1998) score statistic for a true difference delta is above z.
func (t pairedTable) exceeds(delta, z float64) bool {
	b := (2*t.n-t.gains+t.losses)*delta - t.gains - t.losses
	// The likeliest chance of a loss, given delta.
	loss := (math.Sqrt(max(0, b*b+8*t.n*t.losses*delta*(1-delta))) - b) / (4 * t.n)
	variance := t.n * (2*loss + delta*(1-delta))
	return t.gains-t.losses-t.n*delta > z*math.Sqrt(max(0, variance))
}

// lower is the least difference that the score test does not reject, by bisection.
func (t pairedTable) lower(z float64) float64 {
	low, high := -1.0, clamp((t.gains-t.losses)/t.n, -1, 1)
	for range 60 {
		if middle := (low + high) / 2; t.exceeds(middle, z) {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}

func (t pairedTable) upper(z float64) float64 {
	return -pairedTable{gains: t.losses, losses: t.gains, n: t.n}.lower(z)
}

// GroupDifference is the difference in one of several groups tested together.
// P is the group's own; the interval and verdict agree with AdjustedP.
type GroupDifference struct {
	Difference
	AdjustedP Number `json:"adjusted_p"`
}

// CompareGroups compares each group, holding the chance of any false verdict
// to the stage's by Holm's method. A group with no shared case is not a test, and
// costs the others nothing.
func (s Stage) CompareGroups(groups [][]Pair) []GroupDifference {
	summaries := make([]changes, len(groups))
	p := make([]Number, len(groups))
	for i, pairs := range groups {
		summaries[i] = changesOf(pairs)
		p[i] = Undefined()
		if summaries[i].n > 0 {
			p[i] = Number(summaries[i].table().pValue())
		}
	}
	adjusted, alpha := holm(p, s.alpha())
	rows := make([]GroupDifference, len(groups))
	for i, summary := range summaries {
		rows[i] = GroupDifference{summary.difference(alpha), adjusted[i]}
	}
	return rows
}

// holm adjusts the defined p-values (Holm 1979). An unadjusted value is below
// the returned alpha exactly when its adjusted value is below the overall one.
func holm(p []Number, overall float64) (adjusted []Number, alpha float64) {
	var order []int
	for i := range p {
		if p[i].Defined() {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted = slices.Clone(p)
	var highest Number
	standing := 0 // the hypotheses that are not rejected
	for rank, i := range order {
		highest = max(highest, min(1, Number(len(order)-rank)*p[i]))
		adjusted[i] = highest
		if float64(highest) >= overall {
			standing++
		}
	}
	return adjusted, overall / float64(max(1, standing))
}

// WithinLabelError reports whether a difference is non-zero but no larger
// than the estimated label error. It is false if either is undefined.
func WithinLabelError(difference, labelError Number) bool {
	size := zeroIfTiny(math.Abs(float64(difference)))
	return size > 0 && zeroIfTiny(size-float64(labelError)) <= 0
}

// CouldBeBest takes each system's values, from 0 to 1, on the same cases in the same order. It
// reports for each that no other is shown to beat it. The level allows for the number of others,
// so the one that is truly best is kept at least 95% of the time.
func CouldBeBest(systems [][]Sample) []bool {
	means := make([][]float64, len(systems))
	kept := make([]bool, len(systems))
	for i, samples := range systems {
		grouped := newFamilies(len(samples))
		for _, sample := range samples {
			grouped.add(sample.Family, sample.Value)
		}
		means[i] = grouped.means()
		kept[i] = true
	}
	if len(systems) < 2 {
		return kept
	}
	others := max(len(systems)-1, 2) // so that two systems are told apart just when a comparison tells them apart
	z := normalQuantile(1 - Alpha/float64(others))
	differences := make([]float64, len(means[0]))
	for i := range systems {
		for other := 0; other < len(systems) && kept[i]; other++ {
			for family := range differences {
				differences[family] = means[other][family] - means[i][family]
			}
			kept[i] = summarise(differences).table().verdict(z) != Better
		}
	}
	return kept
}
