package stats

import "math"

// Rate is a pass rate with its 95% Wilson interval. With N = 0 it is undefined.
type Rate struct {
	// N counts families.
	N    int    `json:"n"`
	Rate Number `json:"rate"`
	// SE only describes the sample: it is 0 when every family passes, so no
	// interval should be built from it.
	SE   Number `json:"se"`
	Low  Number `json:"low"`
	High Number `json:"high"`
	// NEff is the number of all-or-nothing results that would be as precise.
	NEff float64 `json:"-"`
}

// Interval returns the rate and its limits.
func (r Rate) Interval() Estimate { return Estimate{r.Rate, r.Low, r.High} }

// WithoutInterval returns the bare rate, for a sample that stands for nothing beyond itself.
func (r Rate) WithoutInterval() Rate {
	return Estimate{r.Rate, Undefined(), Undefined()}.Of(r.N)
}

// Of returns the estimate as a rate that was measured on n items.
func (e Estimate) Of(n int) Rate {
	return Rate{N: n, Rate: e.Estimate, SE: Undefined(), Low: e.Low, High: e.High}
}

// PassRate is the mean score of the families, each with the same weight.
func PassRate(cases []Case) Rate { return PassPowerK(cases, 1) }

// PassPowerK is pass^k, the chance that k trials of a case all pass. Cases
// with fewer than k trials are left out.
func PassPowerK(cases []Case, k int) Rate {
	k = max(k, 1)
	grouped := newFamilies(len(cases))
	for _, c := range cases {
		if c.Trials >= k {
			grouped.add(c.Family, allPass(c, k))
		}
	}
	return meanRate(grouped.means())
}

// allPass is the chance that k of the case's trials, drawn without replacement, are all passes.
func allPass(c Case, k int) float64 {
	if c.Passes < k {
		return 0
	}
	chance := 1.0
	for i := range k {
		chance *= float64(c.Passes-i) / float64(c.Trials-i)
	}
	return chance
}

// Proportion is the rate of successes among n independent yes-or-no results.
func Proportion(successes, n int) Rate {
	p := float64(successes) / float64(n)
	return newRate(n, p, float64(n)*p*(1-p))
}

// meanRate is the rate of independent scores between 0 and 1.
func meanRate(scores []float64) Rate {
	p, squares := meanAndSquares(scores)
	return newRate(len(scores), p, squares)
}

func newRate(n int, p, squares float64) Rate {
	if n <= 0 {
		return Rate{Rate: Undefined(), SE: Undefined(), Low: Undefined(), High: Undefined()}
	}
	// The halves keep a few scores that happen to be alike from passing for a large sample.
	g := float64(n)
	effective := g * (g*p*(1-p) + 0.5) / (squares + 0.5)
	low, high := wilson(p, effective, zTwoSided())
	se := standardError(squares, n)
	return Rate{N: n, Rate: Number(p), SE: se, Low: Number(low), High: Number(high), NEff: effective}
}

// wilson is the score interval for a proportion p of n results (Wilson 1927).
func wilson(p, n, z float64) (low, high float64) {
	if n <= 0 {
		return 0, 1
	}
	shrink := z * z / n
	centre := (p + shrink/2) / (1 + shrink)
	half := z * math.Sqrt(p*(1-p)/n+shrink/(4*n)) / (1 + shrink)
	low, high = max(centre-half, 0), min(centre+half, 1)
	if p == 0 {
		low = 0
	}
	if p == 1 {
		high = 1
	}
	return low, high
}

// Unpaired is a - b for rates measured on different cases, with the interval
// that Newcombe (1998) builds from the two Wilson intervals.
func Unpaired(a, b Rate) Estimate {
	if !a.Rate.Defined() || !b.Rate.Defined() {
		return UndefinedEstimate()
	}
	difference := zeroIfTiny(float64(a.Rate - b.Rate))
	below := math.Hypot(float64(a.Rate-a.Low), float64(b.High-b.Rate))
	above := math.Hypot(float64(a.High-a.Rate), float64(b.Rate-b.Low))
	return bounded(difference, difference-below, difference+above, -1)
}

// Optimism is about how far a held-out rate can drift upwards when the best
// of several looks is kept. It is a warning, not a bound or a correction.
func Optimism(rate float64, families, looks int) float64 {
	if looks < 2 || families < 1 {
		return 0
	}
	g := float64(families)
	p := (g*rate + 2) / (g + 4)
	return math.Sqrt(2 * math.Log(float64(looks)) * p * (1 - p) / g)
}
