package app

import (
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// blockers returns the dev cases that can fail a gate: the critical and smoke
// cases, and revealed ones that a blocking criterion applies to, since revealing a
// critical failure must not be a way round it.
func (rs *Records) blockers() ([]*set.Case, error) {
	book, err := ledger.OpenLocal(rs.Set)
	if err != nil {
		return nil, err
	}
	revealed := map[string]bool{}
	for _, event := range book.Events() {
		for _, spent := range event.Cases {
			revealed[spent.ID] = revealed[spent.ID] || event.Kind == ledger.KindReveal
		}
	}
	return slices.DeleteFunc(rs.Set.Runnable(set.Dev), func(c *set.Case) bool {
		blocks := c.Critical || c.Status == set.Smoke || revealed[c.ID] && result.HasBlocking(&rs.Set.Header, c)
		return !blocks || c.Status == set.Ambiguous
	}), nil
}

// pairBlockers takes the blockers' rows from two dev runs, as the cases stand today.
func (rs *Records) pairBlockers(blockers []*set.Case, base, cand *result.Run) []decide.Pair {
	today := func(r *result.Run) map[string]result.Row {
		if r == nil {
			return nil
		}
		return rowsByID(&result.Run{Rows: r.Today(&rs.Set.Header, blockers)})
	}
	bases, cands := today(base), today(cand)
	pairs := make([]decide.Pair, len(blockers))
	for i, c := range blockers {
		pairs[i].Cand = cands[c.ID]
		if pairs[i].Base.Case = pairs[i].Cand.Case; c.Status == set.Smoke {
			pairs[i].Base = bases[c.ID]
		}
	}
	return pairs
}

// endedOnDev is a gate that was decided before any look at the drawer with that status.
// devRun is nil if dev has no blockers, and an earlier run decided.
func endedOnDev(d *decide.Decision, devRun *result.Run, status ledger.Status) *Gated {
	d.Looks = decide.Looks{Used: status.Used, Budget: status.Budget}
	if devRun != nil {
		d.CandidateRun = new(decide.RefOf(devRun))
	} else {
		d.CandidateRun = &d.Earlier[0].Ref
	}
	return &Gated{Decision: *d, DevRun: devRun}
}

func rowsByID(r *result.Run) map[string]result.Row {
	rows := map[string]result.Row{}
	if r != nil {
		for _, row := range r.Rows {
			rows[row.ID] = row
		}
	}
	return rows
}

// checkDevRuns refuses a named dev run that would be passed over for a stored one.
func (rs *Records) checkDevRuns(base, cand *result.Run, dev []*result.Run) error {
	if len(dev) == 0 {
		return nil
	}
	blockers, err := rs.blockers()
	if err != nil {
		return err
	}
	for _, r := range dev {
		needed := blockers
		switch {
		case r == namedFor(result.Candidate, cand, dev):
		case r == namedFor(result.Baseline, base, dev):
			needed = smokeCases(blockers)
		default:
			return fault.Refused("%s ran neither the baseline's version nor the candidate's, or another named run did too", r.Name).
				WithHint("name one dev run for each side, the baseline's first")
		}
		if !rs.covers(r, needed) {
			return fault.Refused("%s does not cover today's %s, critical or smoke", r.Name, phrase.Count(len(needed), "blocking case")).
				WithHint("make a dev run with `goldset run %s`, which costs no look", r.System.Name)
		}
	}
	return nil
}

// namedFor returns the dev run of r's version, or nil. Where the two sides have one
// fingerprint, as two deployments behind one address do, the order tells them apart.
func namedFor(role result.Role, r *result.Run, dev []*result.Run) *result.Run {
	own := slices.DeleteFunc(slices.Clone(dev), func(d *result.Run) bool { return d.System.Fingerprint != r.System.Fingerprint })
	switch {
	case len(own) == 0:
		return nil
	case role == result.Baseline:
		return own[0]
	}
	return own[len(own)-1]
}

func smokeCases(cases []*set.Case) []*set.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c *set.Case) bool { return c.Status != set.Smoke })
}

// blockerRun finds a dev run of the same version as r that covers the blockers:
// the given one, which may be nil, or else the latest.
func (rs *Records) blockerRun(r *result.Run, blockers []*set.Case, given *result.Run) (*result.Run, error) {
	if len(blockers) == 0 {
		return nil, nil
	}
	heads, err := rs.Store.Heads()
	if err != nil {
		return nil, err
	}
	if given != nil {
		heads = append(slices.Clip(heads), given)
	}
	for _, head := range slices.Backward(heads) {
		if head.Drawer != set.Dev || head.System.Fingerprint != r.System.Fingerprint {
			continue
		}
		candidate, err := rs.read(head)
		if err != nil {
			return nil, err
		}
		if rs.covers(candidate, blockers) {
			return candidate, nil
		}
	}
	return nil, fault.Refused("no stored dev run of this version of %s covers today's %s, critical or smoke", r.System.Name, phrase.Count(len(blockers), "blocking case")).
		WithHint("make one with `goldset run %s`, which costs no look", r.System.Name)
}

// covers reports whether a run graded the cases by today's conditions and rubric.
func (rs *Records) covers(r *result.Run, cases []*set.Case) bool {
	rows := rowsByID(r)
	return rs.gradedAsToday(r, cases...) && !slices.ContainsFunc(cases, func(c *set.Case) bool {
		row, ok := rows[c.ID]
		return !ok || row.Digest != c.Digest
	})
}
