package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/app"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/report/terminal"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
)

type gateFlags struct {
	trialFlags
	options app.GateOptions
	runs    bool
	resume  string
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
			case f.resume != "" && len(args) == 0:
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
	flags.StringVar(&f.resume, "resume", "", "finish the gate that made `RUN`, and try its errors again")
	f.add(cmd)
	f.reports.add(cmd)
	for _, name := range []string{"resume", "dry-run", "verdict-only", "repeats", "temporal"} {
		cmd.MarkFlagsMutuallyExclusive("runs", name)
	}
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

func runGate(sh *shell, cmd *cobra.Command, f *gateFlags, args []string) error {
	records, err := sh.openRecords()
	if err != nil {
		return err
	}
	gated, err := decideGate(sh, cmd, f, records, args)
	if err != nil {
		return printDryRun(sh, err)
	}
	sh.warn(gated.Warnings...)
	defer f.reports.write(sh, records, func() (*app.Report, error) { return records.ReportGate(gated) })
	if err := printGate(sh, records, gated); err != nil {
		return err
	}
	switch gated.Decision.Decision {
	case stats.Fail:
		return exit(fault.Finding)
	case stats.Inconclusive:
		return exit(fault.NoAnswer)
	}
	return nil
}

func decideGate(sh *shell, cmd *cobra.Command, f *gateFlags, records *app.Records, args []string) (*app.Gated, error) {
	o := f.options
	if f.runs {
		return records.GateRuns(args, o.Drawer, o.Margin)
	}
	controls, done, err := f.start(sh, cmd, records.Set)
	if err != nil {
		return nil, err
	}
	defer done()
	if o.LookOptions, o.Controls = f.look, controls; len(args) == 2 {
		o.Baseline, o.Candidate = args[0], args[1]
	}
	if f.resume == "" {
		return app.Gate(cmd.Context(), records.Set, o)
	}
	if !cmd.Flags().Changed("repeats") {
		o.Repeats = 0
	}
	return app.ResumeGate(cmd.Context(), records.Set, f.resume, o)
}

func printGate(sh *shell, records *app.Records, gated *app.Gated) error {
	blocking, err := records.ExplainBlockers(gated)
	if err != nil {
		return err
	}
	return sh.print(gated, func(p *screen.Printer) {
		terminal.Decision(p, gated.Decision, blocking)
		if r := gated.Resumable(); r != nil && gated.Decision.Decision == stats.Inconclusive {
			p.Line("`%s` tries the errors again.", r.ResumeCommand())
		}
	})
}
