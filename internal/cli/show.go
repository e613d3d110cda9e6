package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/terminal"
)

type showFlags struct {
	drawer             set.Drawer
	by                 decide.By
	failures, unstable bool
	reveal             string
}

func newShow(sh *shell) *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:     "show [RUN [ID]]",
		GroupID: groupMeasure,
		Short:   "Show a stored run, its failures, or one case's outputs",
		Long: `Show a stored run, its failures, or one case's outputs. It costs no look.

RUN is a run's name, a system's name (its latest run) or a result file; without
it, the latest run. Of a run on heldout or sealed only totals are shown.`,
		Example: `  goldset show bot --by criterion
  goldset show bot refund-after-deadline
  goldset show bot --drawer heldout --reveal critical`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE:              func(_ *cobra.Command, args []string) error { return runShow(sh, f, append(args, "", "")) },
	}
	drawerFlag(cmd, &f.drawer, "take the system's latest run on this `DRAWER`")
	byFlag(cmd, &f.by)
	cmd.Flags().BoolVar(&f.failures, "failures", false, "say why, for every case that did not pass")
	cmd.Flags().BoolVar(&f.unstable, "unstable", false, "say why, for the cases that passed only sometimes")
	cmd.Flags().StringVar(&f.reveal, "reveal", "", "move failed protected cases to dev and show them: critical, or a number `N` drawn at random")
	cmd.MarkFlagsMutuallyExclusive("failures", "unstable", "reveal")
	return cmd
}

func byFlag(cmd *cobra.Command, by *decide.By) {
	cmd.Flags().Var(textFlag[decide.By]{by}, "by", "`GROUP` by "+strings.Join(decide.Groupings(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(decide.Groupings(), cobra.ShellCompDirectiveNoFileComp))
}

func runShow(sh *shell, f showFlags, args []string) error {
	rs, err := sh.openRecords()
	if err != nil {
		return err
	}
	r, err := rs.Find(args[0], f.drawer)
	switch {
	case err != nil:
		return err
	case f.reveal != "" && args[1] != "":
		return fault.Refused("cases to reveal are not chosen by id").WithHint("`goldset burn %s --reason TEXT` moves one to dev", args[1])
	case f.reveal != "":
		return showRevealed(sh, rs, r, f.reveal)
	case args[1] != "":
		return showCase(sh, rs, r, args[1])
	}
	return showRun(sh, rs, r, f)
}

func showRun(sh *shell, rs *records.Records, r *result.Run, f showFlags) error {
	const shownUnasked = 10
	summary, err := rs.Summary(r, f.by)
	if err != nil {
		return err
	}
	asked := f.failures || f.unstable
	if err := access.MayList(r); err != nil && asked {
		return err
	}
	ids := casesToExplain(summary, f.unstable)
	shown := ids
	if !asked {
		shown = ids[:min(len(ids), shownUnasked)]
	}
	view := struct {
		decide.Summary
		Failures []decide.CaseOutputs `json:"failures,omitzero"`
	}{Summary: summary}
	explained, err := access.Explain(rs.Set, r, shown...)
	if err != nil {
		return err
	}
	if asked {
		view.Failures = append([]decide.CaseOutputs{}, explained...)
	}
	return sh.print(view, func(p *screen.Printer) {
		terminal.Summary(p, summary)
		terminal.TestTypes(p, summary)
		p.Blank()
		terminal.Failures(p, explained)
		if len(explained) == 0 && len(ids) > 0 {
			p.Line("Not passed, with no outputs on this machine: %s.", phrase.List(ids, max(len(shown), 1)))
		} else if len(shown) < len(ids) {
			p.Line("… and %s more; --failures lists all.", phrase.Int(len(ids)-len(shown)))
		}
		p.Styled(screen.Faint, "Run %s of %s, version %s of the system.", r.Name, r.Date(), r.System.Fingerprint.Short())
	})
}

func casesToExplain(summary decide.Summary, unstable bool) []string {
	switch {
	case summary.Cases == nil:
		return nil
	case unstable:
		return summary.Unstable
	}
	return summary.NotPassed()
}

func showCase(sh *shell, rs *records.Records, r *result.Run, id string) error {
	cases, err := access.Outputs(rs.Set, r, id)
	if err != nil {
		return err
	}
	view := struct {
		decide.Ref
		decide.CaseOutputs
	}{decide.RefOf(r), cases[0]}
	return sh.print(view, func(p *screen.Printer) { terminal.Case(p, cases[0]) })
}

func showRevealed(sh *shell, rs *records.Records, r *result.Run, which string) error {
	count, err := strconv.Atoi(which)
	if !strings.EqualFold(which, "critical") && (err != nil || count < 1) {
		return fault.Bad("--reveal takes critical, or a number of failures")
	}
	revealed, err := curate.RevealFailures(rs.Set, r, count)
	if err != nil {
		return err
	}
	return sh.print(revealed, func(p *screen.Printer) {
		if len(revealed.Revealed) == 0 {
			p.Line("%s has no such failure left to reveal, so nothing has moved.", r.Name)
			return
		}
		p.Styled(screen.Strong, "Revealed %s: %s.", phrase.Count(len(revealed.Revealed), "case"), phrase.List(revealed.Revealed, 20))
		if len(revealed.Moved) > 0 {
			p.Line("%s moved from %s to dev for good, families included; the ledger says so.", phrase.Count(len(revealed.Moved), "case"), r.Drawer)
		}
		if len(revealed.Cases) == 0 {
			p.Line("The outputs are not on this machine; `goldset run %s --case ID` makes new ones.", r.System.Name)
		}
		for _, c := range revealed.Cases {
			p.Blank()
			terminal.Case(p, c)
		}
	})
}
