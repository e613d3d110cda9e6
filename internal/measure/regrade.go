package measure

import (
	"cmp"
	"context"
	"fmt"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// RegradeOptions say what to grade again.
type RegradeOptions struct {
	Run    string
	Drawer set.Drawer // narrows the choice of run
	Name   string
	Common bool // leave out the cases whose input has changed
	access.LookOptions
}

// PlanRegrade plans a new run that applies today's conditions to another's stored
// outputs. It calls no system but the judge.
func (s *Session) PlanRegrade(ctx context.Context, o RegradeOptions) (*RunPlan, error) {
	old, err := s.records.Find(o.Run, o.Drawer)
	if err != nil {
		return nil, err
	}
	filter, err := s.answeredIn(old, o.Common)
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(ctx, old.Drawer, filter, result.Shard{})
	if err != nil {
		return nil, err
	}
	r := p.newRun(old.System, old.Repeats)
	r.Name = cmp.Or(o.Name, r.Name)
	r.Regrades, r.Rounds = old.ID, old.Rounds
	r.SetUser(old.User) // the conversations stay those that it led
	r.FailedIn = old.FailedIn
	p.add(r, nil)
	p.copied = ungraded(s.records.Store.Transcripts(old), p.cases)
	o.VerdictOnly = o.VerdictOnly || old.VerdictOnly()
	o.Pin = old.Pinned && !o.VerdictOnly
	return &RunPlan{Plan: p, run: r}, p.authorize(ctx, ledger.CommandRegrade, o.LookOptions)
}

// answeredIn returns the filter for today's cases that a run has an answer to.
func (s *Session) answeredIn(old *result.Run, common bool) (filter result.Filter, err error) {
	_, noLog := s.records.Store.LogPath(old)
	if err := cmp.Or(noLog, old.RequireRows()); err != nil {
		return filter, err
	}
	if old.Shard != (result.Shard{}) {
		return filter, fault.Refused("%s is one shard of a run", old.Name).
			WithHint("join the shards with `goldset merge` first")
	}
	today := s.set.Runnable(old.Drawer)
	asked := result.ByID(old.Rows)
	changed := 0
	for _, c := range today {
		if row, ran := asked[c.ID]; ran && row.InputDigest == c.InputDigest {
			filter.Cases = append(filter.Cases, c.ID)
		} else if ran {
			changed++
		}
	}
	switch lacking := phrase.Count(len(today)-len(filter.Cases), "case"); {
	case len(filter.Cases) == len(today):
		return result.Filter{}, nil
	case len(filter.Cases) == 0 || access.MayRun(old.Drawer, filter) != nil:
		return filter, fault.Refused("%s has no answer to %s of today's %s", old.Name, lacking, old.Drawer).
			WithHint("run the system again")
	case changed > 0 && !common:
		return filter, fault.Refused("what the system is given has changed in %s since %s, "+
			"so its outputs answer other questions", phrase.Count(changed, "case"), old.Name).
			WithHint("run the system again, or leave those cases out with --common")
	case old.Whole():
		s.warn(fmt.Sprintf("%s has no answer to %s of today's dev, which are left out", old.Name, lacking))
	}
	return filter, nil
}
