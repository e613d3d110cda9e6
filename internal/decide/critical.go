package decide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// CriticalFailure is a dev case that the candidate failed critically, with how the baseline did on it.
type CriticalFailure struct {
	Case     string          `json:"case"`
	Baseline *result.Tally   `json:"baseline"` // nil if no run of its version has the case
	Recheck  *result.Recheck `json:"recheck,omitempty"`
	Blocks   bool            `json:"blocks"`
}

// UnderRule returns a candidate's row with only the critical failures that the rule counts.
func UnderRule(rule set.CriticalRule, row result.Row) result.Row {
	if rule == set.CriticalNew {
		return row.AsRechecked()
	}
	row.Recheck = nil
	return row
}

func underRule(rule set.CriticalRule, pairs []Pair) []Pair {
	return lists.Map(pairs, func(p Pair) Pair { return Pair{p.Base, UnderRule(rule, p.Cand)} })
}

// describeCritical says how the baseline did on each dev case that failed critically. d's Blocking is filled in.
func (b Blockers) describeCritical(d *Decision) {
	rows := lists.Map(b.Pairs, func(p Pair) result.Row { return p.Cand })
	for _, old := range b.Earlier {
		rows = append(rows, old.Dev...)
	}
	failed := lists.Keep(rows, func(row result.Row) bool { return row.Blocks() || row.Recheck != nil })
	for _, row := range lists.DistinctBy(failed, func(row result.Row) string { return row.ID }) {
		f := CriticalFailure{Case: row.ID, Blocks: slices.Contains(d.Blocking, row.ID)}
		if b.Rule == set.CriticalNew {
			f.Recheck = row.Recheck
		}
		if tally := result.TallyOf(b.Baseline[row.ID].Trials); tally.Decided() > 0 {
			f.Baseline = &tally
		}
		d.Critical = append(d.Critical, f)
	}
}

// Sentence says how the baseline did.
func (f CriticalFailure) Sentence() string {
	switch r := f.Recheck; {
	case r != nil:
		finding := "it is not shown to be new"
		if r.IsNew() {
			finding = "it is new"
		} else if !r.Clears() {
			finding = phrase.Count(r.Undecided(), "trial") + " without a verdict would decide"
		}
		baseline := fmt.Sprintf(" and the baseline %d", r.Baseline.Fails)
		if stored := r.Stored; stored != nil && stored.Decided() > 0 {
			baseline = fmt.Sprintf(", and the baseline %d of %s", stored.Fails, phrase.Count(stored.Decided(), "stored trial"))
		} else if stored != nil {
			baseline = ", and no stored dev run of the baseline has the case"
			finding = strings.Replace(finding, "is new", "counts as new", 1)
		}
		return fmt.Sprintf("Of %d more trials the candidate failed %d%s: %s.",
			result.RecheckTrials, r.Candidate.Fails, baseline, finding)
	case f.Baseline == nil:
		return "It is not known how the baseline does on it."
	case f.Baseline.Fails > 0:
		return fmt.Sprintf("The baseline fails it too, in %d of %s.",
			f.Baseline.Fails, phrase.Count(f.Baseline.Trials, "trial"))
	}
	return "The baseline had no such failure in " + phrase.Count(f.Baseline.Decided(), "trial") + "."
}

// criticalNotes tells of the protected drawer's critical failures, and of what the rule lets through.
func (e Evidence) criticalNotes(pairs []Pair) (notes []string) {
	failed := lists.Keep(pairs, func(p Pair) bool { return p.Cand.Blocks() })
	if len(failed) > 0 && e.Detail != VerdictOnly {
		both := lists.Keep(failed, func(p Pair) bool { return p.Base.Blocks() })
		notes = append(notes, fmt.Sprintf("Of the %s in %s that the candidate failed critically, the baseline failed %s.",
			phrase.Count(len(failed), "case"), e.Cand.Drawer, phrase.Int(len(both))))
	}
	if e.Rules.Critical != set.CriticalNew {
		return notes
	}
	if cleared := lists.Keep(failed, func(p Pair) bool { return p.Cand.Recheck.Clears() }); e.Detail != VerdictOnly {
		notes = noteCount(notes, "Not shown to be new, and so let through: the critical failure of %s.", len(cleared), "case")
	}
	if HeldAgainst(e.Cand, e.Base) {
		notes = append(notes, "The baseline is not asked, so whether a failure is new rests on its "+
			phrase.Count(e.Base.Repeats, "stored trial")+" of each case.")
	}
	unchecked := func(p Pair) bool { return p.Cand.Blocks() && p.Cand.Recheck == nil }
	if slices.ContainsFunc(slices.Concat(pairs, e.Blockers.Pairs), unchecked) {
		notes = append(notes, "A critical failure that was never tried again blocks, new or not. `goldset gate` tries it.")
	}
	return append(notes, "With critical: new, a critical case that falls to passing half the time is missed by "+
		"about one gate in six, and one that falls to 80% by most.")
}
