package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// MaxRepeats bounds the trials of one case in one run.
const MaxRepeats = 1000

// RunOptions say what to run.
type RunOptions struct {
	System  string
	Drawer  set.Drawer // dev if empty
	Repeats int        // 1 if 0
	Name    string
	Filter  result.Filter
	Failed  string // a run whose failed cases are the ones to run
	Shard   result.Shard
	LookOptions
	Controls
}

// Run runs a system on a drawer and stores the result.
func Run(ctx context.Context, s *set.Set, o RunOptions) (*result.Run, error) {
	x, err := newSession(s, o.Controls)
	if err != nil {
		return nil, err
	}
	defer x.close()
	repeats, err := checkRepeats(o.Repeats)
	if err != nil {
		return nil, err
	}
	st, err := x.stageFor(ctx, o)
	if err != nil {
		return nil, err
	}
	defer x.closeStage(st)
	sys, err := x.open(ctx, o.System)
	if err != nil {
		return nil, err
	}
	systems := []*system.Instance{sys}
	l, err := x.clear(ctx, "run", st, systems, repeats, o.LookOptions)
	if err != nil {
		return nil, err
	}
	if x.DryRun {
		d, err := x.dryRun(st, systems, repeats, l)
		return nil, cmp.Or(err, error(d))
	}
	if err := x.prepare(ctx, st, systems, repeats, l); err != nil {
		return nil, err
	}
	r := x.newRun(st, describe(sys), repeats)
	r.Name = cmp.Or(o.Name, r.Name)
	return r, x.execute(ctx, st, []*result.Run{r}, systems, l, nil)
}

func checkRepeats(repeats int) (int, error) {
	if repeats < 0 || repeats > MaxRepeats {
		return 0, fault.Bad("repeats must be from 1 to %d", MaxRepeats)
	}
	return max(repeats, 1), nil
}

func (x *session) stageFor(ctx context.Context, o RunOptions) (*stage, error) {
	drawer, filter := cmp.Or(o.Drawer, set.Dev), o.Filter
	failedIn := ""
	if o.Failed != "" {
		r, failed, err := x.failedIn(o.Failed)
		if err != nil {
			return nil, err
		}
		failedIn, filter.Cases = r.Name, slices.Concat(filter.Cases, failed)
	}
	cases, err := x.selectCases(drawer, filter)
	if err != nil {
		return nil, err
	}
	st, err := x.newStage(ctx, drawer, cases, filter, o.Shard)
	if err == nil {
		st.failedIn = failedIn
	}
	return st, err
}

// clear does every check that must come before a new look, or a run on dev.
func (x *session) clear(ctx context.Context, command string, st *stage, systems []*system.Instance, repeats int, o LookOptions) (*look, error) {
	l, err := x.allow(ctx, command, st, subjectsOf(systems), o)
	if err != nil {
		return nil, err
	}
	if l != nil {
		if err := refuseLeaks(x.Set, st.drawer, systems); err != nil {
			return nil, err
		}
	}
	return l, x.preflight(ctx, st, systems, repeats)
}
