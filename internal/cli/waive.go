package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/view"
)

func newWaive(sh *shell) *cobra.Command {
	var o curate.WaiveOptions
	cmd := &cobra.Command{
		Use:   "waive ID...",
		Short: "Let a dev case's known failure through the gate, for a while",
		Long: `Until the date, which is at most 90 days away, a failure of these dev cases does not
fail the gate. They still run, and every gate, report and agenda shows the waiver
with its reason and who granted it. It ends by itself.`,
		Example: `  goldset waive refund-cap --until 2027-01-31 --reason 'Fix is in review'
  goldset waive refund-cap --remove`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, ids []string) error {
			waived, err := curate.Waive(sh.dir, ids, o)
			return show(sh, view.Waived, waived, err)
		},
	}
	flags := cmd.Flags()
	flags.Func("until", "its last `DATE`", func(date string) error { return o.Until.UnmarshalText([]byte(date)) })
	flags.StringVar(&o.Reason, "reason", "", "why a release may go ahead")
	flags.BoolVar(&o.Remove, "remove", false, "take the waiver away")
	cmd.MarkFlagsMutuallyExclusive("remove", "until")
	return cmd
}
