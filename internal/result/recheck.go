package result

import (
	"slices"

	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// RecheckTrials is how many fresh trials each side gets of a case that has failed critically.
const RecheckTrials = 20

// Recheck is what those trials found. They count in no rate, since their case was chosen for failing.
type Recheck struct {
	Candidate Tally `json:"candidate"`
	Baseline  Tally `json:"baseline"`
	// Stored is nil if the baseline was asked. Otherwise Baseline is scaled from these trials, of which there may be none.
	Stored *Tally `json:"stored_baseline,omitempty"`
}

// Tally counts the critical failures among some trials of one case.
type Tally struct {
	Trials    int `json:"trials"`
	Fails     int `json:"fails"`
	Undecided int `json:"undecided,omitzero"` // trials that may yet prove to be such failures
}

// TallyOf counts the trials' critical failures.
func TallyOf(trials Trials) Tally {
	return Tally{len(trials), trials.count(func(t Trial) bool { return t.Critical }), trials.MayBeCritical()}
}

// Decided counts the trials that have a verdict.
func (t Tally) Decided() int { return t.Trials - t.Undecided }

// AgainstStored returns the recheck of a baseline that cannot be asked, without the candidate's part.
// With no verdict among its stored trials it never fails, which is the hardest for the candidate.
func AgainstStored(stored Tally) Recheck {
	fails := RecheckTrials * stored.Fails / max(stored.Decided(), 1)
	return Recheck{Baseline: Tally{Trials: RecheckTrials, Fails: fails}, Stored: &stored}
}

// Stands reports whether a later gate is bound by the recheck: it cleared the case, or both sides
// were asked and it is new. r may be nil.
func (r *Recheck) Stands() bool { return r != nil && (r.Clears() || r.Stored == nil && r.IsNew()) }

// Undecided counts the trials of both sides that have no verdict. r may be nil.
func (r *Recheck) Undecided() int {
	if r == nil {
		return 0
	}
	return r.Candidate.Undecided + r.Baseline.Undecided
}

// IsNew reports whether the failure is shown to be new, however the undecided trials turn out.
func (r *Recheck) IsNew() bool {
	return stats.FailsMore(r.Candidate.Fails, r.Baseline.Fails+r.Baseline.Undecided, RecheckTrials)
}

// Clears reports whether the failure is not shown to be new, however they turn out. r may be nil.
func (r *Recheck) Clears() bool {
	return r != nil && !stats.FailsMore(r.Candidate.Fails+r.Candidate.Undecided, r.Baseline.Fails, RecheckTrials)
}

// AsRechecked returns the row as it counts if only new critical failures do. One without a recheck is as it was.
func (r Row) AsRechecked() Row {
	if r.Recheck == nil {
		return r
	}
	r.Trials = slices.Clone(r.Trials)
	worst := &r.Trials[r.Trials.Worst()]
	for i := range r.Trials {
		r.Trials[i].Critical, r.Trials[i].MayBeCritical = false, false
	}
	worst.Critical = r.Recheck.IsNew()
	worst.MayBeCritical = !worst.Critical && !r.Recheck.Clears()
	return r
}

// TrialsOf returns how many trials the run has of a case. One that can fail a gate alone
// gets them all, even if the gate stops early.
func (r *Run) TrialsOf(c *set.Case) int {
	if r.Rounds == 0 || c.Critical || c.Status == set.Smoke {
		return r.Repeats
	}
	return r.Rounds
}

// TakeRechecks takes the trials beyond the run's repeats out of its rows, and returns their tallies by case.
func (r *Run) TakeRechecks() map[string]Tally {
	tallies := map[string]Tally{}
	for _, row := range r.Rows {
		if len(row.Trials) > r.Repeats {
			tallies[row.ID] = TallyOf(row.Trials[r.Repeats:])
		}
	}
	cut := func(rows []Row) {
		for i, row := range rows {
			rows[i].Trials = row.Trials[:min(len(row.Trials), r.Repeats)]
		}
	}
	cut(r.Rows)
	for _, part := range slices.Concat(r.Criteria, r.Fields) {
		cut(part.Value)
	}
	r.UpdateTotals()
	return tallies
}

// Retriable reports whether resuming the run would try, grade or score a trial again.
func (r *Run) Retriable() bool {
	undecided := func(row Row) bool { return row.Recheck.Undecided() > 0 }
	return r.Counts().Retriable() > 0 || slices.ContainsFunc(r.Rows, undecided)
}

// allCleared reports whether there are critical failures, and rechecks have cleared every one.
func allCleared(rows []Row) bool {
	stands := func(row Row) bool { return (row.Blocks() || row.Recheck != nil) && !row.Recheck.Clears() }
	return slices.ContainsFunc(rows, Row.Blocks) && !slices.ContainsFunc(rows, stands)
}
