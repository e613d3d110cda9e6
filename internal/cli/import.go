package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/set"
)

type importFlags struct {
	importer.Options
	read exchange.Options
	name string

	dayFirst, monthFirst, decimalComma, decimalPoint bool
}

func newImport(sh *shell) *cobra.Command {
	f := importFlags{Options: importer.Options{Intake: curate.Intake{Drawer: set.Inbox}}}
	command := &cobra.Command{
		Use:     "import FILE...",
		GroupID: groupBuild,
		Short:   "Bring in cases from spreadsheets, logs and other tools, or their results",
		Long: `Reads cases from CSV, TSV, xlsx, JSON, JSONL, traces and other tools' files; "-" is standard input.
Usual column names (question, expected, category, must, never) are recognised, and
other columns go to meta. Importing a file twice adds nothing. Other tools' results become runs.

A FIELD is a case's field (input, capability, origin.kind, origin.date, state, input.NAME, meta.NAME)
or a condition (must.contains, must.equals, must.number, must.judge, never.contains).`,
		Example: `  goldset import questions.xlsx --dry-run
  goldset import tickets.csv --map input=Body --map must.equals=Queue --set origin.kind=traffic
  goldset import log.jsonl --map input=request.text --sample 40 --classify grader --redact
  goldset import edited.xlsx --update`,
		RunE: func(command *cobra.Command, paths []string) error {
			if f.Sample < 1 && command.Flags().Changed("sample") || f.ClassifyLimit < 1 {
				return fault.Bad("--sample and --classify-limit take a number above 0")
			}
			return runImport(command.Context(), sh, &f, paths)
		},
	}
	f.declare(command)
	return command
}

func (f *importFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.From, "from", "", "the `FORMAT`, if it is not recognised: "+strings.Join(formats.ImportNames(), ", "))
	flags.Var(assignments{&f.read.Map}, "map", "fill a field from a column or a dotted path, as `FIELD=COLUMN` (repeatable)")
	flags.Var(assignments{&f.read.Set}, "set", "give every case a value, as `FIELD=VALUE` (repeatable)")
	flags.Var(textFlag[set.Drawer]{&f.Drawer}, "drawer", "put the finished cases in this `DRAWER`")
	flags.BoolVar(&f.Update, "update", false, "take over the edits in an exported sheet, by id")
	flags.BoolVar(&f.DryRun, "dry-run", false, "show what would be imported, and change nothing")
	flags.IntVar(&f.Sample, "sample", 0, "take `N` cases for each capability, without near-duplicates")
	flags.Int64Var(&f.Seed, "seed", 0, "the same seed `N` draws the same sample")
	flags.StringVar(&f.Classify, "classify", "", "have a `SYSTEM` propose a capability where there is none")
	flags.IntVar(&f.ClassifyLimit, "classify-limit", 2000, "classify at most `N` rows for a sample")
	flags.BoolVar(&f.Redact, "redact", false, "replace e-mail addresses and phone, card and IBAN numbers")
	flags.StringVar(&f.read.Sheet, "sheet", "", "the `NAME` of a workbook's sheet")
	flags.StringVar(&f.read.Encoding, "encoding", "", "the `NAME` of a legacy encoding, such as windows-1252")
	flags.BoolVar(&f.dayFirst, "day-first", false, "03/04/2026 is 3 April")
	flags.BoolVar(&f.monthFirst, "month-first", false, "03/04/2026 is March 4")
	flags.BoolVar(&f.decimalPoint, "decimal-point", false, "1,234 is over a thousand")
	flags.BoolVar(&f.decimalComma, "decimal-comma", false, "1,234 is a little over one")
	flags.StringVar(&f.read.Scorer, "scorer", "", "the `NAME` of the check that another tool applied to its targets")
	flags.StringVar(&f.name, "name", "", "the `NAME` of the run that imported results become")
	command.MarkFlagsMutuallyExclusive("day-first", "month-first")
	command.MarkFlagsMutuallyExclusive("decimal-point", "decimal-comma")
	command.MarkFlagsMutuallyExclusive("update", "sample")
}

func (f *importFlags) readOptions() exchange.Options {
	o := f.read
	if o.Update = f.Update; f.dayFirst {
		o.Order = calendar.DayFirst
	} else if f.monthFirst {
		o.Order = calendar.MonthFirst
	}
	if f.decimalPoint {
		o.Decimal = '.'
	} else if f.decimalComma {
		o.Decimal = ','
	}
	return o
}

func runImport(ctx context.Context, sh *shell, f *importFlags, paths []string) error {
	if len(paths) == 0 && screen.IsTerminal(sh.stdin) {
		return fault.Bad("name a file to import").WithHint("see `goldset import --help`")
	} else if len(paths) == 0 {
		paths = []string{"-"}
	}
	var sources []*exchange.Source
	for _, path := range paths {
		src, err := exchange.Open(path, sh.stdin, f.readOptions())
		if err != nil {
			return err
		}
		defer src.Close()
		sources = append(sources, src)
	}
	if results, err := importer.HoldResults(sources, f.From); err != nil {
		return err
	} else if results {
		return importResults(sh, f, sources)
	}
	report, err := importer.Cases(ctx, sh.dir, sources, f.Options)
	if err != nil {
		return err
	}
	warnOfImport(sh, report)
	return sh.print(report, func(p *screen.Printer) { printImport(p, report, f.Redact) })
}

// assignments is a repeatable flag of the form FIELD=VALUE.
type assignments struct{ list *[]exchange.Assignment }

func (assignments) String() string { return "" }
func (assignments) Type() string   { return "string" }
func (a assignments) Set(text string) error {
	field, value, ok := strings.Cut(text, "=")
	if !ok {
		return fault.Bad("write it as FIELD=VALUE, such as capability=refunds")
	}
	*a.list = append(*a.list, exchange.Assignment{Field: field, Value: strings.TrimSpace(value)})
	return nil
}
