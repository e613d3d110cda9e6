package cli

import (
	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/screen"
)

func newDiff(sh *shell) *cobra.Command {
	var page pageFlags
	command := &cobra.Command{
		Use:     "diff [GITREF]",
		GroupID: groupBuild,
		Short:   "List the cases added, removed, changed and moved since a commit",
		Long: `Compares the set's files with those of GITREF (HEAD if left out), or of the commit
where this branch left it, and says whether what is measured has changed. Layout,
comments and encryption are no change. It needs no key, and shows the text of dev
cases only.`,
		Example: "  goldset diff\n  goldset diff origin/main --format markdown > comment.md",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: page.check,
		RunE: func(command *cobra.Command, args []string) error {
			s, err := sh.openSet()
			if err != nil {
				return err
			}
			diff, err := health.DiffSince(command.Context(), s, append(args, "HEAD")[0])
			if err != nil {
				return err
			}
			sh.warn(diff.Warnings...)
			return sh.print(diff, page.view(diff.Markdown, func(p *screen.Printer, most int) { viewDiff(p, diff, most) }))
		},
	}
	page.add(command, 50, "a pull request")
	return command
}

func viewDiff(p *screen.Printer, diff *health.Diff, most int) {
	p.Styled(screen.Strong, "Since %s (%.7s): %s", diff.Ref, diff.Commit, diff.Summary())
	if diff.Empty() {
		return
	}
	for _, section := range diff.Sections(most) {
		p.Blank()
		p.Styled(screen.Faint, "%s", section.Title)
		for _, line := range section.Lines {
			p.Line("  %s", line)
		}
	}
	style := screen.Plain
	if diff.NeedsVersion() {
		style = screen.Caution
	}
	p.Blank()
	p.Styled(style, "%s", diff.Consequence())
}
