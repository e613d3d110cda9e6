// Package stats is the mathematics of goldset: pass rates, paired differences,
// the gate, power, agreement, judge calibration and item analysis.
//
// The unit of evidence is the family: a case together with its variations.
// Nothing here resamples, so equal input gives equal output. The formulas are
// set out in docs/reference/statistics.md.
package stats

import (
	"math"

	"github.com/go-json-experiment/json"
)

// Alpha is the error rate of every test, and one minus the level of every interval.
const Alpha = 0.05

// negligible is the size below which a sum is taken to be rounding error.
const negligible = 1e-12

// Number is a figure that the data may leave undefined. Undefined is NaN in
// memory and null in JSON.
type Number float64

// Undefined returns the Number that stands for no value.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether n is a finite value.
func (n Number) Defined() bool { return !math.IsNaN(float64(n)) && !math.IsInf(float64(n), 0) }

// MarshalJSON writes an undefined number as null.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads null as undefined.
func (n *Number) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*n = Undefined()
		return nil
	}
	return json.Unmarshal(data, (*float64)(n))
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Estimate Number `json:"estimate"`
	Low      Number `json:"low"`
	High     Number `json:"high"`
}

// UndefinedEstimate returns the Estimate of something that was not measured.
func UndefinedEstimate() Estimate { return Estimate{Undefined(), Undefined(), Undefined()} }

// bounded clips an interval to [least, 1] and widens it to hold its estimate.
func bounded(estimate, low, high, least float64) Estimate {
	return Estimate{
		Estimate: Number(estimate),
		Low:      Number(min(estimate, clamp(low, least, 1))),
		High:     Number(max(estimate, clamp(high, least, 1))),
	}
}

// normalQuantile is the inverse of normalCDF.
func normalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// zTwoSided is the critical value of a 95% interval, about 1.96.
func zTwoSided() float64 { return normalQuantile(1 - Alpha/2) }

func clamp(x, least, most float64) float64 { return min(max(x, least), most) }

func square(x float64) float64 { return x * x }

// zeroIfTiny turns rounding error, such as that of 1/3 + 1/3 - 2/3, into zero.
func zeroIfTiny(x float64) float64 {
	if math.Abs(x) < negligible {
		return 0
	}
	return x
}

// meanAndSquares returns the mean of values and their sum of squared deviations from it.
func meanAndSquares(values []float64) (mean, squares float64) {
	for _, x := range values {
		mean += x
	}
	mean /= float64(len(values))
	for _, x := range values {
		squares += square(x - mean)
	}
	return zeroIfTiny(mean), zeroIfTiny(squares)
}

// standardError is that of a mean of n values, undefined below two.
func standardError(squares float64, n int) Number {
	if n < 2 {
		return Undefined()
	}
	return Number(math.Sqrt(squares / (float64(n) * float64(n-1))))
}

// Stage says whether a decision is made on all the trials that were planned, or before.
type Stage bool

// The stages. Deciding after each round gives chance more tries, so an interim decision takes
// the 1% level (Haybittle 1971, Peto 1976), and leaves the final one nearly as it was.
const (
	Final   Stage = false
	Interim Stage = true
)

func (s Stage) alpha() float64 {
	if s == Interim {
		return 0.01
	}
	return Alpha
}

// Level returns the confidence of the stage's intervals and bounds.
func (s Stage) Level() float64 { return 1 - s.alpha() }

func (s Stage) oneSided() float64 { return normalQuantile(1 - s.alpha()) }
func (s Stage) twoSided() float64 { return normalQuantile(1 - s.alpha()/2) }
