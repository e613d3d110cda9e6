package app

import (
	"context"
	"reflect"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Resume finishes a run that was stopped or had errors. It costs no look. The
// options may repeat those that the run began with, but not differ from them.
func Resume(ctx context.Context, s *set.Set, name string, o RunOptions) (*result.Run, error) {
	x, err := newSession(s, o.Controls)
	if err != nil {
		return nil, err
	}
	defer x.close()
	r, _, err := x.resumable(name)
	if err != nil {
		return nil, err
	}
	if what := o.differenceFrom(r); what != "" {
		return nil, fault.Refused("%s began with another %s, and goes on as it began", r.Name, what).WithHint("use `%s`", r.ResumeCommand())
	}
	if _, err := x.Store.LogPath(r); err != nil {
		return nil, err
	}
	cases, err := x.selectCases(r.Drawer, r.Filter)
	if err != nil {
		return nil, err
	}
	st, err := x.newStage(ctx, r.Drawer, cases, r.Filter, r.Shard)
	if err != nil {
		return nil, err
	}
	defer x.closeStage(st)
	var sys *system.Instance
	if r.Regrades == "" {
		if sys, err = x.open(ctx, r.System.Name); err != nil {
			return nil, err
		}
	}
	resumed, err := x.resume(ctx, st, []*result.Run{r}, []*system.Instance{sys})
	if err != nil {
		return nil, err
	}
	return resumed[0], nil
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
	case o.Min != nil && r.Scoreless() && (r.Look.Min == nil || *r.Look.Min != *o.Min):
		return "--min" // trying others would tell the score
	}
	return ""
}

// resume finishes runs of one stage together, and returns them as they now stand.
func (x *session) resume(ctx context.Context, st *stage, earlier []*result.Run, systems []*system.Instance) ([]*result.Run, error) {
	runs := make([]*result.Run, len(earlier))
	var open []*result.Run
	var theirs []*system.Instance
	for i, r := range earlier {
		if err := x.checkUnchanged(r, st, systems[i]); err != nil {
			return nil, err
		}
		finished, err := x.reopen(r)
		if err != nil {
			return nil, err
		}
		if runs[i] = finished; finished == nil {
			runs[i], open, theirs = r, append(open, r), append(theirs, systems[i])
		} else {
			x.spent += finished.Spend.Total()
		}
	}
	if len(open) == 0 {
		return runs, nil
	}
	if x.remote() != nil {
		if err := x.prepare(ctx, st, theirs, open[0].Repeats, nil); err != nil {
			return nil, err
		}
	}
	return runs, x.execute(ctx, st, open, theirs, nil, nil)
}

// reopen readies a run for more trials. If it has none to make, it returns the run as stored.
func (x *session) reopen(r *result.Run) (*result.Run, error) {
	if _, err := x.Store.LogPath(r); err != nil {
		return nil, err
	}
	if r.Unfinished {
		return nil, x.checkLookSpent(r)
	}
	stored, err := x.read(r)
	if err != nil {
		return nil, err
	}
	if stored.Detailed() == nil && stored.Counts().Error == 0 {
		return stored, nil
	}
	r.Resumes, r.ID = r.ID, result.NewID()
	return nil, nil
}

// checkLookSpent refuses a run that was killed between noting its look and recording it.
func (x *session) checkLookSpent(r *result.Run) error {
	if r.Look == nil || x.Store.Begun(r) {
		return nil
	}
	book, err := ledger.Open(context.Background(), x.Set)
	if err != nil || book.Has(r.Look.ID) {
		return err
	}
	return fault.Refused("%s stopped before its look was spent, so there is nothing to resume", r.Name).WithHint("start it again")
}

// checkUnchanged keeps one run from holding trials of two things.
func (x *session) checkUnchanged(r *result.Run, st *stage, sys *system.Instance) error {
	now, changed := x.newRun(st, r.System, r.Repeats), ""
	switch {
	case now.Cases != r.Cases:
		changed = "its cases have"
	case now.Grader != r.Grader:
		changed = "the set-wide conditions, rubric, judge or checkers have"
	case sys != nil && sys.Fingerprint != r.System.Fingerprint:
		changed = "the system " + sys.Name + " has"
	}
	if changed != "" {
		return fault.Refused("%s cannot be resumed: %s changed since it began", r.Name, changed).WithHint("undo the change, or start a new run")
	}
	for _, recipient := range st.recipients([]*system.Instance{sys}) {
		if recipient == nil {
			continue
		}
		if err := ledger.MaySend(&x.Set.Header, st.drawer, recipient.Base); err != nil {
			return err
		}
	}
	return nil
}

// resumable finds a run by name among those that can be resumed, and returns them too.
func (x *session) resumable(name string) (named *result.Run, all []*result.Run, err error) {
	if all, err = x.Store.Resumable(); err != nil {
		return nil, nil, err
	}
	named, err = result.Choose(all, name)
	return named, all, err
}
