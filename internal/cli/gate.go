package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

type gateFlags struct {
	trialFlags
	measure.GateOptions
	runs, stopEarly bool
}

func newGate(sh *shell) *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate BASE_SYSTEM CAND_SYSTEM",
		Short: "Decide whether a candidate may be released",
		Long: `Decide whether a candidate may be released. Dev's critical and smoke cases run
first; if they hold, both systems run on the held-out cases, which spends a look.

Exit codes: 0 pass, 1 fail, 3 inconclusive, 4 refused.`,
		Example: `  goldset gate bot@v1.4 bot --repeats 3 --stop-early
  goldset gate --against release-1.4 bot
  goldset gate bot@v1.4 bot --drawer sealed --reason release
  goldset gate --runs base-merged cand-merged`,
		ValidArgsFunction: sh.completeSystems,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.runs:
				return cobra.RangeArgs(2, 4)(cmd, args)
			case f.Resume != "" && len(args) == 0:
				return nil
			case f.Against != "":
				return cobra.ExactArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: with(sh.openRecords, func(rs *records.Records, args []string) error {
			d, err := f.decide(sh, rs, args)
			if d == nil || err != nil {
				return err
			}
			sh.warnAll(d.Warnings...)
			defer sh.writeReports(func() (*report.Report, error) { return report.OfGate(rs, d) })
			sh.exitIf(d.Decision.Decision == stats.Fail, fault.Finding)
			sh.exitIf(d.Decision.Decision != stats.Pass, fault.NoAnswer)
			blocking, err := d.Explain(rs.Set)
			return show(sh, func(p *page.Page, d *gate.Decision) { view.Gate(p, d, blocking) }, d, err)
		}),
	}
	flags := cmd.Flags()
	drawerFlag(cmd, &f.Drawer, "the `DRAWER` to decide on: heldout (default) or sealed")
	flags.IntVar(&f.Repeats, "repeats", 0, "`K` trials of each case; 3 suits a model (default: the header's, else 1)")
	flags.BoolVar(&f.stopEarly, "stop-early", false, "run round by round, and end once the answer is clear")
	flags.StringVar(&f.Against, "against", "", "the baseline is this stored `RUN` of the same cases, and is not called")
	fractionFlag(cmd, &f.Margin, "margin",
		"the `DROP` to rule out, such as 0.05 (default: the header's, else by the number of cases)")
	flags.StringVar(&f.Name, "name", "", "a `NAME` for the candidate's run")
	flags.BoolVar(&f.runs, "runs", false, "the arguments are stored runs, the baseline's first; this costs no look")
	flags.StringVar(&f.Resume, "resume", "", "finish the gate that made `RUN`, and try its errors again")
	f.add(cmd, &f.LookOptions)
	sh.reportFlag(cmd)
	ofTrials := []string{"resume", "dry-run", "verdict-only", "repeats", "temporal", "against", "pin", "stop-early"}
	for _, name := range ofTrials {
		cmd.MarkFlagsMutuallyExclusive("runs", name)
	}
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

// decide returns nil after a dry run.
func (f *gateFlags) decide(sh *shell, rs *records.Records, args []string) (*gate.Decision, error) {
	if f.runs {
		return gate.FromNames(rs, args, f.Drawer, f.Margin)
	}
	if len(args) == 2 {
		f.Baseline, f.Candidate = args[0], args[1]
	} else if len(args) == 1 {
		f.Candidate = args[0]
	}
	if sh.given("stop-early") {
		f.StopEarly = &f.stopEarly
	}
	return runTrials(sh, f.trialFlags, rs, func(s *measure.Session) (plan[gate.Decision], error) {
		return s.PlanGate(sh.ctx, f.GateOptions)
	})
}
