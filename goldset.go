// Package goldset runs a Go function against a golden set, compares two runs and
// gates a release, under the same rules as the goldset command: a run on a
// protected drawer spends a look, and shows totals only.
//
// Package goldsettest runs the dev cases as subtests of go test.
package goldset

import (
	"context"
	"errors"
	"fmt"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/set"
)

// Drawer names a group of cases.
type Drawer string

// The drawers. Heldout and Sealed are protected.
const (
	Dev     Drawer = "dev"
	Heldout Drawer = "heldout"
	Sealed  Drawer = "sealed"
)

// Set is a golden set as it was on disk when it was opened.
type Set struct{ set *set.Set }

// Open opens the set in dir or a folder above it, or else in a goldset folder there.
func Open(dir string) (*Set, error) {
	s, err := set.Open(dir)
	if err != nil {
		return nil, withHint(err)
	}
	return &Set{s}, nil
}

// Close removes any decrypted copies of attached files.
func (s *Set) Close() { s.set.Close() }

// Options adjust a run or a gate. The zero value is one trial of each case, on dev
// for a run and on heldout for a gate, which also follows the header's gate.repeats.
type Options struct {
	Drawer      Drawer
	Repeats     int
	Concurrency int     // trials at once; for a function 1 unless set
	Name        string  // of the run; for a gate, of the candidate's
	Reason      string  // for the ledger; Sealed needs "release" or "model-change"
	MaxCost     float64 // start no trial once this is spent
	Warn        func(message string)

	Pin bool // keep a protected run's per-case results with it, for GateAgainst in any clone

	// For a gate, in place of the header's.
	Margin    *float64
	StopEarly *bool
}

// open starts a session with the systems that are Go functions. The caller closes it.
func (s *Set) open(o Options, systems ...System) (*measure.Session, error) {
	controls := measure.Controls{Concurrency: o.Concurrency, MaxCost: o.MaxCost, Warn: o.Warn}
	for _, sys := range systems {
		if sys.answer != nil {
			controls.Provided = append(controls.Provided, sys.instance(max(o.Concurrency, 1)))
		}
	}
	rs, err := records.Open(s.set)
	if err != nil {
		return nil, withHint(err)
	}
	return measure.Open(rs, controls), nil
}

// Run runs a system on a drawer and stores the result in the set. Trials that end
// in an error are no error here: they leave the run incomplete.
func (s *Set) Run(ctx context.Context, sys System, o Options) (*Run, error) {
	return s.run(ctx, sys, o, measure.RunOptions{
		System: sys.label(), Drawer: set.Drawer(o.Drawer), Repeats: o.Repeats, Name: o.Name,
		LookOptions: access.LookOptions{Reason: o.Reason, Pin: o.Pin},
	})
}

// Resume finishes a run of sys that was stopped or had errors, and costs no look.
func (s *Set) Resume(ctx context.Context, run string, sys System, o Options) (*Run, error) {
	return s.run(ctx, sys, o, measure.RunOptions{System: sys.label(), Resume: &run})
}

func (s *Set) run(ctx context.Context, sys System, o Options, what measure.RunOptions) (*Run, error) {
	session, err := s.open(o, sys)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	outcome, err := session.Run(ctx, what)
	if err != nil {
		return nil, withHint(err)
	}
	return newRun(outcome.Stored, outcome.Summary), nil
}

// Stored returns a stored run by its name, or the latest run of a system by its name.
func (s *Set) Stored(name string) (*Run, error) {
	rs, err := records.Open(s.set)
	if err != nil {
		return nil, withHint(err)
	}
	rs.Foreign = importer.Unstored(s.set, "", func(...string) {})
	r, err := rs.Find(name, "")
	if err != nil {
		return nil, withHint(err)
	}
	summary, err := rs.Summary(r, "")
	return newRun(r, summary), err
}

// Compare compares two runs of the same cases.
func (s *Set) Compare(baseline, candidate *Run) (*Comparison, error) {
	rs, err := records.Open(s.set)
	if err != nil {
		return nil, withHint(err)
	}
	c, err := rs.Compare(baseline.stored, candidate.stored, decide.CompareOptions{})
	if err != nil {
		return nil, withHint(err)
	}
	return new(newComparison(c)), nil
}

// Gate decides whether the candidate may be released. Dev's critical and smoke
// cases run first; if they hold, both systems run on a protected drawer, which
// spends a look.
func (s *Set) Gate(ctx context.Context, baseline, candidate System, o Options) (*Decision, error) {
	if baseline.label() == candidate.label() && (baseline.answer != nil || candidate.answer != nil) {
		return nil, errors.New("goldset: the baseline and the candidate need different names or versions")
	}
	return s.gate(ctx, o, measure.GateOptions{Baseline: baseline.label()}, candidate, baseline)
}

// GateAgainst is Gate with a stored run of the same cases as the baseline, which is not called.
func (s *Set) GateAgainst(ctx context.Context, baselineRun string, candidate System, o Options) (*Decision, error) {
	return s.gate(ctx, o, measure.GateOptions{Against: baselineRun}, candidate)
}

// gate takes the candidate as the first of the systems.
func (s *Set) gate(ctx context.Context, o Options, what measure.GateOptions, systems ...System) (*Decision, error) {
	session, err := s.open(o, systems...)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	what.Candidate, what.Drawer, what.Name = systems[0].label(), set.Drawer(o.Drawer), o.Name
	what.Repeats, what.Margin, what.StopEarly = o.Repeats, o.Margin, o.StopEarly
	what.LookOptions = access.LookOptions{Reason: o.Reason, Pin: o.Pin}
	gated, err := session.Gate(ctx, what)
	if err != nil {
		return nil, withHint(err)
	}
	return newDecision(gated.Decision), nil
}

// Refused reports whether err says that a rule forbids what was asked, such as a
// look beyond the budget or a comparison of different cases.
func Refused(err error) bool { return err != nil && fault.KindOf(err) == fault.Refusal }

// withHint adds to an error's text the next step that the command line would print.
func withHint(err error) error {
	if hint := fault.HintOf(err); hint != "" {
		return fmt.Errorf("%w; %s", err, hint)
	}
	return err
}
