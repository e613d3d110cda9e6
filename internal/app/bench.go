package app

import (
	"context"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/runner"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/system"
)

// Bench tries dev cases one at a time, and stores nothing.
type Bench struct {
	session *session
	stage   *stage
	trier   runner.Trier
}

// OpenBench opens a system for single trials. The caller closes it.
func OpenBench(ctx context.Context, s *set.Set, name string, controls Controls) (*Bench, error) {
	x, err := newSession(s, controls)
	if err != nil {
		return nil, err
	}
	sys, err := x.open(ctx, name)
	if err != nil {
		return nil, err
	}
	st, err := x.stageFor(ctx, RunOptions{})
	if err != nil {
		x.close()
		return nil, err
	}
	return &Bench{x, st, runner.Trier{Set: s, Systems: []*system.Instance{sys}, Judge: st.judge, Grader: st.grader}}, nil
}

// Try makes one trial. It is safe for concurrent use.
func (b *Bench) Try(ctx context.Context, id string) (decide.CaseOutputs, error) {
	c, err := b.trier.Set.Lookup(id)
	if err != nil {
		return decide.CaseOutputs{}, err
	}
	if c.Drawer != set.Dev || !c.Runnable() {
		return decide.CaseOutputs{}, fault.Refused("%s is not a dev case that runs, and no others run on their own", id)
	}
	tried := decide.CaseOutputs{Case: id, Source: c}
	err = b.trier.Try(ctx, runner.Job{Case: c, Trial: result.Transcript{Case: id}}, func(job runner.Job) error {
		tried.Outputs = []decide.Output{decide.OutputOf(&job.Trial, nil)}
		return nil
	})
	return tried, err
}

// Close stops the system and the judge.
func (b *Bench) Close() {
	b.session.closeStage(b.stage)
	b.session.close()
}
