package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view"
)

func newLabels(sh *shell) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "labels",
		Short: "Send outputs to a person in a spreadsheet, and import their verdicts",
		Long: `People's verdicts settle pending trials, and are what agreement and calibrate
measure. They are kept in labels/, one file for each person; commit them.`,
		Example: "  goldset labels sheet --labeller support-lead\n  goldset labels import labels-support-lead.xlsx",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLabelsSheet(sh), newLabelsImport(sh))
	return cmd
}

func newLabelsSheet(sh *shell) *cobra.Command {
	o := label.SheetOptions{QueueOptions: label.QueueOptions{Sample: new(int)}}
	cmd := &cobra.Command{
		Use:   "sheet",
		Short: "Write a blind workbook of outputs for a person to label",
		Long: `Writes a person's queue as a workbook: the pending trials, then a share of what one
other person has labelled, then a random sample of graded outputs for calibrate.
It shows no system's name, no automatic verdict and nobody else's label.

A sheet of heldout or sealed is logged in the ledger, costs no look, and must be
written outside the set's folder.`,
		Example: `  goldset labels sheet --labeller support-lead
  goldset labels sheet --labeller support-lead --drawer heldout -o ~/heldout.xlsx`,
		Args: cobra.NoArgs,
		RunE: with(sh.openSet, func(s *set.Set, _ []string) error {
			written, err := label.WriteSheet(sh.ctx, s, o)
			return show(sh, view.LabelSheet, written, err)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Labeller, "labeller", "", "the `NAME` of the person who will fill it in (default: you)")
	flags.StringVarP(&o.File, "output", "o", "", "write to `FILE` (default labels-NAME.xlsx)")
	drawerFlag(cmd, &o.Drawer, "label the outputs of this `DRAWER` (default dev)")
	flags.StringArrayVar(&o.Runs, "run", nil, "only the pending trials and sample of this `RUN` (repeatable)")
	flags.IntVar(&o.Limit, "limit", 200, "write at most `N` rows; 0 writes all")
	fractionFlag(cmd, &o.Share, "share", "the `SHARE` of labelled outputs that a second person labels (default 0.2)")
	flags.IntVar(o.Sample, "sample", label.DefaultSample, "draw `N` graded outputs from each run")
	flags.BoolVar(&o.Force, "force", false, "replace the file if it is there")
	return cmd
}

func newLabelsImport(sh *shell) *cobra.Command {
	var o label.ImportOptions
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import a filled-in sheet, or a table of labels",
		Long: `Imports a sheet of ` + "`goldset labels sheet`" + `, or a CSV, TSV or workbook with one row for
each label and the columns case, output, labeller and verdict (pass, fail or unsure;
yes or no; 1 or 0). Importing a file twice adds nothing. Every row that gives no
label is reported; if there are such rows and none is usable, the exit code is 2.`,
		Example: `  goldset labels import labels-support-lead.xlsx
  goldset labels import verdicts.csv --labeller support-lead --dry-run`,
		Args: cobra.MinimumNArgs(1),
		RunE: with(sh.openSet, func(s *set.Set, files []string) error {
			done, err := label.ImportFiles(sh.ctx, s, files, sh.stdin, o)
			sh.exitIf(err == nil && len(done.Skipped) > 0 && done.Imported+done.Duplicates == 0, fault.BadInput)
			return show(sh, view.ImportedLabels, done, err)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Labeller, "labeller", "", "the `NAME` for rows that name no labeller")
	flags.BoolVar(&o.Again, "again", false,
		"the people have looked again: take changed verdicts, and verdicts on changed cases")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would be imported, and write nothing")
	flags.StringVar(&o.Encoding, "encoding", "", "the `ENCODING` of a text file, such as windows-1252 (default UTF-8)")
	flags.StringVar(&o.Sheet, "sheet", "", "the `NAME` of the workbook's tab to read")
	return cmd
}

func newAgreement(sh *shell) *cobra.Command {
	var since calendar.Date
	cmd := &cobra.Command{
		Use:   "agreement",
		Short: "Measure how far people agree, and so how high any system can score",
		Long: `Measures agreement on the outputs that two people have labelled, and between cases'
conditions and second opinions. Each gives an estimate of how often a label is
wrong; the worse one counts, and compare, gate and list show it.

A disagreement that has been resolved still counts, because the cases outside the
sample have not been mended. After reworking the set, label afresh and use --since.`,
		Example: "  goldset agreement\n  goldset agreement --since 2026-09-01 --json",
		Args:    cobra.NoArgs,
		RunE: with(sh.openRecords, func(rs *records.Records, _ []string) error {
			return show(sh, view.Agreement, rs.Labels.Agreement(since), nil)
		}),
	}
	textFlag(cmd, &since, "since", "count only what was labelled from this `DATE` on")
	return cmd
}

func newCalibrate(sh *shell) *cobra.Command {
	var drawer set.Drawer
	cmd := &cobra.Command{
		Use:   "calibrate [RUN]",
		Short: "Hold the judge's and the code's verdicts against people's",
		Long: `Holds automatic verdicts against people's labels on the same outputs, lists the cases
on which they differ, and corrects the run's pass rate for the grader's mistakes.
It calls no system and costs no look. Without RUN it takes the latest run on dev.

A calibration belongs to one version of the judge. After changing the judge,
` + "`goldset regrade RUN`" + ` on a labelled run calibrates the new one with no new labels.`,
		Example:           "  goldset calibrate\n  goldset calibrate bot --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: with(sh.openRecords, func(rs *records.Records, args []string) error {
			c, err := rs.Calibrate(firstOr(args, ""), drawer)
			return show(sh, view.Calibration, c, err)
		}),
	}
	drawerFlag(cmd, &drawer, "take the latest run on this `DRAWER`")
	return cmd
}
