package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/goldset/goldset/internal/testkit"
)

var scoreSizes = []int{40, 100, 300}

func (m Mean) holds(value float64) bool       { return Estimate{Low: m.Low, High: m.High}.holds(value) }
func (d Difference) holds(value float64) bool { return Estimate{Low: d.Low, High: d.High}.holds(value) }

// covers logs the range of some coverages, and holds the lowest to 93%.
func covers(t *testing.T, what string, coverages []float64) {
	t.Helper()
	t.Logf("%s: %.1f to %.1f", what, slices.Min(coverages), slices.Max(coverages))
	within(t, what, slices.Min(coverages), 93, 100)
}

// The limits are those that Newcombe (1998, Statistics in Medicine 17, 857) gives for his method 4.
func TestContinuityCorrection(t *testing.T) {
	for _, c := range []struct {
		successes, n int
		low, high    float64
	}{{81, 263, 0.2535, 0.3682}, {15, 148, 0.0598, 0.1644}, {0, 20, 0, 0.2005}, {1, 29, 0.0018, 0.1963}} {
		r := Proportion(c.successes, c.n).WithContinuityCorrection()
		if math.Abs(float64(r.Low)-c.low) > 5e-5 || math.Abs(float64(r.High)-c.high) > 5e-5 {
			t.Errorf("%d of %d: %v to %v, want %v to %v", c.successes, c.n, r.Low, r.High, c.low, c.high)
		}
	}
}

// A score of 0 or 1 is the hardest to cover, and its coverage can be worked out exactly.
func TestSimulateAllOrNothingScoreAtEveryRate(t *testing.T) {
	var coverages []float64
	for _, n := range []int{40, 41, 47, 60, 100, 300} {
		samples, means := make([]Sample, n), make([]Mean, n+1)
		for ones := range means {
			for i := range samples {
				samples[i] = Sample{Value: float64(min(max(ones-i, 0), 1)), Family: i}
			}
			means[ones] = Scale{High: 1}.Mean(samples)
		}
		for rate := 0.002; rate < 0.999; rate += 0.002 {
			covered := 0.0
			for ones, mean := range means {
				if mean.holds(rate) {
					covered += 100 * distuv.Binomial{N: float64(n), P: rate}.Prob(float64(ones))
				}
			}
			coverages = append(coverages, covered)
		}
	}
	covers(t, "the mean of a score of 0 or 1", coverages)
}

// scoreWorlds draw one case's values in two runs, from 1 to 5.
var scoreWorlds = map[string]func(*rand.Rand) (base, cand float64){
	"ratings": func(rng *rand.Rand) (float64, float64) {
		level := 3.8 + 0.8*rng.NormFloat64()
		rate := func(shift float64) float64 { return clamp(math.Round(level+shift+0.6*rng.NormFloat64()), 1, 5) }
		return rate(0), rate(-0.2)
	},
	"smooth with collapses": func(rng *rand.Rand) (float64, float64) {
		level := 4 + 0.8*rng.Float64()
		if rng.Float64() < 0.04 {
			return level, 1
		}
		return level, level + 0.1*rng.Float64()
	},
	"ends of the scale": func(rng *rand.Rand) (float64, float64) {
		return 1 + 4*float64(passes(rng, 0.9, 1)), 1 + 4*float64(passes(rng, 0.8, 1))
	},
}

func TestSimulateScoreCoverage(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	scale := Scale{Low: 1, High: 5}
	var means, differences []float64
	for _, draw := range scoreWorlds {
		rng := seeded()
		const population = 400_000
		var trueBase, trueCand float64
		for range population {
			base, cand := draw(rng)
			trueBase += base / population
			trueCand += cand / population
		}
		for _, n := range scoreSizes {
			var mean, difference frequency
			for range replications {
				samples, pairs := make([]Sample, n), make([]SamplePair, n)
				for i := range pairs {
					base, cand := draw(rng)
					samples[i], pairs[i] = Sample{cand, i}, SamplePair{base, cand, i}
				}
				mean.add(scale.Mean(samples).holds(trueCand))
				difference.add(scale.Compare(pairs, Final).holds(trueCand - trueBase))
			}
			means, differences = append(means, mean.percent()), append(differences, difference.percent())
		}
	}
	covers(t, "a score's mean", means)
	covers(t, "a score's difference", differences)
}

// classified draws cases whose classes get rarer by the factor skew, and two classifiers'
// answers, of which the candidate's spoils one in twenty more.
func classified(rng *rand.Rand, n, classes int, skew, right float64) (base, cand []Classified) {
	names := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	for i := range n {
		class := rng.IntN(classes)
		for rng.Float64() > math.Pow(skew, float64(class)) {
			class = rng.IntN(classes)
		}
		answer := class
		if rng.Float64() > right {
			answer = (class + 1 + rng.IntN(classes-1)) % classes
		}
		base = append(base, Classified{names[class], names[answer : answer+1], i})
		if rng.Float64() < 0.05 {
			answer = rng.IntN(classes)
		}
		cand = append(cand, Classified{names[class], names[answer : answer+1], i})
	}
	return base, cand
}

func TestSimulateF1Coverage(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	rng := seeded()
	var means, differences []float64
	for _, w := range []struct {
		classes     int
		skew, right float64
	}{{2, 0.3, 0.9}, {3, 1, 0.6}, {4, 0.6, 0.85}, {8, 0.75, 0.9}} {
		base, cand := classified(rng, 100_000, w.classes, w.skew, w.right)
		truth, change := float64(MacroF1(base).Mean), float64(CompareF1(base, cand, Final).Estimate)
		for _, n := range scoreSizes {
			var mean, difference frequency
			for range replications / 2 {
				base, cand := classified(rng, n, w.classes, w.skew, w.right)
				if m := MacroF1(base); m.Low.Defined() {
					mean.add(m.holds(truth))
					difference.add(CompareF1(base, cand, Final).holds(change))
				}
			}
			if mean.n >= replications/10 { // in the others the interval is nearly always withheld
				means, differences = append(means, mean.percent()), append(differences, difference.percent())
			}
		}
	}
	covers(t, "macro-F1", means)
	covers(t, "a difference of macro-F1", differences)
}

func TestSimulateRatioCoverage(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	rng := seeded()
	var costs, latencies []float64
	for _, spread := range []float64{0.2, 0.6, 1} {
		for _, n := range scoreSizes {
			var cost, latency frequency
			for range replications {
				pairs := make([]SamplePair, n)
				for i := range pairs {
					size := math.Exp(0.7 * rng.NormFloat64())
					draw := func() float64 { return size * math.Exp(spread*rng.NormFloat64()) }
					pairs[i] = SamplePair{draw(), 1.25 * draw(), i}
				}
				cost.add(RatioOfMeans(pairs).holds(1.25))
				latency.add(MedianRatio(pairs).holds(1.25))
			}
			costs, latencies = append(costs, cost.percent()), append(latencies, latency.percent())
		}
	}
	covers(t, "a ratio of costs", costs)
	covers(t, "a ratio of latencies", latencies)
}

// A pair of outputs counts as two trials, of which a win passes both and a tie one.
func TestSimulatePreferenceCoverage(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	rng := seeded()
	var coverages []float64
	for _, w := range []struct{ win, tie float64 }{{0.5, 0}, {0.45, 0.1}, {0.2, 0.6}, {0.05, 0.9}, {0.7, 0.2}} {
		for _, n := range scoreSizes {
			coverages = append(coverages, percentOf(replications, func() bool {
				cases := make([]Case, n)
				for i := range cases {
					cases[i] = Case{Trials: 2, Family: i}
					if u := rng.Float64(); u < w.win {
						cases[i].Passes = 2
					} else if u < w.win+w.tie {
						cases[i].Passes = 1
					}
				}
				return PassRate(cases).WithContinuityCorrection().Interval().holds(w.win + w.tie/2)
			}))
		}
	}
	covers(t, "a preference", coverages)
}

// The hardest case for keeping the best is that all the others are as good.
func TestSimulateRankKeepsTheBest(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	rng := seeded()
	for _, systems := range []int{2, 3, 5, 15} {
		for _, n := range scoreSizes {
			kept := percentOf(replications/2, func() bool {
				samples := make([][]Sample, systems)
				for i := range n {
					chance := 0.5 + 0.5*rng.Float64()
					for s := range samples {
						samples[s] = append(samples[s], Sample{float64(passes(rng, chance, 1)), i})
					}
				}
				return CouldBeBest(samples)[0]
			})
			what := fmt.Sprintf("the best of %d equal systems is kept, on %d cases", systems, n)
			t.Logf("%s: %.1f", what, kept)
			within(t, what, kept, 95, 100)
		}
	}
}
