package measure

import (
	"context"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
)

// Tester tries dev cases one at a time, and stores nothing. It is safe for concurrent use.
type Tester struct{ plan *Plan }

// Tester opens a system for single trials.
func (s *Session) Tester(ctx context.Context, name string) (*Tester, error) {
	sys, err := s.openSystem(ctx, name)
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(ctx, set.Dev, result.Filter{}, result.Shard{})
	if err != nil {
		return nil, err
	}
	p.systems = append(p.systems, sys)
	return &Tester{p}, p.checkUser()
}

// Try makes one trial.
func (t *Tester) Try(ctx context.Context, id string) (decide.CaseOutputs, error) {
	c, err := t.plan.session.set.Lookup(id)
	if err != nil {
		return decide.CaseOutputs{}, err
	}
	if access.MayRunAlone(c) != nil || !c.Runnable() {
		return decide.CaseOutputs{}, fault.Refused("%s is not a dev case that runs, and no others run on their own", id)
	}
	tried := decide.CaseOutputs{Case: id, Source: c}
	job := runner.Job{Case: c, Trial: result.Transcript{Case: id}}
	err = t.plan.evaluator().RunTrial(ctx, job, func(job runner.Job) error {
		tried.Outputs = []decide.Output{decide.OutputOf(&job.Trial, nil)}
		return nil
	})
	return tried, err
}
