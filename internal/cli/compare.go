package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/terminal"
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

func runCompare(sh *shell, f compareFlags, args []string) error {
	rs, err := sh.openRecordsOrFiles(f.scorer)
	if err != nil {
		return err
	}
	base, cand, err := rs.FindPair(args[0], args[1], f.drawer)
	if err != nil {
		return err
	}
	c, err := rs.Compare(base, cand, f.options)
	if err != nil {
		return err
	}
	sh.warn(c.Warnings...)
	defer f.reports.write(sh, rs, func() (*report.Report, error) { return report.OfComparison(rs, base, cand, c) })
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
