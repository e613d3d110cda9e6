package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/app"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report/terminal"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

type runFlags struct {
	trialFlags
	options       app.RunOptions
	resume, shard string
	least         *float64
	reports       reportFlag
}

func newRun(sh *shell) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:     "run SYSTEM",
		GroupID: groupMeasure,
		Short:   "Run a system on a drawer's cases",
		Long: `Run a system on a drawer's cases, and store the result.

SYSTEM is a name from goldset.yaml, NAME@GITREF for that system as of a commit, or
an inline one such as replay:FILE, 'cmd:python3 bot.py' or openai:MODEL.
A run on heldout or sealed spends a look.`,
		Example: `  goldset run bot --repeats 3
  goldset run bot --failed bot
  goldset run --resume bot-3fa9c2`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: sh.completeSystems,
		RunE:              func(cmd *cobra.Command, args []string) error { return runRun(sh, cmd, &f, args) },
	}
	flags, o := cmd.Flags(), &f.options
	drawerFlag(cmd, &o.Drawer, "the `DRAWER` to run: dev (default), heldout or sealed")
	flags.IntVar(&o.Repeats, "repeats", 1, "`K` trials of each case")
	flags.StringVar(&o.Name, "name", "", "a `NAME` for the run")
	flags.StringArrayVar(&o.Filter.Cases, "case", nil, "only the dev case with this `ID` (repeatable)")
	flags.StringArrayVar(&o.Filter.Capabilities, "capability", nil, "only dev cases of this `CAPABILITY` (repeatable)")
	flags.StringArrayVar(&o.Filter.Tags, "tag", nil, "only dev cases with this `TAG` (repeatable)")
	flags.StringVar(&o.Failed, "failed", "", "only the dev cases that failed, or gave an error, in `RUN`")
	flags.Var(fractionFlag{&f.least}, "min", "exit 1 if the headline rate is under `RATE`")
	flags.StringVar(&f.resume, "resume", "", "finish `RUN`: keep its finished trials and try its errors again")
	flags.StringVar(&f.shard, "shard", "", "run only part `I/N` of the cases, for merge to join")
	f.add(cmd)
	f.reports.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("min", "shard")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

func runRun(sh *shell, cmd *cobra.Command, f *runFlags, args []string) error {
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	o := f.options
	if len(args) > 0 {
		o.System = args[0]
	} else if f.resume == "" {
		return fault.Bad("name the system to run").WithHint("%s", systemsHint(s))
	}
	if f.shard != "" {
		if o.Shard, err = result.ParseShard(f.shard); err != nil {
			return err
		}
	}
	controls, done, err := f.start(sh, cmd, s)
	if err != nil {
		return err
	}
	var r *result.Run
	f.look.Min = f.least
	if o.LookOptions, o.Controls = f.look, controls; f.resume != "" {
		r, err = app.Resume(cmd.Context(), s, f.resume, givenOnly(cmd, o))
	} else {
		r, err = app.Run(cmd.Context(), s, o)
	}
	done()
	defer f.reports.writeRun(sh, s, r, err, f.least)
	return printRun(sh, s, r, err, f.least)
}

// givenOnly leaves repeats unset unless the user gave them.
func givenOnly(cmd *cobra.Command, o app.RunOptions) app.RunOptions {
	if !cmd.Flags().Changed("repeats") {
		o.Repeats = 0
	}
	return o
}

func systemsHint(s *set.Set) string {
	if len(s.Header.Systems) == 0 {
		return "add one under systems in " + set.HeaderFile + ", or give it inline, as in 'cmd:python3 bot.py'"
	}
	return "the header has " + phrase.List(s.Header.Systems.Names(), 10)
}

// printRun shows a run that was just made, or as much of a stopped one as may be shown.
func printRun(sh *shell, s *set.Set, r *result.Run, runErr error, least *float64) error {
	if stopped, ok := errors.AsType[*app.Stopped](runErr); ok && !stopped.Runs[0].Drawer.Protected() {
		r = stopped.Runs[0]
	} else if runErr != nil {
		return printDryRun(sh, runErr)
	}
	records, err := app.OpenRecords(s)
	if err != nil {
		return err
	}
	summary, err := records.Summary(r, "")
	if err != nil {
		return err
	}
	var errored []decide.CaseOutputs
	if summary.Cases != nil {
		if errored, err = records.Explain(r, summary.Errored[:min(len(summary.Errored), 3)]...); err != nil {
			return err
		}
	}
	err = sh.print(summary, func(p *screen.Printer) {
		terminal.Summary(p, summary)
		if runErr == nil {
			nextAfterRun(p, r, summary)
		}
	})
	terminal.Failures(sh.log, errored)
	switch {
	case err != nil || runErr != nil:
		return errors.Join(err, runErr)
	case !summary.Complete:
		return exit(fault.NoAnswer)
	}
	return checkLeast(r, least)
}

func nextAfterRun(p *screen.Printer, r *result.Run, summary decide.Summary) {
	switch counts := r.Counts(); {
	case counts.Error > 0 && r.Drawer.Protected():
		p.Line("Stored as %s. `%s` tries the errors again and costs no look; a dev run shows their cause.", r.Name, r.ResumeCommand())
	case counts.Error > 0:
		p.Line("Stored as %s. `%s` tries the errors again.", r.Name, r.ResumeCommand())
	case counts.Pending > 0:
		p.Line("Stored as %s. Label the pending trials with `%s`, or name a judge in %s.", r.Name, r.LabelCommand(), set.HeaderFile)
	case summary.Cases != nil && len(summary.Failed) > 0:
		p.Line("Stored as %s. `goldset show %[1]s` says why cases failed.", r.Name)
	default:
		p.Line("Stored as %s.", r.Name)
	}
}

func checkLeast(r *result.Run, least *float64) error {
	if least == nil {
		return nil
	}
	switch rate := result.Rate(result.Headline(r.Rows)); {
	case rate.N == 0:
		return fault.New(fault.NoAnswer, "no case counts in the headline, so --min has nothing to check")
	case float64(rate.Rate) < *least-1e-12:
		return fault.New(fault.Finding, "the headline rate is under the --min of %s", phrase.Percent(*least))
	}
	return nil
}
