package stats

import "math"

// Confusion counts outputs that both a person and an automatic judge graded,
// one from each family. The person is taken to be right.
type Confusion struct {
	TP int `json:"tp"` // both pass it
	FN int `json:"fn"` // the person passes it, the judge fails it
	FP int `json:"fp"` // the person fails it, the judge passes it
	TN int `json:"tn"` // both fail it
}

// Add counts one output.
func (c *Confusion) Add(personPasses, judgePasses bool) {
	switch {
	case personPasses && judgePasses:
		c.TP++
	case personPasses:
		c.FN++
	case judgePasses:
		c.FP++
	default:
		c.TN++
	}
}

// Total is the number of outputs.
func (c Confusion) Total() int { return c.TP + c.FN + c.FP + c.TN }

// Sensitivity is the share of good outputs that the judge passes.
func (c Confusion) Sensitivity() Rate { return Proportion(c.TP, c.TP+c.FN) }

// Specificity is the share of bad outputs that the judge fails.
func (c Confusion) Specificity() Rate { return Proportion(c.TN, c.TN+c.FP) }

// Kappa is Cohen's kappa between the person and the judge.
func (c Confusion) Kappa() Estimate {
	if c.Total() == 0 {
		return UndefinedEstimate()
	}
	return labelledItems{categories: 2, items: []labelledItem{
		newLabelledItem(float64(c.TP), 1, 1), newLabelledItem(float64(c.FN), 1, 0),
		newLabelledItem(float64(c.FP), 0, 1), newLabelledItem(float64(c.TN), 0, 0),
	}}.estimate(cohen)
}

// CorrectSameRun is the pass rate that people would give a run, from the
// judge's rate on all of it. The counted outputs must be a random sample of
// that run. It is undefined without counts or without a rate.
func (c Confusion) CorrectSameRun(judged Rate) Estimate {
	if c.Total() == 0 || judged.N == 0 {
		return UndefinedEstimate()
	}
	// Where nothing was labelled, the judge is believed but the interval allows anything.
	passed, failed := stratum(c.TP, c.FP, 1), stratum(c.FN, c.TN, 0)
	q := float64(judged.Rate)
	slope := passed.share - failed.share
	qBelow, qAbove := float64(judged.Rate-judged.Low), float64(judged.High-judged.Rate)
	if slope < 0 {
		qBelow, qAbove = qAbove, qBelow
	}
	rate := q*passed.share + (1-q)*failed.share
	below := math.Sqrt(square(q*passed.below) + square((1-q)*failed.below) + square(slope*qBelow))
	above := math.Sqrt(square(q*passed.above) + square((1-q)*failed.above) + square(slope*qAbove))
	return bounded(rate, rate-below, rate+above, 0)
}

// goodShare is the share of good outputs among those with one verdict of the
// judge, with the distances to its Wilson limits.
type goodShare struct{ share, below, above float64 }

func stratum(good, bad int, ifEmpty float64) goodShare {
	share := ifEmpty
	n := float64(good + bad)
	if n > 0 {
		share = float64(good) / n
	}
	low, high := wilson(share, n, zTwoSided())
	return goodShare{share, share - low, high - share}
}

// CorrectOtherRun is the pass rate that people would give a run, assuming that
// the judge errs on it as it did on the counted outputs, wherever those came
// from (Rogan and Gladen 1978; interval of Lang and Reiczigel 2014). It is
// undefined unless the judge is Informative and the counts can explain its rate.
func (c Confusion) CorrectOtherRun(judged Rate) Estimate {
	if !c.Informative() || judged.N == 0 {
		return UndefinedEstimate()
	}
	z := zTwoSided()
	n := judged.NEff + z*z
	q := (judged.NEff*float64(judged.Rate) + z*z/2) / n
	sensitivity, sensitivityVariance := smoothed(c.TP, c.FN)
	specificity, specificityVariance := smoothed(c.TN, c.FP)
	youden := sensitivity + specificity - 1
	t := (q + specificity - 1) / youden
	centre := t + 2*z*z*(t*sensitivityVariance-(1-t)*specificityVariance)
	half := z * math.Sqrt(q*(1-q)/n+t*t*sensitivityVariance+square(1-t)*specificityVariance) / youden
	if centre+half <= 0 || centre-half >= 1 {
		return UndefinedEstimate()
	}
	falsePass := 1 - c.Specificity().Rate
	rate := float64((judged.Rate - falsePass) / (c.Sensitivity().Rate - falsePass))
	return bounded(clamp(zeroIfTiny(rate), 0, 1), centre-half, centre+half, 0)
}

// Informative reports whether both good and bad outputs were counted, and the
// judge told them apart better than chance.
func (c Confusion) Informative() bool {
	sensitivity, _ := smoothed(c.TP, c.FN)
	specificity, _ := smoothed(c.TN, c.FP)
	return float64(c.TP)*float64(c.TN) > float64(c.FP)*float64(c.FN) && zeroIfTiny(sensitivity+specificity-1) > 0
}

// smoothed is a share and its variance after adding one result of each kind.
func smoothed(right, wrong int) (share, variance float64) {
	n := float64(right + wrong + 2)
	share = float64(right+1) / n
	return share, share * (1 - share) / n
}
