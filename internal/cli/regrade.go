package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/app"
)

func newRegrade(sh *shell) *cobra.Command {
	var f trialFlags
	var o app.RegradeOptions
	cmd := &cobra.Command{
		Use:     "regrade RUN",
		GroupID: groupMeasure,
		Short:   "Grade a run's stored outputs by today's conditions",
		Long: `Grade a run's stored outputs by today's conditions, and store that as a new run.
The system is not called. On heldout or sealed this spends a look.`,
		Example:           "  goldset regrade bot --name bot-new-rubric",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			controls, done, err := f.start(sh, cmd, s)
			if err != nil {
				return err
			}
			o.Run, o.LookOptions, o.Controls = args[0], f.look, controls
			r, err := app.Regrade(cmd.Context(), s, o)
			done()
			return printRun(sh, s, r, err, nil)
		},
	}
	drawerFlag(cmd, &o.Drawer, "take the system's latest run on this `DRAWER`")
	cmd.Flags().StringVar(&o.Name, "name", "", "a `NAME` for the new run")
	cmd.Flags().BoolVar(&o.Common, "common", false, "leave out dev cases whose input has changed")
	f.addForGrading(cmd)
	return cmd
}
