package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

type runPlan = plan[measure.Outcome]

func newRun(sh *shell) *cobra.Command {
	var f trialFlags
	var o measure.RunOptions
	var resume string
	cmd := &cobra.Command{
		Use:   "run SYSTEM",
		Short: "Run a system on a drawer's cases",
		Long: `Run a system on a drawer's cases, and store the result.

SYSTEM is a name from goldset.yaml, NAME@GITREF for that system as of a commit, or
an inline one such as replay:FILE, 'cmd:python3 bot.py' or openai:MODEL.
A run on heldout or sealed spends a look.`,
		Example: `  goldset run bot --repeats 3
  goldset run bot --failed bot
  goldset run --resume bot-3fa9c2`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: sh.completeSystems,
		RunE: f.makeRun(sh, func(s *measure.Session, args []string) (runPlan, error) {
			o.System = firstOr(args, "")
			if resume != "" {
				o.Resume = &resume
			}
			return s.PlanRun(sh.ctx, o)
		}),
	}
	flags := cmd.Flags()
	drawerFlag(cmd, &o.Drawer, "the `DRAWER` to run: dev (default), heldout or sealed")
	flags.IntVar(&o.Repeats, "repeats", 0, "`K` trials of each case (default 1)")
	flags.StringVar(&o.Name, "name", "", "a `NAME` for the run")
	filterFlags(cmd, &o.Filter)
	flags.StringVar(&o.Reuse, "reuse", "", "take the answers of `RUN` where the system and the input are unchanged")
	flags.StringVar(&o.Failed, "failed", "", "only the dev cases that failed, or gave an error, in `RUN`")
	fractionFlag(cmd, &o.Min, "min", "exit 1 if the headline rate is under `RATE`")
	flags.StringVar(&resume, "resume", "", "finish `RUN`: keep its finished trials and try its errors again")
	flags.Func("shard", "run only part `I/N` of the cases, for merge to join", func(text string) (err error) {
		if text != "" {
			o.Shard, err = result.ParseShard(text)
		}
		return err
	})
	f.add(cmd, &o.LookOptions)
	sh.reportFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("min", "shard")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("resume", "reuse")
	return cmd
}

// makeRun returns an action that makes a single run and shows it.
func (f *trialFlags) makeRun(sh *shell, prepare func(s *measure.Session, args []string) (runPlan, error)) action {
	return with(sh.openRecords, func(rs *records.Records, args []string) error {
		outcome, stop := runTrials(sh, *f, rs, func(s *measure.Session) (runPlan, error) { return prepare(s, args) })
		if outcome == nil {
			return stop
		}
		defer sh.writeReports(func() (*report.Report, error) { return report.OfOutcome(rs, outcome) })
		err := show(sh, view.Run, outcome, nil)
		sh.tell(func(p *page.Page) { view.Failures(p, outcome.Errors) })
		sh.exitIf(!outcome.Complete, fault.NoAnswer)
		if err != nil || stop != nil || !outcome.Complete {
			return errors.Join(err, stop)
		}
		return outcome.Unmet
	})
}

func newRegrade(sh *shell) *cobra.Command {
	var f trialFlags
	var o measure.RegradeOptions
	cmd := &cobra.Command{
		Use:   "regrade RUN",
		Short: "Grade a run's stored outputs by today's conditions",
		Long: `Grade a run's stored outputs by today's conditions, and store that as a new run.
The system is not called. On heldout or sealed this spends a look.`,
		Example:           "  goldset regrade bot --name bot-new-rubric",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: f.makeRun(sh, func(s *measure.Session, args []string) (runPlan, error) {
			o.Run = args[0]
			return s.PlanRegrade(sh.ctx, o)
		}),
	}
	drawerFlag(cmd, &o.Drawer, "take the system's latest run on this `DRAWER`")
	cmd.Flags().StringVar(&o.Name, "name", "", "a `NAME` for the new run")
	cmd.Flags().BoolVar(&o.Common, "common", false, "leave out dev cases whose input has changed")
	f.add(cmd, &o.LookOptions, "reason", "verdict-only", "labeller", "all-conditions", "max-cost")
	return cmd
}

func newMerge(sh *shell) *cobra.Command {
	var f trialFlags
	var name string
	cmd := &cobra.Command{
		Use:   "merge RUN...",
		Short: "Join the shards of a run",
		Long: `Join the shards of a run into the run that one machine would have made.
Name every shard, or give the system's name alone for its latest shards.`,
		Example: `  goldset merge bot --name nightly
  goldset merge artifacts/*/results/*.json --name nightly`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: f.makeRun(sh, func(s *measure.Session, shards []string) (runPlan, error) {
			return s.PlanMerge(shards, name)
		}),
	}
	cmd.Flags().StringVar(&name, "name", "", "a `NAME` for the merged run")
	return cmd
}
