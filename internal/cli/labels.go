package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func newLabels(sh *shell) *cobra.Command {
	command := &cobra.Command{
		Use:     "labels",
		GroupID: groupTrust,
		Short:   "Send outputs to a person in a spreadsheet, and import their verdicts",
		Long: `People's verdicts settle pending trials, and are what agreement and calibrate
measure. They are kept in labels/, one file for each person; commit them.`,
		Example: "  goldset labels sheet --labeller support-lead\n  goldset labels import labels-support-lead.xlsx",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newLabelsSheet(sh), newLabelsImport(sh))
	return command
}

func newLabelsSheet(sh *shell) *cobra.Command {
	o := label.SheetOptions{QueueOptions: label.QueueOptions{Sample: new(label.DefaultSample)}}
	command := &cobra.Command{
		Use:   "sheet",
		Short: "Write a blind workbook of outputs for a person to label",
		Long: `Writes a person's queue as a workbook: the pending trials, then a share of what one
other person has labelled, then a random sample of graded outputs for calibrate.
It shows no system's name, no automatic verdict and nobody else's label.

A sheet of heldout or sealed is logged in the ledger, costs no look, and must be
written outside the set's folder.`,
		Example: "  goldset labels sheet --labeller support-lead\n  goldset labels sheet --labeller support-lead --drawer heldout -o ~/heldout.xlsx",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			done, err := label.WriteSheet(command.Context(), s, o)
			if err != nil {
				return err
			}
			sh.warn(done.Warnings...)
			return sh.print(done, func(p *screen.Printer) { viewLabelSheet(p, done) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Labeller, "labeller", "", "the `NAME` of the person who will fill it in (default: you)")
	flags.StringVarP(&o.File, "output", "o", "", "write to `FILE` (default labels-NAME.xlsx)")
	drawerFlag(command, &o.Drawer, "label the outputs of this `DRAWER` (default dev)")
	flags.StringArrayVar(&o.Runs, "run", nil, "only the pending trials and sample of this `RUN` (repeatable)")
	flags.IntVar(&o.Limit, "limit", 200, "write at most `N` rows; 0 writes all")
	flags.Var(fractionFlag{&o.Share}, "share", "the share of labelled outputs that a second person labels (default 0.2)")
	flags.IntVar(o.Sample, "sample", label.DefaultSample, "draw `N` graded outputs from each run")
	flags.BoolVar(&o.Force, "force", false, "replace the file if it is there")
	return command
}

func viewLabelSheet(p *screen.Printer, done *label.WrittenSheet) {
	if done.Rows == 0 {
		p.Line("There is nothing here for %s to label, so no sheet was written.", done.Labeller)
	} else {
		p.Styled(screen.Strong, "Wrote %s for %s to %s.", phrase.Count(done.Rows, "output"), done.Labeller, done.File)
		p.Line("Their queue has %s pending, %s for a second label and %s to check the automatic verdicts.",
			phrase.Int(done.Pending), phrase.Int(done.Second), phrase.Int(done.Sample))
		p.Line("When it is filled in: goldset labels import %s", done.File)
	}
	if done.Elsewhere > 0 {
		p.Styled(screen.Caution, "Pending, but on the machine where they ran: %s. Copy its .goldset/trials/ here.", phrase.Count(done.Elsewhere, "output"))
	}
}

func newLabelsImport(sh *shell) *cobra.Command {
	var o label.ImportOptions
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import a filled-in sheet, or a table of labels",
		Long: `Imports a sheet of ` + "`goldset labels sheet`" + `, or a CSV, TSV or workbook with one row for
each label and the columns case, output, labeller and verdict (pass, fail or unsure;
yes or no; 1 or 0). Importing a file twice adds nothing. Every row that gives no
label is reported; if there are such rows and none is usable, the exit code is 2.`,
		Example: "  goldset labels import labels-support-lead.xlsx\n  goldset labels import verdicts.csv --labeller support-lead --dry-run",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			done, err := label.ImportFiles(command.Context(), s, args, sh.stdin, o)
			if err != nil {
				return err
			}
			sh.warn(done.Warnings...)
			err = sh.print(done, func(p *screen.Printer) { viewLabelImport(p, done) })
			if err == nil && len(done.Skipped) > 0 && done.Imported+done.Duplicates == 0 {
				return exit(fault.BadInput)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Labeller, "labeller", "", "the `NAME` for rows that name no labeller")
	flags.BoolVar(&o.Again, "again", false, "the people have looked again: take changed verdicts, and verdicts on changed cases")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be imported, and write nothing")
	flags.StringVar(&o.Encoding, "encoding", "", "the `ENCODING` of a text file, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.Sheet, "sheet", "", "the `NAME` of the workbook's tab to read")
	return command
}

func viewLabelImport(p *screen.Printer, done *label.Import) {
	verb, by := "Imported", ""
	if done.DryRun {
		verb = "Would import"
	}
	if len(done.Labellers) > 0 {
		by = " by " + phrase.List(done.Labellers, 5)
	}
	p.Styled(screen.Strong, "%s %s%s.", verb, phrase.Count(done.Imported, "label"), by)
	for _, line := range []struct {
		count        int
		format, noun string
	}{
		{done.Replaced, "In place of the same person's earlier verdict: %s.", "label"},
		{done.Duplicates, "Already there: %s.", "label"},
		{done.Blank, "Without a verdict: %s.", "row"},
		{done.Unmatched, "Of outputs that no stored run gave, so only for agreement until one does: %s.", "label"},
	} {
		if line.count > 0 {
			p.Line(line.format, phrase.Count(line.count, line.noun))
		}
	}
	viewSkippedLabels(p, done.Skipped)
}

// viewSkippedLabels prints one line for each file and reason.
func viewSkippedLabels(p *screen.Printer, skipped []label.SkippedRow) {
	const rowsShown = 10
	var causes []label.SkippedRow
	rows := map[label.SkippedRow][]string{}
	for _, row := range skipped {
		cause := label.SkippedRow{File: row.File, Reason: row.Reason}
		if rows[cause] == nil {
			causes = append(causes, cause)
		}
		rows[cause] = append(rows[cause], strconv.Itoa(row.Row))
	}
	if len(skipped) > 0 {
		p.Styled(screen.Caution, "Skipped %s:", phrase.Count(len(skipped), "row"))
	}
	for _, cause := range causes {
		p.Line("  %s:%s: %s", cause.File, phrase.List(rows[cause], rowsShown), cause.Reason)
	}
}
