package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func newBurn(sh *shell) *cobra.Command {
	var reason string
	command := &cobra.Command{
		Use:     "burn ID... --reason TEXT",
		GroupID: groupProtect,
		Short:   "Mark cases that the system or the public has seen, and move them to dev",
		Long: `A case that got into a prompt, training data or a public place measures memory, not
ability. Burning marks its whole family for good, moves it to dev and records that
in the ledger. Burned cases still run there, but stay out of the headline rate.`,
		Example: "  goldset burn refund-after-deadline --reason 'Pasted into the system prompt'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			report, err := curate.Burn(sh.dir, ids, reason)
			if err != nil {
				return err
			}
			sh.warn(report.Warnings...)
			return sh.print(report, func(p *screen.Printer) { printBurn(p, report) })
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "who or what has seen the cases, as `TEXT`")
	_ = command.MarkFlagRequired("reason")
	return command
}

func printBurn(p *screen.Printer, r *curate.BurnReport) {
	if len(r.Burned)+len(r.Moved) == 0 {
		p.Line("Already burned; nothing was changed.")
		return
	}
	if len(r.Burned) > 0 {
		p.Styled(screen.Strong, "Burned %s: %s.", phrase.Count(len(r.Burned), "case"), phrase.List(r.Burned, 10))
	}
	p.Line("%s moved to dev. The set is now version %d.", phrase.Count(len(r.Moved), "case"), r.Version)
}
