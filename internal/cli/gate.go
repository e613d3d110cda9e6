package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/gate"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/terminal"
)

type gateFlags struct {
	trialFlags
	options measure.GateOptions
	runs    bool
	reports reportFlag
}

func newGate(sh *shell) *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:     "gate BASE_SYSTEM CAND_SYSTEM",
		GroupID: groupMeasure,
		Short:   "Decide whether a candidate may be released",
		Long: `Decide whether a candidate may be released. Dev's critical and smoke cases run
first; if they hold, both systems run on the held-out cases, which spends a look.

Exit codes: 0 pass, 1 fail, 3 inconclusive, 4 refused.`,
		Example: `  goldset gate bot@v1.4 bot --repeats 3
  goldset gate bot@v1.4 bot --drawer sealed --reason release
  goldset gate --runs base-merged cand-merged`,
		ValidArgsFunction: sh.completeSystems,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.runs:
				return cobra.RangeArgs(2, 4)(cmd, args)
			case f.options.Resume != "" && len(args) == 0:
				return nil
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runGate(sh, cmd, &f, args) },
	}
	flags, o := cmd.Flags(), &f.options
	drawerFlag(cmd, &o.Drawer, "the `DRAWER` to decide on: heldout (default) or sealed")
	flags.IntVar(&o.Repeats, "repeats", 1, "`K` trials of each case; 3 is a good choice for a model")
	flags.Var(fractionFlag{&o.Margin}, "margin", "the `DROP` to rule out, such as 0.05 (default: the header's, else by the number of cases)")
	flags.StringVar(&o.Name, "name", "", "a `NAME` for the candidate's run")
	flags.BoolVar(&f.runs, "runs", false, "the arguments are stored runs, the baseline's first; this costs no look")
	flags.StringVar(&o.Resume, "resume", "", "finish the gate that made `RUN`, and try its errors again")
	f.add(cmd)
	f.reports.add(cmd)
	for _, name := range []string{"resume", "dry-run", "verdict-only", "repeats", "temporal"} {
		cmd.MarkFlagsMutuallyExclusive("runs", name)
	}
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

func runGate(sh *shell, cmd *cobra.Command, f *gateFlags, args []string) error {
	rs, err := sh.openRecords()
	if err != nil {
		return err
	}
	o := f.options
	if f.runs {
		d, err := gate.FromNames(rs, args, o.Drawer, o.Margin)
		if err != nil {
			return err
		}
		return printGate(sh, rs, d, f.reports)
	}
	o.LookOptions = f.look
	o.Repeats = givenRepeats(cmd, o.Repeats)
	if len(args) == 2 {
		o.Baseline, o.Candidate = args[0], args[1]
	}
	session, done, err := f.start(sh, cmd, rs)
	if err != nil {
		return err
	}
	defer done()
	plan, err := session.PlanGate(cmd.Context(), o)
	if err != nil {
		return err
	}
	if f.dryRun {
		return printEstimate(sh, plan.Estimate)
	}
	d, err := plan.Execute(cmd.Context())
	if err != nil {
		return err
	}
	done()
	return printGate(sh, rs, d, f.reports)
}

func printGate(sh *shell, rs *records.Records, d *gate.Decision, reports reportFlag) error {
	sh.warn(d.Warnings...)
	defer reports.write(sh, rs, func() (*report.Report, error) { return report.OfGate(rs, d) })
	blocking, err := d.Explain(rs.Set)
	if err != nil {
		return err
	}
	err = sh.print(d, func(p *screen.Printer) {
		terminal.Decision(p, d.Decision, blocking)
		if command := d.ResumeCommand(); command != "" {
			p.Line("`%s` tries the errors again.", command)
		}
	})
	switch {
	case err != nil || d.Decision.Decision == stats.Pass:
		return err
	case d.Decision.Decision == stats.Fail:
		return exit(fault.Finding)
	}
	return exit(fault.NoAnswer)
}
