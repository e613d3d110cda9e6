package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view/terminal"
)

func newAgenda(sh *shell) *cobra.Command {
	var page pageFlags
	command := &cobra.Command{
		Use:     "agenda",
		GroupID: groupMaintain,
		Short:   "List this week's work on the set",
		Long: `One page for the weekly meeting: what failed on dev, incidents that have no finished
case after five working days, cases that are new, waiting or expired, and the
routines that are due. It needs no key and costs no look.`,
		Example: "  goldset agenda\n  goldset agenda --format markdown > agenda.md",
		Args:    cobra.NoArgs,
		PreRunE: page.check,
		RunE: func(command *cobra.Command, _ []string) error {
			u, err := sh.openUpkeep()
			if err != nil {
				return err
			}
			agenda, err := u.Agenda(command.Context())
			if err != nil {
				return err
			}
			sh.warn(u.Warnings...)
			return sh.print(agenda, page.view(agenda.Markdown, func(p *screen.Printer, most int) { terminal.Agenda(p, agenda, most) }))
		},
	}
	page.add(command, 10, "an issue")
	return command
}
