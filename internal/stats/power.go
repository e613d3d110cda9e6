package stats

import "math"

// Power is the chance of showing a true difference that plans aim for.
const Power = 0.8

// Variance splits the variance of a family's observed difference.
type Variance struct {
	// Between is the variance of the families' true differences.
	Between float64 `json:"between"`
	// Within is the noise of one trial of each system. Repeats divide it.
	Within float64 `json:"within"`
}

// DefaultVariance is assumed when there is no pilot. Its trial noise is that
// of a system that changes its result on one case in ten between runs.
func DefaultVariance() Variance { return Variance{Between: 0.05, Within: 0.10} }

func (v Variance) noise(repeats int) float64 { return v.Within / float64(max(repeats, 1)) }

func (v Variance) total(repeats int) float64 { return v.Between + v.noise(repeats) }

// PilotResult is the variance seen in two runs.
type PilotResult struct {
	Variance
	Families int `json:"families"`
	// RepeatsKnown is false if some case had a single trial. All the variance
	// is then put in Between: what repeats would gain is unknown, and a plan
	// for a larger difference than the pilot's may ask for too few families.
	RepeatsKnown bool `json:"repeats_known"`
}

// Rough reports whether the pilot is too small to plan closely from.
func (p PilotResult) Rough() bool { return p.Families < 30 }

// Pilot estimates the variance from two runs. It needs two shared families.
func Pilot(pairs []Pair) (PilotResult, bool) {
	grouped := differences(pairs)
	seen := summarise(grouped.means())
	if seen.n < 2 {
		return PilotResult{Families: seen.n}, false
	}
	g := float64(seen.n)
	total := seen.squares / (g - 1)
	var within, noise float64
	for _, p := range pairs {
		if !p.shared() {
			continue
		}
		if p.Base.Trials == 1 || p.Cand.Trials == 1 {
			return PilotResult{Variance: Variance{Between: total}, Families: seen.n}, true
		}
		size := float64(grouped.sizes[grouped.position(p.Cand.Family)])
		for _, c := range [...]Case{p.Base, p.Cand} {
			share := c.trialVariance() / (size * size * g)
			within += share
			noise += share / float64(c.Trials)
		}
	}
	return PilotResult{Variance{max(0, zeroIfTiny(total-noise)), within}, seen.n, true}, true
}

// powerFactor is how many times its variance the square of a difference must be for it to show.
func powerFactor() float64 { return square(zTwoSided() + normalQuantile(Power)) }

// FamiliesNeeded is how many families show a true difference of this size,
// in either direction, with chance Power. It is 0 unless the size is above 0
// and at most 1, or if the answer is beyond counting.
func FamiliesNeeded(v Variance, difference float64, repeats int) int {
	size := math.Abs(difference)
	// A change that comes from a few cases breaking outright has variance size(1-size).
	v.Between = max(v.Between, size*(1-size))
	needed := math.Ceil(powerFactor()*v.total(repeats)/square(size) + square(zTwoSided()) - 1e-9)
	if size > 0 && size <= 1 && needed <= math.MaxInt32 {
		return int(needed)
	}
	return 0
}

// Detectable is the least true difference that this many families show with
// chance Power. It is undefined if they are too few to show any.
func Detectable(v Variance, families, repeats int) Number {
	spare := float64(families) - square(zTwoSided())
	if spare <= 0 {
		return Undefined()
	}
	h := powerFactor() / spare
	thin := math.Sqrt(h * v.total(repeats))
	concentrated := (h + math.Sqrt(h*h+4*(1+h)*h*v.noise(repeats))) / (2 * (1 + h))
	if size := max(thin, concentrated); size < 1 {
		return Number(size)
	}
	return Undefined()
}

// DifferenceSE is the standard error to expect of a paired difference.
func DifferenceSE(v Variance, families, repeats int) Number {
	if families < 1 {
		return Undefined()
	}
	return Number(math.Sqrt(v.total(repeats) / float64(families)))
}
