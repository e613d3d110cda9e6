package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
)

func newLint(sh *shell) *cobra.Command {
	var strict bool
	var since string
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Check the set's files, and say how to fix each problem",
		Long: `Reports every problem in the header, the cases and the ledger, each with its file,
line and fix. It runs no system, needs no key and prints no protected case's text.
It exits with 1 if there is an error.`,
		Example: "  goldset lint\n  goldset lint --strict --since origin/main",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if sh.given("since") && since == "" {
				return fault.Bad("--since is empty").WithHint("name a branch, tag or commit, such as origin/main")
			}
			found, err := health.Lint(sh.ctx, sh.dir, since)
			sh.exitIf(found.Errors > 0 || strict && found.Warnings > 0, fault.Finding)
			return show(sh, view.Lint, found, err)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 on warnings too")
	sh.allFlag(cmd, "print every warning, however many are alike")
	cmd.Flags().StringVar(&since, "since", "", "also check what has changed since `GITREF`")
	return cmd
}

func newList(sh *shell) *cobra.Command {
	var selection health.Selection
	var summary bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the cases, and count them by capability and drawer",
		Long: `Lists the cases of dev and the inbox, then counts the whole set by capability
and drawer. Heldout and sealed cases are listed without their text, which costs
no look. Each filter takes several values, repeated or separated by commas.`,
		Example: "  goldset list --capability refunds\n  goldset list --drawer heldout --json\n  goldset list --summary",
		Args:    cobra.NoArgs,
		RunE: with(sh.openSet, func(s *set.Set, _ []string) error {
			inventory, err := health.List(s, selection)
			if summary {
				inventory.Cases = inventory.Cases[:0]
			}
			if summary || sh.json { // a table of every case takes time to build
				return show(sh, view.CaseCounts, inventory, err)
			}
			return show(sh, view.Inventory, inventory, err)
		}),
	}
	textsFlag(cmd, &selection.Drawers, "drawer",
		"list the `DRAWER`: inbox, dev, heldout, sealed or all (default dev,inbox)", set.Drawers()...)
	cmd.Flags().StringSliceVar(&selection.Capabilities, "capability", nil, "only cases of this `CAPABILITY`")
	cmd.Flags().StringSliceVar(&selection.Tags, "tag", nil, "only cases with this `TAG`")
	textsFlag(cmd, &selection.Statuses, "status", "only cases with this `STATUS`: active, ambiguous, smoke or retired")
	cmd.Flags().BoolVar(&summary, "summary", false, "print only the counts")
	return cmd
}

func newDiff(sh *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [GITREF]",
		Short: "List the cases added, removed, changed and moved since a commit",
		Long: `Compares the set's files with those of GITREF (HEAD if left out), or of the commit
where this branch left it, and says whether what is measured has changed. Layout,
comments and encryption are no change. It needs no key, and shows the text of dev
cases only.`,
		Example: "  goldset diff\n  goldset diff origin/main --format markdown > comment.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: with(sh.openSet, func(s *set.Set, args []string) error {
			diff, err := health.DiffSince(sh.ctx, s, firstOr(args, "HEAD"))
			return show(sh, view.Diff, diff, err)
		}),
	}
	sh.markdownFlag(cmd, "a pull request")
	sh.allFlag(cmd, "list more than 50 cases of each kind")
	return cmd
}
