package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

func newValidate(sh *shell) *cobra.Command {
	var o health.ValidateOptions
	o.Warn = sh.warn
	cmd := &cobra.Command{
		Use:   "validate [ID...]",
		Short: "Find cases that fail a right answer or pass a wrong one",
		Long: `Tries answers whose verdict is known against each case's conditions. A case is too
strict if its solution fails. It is too lax if an empty answer, the input echoed, a
stock refusal where none is wanted, or one of its wrong answers passes. No system
runs; the header's judge is asked where the other conditions leave the verdict open.
Where a case has a user, its latest stored conversations on dev are read for faults
of the simulator.

--sample draws cases for a person to solve, here or in goldset serve, and estimates
the share of invalid cases. Opening heldout or sealed is recorded in the ledger, and
costs no look. It exits with 1 if a case is invalid, and 3 if the judge or a checker failed.`,
		Example: "  goldset validate\n  goldset validate refund-late --no-judge\n  goldset validate --sample 10",
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if sh.given("seed") && !sh.given("sample") {
				return fault.Bad("--seed needs --sample")
			}
			return checkPositive(cmd, "sample")
		},
		RunE: with(sh.openSet, func(s *set.Set, ids []string) error {
			if person := sh.prompt(); person != nil && !sh.json {
				o.Solver = solver{person, s}
			}
			found, err := health.Validate(sh.ctx, s, ids, o)
			sh.exitIf(found.Invalid > 0, fault.Finding)
			sh.exitIf(len(found.Errors) > 0, fault.NoAnswer)
			return show(sh, view.Validity, found, err)
		}),
	}
	flags := cmd.Flags()
	textsFlag(cmd, &o.Drawers, "drawer", "validate the `DRAWER`: inbox, dev, heldout or sealed (default dev,inbox)")
	flags.IntVar(&o.Sample, "sample", 0, "draw `N` cases for a person to solve")
	flags.Int64Var(&o.Seed, "seed", 0,
		"draw with the seed `N` (default: go on with an unfinished draw, else the next one)")
	flags.BoolVar(&o.NoJudge, "no-judge", false, "ask no judge, and leave judged conditions undecided")
	sh.allFlag(cmd, "print every finding, however many there are")
	return cmd
}

// solver is a health.Solver at a terminal.
type solver struct {
	*prompt
	set *set.Set
}

func (s solver) Solve(c *set.Case, number, of int) (label.Attempt, error) {
	var p page.Page
	p.Say(page.Strong, "Case %d of %d. This is all that the case gives the system.", number, of)
	view.CaseToSolve(&p, s.set, c)
	p.Line("Type the right answer and then an empty line, or /unsolvable, /skip or /quit.")
	s.out.Blank()
	p.Print(s.out)
	var lines []string
	for s.err == nil {
		line := s.line()
		switch word := strings.ToLower(strings.TrimSpace(line)); {
		case word == "/quit":
			return label.Attempt{}, io.EOF
		case word == "/skip":
			return label.Attempt{}, nil
		case word == "/unsolvable":
			s.ask("What is missing or unclear?")
			note := s.line()
			return label.Attempt{Outcome: label.AttemptUnsolvable, Note: note}, s.stopped()
		case word != "":
			lines = append(lines, line)
		case len(lines) > 0 && s.ctx.Err() == nil:
			return label.Attempt{Answer: strings.Join(lines, "\n")}, nil
		}
	}
	return label.Attempt{}, s.stopped()
}

func (s solver) Review(grade check.Grade) (turnedDown bool, err error) {
	if grade.Verdict == check.Pass {
		s.out.Styled(screen.Good, "Your answer passes.")
		return false, nil
	}
	var p page.Page
	view.Conditions(&p, grade.Conditions)
	p.Print(s.out)
	if grade.Verdict == check.Fail {
		turnedDown = s.confirm("Your answer fails. Now that you see why, is it still a right answer?")
	} else {
		turnedDown = !s.confirm("These could not all be checked. Would every right answer meet them?")
	}
	return turnedDown, s.stopped()
}

func (s solver) stopped() error {
	if s.ctx.Err() != nil {
		return errors.New("stopped; the answers so far are kept, and the same command goes on from here")
	}
	return s.err
}
