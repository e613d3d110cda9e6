package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/view"
)

// withUpkeep returns an action that has every run of the set at hand.
func (sh *shell) withUpkeep(body func(u *upkeep.Upkeep, args []string) error) action {
	return with(sh.openRecords, func(rs *records.Records, args []string) error {
		u, err := upkeep.Open(rs)
		if err != nil {
			return err
		}
		defer func() { sh.warnAll(u.Warnings...) }()
		return body(u, args)
	})
}

func newAgenda(sh *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "agenda",
		Short: "List this week's work on the set",
		Long: `One page for the weekly meeting: what failed on dev, incidents that have no finished
case after five working days, cases that are new, waiting or expired, and the
routines that are due. It needs no key and costs no look.`,
		Example: "  goldset agenda\n  goldset agenda --format markdown > agenda.md",
		Args:    cobra.NoArgs,
		RunE: sh.withUpkeep(func(u *upkeep.Upkeep, _ []string) error {
			agenda, err := u.Agenda(sh.ctx)
			return show(sh, view.Agenda, agenda, err)
		}),
	}
	sh.markdownFlag(cmd, "an issue")
	sh.allFlag(cmd, "list more than 10 cases of each kind")
	return cmd
}

func newVerify(sh *shell) *cobra.Command {
	var o curate.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify ID...",
		Short: "Record that cases still hold",
		Long: `Records that you have read the cases against today's rules and found their
conditions right: it sets verified to today and verified_by to you. A case that has
expired gets six more months. Nothing that is measured changes, so the version stays.`,
		Example: "  goldset verify refund-after-deadline\n  goldset verify winter-returns --expires 2027-01-31",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			verified, err := curate.Verify(sh.dir, ids, o)
			return show(sh, view.Verified, verified, err)
		},
	}
	cmd.Flags().Func("expires", "the last `DATE` on which they hold, or never", func(date string) error {
		o.NoExpiry = strings.EqualFold(date, "never")
		return o.Expires.UnmarshalText([]byte(phrase.If(!o.NoExpiry, date)))
	})
	return cmd
}

func newAudit(sh *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Look for the signs that the set is wearing out",
		Long: `Checks the cases, runs, labels, ledger and git history for each symptom of decay,
such as a saturated pass rate or cases that the product has left behind, and gives
its evidence and its cure. What the evidence cannot settle is unknown, never ok.

It exits with 1 if any symptom is found. It needs no key and costs no look.`,
		Example: "  goldset audit\n  goldset audit --json",
		Args:    cobra.NoArgs,
		RunE: sh.withUpkeep(func(u *upkeep.Upkeep, _ []string) error {
			audit, err := u.Audit(sh.ctx)
			sh.exitIf(err == nil && len(audit.With(upkeep.Found)) > 0, fault.Finding)
			return show(sh, view.Audit, audit, err)
		}),
	}
	sh.allFlag(cmd, "show the evidence for what is ok too")
	return cmd
}

func newItems(sh *shell) *cobra.Command {
	var apply bool
	cmd := &cobra.Command{
		Use:   "items",
		Short: "Find the cases that no longer tell versions apart, or may be wrong",
		Long: `Reads the stored runs, counting each version of a system once and only results on
a case's present text, and flags cases for review:

  suspect       weak versions pass where strong ones fail (needs 8 versions)
  rarely-green  20% of versions pass, or fewer (needs 3)
  flaky         one version both passes and fails (needs 2, with repeats)
  always-green  no version has failed it in six months or more (needs 5)

Heldout and sealed get counts only. It runs nothing and costs no look.`,
		Example: "  goldset items\n  goldset items --apply",
		Args:    cobra.NoArgs,
		RunE: sh.withUpkeep(func(u *upkeep.Upkeep, _ []string) (err error) {
			items := u.Items()
			if apply {
				err = u.ApplyItems(items)
			}
			return show(sh, view.Items, items, err)
		}),
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "turn dev's always-green cases to smoke, and raise the set's version")
	sh.allFlag(cmd, "list every case, flagged or not")
	return cmd
}

func newHistory(sh *shell) *cobra.Command {
	var selection upkeep.Selection
	cmd := &cobra.Command{
		Use:   "history [SYSTEM]",
		Short: "List the runs, with each system's trend",
		Long: `Lists the stored runs, oldest first, and draws the trend of those that took in a
whole drawer. A trend is broken wherever the cases or the grader changed. It shows
no more of a protected run than its look did, and costs no look.`,
		Example: "  goldset history\n  goldset history bot --drawer heldout",
		Args:    cobra.MaximumNArgs(1),
		RunE: sh.withUpkeep(func(u *upkeep.Upkeep, args []string) error {
			selection.System = firstOr(args, "")
			sh.warnOfUnfinished(u.Records, selection.System, selection.Drawer)
			return show(sh, view.History, upkeep.NewHistory(u.Runs, selection), selection.Check(u.Runs))
		}),
	}
	drawerFlag(cmd, &selection.Drawer, "only the runs on this `DRAWER`")
	sh.allFlag(cmd, "list more than the latest 20 runs")
	return cmd
}

func newWaive(sh *shell) *cobra.Command {
	var o curate.WaiveOptions
	cmd := &cobra.Command{
		Use:   "waive ID...",
		Short: "Let a dev case's known failure through the gate, for a while",
		Long: `Until the date, which is at most 90 days away, a failure of these dev cases does not
fail the gate. They still run, and every gate, report and agenda shows the waiver
with its reason and who granted it. It ends by itself.`,
		Example: `  goldset waive refund-cap --until 2027-01-31 --reason 'Fix is in review'
  goldset waive refund-cap --remove`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			waived, err := curate.Waive(sh.dir, ids, o)
			return show(sh, view.Waived, waived, err)
		},
	}
	flags := cmd.Flags()
	flags.Func("until", "its last `DATE`", func(date string) error { return o.Until.UnmarshalText([]byte(date)) })
	flags.StringVar(&o.Reason, "reason", "", "why a release may go ahead")
	flags.BoolVar(&o.Remove, "remove", false, "take the waiver away")
	cmd.MarkFlagsMutuallyExclusive("remove", "until")
	return cmd
}
