package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/terminal"
)

type runFlags struct {
	trialFlags
	options       measure.RunOptions
	resume, shard string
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
	flags.Var(fractionFlag{&f.look.Min}, "min", "exit 1 if the headline rate is under `RATE`")
	flags.StringVar(&f.resume, "resume", "", "finish `RUN`: keep its finished trials and try its errors again")
	flags.StringVar(&f.shard, "shard", "", "run only part `I/N` of the cases, for merge to join")
	f.add(cmd)
	f.reports.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("min", "shard")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	return cmd
}

func runRun(sh *shell, cmd *cobra.Command, f *runFlags, args []string) (err error) {
	o := f.options
	o.LookOptions = f.look
	o.Repeats = givenRepeats(cmd, o.Repeats)
	if f.shard != "" {
		if o.Shard, err = result.ParseShard(f.shard); err != nil {
			return err
		}
	}
	if f.resume != "" {
		o.Resume = &f.resume
	}
	if len(args) > 0 {
		o.System = args[0]
	} else if o.Resume == nil {
		s, err := sh.openSet()
		if err != nil {
			return err
		}
		return fault.Bad("name the system to run").WithHint("%s", systemsHint(s))
	}
	return f.makeRun(sh, cmd, f.reports, func(s *measure.Session) (*measure.RunPlan, error) {
		return s.PlanRun(cmd.Context(), o)
	})
}

// givenRepeats is 0 unless the user gave --repeats, so that resuming keeps a run's own.
func givenRepeats(cmd *cobra.Command, repeats int) int {
	if !cmd.Flags().Changed("repeats") {
		return 0
	}
	return repeats
}

func systemsHint(s *set.Set) string {
	if len(s.Header.Systems) == 0 {
		return "add one under systems in " + set.HeaderFile + ", or give it inline, as in 'cmd:python3 bot.py'"
	}
	return "the header has " + phrase.List(s.Header.Systems.Names(), 10)
}

// makeRun plans a single run, makes it unless this is a dry run, and shows it.
func (f *trialFlags) makeRun(sh *shell, cmd *cobra.Command, reports reportFlag, plan func(*measure.Session) (*measure.RunPlan, error)) error {
	rs, err := sh.openRecords()
	if err != nil {
		return err
	}
	session, done, err := f.start(sh, cmd, rs)
	if err != nil {
		return err
	}
	defer done()
	planned, err := plan(session)
	if err != nil {
		return err
	}
	if f.dryRun {
		return printEstimate(sh, planned.Estimate)
	}
	outcome, stop := planned.Execute(cmd.Context())
	if outcome == nil {
		return stop
	}
	done()
	defer reports.write(sh, rs, func() (*report.Report, error) {
		rep, err := report.OfRun(rs, outcome.Stored)
		if err == nil && outcome.Unmet != nil && fault.KindOf(outcome.Unmet) == fault.Finding {
			rep.Unmet = outcome.Unmet.Error()
		}
		return rep, err
	})
	return printRun(sh, outcome, stop)
}

// printRun shows a run that was just made, and returns why it stopped, if it did.
func printRun(sh *shell, outcome *measure.Outcome, stop error) error {
	err := sh.print(outcome, func(p *screen.Printer) {
		terminal.Summary(p, outcome.Summary)
		if outcome.Next != "" {
			p.Line("%s", outcome.Next)
		}
	})
	terminal.Failures(sh.log, outcome.Errors)
	switch {
	case err != nil || stop != nil:
		return errors.Join(err, stop)
	case !outcome.Complete:
		return exit(fault.NoAnswer)
	}
	return outcome.Unmet
}
