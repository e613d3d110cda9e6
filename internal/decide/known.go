package decide

import (
	"fmt"
	"slices"
	"strings"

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

// underRule returns the pairs with only the critical failures that the rule counts.
func underRule(rule set.CriticalRule, pairs []Pair) []Pair {
	pairs = slices.Clone(pairs)
	for i := range pairs {
		if rule == set.CriticalNew {
			pairs[i].Cand = pairs[i].Cand.AsRechecked()
		} else {
			pairs[i].Cand.Recheck = nil
		}
	}
	return pairs
}

// describeCritical says how the baseline did on each dev case that failed critically. d's Blocking is filled in.
func (b Blockers) describeCritical(d *Decision) {
	failed := slices.Clone(b.Pairs)
	for _, old := range b.Earlier {
		for _, row := range old.Dev {
			failed = append(failed, Pair{Cand: row})
		}
	}
	seen := map[string]bool{}
	for _, p := range failed {
		id := p.Cand.ID
		if seen[id] || !p.Cand.Blocks() && p.Cand.Recheck == nil {
			continue
		}
		seen[id] = true
		f := CriticalFailure{Case: id, Blocks: slices.Contains(d.Blocking, id)}
		if b.Rule == set.CriticalNew {
			f.Recheck = p.Cand.Recheck
		}
		if tally := result.TallyOf(b.Baseline[id].Trials); tally.Decided() > 0 {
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
	failed := where(pairs, func(p Pair) bool { return p.Cand.Blocks() })
	if len(failed) > 0 && e.Detail != VerdictOnly {
		both := where(failed, func(p Pair) bool { return p.Base.Blocks() })
		notes = append(notes, fmt.Sprintf("Of the %s in %s that the candidate failed critically, the baseline failed %s.",
			phrase.Count(len(failed), "case"), e.Cand.Drawer, phrase.Int(len(both))))
	}
	if e.Rules.Critical != set.CriticalNew {
		return notes
	}
	if cleared := where(failed, func(p Pair) bool { return p.Cand.Recheck.Clears() }); e.Detail != VerdictOnly {
		notes = noteCount(notes, "Not shown to be new, and so let through: the critical failure of %s.", len(cleared), "case")
	}
	if e.Cand.Gate != nil && e.Cand.Gate.Against == e.Base.ID {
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

// Saving is what stopping early saved.
type Saving struct {
	Calls int      `json:"calls"`
	Cost  *float64 `json:"cost"` // at the mean cost of the trials that were made; nil if that is unknown
}

// addRounds says how many rounds a gate took, and what that saved.
func (e Evidence) addRounds(d *Decision) {
	d.Rounds = e.Cand.Repeats
	if e.Cand.Rounds == 0 {
		return
	}
	d.Rounds, d.Saved = e.Cand.Rounds, new(Saving)
	cost, priced := 0.0, e.Detail != VerdictOnly
	for _, r := range []*result.Run{e.Base, e.Cand} {
		if r != e.Cand && !r.SameGate(e.Cand) {
			continue
		}
		made := 0
		for _, row := range r.Rows {
			made += len(row.Trials)
		}
		spared := len(r.Rows)*r.Repeats - made
		d.Saved.Calls += spared
		cost += r.Spend.Total() * float64(spared) / float64(made)
		priced = priced && r.Spend.Cost != nil && r.Spend.Unpriced == 0
	}
	saved := phrase.Count(d.Saved.Calls, "call")
	if priced {
		d.Saved.Cost = &cost
		saved += " and a cost of about " + phrase.Money(cost)
	}
	d.Notes = append(d.Notes, fmt.Sprintf("It stopped after round %d of %d, which saved %s.",
		d.Rounds, e.Cand.Repeats, saved))
}
