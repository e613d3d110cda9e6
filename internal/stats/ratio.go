package stats

import (
	"math"
	"slices"
)

// Ratio is how many times the baseline's cost or latency the candidate's is, over N families.
type Ratio struct {
	N int `json:"n"`
	Estimate
}

// fewestForRatio is the number of families below which a ratio has no interval: with five, even
// the least and the greatest of them enclose the median only 94% of the time.
const fewestForRatio = 6

func familyMeans(pairs []SamplePair) (base, cand []float64) {
	bases, cands := newFamilies(len(pairs)), newFamilies(len(pairs))
	for _, p := range pairs {
		bases.add(p.Family, p.Base)
		cands.add(p.Family, p.Cand)
	}
	return bases.means(), cands.means()
}

func exactRatio(n int, ratio float64) Ratio {
	return Ratio{n, Estimate{Number(ratio), Number(ratio), Number(ratio)}}
}

// RatioOfMeans is for costs, which add up. Its interval is a jackknife's on the logarithm. It is
// infinite if only the baseline is free.
func RatioOfMeans(pairs []SamplePair) Ratio {
	base, cand := familyMeans(pairs)
	n := float64(len(base))
	baseMean, _ := meanAndSquares(base)
	candMean, _ := meanAndSquares(cand)
	r := Ratio{len(base), Estimate{Number(candMean / baseMean), Undefined(), Undefined()}}
	switch {
	case baseMean == 0 && candMean == 0:
		return exactRatio(r.N, 1)
	case baseMean == 0 || candMean == 0:
		return exactRatio(r.N, candMean/baseMean)
	case r.N < fewestForRatio:
		return r
	}
	j := jackknife{estimate: math.Log(candMean / baseMean), shifts: make([]float64, r.N)}
	for i := range base {
		j.shifts[i] = math.Log((n*candMean-cand[i])/(n*baseMean-base[i])) - j.estimate
	}
	// A few long answers make most of a bill, and a small sample has often met none of them. So the
	// critical value is above Student's, by an amount that was found by simulation.
	_, variance := j.spread()
	reach := zTwoSided() * (1 + 8/n) * math.Sqrt(variance)
	r.Low, r.High = Number(math.Exp(j.estimate-reach)), Number(math.Exp(j.estimate+reach))
	return r
}

// MedianRatio is for latencies, which must be above zero: the median of the families' ratios,
// with the interval of the sign test.
func MedianRatio(pairs []SamplePair) Ratio {
	base, ratios := familyMeans(pairs)
	for i := range ratios {
		ratios[i] /= base[i]
	}
	slices.Sort(ratios)
	r := Ratio{len(ratios), UndefinedEstimate()}
	if r.N > 0 {
		r.Estimate.Estimate = Number(math.Sqrt(ratios[(r.N-1)/2] * ratios[r.N/2]))
	}
	if r.N >= fewestForRatio {
		n := float64(r.N)
		outside := max(0, int((n-1-zTwoSided()*math.Sqrt(n))/2))
		r.Low, r.High = Number(ratios[outside]), Number(ratios[r.N-1-outside])
	}
	return r
}
