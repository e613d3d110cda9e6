package goldset

import (
	"context"
	"slices"

	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/set"
)

// Case is a dev case, less its text.
type Case struct {
	ID, Capability      string
	Critical, Ambiguous bool
	Tags                []string
}

// Cases returns the dev cases that a run would include.
func (s *Set) Cases() []Case {
	var cases []Case
	for _, c := range s.set.Runnable(set.Dev) {
		cases = append(cases, Case{c.ID, c.Capability, c.Critical, c.Status == set.Ambiguous, slices.Clone(c.Tags)})
	}
	return cases
}

// Trial is how one attempt at a case ended.
type Trial struct {
	Verdict string   // "pass", "fail", "error", or "pending" if a condition needs a judge and there is none
	Output  string   // the system's
	Reasons []string // the conditions that failed with what was found instead, or the error
}

// Tester tries dev cases one at a time, and stores nothing. It is safe for concurrent use.
type Tester struct {
	session *measure.Session
	tester  *measure.Tester
}

// Tester starts a system for trying single cases. The caller closes it.
func (s *Set) Tester(ctx context.Context, sys System, o Options) (*Tester, error) {
	session, err := s.open(o, sys)
	if err != nil {
		return nil, err
	}
	tester, err := session.Tester(ctx, sys.label())
	if err != nil {
		session.Close()
		return nil, withHint(err)
	}
	return &Tester{session, tester}, nil
}

// Try makes one trial of a dev case.
func (t *Tester) Try(ctx context.Context, id string) (Trial, error) {
	tried, err := t.tester.Try(ctx, id)
	if err != nil {
		return Trial{}, withHint(err)
	}
	return Trial{string(tried.Outputs[0].Verdict), tried.Outputs[0].Output, tried.Why()}, nil
}

// Close stops the system and the judge.
func (t *Tester) Close() { t.session.Close() }
