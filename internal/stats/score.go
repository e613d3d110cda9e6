package stats

import "fmt"

// Scale is the range of a score. The methods for rates apply to a score once it is scaled to 0..1, with 1 the best.
type Scale struct {
	Low           float64 `json:"low"`
	High          float64 `json:"high"`
	LowerIsBetter bool    `json:"lower_is_better,omitzero"`
}

// Width returns the distance between the scale's ends.
func (s Scale) Width() float64 { return s.High - s.Low }

// Holds reports whether a value is on the scale, but for rounding error.
func (s Scale) Holds(value float64) bool {
	slack := 1e-9 * s.Width()
	return value >= s.Low-slack && value <= s.High+slack
}

func (s Scale) String() string { return fmt.Sprintf("%g to %g", s.Low, s.High) }

// Worst returns the worse end of the scale.
func (s Scale) Worst() float64 { return float64(s.value(0)) }

// Best returns the better end of the scale.
func (s Scale) Best() float64 { return float64(s.value(1)) }

// Unit returns a value scaled to 0..1.
func (s Scale) Unit(value float64) float64 {
	return clamp((value-s.Worst())/(s.Best()-s.Worst()), 0, 1)
}

// value is the reverse of Unit.
func (s Scale) value(unit Number) Number {
	if s.LowerIsBetter {
		return Number(s.High) - unit*Number(s.Width())
	}
	return Number(s.Low) + unit*Number(s.Width())
}

// Mean is a score's mean over N families with its 95% interval, in the score's own units.
type Mean struct {
	N    int    `json:"n"`
	Mean Number `json:"mean"`
	Low  Number `json:"low"`
	High Number `json:"high"`
}

// WithoutInterval returns the bare mean, for a sample that stands for nothing beyond itself.
func (m Mean) WithoutInterval() Mean { return Mean{m.N, m.Mean, Undefined(), Undefined()} }

// Sample is one case's value. Cases that share a Family, which is any non-negative number, count as one.
type Sample struct {
	Value  float64
	Family int
}

// SamplePair is one case's value in two runs.
type SamplePair struct {
	Base, Cand float64
	Family     int
}

// WithContinuityCorrection widens a rate's interval by half a result on each side. Without that,
// all-or-nothing values are covered as seldom as 92% of the time at rates of 50% or 80% on 40 cases.
func (r Rate) WithContinuityCorrection() Rate {
	if r.N == 0 {
		return r
	}
	p, half := float64(r.Rate), 0.5/r.NEff
	low, _ := wilson(max(p-half, 0), r.NEff, zTwoSided())
	_, high := wilson(min(p+half, 1), r.NEff, zTwoSided())
	r.Low, r.High = Number(low), Number(high)
	return r
}

// Mean returns the mean of the families' values, each with the same weight.
func (s Scale) Mean(samples []Sample) Mean {
	grouped := newFamilies(len(samples))
	for _, sample := range samples {
		grouped.add(sample.Family, s.Unit(sample.Value))
	}
	r := meanRate(grouped.means()).WithContinuityCorrection()
	low, high := s.value(r.Low), s.value(r.High)
	return Mean{r.N, s.value(r.Rate), min(low, high), max(low, high)}
}

func (s Scale) changes(pairs []SamplePair) changes {
	grouped := newFamilies(len(pairs))
	for _, p := range pairs {
		grouped.add(p.Family, s.Unit(p.Cand)-s.Unit(p.Base))
	}
	return summarise(grouped.means())
}

// Compare tests the paired difference, candidate less baseline, in the score's own units.
func (s Scale) Compare(pairs []SamplePair, stage Stage) Difference {
	d := s.changes(pairs).difference(stage.alpha())
	step := Number(s.Best() - s.Worst())
	d.Estimate = Number(zeroIfTiny(float64(d.Estimate * step)))
	d.Low, d.High = min(d.Low*step, d.High*step), max(d.Low*step, d.High*step)
	d.SE *= Number(s.Width())
	return d
}

// Gate decides whether the candidate is worse by no more than a limit. The result's figures are in the
// score's own units, and its Bound is below zero if the candidate may be worse.
func (s Scale) Gate(pairs []SamplePair, limit float64, stage Stage) GateResult {
	g := s.changes(pairs).gate(new(limit/s.Width()), stage)
	g.Bound *= Number(s.Width())
	g.Tolerance, g.Margin = limit, limit
	return g
}
