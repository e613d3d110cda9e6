package decide

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/testkit"
)

// With -v -replications 2000, the simulations print the figures of docs/reference/simulations.md.
var replications = flag.Int("replications", 150, "of each simulated setting")

// world is a population of cases. A case always passes, never passes, or is a coin
// toss, so that the baseline passes 80% and a tenth change between two single trials.
type world struct {
	families, repeats int
	drop              float64 // of the candidate's rate
	breaks            bool    // the drop breaks whole cases, in place of wearing on all
}

// blocks deals the cases in turn into eight capabilities.
func (w world) blocks(rng *rand.Rand) []block {
	const rate = 0.8
	trials := func(chance float64) string {
		letters := make([]byte, w.repeats)
		for i := range letters {
			if letters[i] = 'f'; rng.Float64() < chance {
				letters[i] = 'p'
			}
		}
		return string(letters)
	}
	blocks := make([]block, w.families)
	for i := range blocks {
		chance := []float64{0.5, 0.5, 1, 1, 1, 1, 1, 1, 1, 0}[rng.IntN(10)]
		kept := 1 - w.drop/rate
		if w.breaks {
			kept = math.Floor(kept + rng.Float64())
		}
		blocks[i] = block{fmt.Sprint("capability-", i%8), trials(chance), trials(chance * kept)}
	}
	return blocks
}

func (w world) decisions(t *testing.T, rng *rand.Rand) (pass, fail float64) {
	share := 100 / float64(*replications)
	for range *replications {
		base, cand := runs(set.Heldout, w.blocks(rng)...)
		switch gate(t, Evidence{Base: base, Cand: cand}).Decision {
		case stats.Pass:
			pass += share
		case stats.Fail:
			fail += share
		}
	}
	return pass, fail
}

// noise is three standard errors of a simulated percentage.
func noise(percent float64) float64 {
	return 3 * math.Sqrt(percent*(100-percent)/float64(*replications))
}

func TestSimulateGate(t *testing.T) {
	testkit.Slow(t)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, families := range []int{15, 40, 100, 300} {
		for _, repeats := range []int{1, 3} {
			margin := max(0.05, 1/math.Sqrt(float64(families)))
			samePass, sameFail := world{families, repeats, 0, false}.decisions(t, rng)
			thin, _ := world{families, repeats, margin, false}.decisions(t, rng)
			broken, _ := world{families, repeats, margin, true}.decisions(t, rng)
			tenPass, tenFail := world{families, repeats, 0.1, true}.decisions(t, rng)
			t.Logf("| %d | %d | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f |", families, repeats, 100*margin, samePass, sameFail,
				max(thin, broken), tenPass, tenFail)
			if samePass < 83-noise(83) || sameFail > 3+noise(3) || max(thin, broken) > 5.5+noise(5.5) {
				t.Errorf("%d families, %d repeats: the error rates are too high", families, repeats)
			}
		}
	}
}

// The guards only ever make a gate inconclusive, so whatever fails is worse overall
// or in a capability, as a comparison shows it.
func TestTheGuardsFailNothing(t *testing.T) {
	testkit.Slow(t)
	rng := rand.New(rand.NewPCG(3, 4))
	failures := 0
	for range 4 * *replications {
		base, cand := runs(set.Heldout, world{15 + rng.IntN(150), 1 + rng.IntN(3), 0.1 * rng.Float64(), true}.blocks(rng)...)
		if gate(t, Evidence{Base: base, Cand: cand}).Decision != stats.Fail {
			continue
		}
		failures++
		c, err := Compare(base, cand, EveryCase, CompareOptions{})
		worse := func(g doc.Entry[Group]) bool { return g.Value.Verdict == stats.Worse }
		if err != nil || c.Verdict != stats.Worse && !slices.ContainsFunc(c.Capabilities, worse) {
			t.Fatalf("%v: a gate fails where %s", err, c.Sentence)
		}
	}
	if failures == 0 {
		t.Error("no gate failed")
	}
}

// worsened decides a random gate, turns one of the candidate's passes into a failure
// or an error, and reports whether the decision improved, and whether the bound rose.
func worsened(t *testing.T, rng *rand.Rand) (improved, rose bool) {
	capabilities, rate := 1+rng.IntN(4), rng.Float64()
	word := func(chance float64) string {
		switch u := rng.Float64(); {
		case u < 0.01:
			return "e"
		case u < chance:
			return "p"
		}
		return "f"
	}
	var blocks []block
	for c := range capabilities {
		shift := 0.3 * rng.NormFloat64()
		for range 3 + rng.IntN(15) {
			blocks = append(blocks, block{fmt.Sprint(c), word(rate), word(rate + shift)})
		}
	}
	base, cand := runs(set.Heldout, blocks...)
	e := Evidence{Base: base, Cand: cand}
	switch rng.IntN(4) {
	case 0:
		e.Rules.Margin = new(0.3 * rng.Float64())
	case 1:
		e.Rules.Floor = new(0.7 * rate)
	case 2:
		e.Rules.Floors = doc.Map[float64]{{Name: "0", Value: 0.5 * rate}}
	}
	order := []stats.Decision{stats.Fail, stats.Inconclusive, stats.Pass}
	before := gate(t, e)
	for _, i := range rng.Perm(len(cand.Rows)) {
		if trial := &cand.Rows[i].Trials[0]; trial.Verdict == check.Pass {
			trial.Verdict = []check.Verdict{check.Fail, check.Error}[rng.IntN(2)]
			break
		}
	}
	after := gate(t, e)
	return slices.Index(order, after.Decision) > slices.Index(order, before.Decision), after.Bound > before.Bound+1e-12
}

func TestFailingMoreNeverHelpsAtOneRepeat(t *testing.T) {
	testkit.Slow(t)
	rng := rand.New(rand.NewPCG(5, 6))
	for i := range 20 * *replications {
		if improved, rose := worsened(t, rng); improved || rose {
			t.Fatalf("gate %d improved", i)
		}
	}
}

// Under Holm's method in both directions, the first of these gates would fail and the second pass.
func TestLosingAGainDoesNotHideAnotherCapabilitysDrop(t *testing.T) {
	var decisions []stats.Decision
	for _, gains := range []int{6, 5} {
		gain := block{"a", times(6, "f") + times(94, "p"), times(gains, "p") + times(6-gains, "f") + times(94, "p")}
		base, cand := runs(set.Heldout, gain, block{"b", times(30, "p"), times(4, "f") + times(26, "p")})
		decisions = append(decisions, gate(t, Evidence{Base: base, Cand: cand}).Decision)
	}
	if decisions[0] != decisions[1] {
		t.Errorf("one more failure turns %s into %s", decisions[0], decisions[1])
	}
}
