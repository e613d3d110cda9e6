package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// GradedAsToday reports whether all outside the cases that decides their verdicts is as the run had it.
func (rs *Records) GradedAsToday(r *result.Run, cases ...*set.Case) bool {
	return len(rs.changedGraders(r, cases)) == 0
}

// FailuresStand is GradedAsToday, but allows for set-wide conditions that have been
// added since, which cannot turn a failure into a pass.
func (rs *Records) FailuresStand(r *result.Run, cases ...*set.Case) bool {
	changed := rs.changedGraders(r, cases)
	if !slices.Equal(changed, []string{"conditions"}) {
		return len(changed) == 0
	}
	today := result.SetWideOf(&rs.Set.Header)
	gone := func(condition set.Digest) bool { return !slices.Contains(today, condition) }
	return r.SetWide != nil && !slices.ContainsFunc(r.SetWide, gone)
}

// changedGraders names the parts of check.GraderParts that differ from the run's. A judge
// that cannot be identified here gets the benefit of the doubt.
func (rs *Records) changedGraders(r *result.Run, cases []*set.Case) (names []string) {
	judge, err := rs.judge()
	for _, part := range check.GraderParts(rs.Set, cases, judge) {
		was, used := r.GraderParts.Get(part.Name)
		if used && was != part.Value && (part.Name != "judge" || err == nil) {
			names = append(names, part.Name)
		}
	}
	if r.User.Fingerprint != "" && slices.ContainsFunc(cases, (*set.Case).HasUser) {
		if today, err := rs.user(); err == nil && today != r.User.Fingerprint {
			names = append(names, result.UserPart)
		}
	}
	return names
}

// identifyJudge opens the header's judge for its digest alone, which takes no key and calls nothing.
func identifyJudge(s *set.Set) (*system.Instance, error) {
	if s.Header.Judge == "" {
		return nil, nil
	}
	judge, err := system.Open(context.Background(), s, s.Header.Judge, system.Options{Remote: true})
	if err == nil {
		judge.Close()
	}
	return judge, err
}

// Blocking returns the ids of a dev run's cases whose failure stops a release, by what those say today.
// Without a set, or for another tool's run, it goes by what the run recorded.
func (rs *Records) Blocking(r *result.Run) map[string]bool {
	rows := r.Rows
	if rs.Set != nil && r.Source == "" {
		waived := func(c *set.Case) bool { return c.IsWaived(calendar.Today()) }
		rows = r.RowsAsOfToday(&rs.Set.Header, slices.DeleteFunc(rs.Set.Runnable(set.Dev), waived))
	}
	blocking := map[string]bool{}
	for _, row := range rows {
		if row.Blocks() {
			blocking[row.ID] = true
		}
	}
	return blocking
}

// WithTodaysUser lists the dev runs that the header's simulator took part in as it is today, latest first.
func (rs *Records) WithTodaysUser() ([]*result.Run, error) {
	if rs.Set.Header.User == "" {
		return nil, nil
	}
	today, err := rs.user()
	if err != nil {
		return nil, err
	}
	stored, err := rs.list()
	runs := lists.Keep(stored, func(r *result.Run) bool { return r.Drawer == set.Dev && r.User.Fingerprint == today })
	slices.Reverse(runs)
	return runs, err
}

// identifyUser is identifyJudge for the simulated user.
func identifyUser(s *set.Set) (set.Digest, error) {
	user, err := system.OpenUser(context.Background(), s, system.Options{Remote: true})
	if err != nil {
		return "", err
	}
	defer user.Close()
	return user.UserFingerprint(), nil
}

// ChangedSince names all that a run of the same drawer would measure otherwise today.
func (rs *Records) ChangedSince(r *result.Run) (changed []string) {
	cases := rs.Set.Runnable(r.Drawer)
	rows := result.ByID(r.Rows)
	countedOtherwise := func(c *set.Case) bool { return !countedAlike(rows[c.ID].Case, result.Snapshot(c)) }
	if r.Cases != set.DigestOfCases(cases) || r.RequireRows() == nil && slices.ContainsFunc(cases, countedOtherwise) {
		changed = append(changed, "the cases in "+string(r.Drawer))
	}
	graders := rs.changedGraders(r, cases)
	if i := slices.Index(graders, result.UserPart); i >= 0 {
		changed = append(changed, "the simulated user")
		graders = slices.Delete(graders, i, i+1)
	}
	if len(graders) > 0 {
		changed = append(changed, "the judge, the set-wide conditions, rubric or checkers")
	}
	return changed
}

// countedAlike compares what decides a case's weight, and is no part of its digest.
func countedAlike(was, is *result.Case) bool {
	return was != nil && was.Critical == is.Critical && was.Status == is.Status && was.Burned == is.Burned &&
		was.Capability == is.Capability && was.Family == is.Family
}

// Outdated warns of the runs that a rule of grading, corrected since, may have graded otherwise.
func (rs *Records) Outdated(runs ...*result.Run) (warnings []string) {
	for _, r := range runs {
		if r.Source == "" && r.Rules < check.RulesVersion && rs.correctionsTouch(r) {
			warnings = append(warnings, fmt.Sprintf("%s was graded by rules that goldset has since corrected, "+
				"which may change its verdicts; `goldset regrade %[1]s` grades its outputs by today's", r.Name))
		}
	}
	return warnings
}

func (rs *Records) correctionsTouch(r *result.Run) bool {
	return rs.Set == nil || slices.ContainsFunc(r.Rows, func(row result.Row) bool {
		c := rs.Set.Case(row.ID)
		return c == nil || c.Encrypted() || check.CorrectedSince(r.Rules, &rs.Set.Header, c)
	})
}

// CaseAfterTrial gives a new case all that a system was sent for another in a run of dev, and that one's capability
// unless it has its own. The case is marked as made after seeing an output.
func (rs *Records) CaseAfterTrial(run, id string, c set.Case) (set.Case, error) {
	r, err := rs.Find(run, "")
	if err == nil {
		err = access.MayStartFrom(rs.Set, r, id)
	}
	if err != nil {
		return c, err
	}
	row, ran := result.ByID(r.Rows)[id]
	sent := rs.Set.Case(id)
	switch {
	case !ran:
		return c, cmp.Or(r.RequireRows(), error(fault.Bad("%s did not run a case %q", r.Name, id)))
	case sent == nil || row.InputDigest != sent.InputDigest:
		return c, fault.Bad("the set does not have %s with the input that it had in %s", id, r.Name).
			WithHint("a run keeps no inputs; take it from git or the other tool, and give it with --input")
	}
	c.Input, c.History, c.Turns, c.User = sent.Input, sent.History, sent.Turns, sent.User
	c.Files, c.State, c.ToolResults = sent.Files, sent.State, sent.ToolResults
	c.Capability = cmp.Or(c.Capability, sent.Capability)
	c.AfterRun = r.Name
	return c, nil
}
