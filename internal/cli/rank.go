package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/measure"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
)

type rankFlags struct {
	trialFlags
	measure.RankOptions
	runs, common bool
	drawer       set.Drawer
	scorer       string
}

func newRank(sh *shell) *cobra.Command {
	var f rankFlags
	open := func() (*records.Records, error) { return sh.openRecordsOrFiles(f.runs, f.scorer) }
	cmd := &cobra.Command{
		Use:   "rank SYSTEM...",
		Short: "Run several systems on dev, and say which could be the best",
		Long: `Run several systems on dev at the same time. One table gives each one's pass rate,
scores, cost and latency, marks those that could be the best, and picks the
cheapest that is shown to be good enough. It costs no look.`,
		Example: `  goldset rank small large
  goldset rank bot --vary model=a,b --vary system_file=p1.md,p2.md --dry-run
  goldset rank --runs monday tuesday results.csv --report rank.html`,
		ValidArgsFunction: sh.completeSystems,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.Resume != "" {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		RunE: with(open, func(rs *records.Records, args []string) error {
			ranking, err := f.rank(sh, rs, args)
			if ranking == nil || err != nil {
				return err
			}
			defer sh.writeReports(func() (*report.Report, error) { return report.OfRanking(rs, ranking) })
			sh.exitIf(!ranking.Complete, fault.NoAnswer)
			return show(sh, view.Ranking, ranking, nil)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Vary, "vary", nil, "run each system with each of these `KEY=V1,V2` (repeatable)")
	flags.IntVar(&f.Repeats, "repeats", 0, "`K` trials of each case (default 1)")
	filterFlags(cmd, &f.Filter)
	flags.StringVar(&f.Resume, "resume", "", "finish the ranking that made `RUN`, and try its errors again")
	f.add(cmd, nil, "dry-run", "max-cost", "concurrency", "all-conditions")
	flags.BoolVar(&f.runs, "runs", false, "the arguments are stored runs or results files, and nothing is called")
	drawerFlag(cmd, &f.drawer, "with --runs, take the systems' latest runs on this `DRAWER`")
	flags.BoolVar(&f.common, "common", false, "with --runs, rank on the cases that all share")
	flags.StringVar(&f.scorer, "scorer", "", "with --runs, the `SCORE` that counts in other tools' files")
	sh.allFlag(cmd, "list more than 30 systems")
	sh.reportFlag(cmd)
	for _, name := range []string{"vary", "repeats", "case", "capability", "tag", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive("runs", "resume", name)
	}
	return cmd
}

// rank returns nil after a dry run.
func (f *rankFlags) rank(sh *shell, rs *records.Records, args []string) (*decide.Ranking, error) {
	if f.runs {
		runs, err := rs.FindAll(args, f.drawer)
		if err != nil {
			return nil, err
		}
		return rs.Rank(runs, f.common)
	}
	if f.drawer != "" && f.drawer != set.Dev {
		return nil, fault.Refused("rank runs on dev only: choosing among many would wear %s out", f.drawer).
			WithHint("rank on dev, and gate the pick")
	}
	f.Systems = args
	return runTrials(sh, f.trialFlags, rs, func(s *measure.Session) (plan[decide.Ranking], error) {
		return s.PlanRank(sh.ctx, f.RankOptions)
	})
}

func newPrefer(sh *shell) *cobra.Command {
	var f trialFlags
	var o measure.PreferOptions
	cmd := &cobra.Command{
		Use:   "prefer BASE_RUN CAND_RUN",
		Short: "Have the judge say which of two dev runs' outputs are better",
		Long: `Have the judge compare two dev runs' outputs, case by case and in both orders. The
candidate wins or loses a case only if both answers agree. No system is called.`,
		Example:           `  goldset prefer bot@v1.4 bot --ask 'Which answer is easier to act on?'`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE: with(sh.openRecords, func(rs *records.Records, args []string) error {
			o.Baseline, o.Candidate = args[0], args[1]
			preference, err := runTrials(sh, f, rs, func(s *measure.Session) (plan[decide.Preference], error) {
				return s.PlanPrefer(sh.ctx, o)
			})
			if preference == nil || err != nil {
				return err
			}
			sh.exitIf(!preference.Complete, fault.NoAnswer)
			return show(sh, view.Preference, preference, nil)
		}),
	}
	cmd.Flags().StringVar(&o.Ask, "ask", "", "the `QUESTION` to judge on (default: which serves the input better)")
	cmd.Flags().BoolVar(&o.Common, "common", false, commonUsage)
	f.add(cmd, nil, "dry-run", "max-cost")
	sh.allFlag(cmd, "give the judge's reason for every loss")
	return cmd
}
