package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// otherRuns reads the runs of a version, finished or not, but for a gate's own and those that they resume.
// It also returns the list of all runs.
func otherRuns(rs *records.Records, version set.Digest, own Runs) (runs, all []*result.Run, err error) {
	all, err = rs.Store.Resumable()
	if err != nil || version == "" {
		return nil, nil, err
	}
	for _, listed := range all {
		isOwn := func(r *result.Run) bool { return r != nil && (listed.ID == r.ID || listed.ID == r.Resumes) }
		if listed.System.Fingerprint != version || listed.Source != "" || isOwn(own.Cand) || isOwn(own.DevCand) {
			continue
		}
		r, err := rs.Read(listed)
		if err != nil {
			return nil, nil, err
		}
		runs = append(runs, r)
	}
	return runs, all, nil
}

// AwaitingRecheck returns the cases that a version has failed critically in a run where nobody tried them again.
func AwaitingRecheck(rs *records.Records, version set.Digest) (map[string]bool, error) {
	runs, _, err := otherRuns(rs, version, Runs{})
	waiting := map[string]bool{}
	for _, r := range runs {
		for _, row := range r.RowsAsOfToday(&rs.Set.Header, rs.Set.Where((*set.Case).Runnable)) {
			if (row.Blocks() || row.Recheck != nil) && !row.Recheck.Stands() {
				waiting[row.ID] = true
			}
		}
	}
	return waiting, err
}

// earlier returns what the candidate's version did in other runs than the gate's own.
func (g gatherer) earlier() (found []decide.Earlier, err error) {
	runs, all, err := otherRuns(g.rs, g.cand, g.own)
	ownRows := result.ByID(slices.Concat(rowsOf(g.own.DevCand), rowsOf(g.own.Cand)))
	// If the gate's own look failed critically, another such look would say the same twice.
	blocks := func(row result.Row) bool { return decide.UnderRule(g.rule, row).Blocks() }
	repeated := slices.ContainsFunc(rowsOf(g.own.Cand), blocks)
	for _, r := range runs {
		regrades := lists.Keep(all, func(other *result.Run) bool { return other.Regrades == r.ID && !other.Unfinished })
		corrected := slices.ContainsFunc(regrades, func(other *result.Run) bool { return other.Rules > r.Rules })
		evidence := earlierRun{g, ownRows, r, len(regrades) > 0, corrected}.evidence()
		evidence.Critical = evidence.Critical && !repeated
		found = append(found, evidence)
	}
	return found, err
}

// earlierRun is another run of the candidate's version.
type earlierRun struct {
	gatherer
	ownRows   map[string]result.Row // the candidate's in this gate
	run       *result.Run
	regraded  bool
	corrected bool // by a regrade under rules of grading that have been corrected since
}

// underRule returns a row with only the critical failures that count. If those are the new ones, a
// recheck of its own decides, or else the gate's. A protected case's has to wait for the look.
func (e earlierRun) underRule(row result.Row) result.Row {
	switch own := e.ownRows[row.ID].Recheck; {
	case e.rule != set.CriticalNew:
	case row.Recheck.Stands():
		return row.AsRechecked()
	case own.Clears(), e.own.Cand == nil && !access.MayShowCase(e.rs.Set, e.run, row.ID):
		row.Recheck = new(result.Recheck) // one without a failure
		return row.AsRechecked()
	}
	return row
}

// evidence leaves smoke cases out if both sides are one version, since nothing then says which side a run was of.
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
		matters := unchanged && (row.Blocks() || row.Status == set.Smoke && e.base != e.cand)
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
