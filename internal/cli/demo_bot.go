package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/examples/support"
)

func newDemoBot(sh *shell) *cobra.Command {
	return &cobra.Command{
		Use:     "demo-bot v1|v2",
		Hidden:  true,
		Short:   "Serve a version of the demo's assistant as a worker",
		Example: `  echo '{"messages": [{"role": "user", "content": "How much is shipping?"}]}' | goldset demo-bot v1`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return support.Serve(args[0], sh.stdin, sh.stdout) },
	}
}
