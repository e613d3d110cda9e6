package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

func newExport(sh *shell) *cobra.Command {
	var o formats.ExportOptions
	var run string
	cmd := &cobra.Command{
		Use:   "export --to FORMAT [-o FILE]",
		Short: "Write dev's cases as a spreadsheet, or for another tool",
		Long: `Writes the cases of dev, or of the inbox, to a file. Protected drawers are never exported.

No cell becomes a formula. A sheet that someone has edited comes back with
` + "`goldset import FILE --update`" + `, which changes only what they changed.`,
		Example: `  goldset export -o cases.xlsx
  goldset export --drawer inbox -o new.xlsx
  goldset export --to jsonl > dev.jsonl
  goldset export --run bot -o trials.csv`,
		Args: cobra.NoArgs,
		RunE: with(sh.openSet, func(s *set.Set, _ []string) error {
			o.File = phrase.If(o.File != "-", o.File)
			if len(o.Drawers) == 0 {
				o.Drawers = []set.Drawer{set.Dev}
			}
			e, unit, err := export(s, run, o)
			if err != nil {
				return err
			}
			sh.warnAll(e.Warnings...)
			switch {
			case o.File == "" && (sh.json || e.Format == "xlsx" && screen.IsTerminal(sh.stdout)):
				return fault.Bad("the export needs a file of its own").WithHint("name one with -o FILE")
			case o.File == "":
				return sh.write(e.Content, nil)
			}
			if err := disk.Write(o.File, e.Content); err != nil {
				return err
			}
			return sh.print(e, func(p *page.Page) { p.Line("Wrote %s to %s.", phrase.Count(e.Count, unit), o.File) })
		}),
	}
	flags := cmd.Flags()
	names := strings.Join(formats.ExportNames(), ", ")
	flags.StringVar(&o.To, "to", "", "the `FORMAT`: "+names+" (default: that of the file's name)")
	flags.StringVarP(&o.File, "output", "o", "", "write to `FILE`, not to standard output")
	textsFlag(cmd, &o.Drawers, "drawer", "the `DRAWER`: dev (default), inbox or dev,inbox")
	flags.StringArrayVar(&o.Capabilities, "capability", nil, "only this `CAPABILITY` (repeatable)")
	flags.StringVar(&run, "run", "", "write a row for each trial of this dev `RUN`, as csv, jsonl or xlsx")
	cmd.MarkFlagsMutuallyExclusive("run", "drawer")
	return cmd
}

// export returns the cases, or if a run is named its trials, and what each row is.
func export(s *set.Set, run string, o formats.ExportOptions) (e *formats.Exported, unit string, err error) {
	if run == "" {
		e, err = formats.Export(s, o)
		return e, "case", err
	}
	rs, err := records.Open(s)
	if err == nil {
		e, err = report.ExportTrials(rs, run, o)
	}
	return e, "trial", err
}
