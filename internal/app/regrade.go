package app

import (
	"cmp"
	"context"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/ledger"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// RegradeOptions say what to grade again.
type RegradeOptions struct {
	Run    string
	Drawer set.Drawer // narrows the choice of run
	Name   string
	Common bool // leave out the cases whose input has changed
	LookOptions
	Controls
}

// Regrade applies today's conditions to a run's stored outputs, as a new run. It
// calls no system but the judge.
func Regrade(ctx context.Context, s *set.Set, o RegradeOptions) (*result.Run, error) {
	x, err := newSession(s, o.Controls)
	if err != nil {
		return nil, err
	}
	defer x.close()
	old, err := x.Find(o.Run, o.Drawer)
	if err != nil {
		return nil, err
	}
	st, err := x.regradeStage(ctx, old, o.Common)
	if err != nil {
		return nil, err
	}
	defer x.closeStage(st)
	st.failedIn = old.FailedIn
	o.VerdictOnly = o.VerdictOnly || old.VerdictOnly()
	subject := ledger.Subject{Name: old.System.Name, Fingerprint: old.System.Fingerprint, Commit: old.System.Commit}
	l, err := x.allow(ctx, ledger.CommandRegrade, st, []ledger.Subject{subject}, o.LookOptions)
	if err != nil {
		return nil, err
	}
	if err := x.preflight(ctx, st, nil, old.Repeats); err != nil {
		return nil, err
	}
	r := x.newRun(st, old.System, old.Repeats)
	r.Name, r.Regrades = cmp.Or(o.Name, r.Name), old.ID
	return r, x.execute(ctx, st, []*result.Run{r}, []*system.Instance{nil}, l, func(log *result.Log) error { return x.copyReplies(old, st, log) })
}

// regradeStage takes today's cases that the run has an answer to.
func (x *session) regradeStage(ctx context.Context, old *result.Run, common bool) (*stage, error) {
	if _, err := x.Store.LogPath(old); err != nil {
		return nil, err
	}
	if err := old.Detailed(); err != nil {
		return nil, err
	}
	if old.Shard != (result.Shard{}) {
		return nil, fault.Refused("%s is one shard of a run", old.Name).WithHint("join the shards with `goldset merge` first")
	}
	today, err := x.selectCases(old.Drawer, result.Filter{})
	if err != nil {
		return nil, err
	}
	asked := make(map[string]set.Digest, len(old.Rows))
	for _, row := range old.Rows {
		asked[row.ID] = row.InputDigest
	}
	var cases []*set.Case
	var filter result.Filter
	changed := 0
	for _, c := range today {
		if input, ok := asked[c.ID]; ok && input == c.InputDigest {
			cases, filter.Cases = append(cases, c), append(filter.Cases, c.ID)
		} else if ok {
			changed++
		}
	}
	switch lacking := phrase.Count(len(today)-len(cases), "case"); {
	case len(cases) == len(today):
		filter = result.Filter{}
	case old.Drawer.Protected() || len(cases) == 0:
		return nil, fault.Refused("%s has no answer to %s of today's %s", old.Name, lacking, old.Drawer).WithHint("run the system again")
	case changed > 0 && !common:
		return nil, fault.Refused("what the system is given has changed in %s since %s, so its outputs answer other questions", phrase.Count(changed, "case"), old.Name).
			WithHint("run the system again, or leave those cases out with --common")
	case old.Whole():
		x.warn("%s has no answer to %s of today's dev, which are left out", old.Name, lacking)
	}
	return x.newStage(ctx, old.Drawer, cases, filter, result.Shard{})
}

func (x *session) copyReplies(old *result.Run, st *stage, log *result.Log) error {
	wanted := map[string]bool{}
	for _, c := range st.cases {
		wanted[c.ID] = true
	}
	for t, err := range x.Store.Transcripts(old) {
		if err != nil {
			return err
		}
		if !wanted[t.Case] {
			continue
		}
		if t.Reply != nil {
			t.Grade = check.Grade{}
		}
		t.Wasted = result.Spend{Cost: t.Wasted.Cost, Tokens: t.Wasted.Tokens}
		if err := log.Append(t); err != nil {
			return err
		}
	}
	return nil
}
