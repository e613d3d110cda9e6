package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/view"
)

// defaultReport keeps a page of HTML from being poured into a terminal.
const defaultReport = "goldset-report.html"

type reportFlags struct {
	options report.Options
	file    view.File
	scorer  string
}

func newReport(sh *shell) *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:     "report [RUN [RUN]]",
		GroupID: groupMeasure,
		Short:   "Write a report on stored runs: a web page, Markdown or JUnit XML",
		Long: `Write a report on one stored run, or on a baseline's run and a candidate's. A gate's
runs give its decision. With no RUN it is on the latest gate, else on the latest
two runs that can be compared, else on the latest run.

It costs no look and shows no protected case. The exit code is 0 whatever the
report says. Without -o it goes to stdout, but for HTML on a terminal, which goes
to ` + defaultReport + `.`,
		Example: `  goldset report -o report.html
  goldset report bot@v1.4 bot --format markdown > comment.md
  goldset report bot -o junit.xml`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: sh.completeRuns,
		RunE:              func(cmd *cobra.Command, args []string) error { return runReport(cmd.Context(), sh, f, args) },
	}
	flags := cmd.Flags()
	flags.Var(textFlag[view.Format]{&f.file.Format}, "format", "the `FORMAT`: html, markdown or junit (default: by the file's name, else html)")
	flags.StringVarP(&f.file.Path, "output", "o", "", "write to `FILE`")
	drawerFlag(cmd, &f.options.Drawer, "take the latest runs on this `DRAWER`")
	flags.BoolVar(&f.options.Common, "common", false, "compare the cases that both runs share, if they ran different ones")
	flags.StringVar(&f.scorer, "scorer", "", "the `SCORE` that counts in other tools' files")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"html", "markdown", "junit"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func runReport(ctx context.Context, sh *shell, f reportFlags, args []string) error {
	file, err := reportFile(sh, f.file)
	if err != nil {
		return err
	}
	rs, err := sh.openRecordsOrFiles(f.scorer)
	if err == nil && rs.Set == nil && len(args) == 0 {
		_, err = sh.openSet()
	}
	if err != nil {
		return err
	}
	rep, err := report.OfNames(rs, args, f.options)
	if err == nil && file.Format == view.FormatHTML && (file.Path != "" || !sh.json) {
		err = addHealth(ctx, rs, rep)
	}
	if err != nil {
		return err
	}
	rep.Version = version()
	switch {
	case file.Path != "":
		err = file.Save(rep)
	case !sh.json:
		return file.Format.Write(sh.stdout, rep)
	}
	if err != nil {
		return err
	}
	return sh.print(rep, func(p *screen.Printer) {
		p.Styled(screen.Strong, "%s", rep.Sentence)
		p.Line("Wrote %s.", file.Path)
	})
}

// addHealth reads every run of the set, if there is one.
func addHealth(ctx context.Context, rs *records.Records, rep *report.Report) error {
	if rs.Set == nil || rep.Health != nil {
		return nil
	}
	u, err := upkeep.Open(rs)
	if err != nil {
		return err
	}
	return rep.AddHealth(ctx, u)
}

// reportFile fills in what the flags leave open. An empty path means stdout.
func reportFile(sh *shell, file view.File) (view.File, error) {
	if file.Path == "" || file.Path == "-" {
		file.Format = cmp.Or(file.Format, view.FormatHTML)
		if file.Path == "-" || file.Format != view.FormatHTML || sh.json || !screen.IsTerminal(sh.stdout) {
			return view.File{Format: file.Format}, nil
		}
		file.Path = defaultReport
	}
	if file.Format = cmp.Or(file.Format, view.FormatOf(file.Path)); file.Format == "" {
		return file, fault.Bad("the name %s does not say which format to write", file.Path).
			WithHint("end it in .html, .md or .xml, or add --format; for a PDF, print the HTML from a browser")
	}
	return file, file.Check()
}
