package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/terminal"
)

type powerFlags struct {
	question   decide.PowerQuestion
	difference *float64
	from       bool
}

func newPower(sh *shell) *cobra.Command {
	var f powerFlags
	cmd := &cobra.Command{
		Use:     "power [--from RUN RUN]",
		GroupID: groupMeasure,
		Short:   "Say how large a difference some number of cases can show",
		Long: `Say how large a difference some number of cases can show, and how many cases a
given difference takes. It needs no set.`,
		Example: `  goldset power --cases 40 --rate 0.8
  goldset power --difference 0.05 --from bot@v1.4 bot`,
		ValidArgsFunction: sh.completeRuns,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.from {
				return cobra.ExactArgs(2)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runPower(sh, cmd, f, args) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.question.Cases, "cases", 0, "`N` cases (default: the pilot's, else those of heldout or dev, else 100)")
	flags.Var(fractionFlag{&f.question.Rate}, "rate", "the pass `RATE` to expect (default 0.8)")
	flags.Var(fractionFlag{&f.difference}, "difference", "the `DIFFERENCE` to show (default 0.1, which is 10 points)")
	flags.IntVar(&f.question.Repeats, "repeats", 0, "`K` trials of each case (default: the pilot's, else 1)")
	flags.BoolVar(&f.from, "from", false, "measure the noise from two stored runs")
	return cmd
}

func runPower(sh *shell, cmd *cobra.Command, f powerFlags, args []string) error {
	q := f.question
	if q.Difference = *cmp.Or(f.difference, new(0.1)); q.Difference < 1e-4 {
		return fault.Bad("--difference must be at least 0.0001")
	}
	if err := checkPositive(cmd, "cases", "repeats"); err != nil {
		return err
	}
	var err error
	switch {
	case f.from:
		err = findPilot(sh, &q, args)
	case q.Cases == 0:
		q.Cases, err = familiesAtHand(sh)
	}
	if err != nil {
		return err
	}
	power, err := decide.PlanPower(q)
	if err != nil {
		return err
	}
	return sh.print(power, func(p *screen.Printer) { terminal.Power(p, power) })
}

func findPilot(sh *shell, q *decide.PowerQuestion, names []string) error {
	rs, err := sh.openRecordsOrFiles("")
	if err == nil {
		q.Base, q.Cand, err = rs.FindPair(names[0], names[1], "")
		q.Detail = access.Detail(q.Base, q.Cand)
	}
	return err
}

// familiesAtHand counts the families that a gate would use, else those of dev.
func familiesAtHand(sh *shell) (int, error) {
	const withoutCases = 100
	s, err := sh.openSet()
	if errors.Is(err, set.ErrNoSet) {
		return withoutCases, nil
	} else if err != nil {
		return 0, err
	}
	families := map[set.Drawer]map[string]bool{set.Heldout: {}, set.Dev: {}}
	for _, c := range s.Cases {
		if families[c.Drawer] != nil && c.Runnable() && c.InHeadline() {
			families[c.Drawer][c.Family] = true
		}
	}
	return cmp.Or(len(families[set.Heldout]), len(families[set.Dev]), withoutCases), nil
}
