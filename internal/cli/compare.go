package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/app"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/report/terminal"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

type compareFlags struct {
	options     decide.CompareOptions
	drawer      set.Drawer
	scorer      string
	failIfWorse bool
	reports     reportFlag
}

func newCompare(sh *shell) *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:     "compare BASE_RUN CAND_RUN",
		GroupID: groupMeasure,
		Short:   "Say whether one run is better than another, beyond noise",
		Long: `Compare two stored runs case by case, overall and by capability. It costs no look.

A run is a run's name, a system's name (its latest run) or a results file, of
goldset or of another tool. Two files need no set; FILE#SYSTEM picks one of
several systems in a file.`,
		Example: `  goldset compare bot@v1.4 bot
  goldset compare old.json new.json`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE:              func(_ *cobra.Command, args []string) error { return runCompare(sh, f, args) },
	}
	drawerFlag(cmd, &f.drawer, "take the systems' latest runs on this `DRAWER`")
	byFlag(cmd, &f.options.By)
	cmd.Flags().BoolVar(&f.options.Common, "common", false, "compare the cases that both runs share, if they ran different ones")
	cmd.Flags().BoolVar(&f.failIfWorse, "fail-if-worse", false, "exit 1 if the candidate is shown to be worse")
	cmd.Flags().StringVar(&f.scorer, "scorer", "", "the `SCORE` that counts in other tools' files, such as acc or 'f1>=0.5'")
	f.reports.add(cmd)
	return cmd
}

// findPair finds two runs, with or without a set.
func (sh *shell) findPair(names []string, drawer set.Drawer, scorer string) (records *app.Records, base, cand *result.Run, err error) {
	if records, err = sh.openRecords(); errors.Is(err, set.ErrNoSet) {
		records, err = app.OpenRecords(nil)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	records.Scorer = scorer
	base, cand, err = records.FindPair(names[0], names[1], drawer)
	sh.warn(records.Warnings...)
	return records, base, cand, err
}

func runCompare(sh *shell, f compareFlags, args []string) error {
	records, base, cand, err := sh.findPair(args, f.drawer, f.scorer)
	if err != nil {
		return err
	}
	c, err := records.Compare(base, cand, f.options)
	if err != nil {
		return err
	}
	sh.warn(c.Warnings...)
	defer f.reports.write(sh, records, func() (*app.Report, error) { return records.ReportComparison(base, cand, c) })
	switch err := sh.print(c, func(p *screen.Printer) { terminal.Comparison(p, c) }); {
	case err != nil:
		return err
	case !c.Complete:
		return exit(fault.NoAnswer)
	case f.failIfWorse && c.Verdict == stats.Worse:
		return exit(fault.Finding)
	}
	return nil
}
