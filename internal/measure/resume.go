package measure

import (
	"context"
	"reflect"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/system"
)

func (s *Session) planResume(ctx context.Context, o RunOptions) (*RunPlan, error) {
	r, _, err := s.findResumable(*o.Resume)
	if err != nil {
		return nil, err
	}
	if what := o.differenceFrom(r); what != "" {
		return nil, fault.Refused("%s began with another %s, and goes on as it began", r.Name, what).
			WithHint("use `%s`", r.ResumeCommand())
	}
	if r.Gate != nil && r.Gate.Recheck && !r.Unfinished {
		return nil, fault.Refused("%s has rechecks, which take both sides of its gate", r.Name).
			WithHint("use `%s`", r.ResumeCommand())
	}
	if _, err := s.records.Store.LogPath(r); err != nil {
		return nil, err
	}
	if err := access.MaySetMin(r, o.Min); err != nil {
		return nil, err
	}
	p, err := s.newPlan(ctx, r.Drawer, r.Filter, r.Shard)
	if err != nil {
		return nil, err
	}
	var sys *system.Instance
	if r.Regrades == "" {
		if sys, err = s.openSystem(ctx, r.System.Name); err != nil {
			return nil, err
		}
	}
	p.minRate = o.Min
	r, err = p.reopen(ctx, r, sys)
	return &RunPlan{Plan: p, run: r}, err
}

// findResumable returns the run that a name means, and all the runs that can be resumed.
func (s *Session) findResumable(name string) (named *result.Run, all []*result.Run, err error) {
	if all, err = s.records.Store.Resumable(); err != nil {
		return nil, nil, err
	}
	named, err = result.Choose(all, name)
	return named, all, err
}

func (o RunOptions) differenceFrom(r *result.Run) string {
	switch {
	case o.System != "" && o.System != r.System.Name:
		return "system"
	case o.Drawer != "" && o.Drawer != r.Drawer:
		return "drawer"
	case o.Repeats != 0 && o.Repeats != r.Repeats:
		return "number of repeats"
	case o.Shard != result.Shard{} && o.Shard != r.Shard:
		return "shard"
	case o.Name != "" && o.Name != r.Name:
		return "name"
	case !o.Filter.IsZero() && !reflect.DeepEqual(o.Filter, r.Filter):
		return "choice of cases"
	case o.VerdictOnly && !r.VerdictOnly():
		return "setting of --verdict-only"
	}
	return ""
}

// reopen adds an earlier run, which is read without its rows, to the plan if it has
// trials left to make. It returns the run that will stand once the plan is executed.
func (p *Plan) reopen(ctx context.Context, r *result.Run, sys *system.Instance) (*result.Run, error) {
	s := p.session
	if err := p.checkUnchanged(r, sys); err != nil {
		return nil, err
	}
	if _, err := s.records.Store.LogPath(r); err != nil {
		return nil, err
	}
	if err := access.RestoreLook(ctx, s.set, r); err != nil {
		return nil, err
	}
	if !r.Unfinished {
		stored, err := s.records.Read(r)
		if err != nil {
			return nil, err
		}
		// A recheck takes both sides, even if only one has an error.
		if stored.RequireRows() == nil && !stored.Retriable() && (r.Gate == nil || !r.Gate.Recheck) {
			s.spent += stored.Spend.Total()
			return stored, nil
		}
		// A result is never edited, so another takes its place.
		r.Resumes = r.ID
		r.ID = result.NewID()
	}
	p.grader.AllConditions = p.grader.AllConditions || r.AllConditions
	p.add(r, sys)
	return r, p.checkRecipients()
}

// checkUnchanged refuses to go on with a run if its later trials would measure something else than the first.
func (p *Plan) checkUnchanged(r *result.Run, sys *system.Instance) error {
	var changed string
	now := p.newRun(r.System, r.Repeats)
	if sys == nil {
		now.SetUser(r.User)
	}
	switch {
	case sys != nil && r.User.Fingerprint != "" && p.userErr != nil:
		return p.userErr
	case now.Cases != r.Cases:
		changed = "its cases have"
	case now.User.Fingerprint != r.User.Fingerprint:
		changed = "the simulated user has"
	case now.Grader != r.Grader:
		changed = "the set-wide conditions, rubric, judge or checkers have"
	case !now.SameScores(r):
		changed = "the scores have"
	case sys != nil && sys.Fingerprint != r.System.Fingerprint:
		changed = "the system " + sys.Name + " has"
	default:
		return nil
	}
	return fault.Refused("%s cannot be resumed: %s changed since it began", r.Name, changed).
		WithHint("undo the change, or start a new run")
}
