package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view/terminal"
)

func newItems(sh *shell) *cobra.Command {
	var apply, all bool
	command := &cobra.Command{
		Use:     "items",
		GroupID: groupMaintain,
		Short:   "Find the cases that no longer tell versions apart, or may be wrong",
		Long: `Reads the stored runs, counting each version of a system once and only results on
a case's present text, and flags cases for review:

  suspect       weak versions pass where strong ones fail (needs 8 versions)
  rarely-green  20% of versions pass, or fewer (needs 3)
  flaky         one version both passes and fails (needs 2, with repeats)
  always-green  no version has failed it in six months or more (needs 5)

Heldout and sealed get counts only. It runs nothing and costs no look.`,
		Example: "  goldset items\n  goldset items --apply",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			u, err := sh.openUpkeep()
			if err != nil {
				return err
			}
			items := u.Items()
			if apply {
				if err := u.ApplyItems(items); err != nil {
					return err
				}
			}
			return sh.print(items, func(p *screen.Printer) { terminal.Items(p, items, all) })
		},
	}
	command.Flags().BoolVar(&apply, "apply", false, "turn dev's always-green cases to smoke, and raise the set's version")
	command.Flags().BoolVar(&all, "all", false, "list every case, flagged or not")
	return command
}

func (sh *shell) openUpkeep() (*upkeep.Upkeep, error) {
	rs, err := sh.openRecords()
	if err != nil {
		return nil, err
	}
	return upkeep.Open(rs)
}
