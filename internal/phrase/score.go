package phrase

import (
	"fmt"
	"math"
	"strconv"

	"github.com/goldset/goldset/internal/stats"
)

// Score writes a value to a thousandth of its scale or so, and with more digits if it would look like 0.
func Score(value stats.Number, scale stats.Scale) string {
	if !value.Defined() {
		return None
	}
	digits := max(0, 3-int(math.Round(math.Log10(scale.Width()))))
	size := math.Abs(float64(value))
	if size < 1e-9*scale.Width() {
		value = 0
	} else {
		digits = max(digits, int(math.Ceil(-math.Log10(2*size))))
	}
	return strconv.FormatFloat(float64(value), 'f', digits, 64)
}

// SignedScore writes a difference of scores, as +0.25 or -0.25.
func SignedScore(value stats.Number, scale stats.Scale) string {
	return If(float64(value) >= 1e-9*scale.Width(), "+") + Score(value, scale)
}

// Mean writes a score's mean with its interval and n.
func Mean(m stats.Mean, scale stats.Scale) string {
	return withInterval(Score, scale, m.N, stats.Estimate{Estimate: m.Mean, Low: m.Low, High: m.High})
}

// ScoreDifference writes a difference of scores with its interval and n.
func ScoreDifference(d stats.Difference, scale stats.Scale) string {
	return withInterval(SignedScore, scale, d.N, stats.Estimate{Estimate: d.Estimate, Low: d.Low, High: d.High})
}

func withInterval(write func(stats.Number, stats.Scale) string, scale stats.Scale, n int, e stats.Estimate) string {
	switch {
	case n == 0:
		return None + " (n=0)"
	case !e.Low.Defined():
		return fmt.Sprintf("%s (no interval, n=%s)", write(e.Estimate, scale), Int(n))
	}
	return fmt.Sprintf("%s (%s to %s, n=%s)", write(e.Estimate, scale), write(e.Low, scale), write(e.High, scale), Int(n))
}
