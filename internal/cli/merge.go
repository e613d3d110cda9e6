package cli

import "github.com/spf13/cobra"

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
		RunE: func(_ *cobra.Command, args []string) error {
			records, err := sh.openRecords()
			if err != nil {
				return err
			}
			merged, err := records.Merge(args, name)
			return printRun(sh, records.Set, merged, err, nil)
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "a `NAME` for the merged run")
	return cmd
}
