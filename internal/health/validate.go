package health

import (
	"context"
	"errors"
	"io"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// ValidateOptions say which cases to validate, and how.
type ValidateOptions struct {
	ValidatorOptions
	Drawers []set.Drawer // dev and the inbox if empty
	Sample  int          // how many cases to draw for a person to solve
	Seed    int64        // of that draw; 0 goes on with an unfinished draw, or else takes the next seed
	Solver  Solver       // nil leaves the drawn cases for later
}

// Solver is a person who tries drawn cases. Its methods return io.EOF when they have had enough.
type Solver interface {
	// Solve returns an attempt with an answer, or one that finds the case unsolvable, or an empty one to skip it.
	Solve(c *set.Case, number, of int) (label.Attempt, error)
	// Review shows how an answer fared, and asks whether the conditions turned down a right one.
	Review(grade check.Grade) (turnedDown bool, err error)
}

// Validate finds the invalid cases of some drawers, or among those with the given ids.
// The ledger records each protected drawer that it opens.
func Validate(ctx context.Context, s *set.Set, ids []string, o ValidateOptions) (Validity, error) {
	if o.Sample > 0 && len(ids) > 0 {
		return Validity{}, fault.Bad("--sample draws from whole drawers, so it takes no ids")
	}
	scope, err := ScopeOfValidity(s, o.Drawers, ids)
	if err != nil {
		return Validity{}, err
	}
	attempts, err := label.ReadAttempts(s)
	if err != nil {
		return Validity{}, err
	}
	v, err := NewValidator(ctx, s, scope.Cases, o.ValidatorOptions)
	if err != nil {
		return Validity{}, err
	}
	defer v.Close()
	warnings, err := access.PublicAnd(scope.Drawers...).Record(ctx, s, "validate")
	for _, warning := range warnings {
		v.warn(warning)
	}
	if err == nil && o.Sample > 0 {
		err = v.solveSample(ctx, scope, attempts, o)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Validity{}, err
	}
	return v.Validate(ctx, scope, attempts)
}

// solveSample stores each attempt as it is made, so that stopping loses nothing.
func (v *Validator) solveSample(ctx context.Context, in ValidityScope, all *label.Attempts, o ValidateOptions) error {
	draw, err := all.DrawCases(v.set.User(), in.Drawers, in.Cases, o.Sample, o.Seed)
	if err != nil || o.Solver == nil {
		return err
	}
	cases := all.Remaining(draw)
	for i, c := range cases {
		attempt, err := o.Solver.Solve(c, i+1, len(cases))
		if err == nil && attempt.Answer != "" {
			attempt.Outcome, err = v.review(ctx, c, attempt.Answer, o.Solver)
		}
		if err == nil && attempt.Outcome != "" {
			attempt.Draw = draw.ID
			attempt.Who = v.set.User()
			err = all.Record(c, attempt)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *Validator) review(ctx context.Context, c *set.Case, answer string, by Solver) (label.AttemptOutcome, error) {
	grade, err := v.TryWords(ctx, c, answer)
	if err != nil {
		return "", err
	}
	turnedDown, err := by.Review(grade)
	return AttemptOutcome(grade, turnedDown), err
}
