package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func newRotate(sh *shell) *cobra.Command {
	o := curate.RotateOptions{Drawer: set.Heldout}
	command := &cobra.Command{
		Use:     "rotate",
		GroupID: groupProtect,
		Short:   "Replace a protected drawer's cases with fresh ones from the inbox",
		Long: `Drops the drawer's cases to dev, and fills it with the inbox's finished cases that
the team has not seen. The budget starts again, the next rotation is set six months
ahead, and the version goes up. It happens wholly or not at all.

It refuses if a capability would be left with under half its cases.`,
		Example: "  goldset rotate --dry-run\n  goldset rotate --drawer sealed --same-size",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			report, err := curate.Rotate(command.Context(), sh.dir, o)
			if err != nil {
				return err
			}
			sh.warn(report.Warnings...)
			return sh.print(report, func(p *screen.Printer) { printRotation(p, report) })
		},
	}
	flags := command.Flags()
	flags.Var(textFlag[set.Drawer]{&o.Drawer}, "drawer", "the `DRAWER` to rotate: heldout or sealed")
	flags.StringVar(&o.Reason, "reason", "", "why, as `TEXT` for the ledger")
	flags.BoolVar(&o.SameSize, "same-size", false, "take only as many cases of each capability as it loses, and leave the rest in the inbox")
	flags.BoolVar(&o.Force, "force", false, "go ahead even if a capability is left with under half its cases")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would move, and change nothing")
	return command
}

func printRotation(p *screen.Printer, r *curate.RotateReport) {
	verb := "Rotated"
	if r.DryRun {
		verb = "Would rotate"
	}
	p.Styled(screen.Strong, "%s %s: %s down to dev, %s in from the inbox; %s left there.", verb, r.Drawer,
		phrase.Count(r.Demoted, "case"), phrase.Int(r.Added), phrase.Int(r.Left))
	p.Blank()
	table := p.Table("capability", ">before", ">after")
	for _, name := range slices.Sorted(maps.Keys(r.Capabilities)) {
		table.Row(name, phrase.Int(r.Capabilities[name].Before), phrase.Int(r.Capabilities[name].After))
	}
	table.Print()
	printNotes(p, "Not fit for "+string(r.Drawer)+":", r.Waiting)
	if r.DryRun {
		return
	}
	p.Blank()
	p.Line("The set is now version %d, and the budget starts again at %s.", r.Version, phrase.Count(r.Budget, "look"))
	if r.RotateOn != "" {
		p.Line("The next rotation is due on %s.", r.RotateOn)
	}
	p.Line("The baseline must be measured again: earlier results are on other cases. `goldset gate` does so.")
	p.Line(commitNewFiles)
}
