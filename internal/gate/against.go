package gate

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// FindBaseline returns the stored run that a name means as a gate's baseline. drawer may be "".
func FindBaseline(rs *records.Records, name string, drawer set.Drawer) (*result.Run, error) {
	r, err := find(rs, name, drawer)
	if err != nil {
		return nil, err
	}
	return r, access.MayGate(r.Drawer)
}

// CheckBaseline refuses a stored run that the candidate's, which is yet to be made, could not be held against.
func CheckBaseline(base, cand *result.Run, rules set.GateRules) error {
	const again = "measure the baseline again, with `goldset gate BASE CANDIDATE --pin`"
	var changed string
	switch {
	case base.RequireRows() != nil:
		return fault.Refused("%w", base.RequireRows()).
			WithHint("a run that is made with --pin has them in any clone; in a locked set, set GOLDSET_IDENTITY")
	case base.Shard != result.Shard{}:
		return fault.Refused("%s is one shard of a run", base.Name).WithHint("join the shards with `goldset merge` first")
	case base.Counts().Pass+base.Counts().Fail == 0:
		return fault.Refused("%s has no verdict to hold a candidate against", base.Name).WithHint(again)
	case base.Cases != cand.Cases:
		changed = "the cases in " + string(base.Drawer)
	case base.User.Fingerprint != cand.User.Fingerprint:
		return fault.Refused("%s cannot be the baseline: it did not talk to today's simulated user", base.Name).
			WithHint(again)
	case base.Grader != cand.Grader:
		changed = "the set-wide conditions, rubric, judge or checkers"
	}
	for _, limit := range rules.Scores {
		was, _ := base.Scores.Get(limit.Name)
		if is, _ := cand.Scores.Get(limit.Name); changed == "" && was != is {
			changed = "the scores that the gate limits"
		}
	}
	if changed != "" {
		return fault.Refused("%s cannot be the baseline: %s have changed since %s", base.Name, changed, base.Date()).
			WithHint(again)
	}
	return nil
}

// BaselineHint says how to gate without calling a baseline, and names its latest run that would do.
func BaselineHint(rs *records.Records, spec result.Gate, cand *result.Run) string {
	stored, _ := rs.Store.List() // the hint does without
	for _, listed := range slices.Backward(stored) {
		alike := listed.Drawer == spec.Drawer && listed.Cases == cand.Cases
		if !alike || listed.System.Name != spec.Baseline && listed.System.Fingerprint != spec.BaseVersion {
			continue
		}
		if r, err := rs.Read(listed); err == nil && CheckBaseline(r, cand, rs.Set.Header.Gate) == nil {
			return fmt.Sprintf("without calling the baseline, `goldset gate --against %s %s` uses its run of %s",
				r.Name, spec.Candidate, r.Date())
		}
	}
	return "without calling the baseline, `goldset gate --against RUN " + spec.Candidate +
		"` uses a stored run of these cases, such as one that was made with --pin"
}

// storedBaselineNote says what is lost by not running the baseline beside the candidate, if it was not.
func storedBaselineNote(base, cand *result.Run) []string {
	if !decide.HeldAgainst(cand, base) {
		return nil
	}
	days := int(calendar.Now().Sub(base.Started).Hours() / 24)
	return []string{fmt.Sprintf("The baseline is the stored run %s of %s, %s old. A hosted model, or the judge, "+
		"may have drifted since, which would show here as a change in the candidate. Its cost is at that day's prices.",
		base.Name, base.Date(), phrase.Count(max(days, 0), "day"))}
}

// BaselineRows returns how the baseline did on those dev cases: in the gate's own run of it, which may be nil,
// or else in the latest stored run of its version that graded each as today. version is "" if it is unknown.
func BaselineRows(
	rs *records.Records, own *result.Run, version set.Digest, cases []*set.Case,
) (map[string]result.Row, error) {
	rows := result.ByID(rowsToday(rs.Set, own, cases))
	found := func(c *set.Case) bool { return rows[c.ID].Trials.Decided() > 0 }
	cases = slices.DeleteFunc(slices.Clone(cases), found)
	if len(cases) == 0 || version == "" {
		return rows, nil
	}
	ofVersion := func(r *result.Run) bool {
		return r.Drawer == set.Dev && r.System.Fingerprint == version && r.Source == ""
	}
	_, err := rs.LatestThatFits(ofVersion, func(r *result.Run) (enough bool) {
		for _, row := range rowsToday(rs.Set, r, cases) {
			if rs.GradedAsToday(r, rs.Set.Case(row.ID)) {
				rows[row.ID] = row
			}
		}
		cases = slices.DeleteFunc(cases, found)
		return len(cases) == 0
	})
	return rows, err
}
