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
// If both sides are one version, smoke cases are left out, since nothing then says which side a run was of.
func earlierRuns(rs *records.Records, rule set.CriticalRule, v versions, own Runs) ([]decide.Earlier, error) {
	stored, err := rs.Store.Resumable()
	if err != nil || v.cand == "" {
		return nil, err
	}
	ownRows := result.ByID(slices.Concat(rowsOf(own.DevCand), rowsOf(own.Cand)))
	// If the gate's own look failed critically, another such look would say the same twice.
	repeated := slices.ContainsFunc(rowsOf(own.Cand), func(row result.Row) bool {
		return rule != set.CriticalNew && row.Blocks() || rule == set.CriticalNew && row.AsRechecked().Blocks()
	})
	var found []decide.Earlier
	for _, listed := range stored {
		isOwn := func(r *result.Run) bool { return r != nil && (listed.ID == r.ID || listed.ID == r.Resumes) }
		if listed.System.Fingerprint != v.cand || listed.Source != "" || isOwn(own.Cand) || isOwn(own.DevCand) {
			continue
		}
		r, err := rs.Read(listed)
		if err != nil {
			return nil, err
		}
		old := earlierRun{rs: rs, run: r, withSmoke: v.base != v.cand, rule: rule, own: ownRows, looked: own.Cand != nil}
		for _, other := range stored {
			if other.Regrades == r.ID && !other.Unfinished {
				old.regraded = true
				old.corrected = old.corrected || other.Rules > r.Rules
			}
		}
		evidence := old.evidence()
		evidence.Critical = evidence.Critical && !repeated
		found = append(found, evidence)
	}
	return found, nil
}

// earlierRun is another run of the candidate's version.
type earlierRun struct {
	rs        *records.Records
	run       *result.Run
	withSmoke bool
	regraded  bool
	corrected bool // by a regrade under rules of grading that have been corrected since

	rule   set.CriticalRule
	own    map[string]result.Row // the gate's own rows
	looked bool                  // those include the protected drawer's
}

// underRule returns a row with only the critical failures that count. If those are the new ones, a
// recheck of its own decides, or else the gate's. A protected case's has to wait for the look.
func (e earlierRun) underRule(row result.Row) result.Row {
	switch own := e.own[row.ID].Recheck; {
	case e.rule != set.CriticalNew:
	case row.Recheck.Stands():
		return row.AsRechecked()
	case own.Clears(), !e.looked && !access.MayShowCase(e.rs.Set, e.run, row.ID):
		row.Recheck = new(result.Recheck) // one without a failure
		return row.AsRechecked()
	}
	return row
}

// AwaitingRecheck returns the cases that a version has failed critically in a run where nobody tried them again.
func AwaitingRecheck(rs *records.Records, version set.Digest) (map[string]bool, error) {
	earlier, err := earlierRuns(rs, set.CriticalAny, versions{cand: version}, Runs{})
	waiting := map[string]bool{}
	for _, old := range earlier {
		for _, row := range old.Run.RowsAsOfToday(&rs.Set.Header, rs.Set.Where((*set.Case).Runnable)) {
			if (row.Blocks() || row.Recheck != nil) && !row.Recheck.Stands() {
				waiting[row.ID] = true
			}
		}
	}
	return waiting, err
}

func (e earlierRun) evidence() decide.Earlier {
	s, r := e.rs.Set, e.run
	found := decide.Earlier{Run: access.WithoutShardNumber(r)}
	if r.RequireRows() != nil { // only a look's totals came with the repository
		failed := r.CriticalFailure || r.Totals != nil && r.Totals.CriticalFailures > 0
		failed = failed && (e.rule != set.CriticalNew || !r.CriticalCleared)
		unchanged := r.Cases == set.DigestOfCases(s.Runnable(r.Drawer)) && e.rs.FailuresStand(r, s.Runnable(r.Drawer)...)
		found.Critical = failed && unchanged && !e.corrected
		found.Outdated = failed && !unchanged && !e.regraded
		return found
	}
	today := result.ByID(r.RowsAsOfToday(&s.Header, s.Where((*set.Case).Runnable)))
	for _, was := range r.Rows {
		c := s.Case(was.ID)
		row, unchanged := today[was.ID]
		if was = e.underRule(was); unchanged {
			row = e.underRule(row)
		}
		matters := unchanged && (row.Blocks() || row.Status == set.Smoke && e.withSmoke)
		switch {
		case matters && e.stands(c) && access.MayShowCase(s, r, c.ID):
			found.Dev = append(found.Dev, row)
		case matters && e.stands(c):
			// It must have been critical then too, or marking cases critical one by one would tell which failed.
			found.Critical = found.Critical || was.Blocks() && row.Blocks()
		case was.Blocks() && !e.regraded && c != nil && c.Runnable() && c.Status != set.Ambiguous:
			found.Outdated = found.Outdated || c.Critical || !unchanged && result.HasBlocking(&s.Header, c) || matters
		}
	}
	return found
}

// stands reports whether today's graders would fail the case's trials that the run failed.
func (e earlierRun) stands(c *set.Case) bool {
	superseded := e.corrected && check.CorrectedSince(e.run.Rules, &e.rs.Set.Header, c)
	return !superseded && e.rs.FailuresStand(e.run, c)
}

// triedBefore tells of other gates of this version on these cases, and what they decided.
func triedBefore(earlier []decide.Earlier, decided Decisions, base, cand *result.Run) []string {
	var names []string
	for _, old := range earlier {
		r := old.Run
		sameTrials := r.ID == base.ID || r.ID == cand.Regrades
		if r.Gate.Is(result.Candidate) && r.Drawer == cand.Drawer && r.Cases == cand.Cases && !sameTrials {
			name := r.Name
			if record := decided.Of(r); record != nil {
				name += ": " + record.Word()
			}
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"This version was the candidate of other gates on these cases (" + phrase.List(names, 3) + "). " +
		"Trying until it passes voids the gate's error rates."}
}
