package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/github"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

// defaultReport takes the HTML that would otherwise be printed in a terminal.
const defaultReport = "goldset-report.html"

type reportFlags struct {
	report.Options
	view.File
	scorer string
}

func newReport(sh *shell) *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report [RUN...]",
		Short: "Write a report on stored runs: a web page, Markdown or JUnit XML",
		Long: `Write a report on one stored run, or on a baseline's run and a candidate's. A gate's
runs give its decision, and three runs or more their ranking. With no RUN it is on
the latest gate, else on the latest ranking or two runs that can be compared, else
on the latest run.

It costs no look and shows no protected case. The exit code is 0 whatever the
report says. Without -o it goes to stdout, but for HTML on a terminal, which goes
to ` + defaultReport + `.`,
		Example: `  goldset report -o report.html
  goldset report bot@v1.4 bot --format markdown > comment.md
  goldset report bot -o junit.xml`,
		ValidArgsFunction: sh.completeRuns,
		PreRunE:           func(*cobra.Command, []string) error { return f.chooseFile(sh) },
		RunE:              func(_ *cobra.Command, args []string) error { return f.run(sh, args) },
	}
	textFlag(cmd, &f.Format, "format", "the `FORMAT`: html, markdown or junit (default: by the file's name, else html)",
		"html", "markdown", "junit")
	cmd.Flags().StringVarP(&f.Path, "output", "o", "", "write to `FILE`")
	drawerFlag(cmd, &f.Drawer, "take the latest runs on this `DRAWER`")
	cmd.Flags().BoolVar(&f.Common, "common", false, commonUsage)
	cmd.Flags().StringVar(&f.scorer, "scorer", "", "the `SCORE` that counts in other tools' files")
	return cmd
}

// chooseFile fills in what the flags leave open. An empty path then means stdout.
func (f *reportFlags) chooseFile(sh *shell) error {
	if f.Path == "" || f.Path == "-" {
		f.Format = cmp.Or(f.Format, page.HTML)
		inTerminal := f.Path == "" && f.Format == page.HTML && !sh.json && screen.IsTerminal(sh.stdout)
		f.Path = phrase.If(inTerminal, defaultReport)
	}
	f.Format = cmp.Or(f.Format, page.FormatOf(f.Path))
	switch {
	case f.Format == "":
		return fault.Bad("the name %s does not say which format to write", f.Path).
			WithHint("end it in .html, .md or .xml, or add --format; for a PDF, print the HTML from a browser")
	case f.Path == "":
		return nil
	}
	return f.Check()
}

func (f *reportFlags) run(sh *shell, names []string) error {
	rs, err := sh.openRecordsOrFiles(len(names) > 0, f.scorer)
	if err != nil {
		return err
	}
	rep, err := report.OfNames(rs, names, f.Options)
	if err != nil {
		return err
	}
	rep.Version = version()
	if f.Path != "" {
		err = f.Save(sh.ctx, rep)
	} else if !sh.json {
		return sh.write(view.Render(sh.ctx, rep, f.Format))
	}
	return show(sh, func(p *page.Page, rep *report.Report) {
		p.Say(page.Strong, "%s", rep.Sentence)
		p.Line("Wrote %s.", f.Path)
	}, rep, err)
}

// reportFlag adds --report, the files that a command writes beside what it prints.
func (sh *shell) reportFlag(cmd *cobra.Command) {
	const usage = "also write a report to `FILE`: .html, .md, .xml (JUnit), or FORMAT=FILE (repeatable)"
	cmd.Flags().Func("report", usage, func(text string) error {
		file, err := view.ParseFile(text)
		sh.reports = append(sh.reports, file)
		return err
	})
}

// writeReports only warns of a failure, so that the exit code stays the command's.
func (sh *shell) writeReports(gather func() (*report.Report, error)) {
	gather = sync.OnceValues(gather)
	for _, file := range sh.reports {
		rep, err := gather()
		if err == nil {
			rep.Version = version()
			err = file.Save(context.WithoutCancel(sh.ctx), rep) // also after Ctrl-C has stopped a run
		}
		if err != nil {
			sh.warn(fmt.Sprintf("%s was not written: %v; `goldset report` can make it from the stored runs", file.Path, err))
		}
	}
}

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
