package stats

import "math"

// FailsMore reports whether a candidate is shown to fail one case more than a baseline, in the same number
// of trials of each: by Fisher's one-sided exact test, or because only the candidate fails most of them.
// The second takes a gap of a quarter of the trials, or two systems near a half would often differ by it.
func FailsMore(candFails, baseFails, trials int) bool {
	if 2*candFails > trials && 2*baseFails <= trials && 4*(candFails-baseFails) >= trials {
		return true
	}
	fails := candFails + baseFails
	p := 0.0
	for k := candFails; k <= min(fails, trials); k++ {
		p += math.Exp(logChoose(trials, k) + logChoose(trials, fails-k) - logChoose(2*trials, fails))
	}
	return p < Alpha
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
