package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// earlierRuns returns what the candidate's version did in other runs than the gate's own.
// base and cand are fingerprints. If they are the same, smoke cases are left out, since
// nothing then says which side a run was of.
func earlierRuns(rs *records.Records, base, cand set.Digest, own Runs) ([]decide.Earlier, error) {
	heads, err := rs.Store.Resumable()
	if err != nil || cand == "" {
		return nil, err
	}
	var found []decide.Earlier
	for _, head := range heads {
		isOwn := own.Cand != nil && head.ID == own.Cand.ID || own.DevCand != nil && head.ID == own.DevCand.ID
		if head.System.Fingerprint != cand || head.Source != "" || isOwn || !access.MayShow(head) {
			continue
		}
		r, err := rs.Read(head)
		if err != nil {
			return nil, err
		}
		corrected := slices.ContainsFunc(heads, func(other *result.Run) bool {
			return other.Regrades == r.ID && other.Rules > r.Rules && !other.Unfinished
		})
		dev := slices.DeleteFunc(rowsToday(rs.Set, r, rs.Set.Runnable(set.Dev)), func(row result.Row) bool {
			c := rs.Set.Case(row.ID)
			matters := row.Blocks() || row.Status == set.Smoke && base != cand
			return !matters || !rs.GradedAsToday(r, c) || corrected && check.Changed(r.Rules, &rs.Set.Header, c)
		})
		repeated := slices.ContainsFunc(rowsOf(own.Cand), result.Row.Blocks) // the gate would say the same twice
		found = append(found, decide.Earlier{Run: r, Dev: dev, Critical: !corrected && !repeated && failedUnderLook(rs, r)})
	}
	return found, nil
}

// failedUnderLook takes a look's run whole or not at all. If one changed case lifted
// its own failure, changing cases one by one would find which it was.
func failedUnderLook(rs *records.Records, r *result.Run) bool {
	if r.Look == nil || len(rs.ChangedSince(r)) > 0 {
		return false
	}
	if r.Detailed() != nil {
		return r.Totals != nil && r.Totals.CriticalFailures > 0
	}
	return slices.ContainsFunc(r.Rows, result.Row.Blocks)
}

// triedBefore tells of other gates of this version on these cases.
func triedBefore(earlier []decide.Earlier, base, cand *result.Run) []string {
	var names []string
	for _, old := range earlier {
		r := old.Run
		sameTrials := r.ID == base.ID || r.ID == cand.Regrades
		if r.Gate.Is(result.Candidate) && r.Drawer == cand.Drawer && r.Cases == cand.Cases && !sameTrials {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"This version was the candidate of other gates on these cases (" + phrase.List(names, 3) + "). " +
		"Trying until it passes voids the gate's error rates."}
}
