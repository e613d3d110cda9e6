package main

import (
	"math"
	"testing"

	"github.com/goldset/goldset/internal/testkit"
)

// The counts are those of the verdicts that OpenAI published with the answers.
var gsm8kSystems = []struct {
	name                                                   string
	dev, heldout                                           int
	devImproved, devRegressed, heldImproved, heldRegressed int // against the system above
}{
	{"6b_finetuning", 180, 106, 0, 0, 0, 0},
	{"175b_finetuning", 279, 179, 154, 55, 106, 33},
	{"6b_verification", 327, 188, 134, 86, 75, 66},
	{"175b_verification", 470, 272, 194, 51, 112, 28},
}

type rateJSON struct {
	N                   int
	Rate, SE, Low, High float64
}

type runJSON struct {
	Run              string
	Complete         bool
	Trials           struct{ Pass, Fail, Error, Pending int }
	Headline         rateJSON
	Capabilities     map[string]rateJSON
	CriticalFailures int `json:"critical_failures"`
	Failed           []string
}

type gateJSON struct {
	Baseline, Candidate rateJSON
	Difference          struct {
		N                      int
		Estimate, Low, High, P float64
	}
	Verdict, Decision   string
	Improved, Regressed int
	Margin, Bound       float64
	Reasons, Blocking   []string
	Looks               struct{ Used, Budget int }
}

const z95, z90 = 1.959963984540054, 1.6448536269514722

func TestGSM8K(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	u := user{t: t, dir: testkit.CopyData(t, "gsm8k/set")}
	near := func(what string, got, want float64) {
		t.Helper()
		if math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	for i, s := range gsm8kSystems {
		var run runJSON
		u.exits(0, "run", s.name, "--json").decode(&run)
		if run.Trials.Pass != s.dev || run.Trials.Fail != 819-s.dev || len(run.Failed) != 819-s.dev || run.Headline.N != 819 {
			t.Errorf("%s on dev: %+v, want %d of 819", s.name, run.Trials, s.dev)
		}
		// Wilson's limits are the rates from which the observed one lies z standard errors away.
		for _, limit := range []float64{run.Headline.Low, run.Headline.High} {
			near("a limit's distance", math.Abs(float64(s.dev)/819-limit)/math.Sqrt(limit*(1-limit)/819), z95)
		}
		if i == 0 {
			continue
		}
		base := gsm8kSystems[i-1]
		var dev, gate gateJSON
		u.exits(0, "compare", base.name, s.name, "--drawer", "dev", "--json").decode(&dev)
		u.exits(0, "gate", base.name, s.name, "--json").decode(&gate)
		for _, c := range []struct {
			got                    gateJSON
			n, improved, regressed int
		}{{dev, 819, s.devImproved, s.devRegressed}, {gate, 500, s.heldImproved, s.heldRegressed}} {
			b, r, n, d := float64(c.improved), float64(c.regressed), float64(c.n), c.got.Difference
			if c.got.Improved != c.improved || c.got.Regressed != c.regressed || d.N != c.n ||
				(c.got.Verdict == "better") != (d.P < 0.05) {
				t.Errorf("%s against %s: %+v", s.name, base.name, c.got)
			}
			near("the difference", d.Estimate, (b-r)/n)
			near("McNemar's p", d.P, math.Erfc(math.Abs(b-r)/math.Sqrt(2*(b+r))))
			near("the lower limit's score", pairedScore(b, r, n, d.Low), z95)
			near("the upper limit's score", pairedScore(b, r, n, d.High), -z95)
		}
		near("the bound's score", pairedScore(float64(s.heldImproved), float64(s.heldRegressed), 500, gate.Bound), z90)
		near("the margin", gate.Margin, 0.05)
		near("the baseline", gate.Baseline.Rate, float64(base.heldout)/500)
		near("the candidate", gate.Candidate.Rate, float64(s.heldout)/500)
		if gate.Looks.Used != i || gate.Looks.Budget != 25 {
			t.Errorf("looks: %+v, want %d of 25", gate.Looks, i)
		}
	}
	u.exits(1, "gate", "175b_verification", "6b_verification")
	u.exits(1, "compare", "175b_verification", "6b_verification", "--fail-if-worse")
}

// pairedScore is Tango's statistic for a true difference, with the chance of a
// regression found by searching the likelihood rather than by the closed form.
func pairedScore(improved, regressed, n, difference float64) float64 {
	low, high := max(0, -difference), (1-difference)/2
	for range 200 {
		q := (low + high) / 2
		if slope := improved/(q+difference) + regressed/q - 2*(n-improved-regressed)/(1-2*q-difference); slope > 0 {
			low = q
		} else {
			high = q
		}
	}
	return (improved - regressed - n*difference) / math.Sqrt(n*(2*low+difference*(1-difference)))
}
