package result

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/set"
)

// Trial is how one attempt at a case ended. It holds no text.
type Trial struct {
	Verdict   check.Verdict // "" if it was not tried
	Output    set.Digest    // of the reply; "" if there was none
	LatencyMS float64       // 0 if unknown
	Measures  *Measures     // nil in most runs; shared, and not changed once the run has its rows

	FirstTokenMS float32 // 0 unless the answer was streamed; a float64 would make every trial larger

	Critical      bool // it failed, and that blocks a release
	MayBeCritical bool // it may yet prove a critical failure, since what would block has no verdict
	Crashed       bool // the system had a fault of its own, whether or not a retry answered
	Reused        bool // its answer is that of an earlier run

	Objections *[]Objection // of the labels laid over it, if they fail it; never stored
}

// Decided reports whether the trial passed or failed.
func (t Trial) Decided() bool { return t.Verdict == check.Pass || t.Verdict == check.Fail }

// AwaitsLabel reports whether a label could change the trial.
func (t Trial) AwaitsLabel() bool {
	return t.Verdict == check.Pending || t.Verdict == check.Fail && t.MayBeCritical
}

// OfCriticalCase returns the trial as it counts once its case is critical.
func (t Trial) OfCriticalCase() Trial {
	t.Critical = t.Verdict == check.Fail
	t.MayBeCritical = t.Verdict == check.Error || t.Verdict == check.Pending
	return t
}

// severity orders trials from a pass, at 0, to a critical failure.
func (t Trial) severity() int {
	rank := 3 * slices.Index([]check.Verdict{check.Pass, "", check.Pending, check.Error, check.Fail}, t.Verdict)
	switch {
	case t.Critical:
		return rank + 2
	case t.MayBeCritical:
		return rank + 1
	}
	return rank
}

// Trials are the trials of one case, by repeat.
type Trials []Trial

func (ts Trials) count(counts func(Trial) bool) int {
	n := 0
	for _, t := range ts {
		if counts(t) {
			n++
		}
	}
	return n
}

// Passes counts the trials that passed.
func (ts Trials) Passes() int { return ts.count(func(t Trial) bool { return t.Verdict == check.Pass }) }

// Fails counts the trials that failed.
func (ts Trials) Fails() int { return ts.count(func(t Trial) bool { return t.Verdict == check.Fail }) }

// Errors counts the trials with no usable answer.
func (ts Trials) Errors() int {
	return ts.count(func(t Trial) bool { return t.Verdict == check.Error })
}

// Pending counts the trials that wait for a label.
func (ts Trials) Pending() int {
	return ts.count(func(t Trial) bool { return t.Verdict == check.Pending })
}

// Decided counts the trials that passed or failed.
func (ts Trials) Decided() int { return ts.count(Trial.Decided) }

// MayBeCritical counts the trials that may yet prove critical failures.
func (ts Trials) MayBeCritical() int { return ts.count(func(t Trial) bool { return t.MayBeCritical }) }

// Crashed counts the trials in which the system had a fault of its own.
func (ts Trials) Crashed() int { return ts.count(func(t Trial) bool { return t.Crashed }) }

// Worst returns the first repeat that went as badly as any.
func (ts Trials) Worst() int {
	worst := 0
	for repeat, t := range ts {
		if t.severity() > ts[worst].severity() {
			worst = repeat
		}
	}
	return worst
}

// Counts counts trials by their verdict.
type Counts struct {
	Pass    int `json:"pass"`
	Fail    int `json:"fail"`
	Error   int `json:"error"`
	Pending int `json:"pending"`
	Untried int `json:"untried,omitzero"` // only in a run that was stopped
	// Unscored counts, among the others, the trials that are no errors and lack a score.
	Unscored int `json:"unscored,omitzero"`

	Ambiguous int `json:"pending_ambiguous,omitzero"` // those of Pending whose case is ambiguous
}

// AddRow counts a case's trials in.
func (c *Counts) AddRow(row Row) {
	c.Add(row.Trials)
	if row.Case != nil && row.Status == set.Ambiguous {
		c.Ambiguous += row.Trials.Pending()
	}
}

// Awaited counts the pending trials that hold a run open. No verdict on an ambiguous case bears on a decision.
func (c Counts) Awaited() int { return c.Pending - c.Ambiguous }

// Add counts the trials in.
func (c *Counts) Add(trials Trials) {
	for _, t := range trials {
		if t.Unscored() {
			c.Unscored++
		}
		switch t.Verdict {
		case check.Pass:
			c.Pass++
		case check.Fail:
			c.Fail++
		case check.Error:
			c.Error++
		case check.Pending:
			c.Pending++
		default:
			c.Untried++
		}
	}
}

// Undecided counts the trials whose want of a verdict leaves a run incomplete.
func (c Counts) Undecided() int { return c.Error + c.Awaited() + c.Untried }

// Complete reports whether no trial is undecided, or lacks a score.
func (c Counts) Complete() bool { return c.Undecided()+c.Unscored == 0 }

// Retriable counts the trials that resuming their run would try, grade or score again.
func (c Counts) Retriable() int { return c.Error + c.Unscored }
