package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view/terminal"
)

func newHistory(sh *shell) *cobra.Command {
	var selection upkeep.Selection
	var all bool
	command := &cobra.Command{
		Use:     "history [SYSTEM]",
		GroupID: groupMaintain,
		Short:   "List the runs, with each system's trend",
		Long: `Lists the stored runs, oldest first, and draws the trend of those that took in a
whole drawer. A trend is broken wherever the cases or the grader changed. It shows
no more of a protected run than its look did, and costs no look.`,
		Example: "  goldset history\n  goldset history bot --drawer heldout",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			u, err := sh.openUpkeep()
			if err != nil {
				return err
			}
			selection.System = append(args, "")[0]
			if err := selection.Check(u.Runs); err != nil {
				return err
			}
			history := upkeep.NewHistory(u.Runs, selection)
			return sh.print(history, func(p *screen.Printer) { terminal.History(p, history, limit(20, all)) })
		},
	}
	drawerFlag(command, &selection.Drawer, "only the runs on this `DRAWER`")
	command.Flags().BoolVar(&all, "all", false, "list more than the latest 20 runs")
	return command
}
