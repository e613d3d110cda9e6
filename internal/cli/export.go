package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/disk"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

func newExport(sh *shell) *cobra.Command {
	var o formats.ExportOptions
	var drawers []string
	command := &cobra.Command{
		Use:     "export --to FORMAT [-o FILE]",
		GroupID: groupBuild,
		Short:   "Write dev's cases as a spreadsheet, or for another tool",
		Long: `Writes the cases of dev, or of the inbox, to a file. Protected drawers are never exported.

No cell becomes a formula. A sheet that someone has edited comes back with
` + "`goldset import FILE --update`" + `, which changes only what they changed.`,
		Example: "  goldset export -o cases.xlsx\n  goldset export --drawer inbox -o new.xlsx\n  goldset export --to jsonl > dev.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			o.Drawers = make([]set.Drawer, len(drawers))
			for i, name := range drawers {
				if err := o.Drawers[i].UnmarshalText([]byte(name)); err != nil {
					return fault.Bad("--drawer: %w", err)
				}
			}
			return runExport(sh, o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.To, "to", "", "the `FORMAT`: "+strings.Join(formats.ExportNames(), ", ")+" (default: that of the file's name)")
	flags.StringVarP(&o.File, "output", "o", "", "write to `FILE`, not to standard output")
	flags.StringSliceVar(&drawers, "drawer", []string{string(set.Dev)}, "the `DRAWER`: dev, inbox or dev,inbox")
	flags.StringArrayVar(&o.Capabilities, "capability", nil, "only this `CAPABILITY` (repeatable)")
	return command
}

func runExport(sh *shell, o formats.ExportOptions) error {
	if o.File == "-" {
		o.File = ""
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	e, err := formats.Export(s, o)
	if err != nil {
		return err
	}
	sh.warn(e.Warnings...)
	switch {
	case o.File == "" && (sh.json || e.Format == "xlsx" && screen.IsTerminal(sh.stdout)):
		return fault.Bad("the export needs a file of its own").WithHint("name one with -o FILE")
	case o.File == "":
		_, err := sh.stdout.Write(e.Content)
		return err
	}
	if err := disk.Write(o.File, e.Content); err != nil {
		return err
	}
	return sh.print(e, func(p *screen.Printer) { p.Line("Wrote %s to %s.", phrase.Count(e.Count, "case"), o.File) })
}
