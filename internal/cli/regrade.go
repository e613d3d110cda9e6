package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/measure"
)

func newRegrade(sh *shell) *cobra.Command {
	var f trialFlags
	var o measure.RegradeOptions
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
			o.Run = args[0]
			o.LookOptions = f.look
			return f.makeRun(sh, cmd, nil, func(s *measure.Session) (*measure.RunPlan, error) {
				return s.PlanRegrade(cmd.Context(), o)
			})
		},
	}
	drawerFlag(cmd, &o.Drawer, "take the system's latest run on this `DRAWER`")
	cmd.Flags().StringVar(&o.Name, "name", "", "a `NAME` for the new run")
	cmd.Flags().BoolVar(&o.Common, "common", false, "leave out dev cases whose input has changed")
	f.addForGrading(cmd)
	return cmd
}
