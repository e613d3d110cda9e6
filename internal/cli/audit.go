package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view/terminal"
)

func newAudit(sh *shell) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:     "audit",
		GroupID: groupMaintain,
		Short:   "Look for the signs that the set is wearing out",
		Long: `Checks the cases, runs, labels, ledger and git history for each symptom of decay,
such as a saturated pass rate or cases that the product has left behind, and gives
its evidence and its cure. What the evidence cannot settle is unknown, never ok.

It exits with 1 if any symptom is found. It needs no key and costs no look.`,
		Example: "  goldset audit\n  goldset audit --json",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			u, err := sh.openUpkeep()
			if err != nil {
				return err
			}
			audit, err := u.Audit(command.Context())
			if err != nil {
				return err
			}
			sh.warn(u.Warnings...)
			err = sh.print(audit, func(p *screen.Printer) { terminal.Audit(p, audit, all) })
			if err == nil && len(audit.With(upkeep.Found)) > 0 {
				return exit(fault.Finding)
			}
			return err
		},
	}
	command.Flags().BoolVar(&all, "all", false, "show the evidence for what is ok too")
	return command
}
