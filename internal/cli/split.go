package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func newSplit(sh *shell) *cobra.Command {
	var o curate.SplitOptions
	command := &cobra.Command{
		Use:     "split",
		GroupID: groupBuild,
		Short:   "Deal the inbox's finished cases to the drawers",
		Long: `Deals the inbox's finished cases at random, by weight, within each capability.
Families and near-duplicates share a drawer, also with those already dealt.
Incidents, burned cases and cases that have been run go to dev: the team has seen them.

Cases only ever move towards dev, so try --dry-run first.`,
		Example: "  goldset split\n  goldset split --dev 25 --heldout 15 --sealed 10 --keep 15 --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report, err := curate.Split(sh.dir, o)
			if err != nil {
				return err
			}
			sh.warn(report.Warnings...)
			return sh.print(report, func(p *screen.Printer) { printSplit(p, report) })
		},
	}
	flags := command.Flags()
	flags.Float64Var(&o.Dev, "dev", 25, "the `WEIGHT` of dev")
	flags.Float64Var(&o.Heldout, "heldout", 15, "the `WEIGHT` of heldout")
	flags.Float64Var(&o.Sealed, "sealed", 0, "the `WEIGHT` of sealed")
	flags.Float64Var(&o.Keep, "keep", 0, "the `WEIGHT` of what stays in the inbox for the next rotation")
	flags.Int64Var(&o.Seed, "seed", 0, "the same seed `N` deals the same cases the same way")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be dealt, and change nothing")
	return command
}

func printSplit(p *screen.Printer, r *curate.SplitReport) {
	if r.Moved() == 0 {
		p.Styled(screen.Strong, "Nothing was dealt; the inbox has %s.", phrase.Count(r.Left, "case"))
		printNotes(p, "Not ready:", r.Waiting)
		return
	}
	verb := "Dealt"
	if r.DryRun {
		verb = "Would deal"
	}
	p.Styled(screen.Strong, "%s %s: %s to dev, %s to heldout, %s to sealed; %s left in the inbox.", verb,
		phrase.Count(r.Moved(), "case"), phrase.Int(r.Dev), phrase.Int(r.Heldout), phrase.Int(r.Sealed), phrase.Int(r.Left))
	p.Blank()
	table := p.Table("capability", ">dev", ">heldout", ">sealed", ">kept")
	for _, name := range slices.Sorted(maps.Keys(r.Capabilities)) {
		dealt := r.Capabilities[name]
		table.Row(name, phrase.Int(dealt.Dev), phrase.Int(dealt.Heldout), phrase.Int(dealt.Sealed), phrase.Int(dealt.Kept))
	}
	table.Print()
	printNotes(p, "Placed by rule, not by chance:", r.Placed)
	printNotes(p, "Not ready:", r.Waiting)
	if r.DryRun {
		return
	}
	p.Blank()
	p.Line("The set is now version %d; earlier results are on other cases.", r.Version)
	if r.RotateOn != "" {
		p.Line("heldout is due for rotation on %s (heldout.rotate_on).", r.RotateOn)
	}
	p.Line(commitNewFiles)
}

const commitNewFiles = "Moved cases may be in new files, which `git commit -a` leaves out: `git add` the set's folder."

// printNotes prints a line for each reason, with the first few of its cases.
func printNotes(p *screen.Printer, heading string, notes []curate.Note) {
	if len(notes) == 0 {
		return
	}
	byReason := map[string][]string{}
	for _, note := range notes {
		byReason[note.Reason] = append(byReason[note.Reason], note.Case)
	}
	p.Blank()
	p.Line("%s", heading)
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		p.Line("  %s: %s", phrase.List(byReason[reason], 3), reason)
	}
}
