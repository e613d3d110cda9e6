package cli

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/github"
	"github.com/goldset/goldset/internal/view"
)

func newComment(sh *shell) *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "comment FILE",
		Short: "Keep a Markdown report as one comment on a pull request",
		Long: `In a job of GitHub Actions, writes a Markdown file as a comment on the pull
request, or updates the comment that it wrote before. It needs GITHUB_TOKEN.

Where there is no pull request, or the job may not write, it warns and exits 0.`,
		Example: "  goldset compare base bot --report compare.md\n  goldset comment compare.md",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			markdown, err := disk.ReadText(args[0])
			if err != nil {
				return err
			}
			if len(bytes.TrimSpace(markdown)) == 0 {
				return fault.Bad("%s is empty", args[0])
			}
			var comment github.Comment
			pr, err := github.FromEnvironment()
			if err == nil {
				comment, err = pr.Keep(sh.ctx, key, string(markdown))
			}
			if errors.Is(err, github.ErrCannotComment) {
				sh.warn(err.Error())
				err = nil
			}
			return show(sh, view.Commented, comment, err)
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "each `KEY` has a comment of its own")
	return cmd
}
