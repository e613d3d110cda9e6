package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

func newShow(sh *shell) *cobra.Command {
	var o report.ExplainOptions
	var drawer set.Drawer
	var reveal string
	cmd := &cobra.Command{
		Use:   "show [RUN [ID]]",
		Short: "Show a stored run, its failures, or one case's outputs",
		Long: `Show a stored run, its failures, or one case's outputs. It costs no look.

RUN is a run's name, a system's name (its latest run) or a result file; without
it, the latest run. Of a run on heldout or sealed only totals are shown.`,
		Example: `  goldset show bot --by criterion
  goldset show bot refund-after-deadline
  goldset show bot --drawer heldout --reveal critical`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE: with(sh.openRecords, func(rs *records.Records, args []string) error {
			r, err := rs.Find(firstOr(args, ""), drawer)
			if o.Confusion && drawer == "" {
				r, err = rs.FindOnDev(firstOr(args, ""))
			}
			if err == nil {
				sh.warnOfUnfinished(rs, firstOr(args, ""), drawer)
			}
			switch oneCase := len(args) == 2 && args[1] != ""; {
			case err != nil:
				return err
			case oneCase && reveal != "":
				return fault.Refused("cases to reveal are not chosen by id").
					WithHint("`goldset burn %s --reason TEXT` moves one to dev", args[1])
			case oneCase:
				outputs, err := report.OfCase(rs, r, args[1])
				return show(sh, view.StoredCase, outputs, err)
			case reveal != "":
				count, err := strconv.Atoi(reveal)
				if !strings.EqualFold(reveal, "critical") && (err != nil || count < 1) {
					return fault.Bad("--reveal takes critical, or a number of failures")
				}
				revealed, err := curate.RevealFailures(rs.Set, r, count)
				return show(sh, func(p *page.Page, v *curate.RevealReport) { view.Revealed(p, decide.RefOf(r), v) }, revealed, err)
			}
			explained, err := report.Explain(rs, r, o)
			return show(sh, view.StoredRun, explained, err)
		}),
	}
	drawerFlag(cmd, &drawer, "take the system's latest run on this `DRAWER`")
	byFlag(cmd, &o.By)
	cmd.Flags().BoolVar(&o.Failures, "failures", false, "say why, for every case that did not pass")
	cmd.Flags().BoolVar(&o.Unstable, "unstable", false, "say why, for the cases that passed only sometimes")
	cmd.Flags().StringVar(&reveal, "reveal", "",
		"move failed protected cases to dev and show them: critical, or a number `N` drawn at random")
	cmd.Flags().BoolVar(&o.Confusion, "confusion", false, "give precision, recall and F1 by class, and what is confused")
	sh.allFlag(cmd, "with --confusion, list every class and mistake")
	cmd.MarkFlagsMutuallyExclusive("failures", "unstable", "reveal", "confusion")
	return cmd
}

const commonUsage = "compare the cases that both runs share, if they ran different ones"

func newCompare(sh *shell) *cobra.Command {
	var o decide.CompareOptions
	var drawer set.Drawer
	var scorer string
	var failIfWorse bool
	open := func() (*records.Records, error) { return sh.openRecordsOrFiles(true, scorer) }
	cmd := &cobra.Command{
		Use:   "compare BASE_RUN CAND_RUN",
		Short: "Say whether one run is better than another, beyond noise",
		Long: `Compare two stored runs case by case, overall and by capability. It costs no look.

A run is a run's name, a system's name (its latest run) or a results file, of
goldset or of another tool. Two files need no set; FILE#SYSTEM picks one of
several systems in a file.`,
		Example: `  goldset compare bot@v1.4 bot
  goldset compare old.json new.json`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE: with(open, func(rs *records.Records, args []string) error {
			base, cand, err := rs.FindPair(args[0], args[1], drawer)
			if err != nil {
				return err
			}
			c, err := rs.Compare(base, cand, o)
			if err != nil {
				return err
			}
			defer sh.writeReports(func() (*report.Report, error) { return report.OfComparison(rs, base, cand, c) })
			sh.exitIf(!c.Complete, fault.NoAnswer)
			sh.exitIf(failIfWorse && c.Verdict == stats.Worse, fault.Finding)
			most := view.MostRegressions
			if sh.all {
				most = math.MaxInt
			}
			regressed, err := report.Regressions(rs, base, cand, c, most)
			return show(sh, func(p *page.Page, c decide.Comparison) { view.Comparison(p, c, regressed) }, c, err)
		}),
	}
	drawerFlag(cmd, &drawer, "take the systems' latest runs on this `DRAWER`")
	byFlag(cmd, &o.By)
	cmd.Flags().BoolVar(&o.Common, "common", false, commonUsage)
	cmd.Flags().BoolVar(&failIfWorse, "fail-if-worse", false, "exit 1 if the candidate is shown to be worse")
	cmd.Flags().StringVar(&scorer, "scorer", "", "the `SCORE` that counts in other tools' files, such as acc or 'f1>=0.5'")
	sh.allFlag(cmd, "show both outputs of every regressed case")
	sh.reportFlag(cmd)
	return cmd
}

func newPower(sh *shell) *cobra.Command {
	var q decide.PowerQuestion
	var from bool
	open := func() (*records.Records, error) {
		if q.Cases > 0 && !from { // nothing in the set bears on the answer
			return records.Open(nil)
		}
		return sh.openRecordsOrFiles(true, "")
	}
	cmd := &cobra.Command{
		Use:   "power [--from RUN RUN]",
		Short: "Say how large a difference some number of cases can show",
		Long: `Say how large a difference some number of cases can show, and how many cases a
given difference takes. It needs no set.`,
		Example: `  goldset power --cases 40 --rate 0.8
  goldset power --difference 0.05 --from bot@v1.4 bot`,
		ValidArgsFunction: sh.completeRuns,
		Args: func(cmd *cobra.Command, args []string) error {
			if from {
				return cobra.ExactArgs(2)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: with(open, func(rs *records.Records, pilot []string) error {
			power, err := rs.Power(q, pilot)
			return show(sh, view.Power, power, err)
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&q.Cases, "cases", 0, "`N` cases (default: the pilot's, else those of heldout or dev, else 100)")
	fractionFlag(cmd, &q.Rate, "rate", "the pass `RATE` to expect (default 0.8)")
	fractionFlag(cmd, &q.Difference, "difference", "the `DIFFERENCE` to show (default 0.1, which is 10 points)")
	flags.IntVar(&q.Repeats, "repeats", 0, "`K` trials of each case (default: the pilot's, else 1)")
	flags.BoolVar(&from, "from", false, "measure the noise from two stored runs")
	return cmd
}

// warnOfUnfinished tells of a run that a name would mean had it finished.
func (sh *shell) warnOfUnfinished(rs *records.Records, name string, drawer set.Drawer) {
	if r := report.UnfinishedLatest(rs, name, drawer); r != nil {
		sh.warn(fmt.Sprintf("the latest run, %s, has not finished, or has its result on another branch; "+
			"`%s` goes on with it", r.Name, r.ResumeCommand()))
	}
}
