package measure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// RunOptions say what to run.
type RunOptions struct {
	System  string
	Drawer  set.Drawer // dev if empty
	Repeats int        // 1 if 0
	Name    string
	Filter  result.Filter
	Failed  string // a run whose failed cases are the ones to run
	Reuse   string // a dev run whose answers stand for those of the same version to the same inputs
	Shard   result.Shard
	// Resume names a run to finish, or with "" the latest. That costs no look. The other
	// options may repeat those that it began with, but not differ from them.
	Resume *string
	access.LookOptions
}

// RunPlan is the plan of a single run.
type RunPlan struct {
	*Plan
	run     *result.Run // not among the Plan's runs if there is nothing left to do
	reusing bool        // that was asked for, whether or not there is anything to reuse
}

// PlanRun plans a run of a system on a drawer.
func (s *Session) PlanRun(ctx context.Context, o RunOptions) (*RunPlan, error) {
	if o.Resume != nil {
		return s.planResume(ctx, o)
	}
	if o.System == "" {
		hint := "add one under systems in " + set.HeaderFile + ", or give it inline, as in 'cmd:python3 bot.py'"
		if names := s.set.Header.Systems.Names(); len(names) > 0 {
			hint = "the header has " + phrase.List(names, 10)
		}
		return nil, fault.Bad("name the system to run").WithHint("%s", hint)
	}
	repeats, err := checkRepeats(o.Repeats)
	if err != nil {
		return nil, err
	}
	failedIn, failed, err := s.failedIn(o.Failed)
	if err != nil {
		return nil, err
	}
	o.Filter.Cases = slices.Concat(o.Filter.Cases, failed)
	p, err := s.newPlan(ctx, cmp.Or(o.Drawer, set.Dev), o.Filter, o.Shard)
	if err != nil {
		return nil, err
	}
	sys, err := s.openSystem(ctx, o.System)
	if err != nil {
		return nil, err
	}
	r := p.newRun(describe(sys), repeats)
	r.Name = cmp.Or(o.Name, r.Name)
	r.FailedIn = failedIn
	p.add(r, sys)
	p.minRate = o.Min
	if o.Reuse != "" {
		if err := p.reuse(o.Reuse); err != nil {
			return nil, err
		}
	}
	return &RunPlan{p, r, o.Reuse != ""}, p.authorize(ctx, "run", o.LookOptions)
}

// Run plans a run and makes it.
func (s *Session) Run(ctx context.Context, o RunOptions) (*Outcome, error) {
	plan, err := s.PlanRun(ctx, o)
	if err != nil {
		return nil, err
	}
	return plan.Execute(ctx)
}

// Outcome is what a run that was just made found.
type Outcome struct {
	decide.Summary
	Stored *result.Run          `json:"-"`
	Errors []decide.CaseOutputs `json:"-"` // the first few cases with one, as far as they may be shown
	Next   string               `json:"-"` // what to do with it; "" if it stopped
	Unmet  error                `json:"-"` // why a complete run does not reach LookOptions.Min
}

// Execute makes the run. Beside the error of one that stopped, it returns what may be shown of it, or nil.
func (p *RunPlan) Execute(ctx context.Context) (*Outcome, error) {
	const errorsShown = 3
	r, s := p.run, p.session
	stop := p.execute(ctx)
	if stop != nil && (r.Rows == nil || !r.Unfinished || !access.MayShow(r)) {
		return nil, stop
	}
	summary, err := s.records.Summary(r, "")
	if err != nil {
		return nil, err
	}
	o := &Outcome{Summary: summary, Stored: r}
	if p.reusing {
		o.Reused = cmp.Or(o.Reused, new(0))
	}
	if summary.Cases != nil {
		ids := o.WithErrors()
		if o.Errors, err = access.Explain(s.set, r, ids[:min(len(ids), errorsShown)]...); err != nil {
			return nil, err
		}
	}
	if stop == nil {
		o.Next = o.next()
	}
	if o.Complete && p.minRate != nil {
		o.Unmet = checkMinRate(r, *p.minRate)
	}
	return o, stop
}

func (o *Outcome) next() string {
	r := o.Stored
	stored := "Stored as " + r.Name + "."
	switch counts := r.Counts(); {
	case counts.Retriable() > 0 && r.Look != nil:
		return fmt.Sprintf("%s `%s` tries the errors again and costs no look; a dev run shows their cause.",
			stored, r.ResumeCommand())
	case counts.Retriable() > 0:
		return fmt.Sprintf("%s `%s` tries the errors again.", stored, r.ResumeCommand())
	case counts.Awaited() > 0:
		return fmt.Sprintf("%s Label the pending trials with `%s`, or name a judge in %s.",
			stored, r.LabelCommand(), set.HeaderFile)
	case o.Cases != nil && len(o.Failed) > 0:
		return fmt.Sprintf("%s `goldset show %s` says why cases failed.", stored, r.Name)
	}
	return stored
}

func checkMinRate(r *result.Run, least float64) error {
	switch rate := result.Rate(result.Headline(r.Rows)); {
	case rate.N == 0:
		return fault.New(fault.NoAnswer, "no case counts in the headline, so --min has nothing to check")
	case float64(rate.Rate) < least-1e-12:
		return fault.New(fault.Finding, "the headline rate is under the --min of %s", phrase.Percent(least))
	}
	return nil
}
