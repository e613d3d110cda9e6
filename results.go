package goldset

import (
	"math"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// Estimate is a rate, or a difference of rates, with its 95% interval. N counts
// families: a case with its variations is one. With N at 0 the figures are NaN.
type Estimate struct {
	N                int
	Value, Low, High float64
}

func noEstimate() Estimate { return Estimate{0, math.NaN(), math.NaN(), math.NaN()} }

func newRate(r stats.Rate) Estimate {
	return Estimate{r.N, float64(r.Rate), float64(r.Low), float64(r.High)}
}

func newDifference(d stats.Difference) Estimate {
	return Estimate{d.N, float64(d.Estimate), float64(d.Low), float64(d.High)}
}

// String writes the estimate as percentages, with its interval and n.
func (e Estimate) String() string {
	sign := func(x float64) string {
		if x < 0 {
			return phrase.Signed(x)
		}
		return phrase.Points(x)
	}
	return sign(e.Value) + "% (" + sign(e.Low) + " to " + sign(e.High) + ", n=" + phrase.Int(e.N) + ")"
}

// Score is a score's mean, or a difference of means, with its 95% interval, in the score's own units.
// N counts families. A figure that is undefined or withheld is NaN.
type Score struct {
	N                int
	Value, Low, High float64
}

func newScore(m stats.Mean) Score {
	return Score{m.N, float64(m.Mean), float64(m.Low), float64(m.High)}
}

// ScoreComparison is how one score differs between a baseline and a candidate.
type ScoreComparison struct {
	Baseline, Candidate Score
	Difference          Score // the candidate less the baseline
	Verdict             Verdict
}

// Run is what a run found.
type Run struct {
	Name             string
	Summary          string // one sentence
	Complete         bool   // every trial passed or failed, and has its scores
	Trials           Trials
	Headline         Estimate
	Capabilities     map[string]Estimate // on a protected drawer, without the smallest
	Scores           map[string]Score    // the header's, by name
	CriticalFailures int
	Failed           []string // the ids of the cases that failed; nil on a protected drawer
	Notes            []string

	stored *result.Run
}

// Trials counts a run's trials.
type Trials struct{ Pass, Fail, Error, Pending int }

func newRun(r *result.Run, s decide.Summary) *Run {
	run := &Run{
		Name: s.Run, Summary: s.Sentence, Complete: s.Complete, Notes: s.Notes,
		Headline: noEstimate(), Capabilities: map[string]Estimate{}, Scores: map[string]Score{}, stored: r,
	}
	if t := s.Totals; t != nil {
		run.Trials = Trials{t.Trials.Pass, t.Trials.Fail, t.Trials.Error, t.Trials.Pending}
		run.Headline = newRate(t.Headline)
		run.CriticalFailures = t.CriticalFailures
		for _, capability := range t.Capabilities {
			run.Capabilities[capability.Name] = newRate(capability.Value)
		}
		for _, score := range t.Scores {
			run.Scores[score.Name] = newScore(score.Value.Mean)
		}
	}
	if s.Cases != nil {
		run.Failed = s.Failed
	}
	return run
}

// Verdict says what a comparison shows of the candidate.
type Verdict string

// The verdicts. Unclear means that no difference is shown, not that there is none.
const (
	Better  Verdict = "better"
	Worse   Verdict = "worse"
	Unclear Verdict = "unclear"
)

// Comparison is how a candidate differs from a baseline on the same cases.
type Comparison struct {
	Summary             string // one sentence
	Complete            bool
	Verdict             Verdict
	Baseline, Candidate Estimate
	Difference          Estimate // the candidate less the baseline
	Improved, Regressed int
	Capabilities        map[string]Verdict         // allowing for the number of capabilities
	Scores              map[string]ScoreComparison // those that both runs measured in the same way
	Notes               []string                   // warnings first
}

func newComparison(c decide.Comparison) Comparison {
	out := Comparison{
		Summary: c.Sentence, Complete: c.Complete, Verdict: Verdict(c.Verdict), Notes: append(c.Warnings, c.Notes...),
		Baseline: noEstimate(), Candidate: noEstimate(), Difference: noEstimate(), Capabilities: map[string]Verdict{},
		Scores: map[string]ScoreComparison{},
	}
	if f := c.Figures; f != nil {
		out.Baseline, out.Candidate = newRate(f.Baseline), newRate(f.Candidate)
		out.Difference = newDifference(f.Difference)
		out.Improved, out.Regressed = f.Improved, f.Regressed
		for _, capability := range f.Capabilities {
			out.Capabilities[capability.Name] = Verdict(capability.Value.Verdict)
		}
		for _, score := range f.Scores {
			s, d := score.Value, score.Value.Difference
			difference := Score(newDifference(d))
			out.Scores[score.Name] = ScoreComparison{newScore(s.Baseline), newScore(s.Candidate), difference, Verdict(s.Verdict)}
		}
	}
	return out
}

// Outcome is a gate's answer.
type Outcome string

// The outcomes. Only Pass allows a release.
const (
	Pass         Outcome = "pass"
	Fail         Outcome = "fail"
	Inconclusive Outcome = "inconclusive"
)

// Decision is a gate's outcome and the evidence for it. If dev's critical or smoke
// cases decided it, no look was spent and the figures are NaN.
type Decision struct {
	Outcome           Outcome
	Reasons           []string
	Margin            float64 // the drop that must be ruled out
	Bound             float64 // the one-sided 95% lower bound of the difference
	LooksUsed, Budget int
	Rounds            int      // the trials of each protected case
	Waived            []string // the dev cases that could not block it
	Comparison
}

func newDecision(d decide.Decision) *Decision {
	return &Decision{
		Outcome: Outcome(d.Decision), Reasons: d.Reasons, Margin: float64(d.Margin), Bound: float64(d.Bound),
		LooksUsed: d.Looks.Used, Budget: d.Looks.Budget, Rounds: d.Rounds, Waived: d.Waived,
		Comparison: newComparison(d.Comparison),
	}
}
