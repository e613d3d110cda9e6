package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/measure"
)

func newMerge(sh *shell) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:     "merge RUN...",
		GroupID: groupMeasure,
		Short:   "Join the shards of a run",
		Long: `Join the shards of a run into the run that one machine would have made.
Name every shard, or give the system's name alone for its latest shards.`,
		Example: `  goldset merge bot --name nightly
  goldset merge artifacts/*/results/*.json --name nightly`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: sh.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			return new(trialFlags).makeRun(sh, cmd, nil, func(s *measure.Session) (*measure.RunPlan, error) {
				return s.PlanMerge(args, name)
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "a `NAME` for the merged run")
	return cmd
}
