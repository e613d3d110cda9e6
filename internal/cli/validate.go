package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

type validateFlags struct {
	drawers      []string
	sample       int
	seed         int64
	noJudge, all bool
}

func newValidate(sh *shell) *cobra.Command {
	var f validateFlags
	command := &cobra.Command{
		Use:     "validate [ID...]",
		GroupID: groupTrust,
		Short:   "Find cases that fail a right answer or pass a wrong one",
		Long: `Tries answers whose verdict is known against each case's conditions. A case is too
strict if its solution fails. It is too lax if an empty answer, the input echoed, a
stock refusal where none is wanted, or one of its wrong answers passes. No system
runs; the header's judge is asked where the other conditions leave the verdict open.

--sample draws cases for a person to solve, here or in goldset serve, and estimates
the share of invalid cases. Opening heldout or sealed is recorded in the ledger, and
costs no look. It exits with 1 if a case is invalid, and 3 if the judge or a checker failed.`,
		Example: "  goldset validate\n  goldset validate refund-late --no-judge\n  goldset validate --sample 10",
		RunE: func(command *cobra.Command, ids []string) error {
			switch flags := command.Flags(); {
			case flags.Changed("sample") && f.sample < 1:
				return fault.Bad("--sample is a number of cases, 1 or more")
			case flags.Changed("seed") && f.sample == 0:
				return fault.Bad("--seed needs --sample")
			case f.sample > 0 && len(ids) > 0:
				return fault.Bad("--sample draws from whole drawers, so it takes no ids")
			}
			return runValidate(command.Context(), sh, f, ids)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.drawers, "drawer", nil, "validate the `DRAWER`: inbox, dev, heldout or sealed (default dev,inbox)")
	flags.IntVar(&f.sample, "sample", 0, "draw `N` cases for a person to solve")
	flags.Int64Var(&f.seed, "seed", 0, "draw with the seed `N` (default: go on with an unfinished draw, else the next one)")
	flags.BoolVar(&f.noJudge, "no-judge", false, "ask no judge, and leave judged conditions undecided")
	flags.BoolVar(&f.all, "all", false, "print every finding, however many there are")
	return command
}

func runValidate(ctx context.Context, sh *shell, f validateFlags, ids []string) error {
	drawers, err := parseNames[set.Drawer]("drawer", f.drawers)
	if err != nil {
		return err
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	scope, err := health.ScopeOfValidity(s, drawers, ids)
	if err != nil {
		return err
	}
	attempts, err := label.ReadAttempts(s)
	if err != nil {
		return err
	}
	validator, err := health.NewValidator(ctx, s, scope.Cases, health.ValidatorOptions{NoJudge: f.noJudge, Warn: func(m string) { sh.warn(m) }})
	if err != nil {
		return err
	}
	defer validator.Close()
	if err := logValidation(ctx, sh, s, scope.Drawers); err != nil {
		return err
	}
	if f.sample > 0 {
		if err := solveSample(ctx, sh, f, solver{sh: sh, set: s, validator: validator, attempts: attempts}, scope); err != nil {
			return err
		}
	}
	report, err := validator.Validate(ctx, scope, attempts)
	if err != nil {
		return err
	}
	err = sh.print(report, func(p *screen.Printer) { viewValidity(p, report, f.all) })
	switch {
	case err == nil && report.Invalid > 0:
		return exit(fault.Finding)
	case err == nil && len(report.Errors) > 0:
		return exit(fault.NoAnswer)
	}
	return err
}

func logValidation(ctx context.Context, sh *shell, s *set.Set, drawers []set.Drawer) error {
	warnings, err := access.PublicAnd(drawers...).Record(ctx, s, "validate")
	sh.warn(warnings...)
	return err
}
