package cli

import (
	"errors"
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
	"github.com/goldset/goldset/internal/view"
	"github.com/goldset/goldset/internal/view/page"
)

type importFlags struct {
	importer.Options
	read exchange.Options
	name string

	dayFirst, monthFirst, decimalComma, decimalPoint bool
}

func newImport(sh *shell) *cobra.Command {
	var f importFlags
	f.Drawer = set.Inbox
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Bring in cases from spreadsheets, logs and other tools, or their results",
		Long: `Reads cases from CSV, TSV, xlsx, JSON, JSONL, traces and other tools' files; "-" is standard input.
Usual column names (question, expected, category, must, never) are recognised, and
other columns go to meta. The condition for an expected answer follows from what it is: a number,
short text, one of several, JSON, or prose for a judge. --scorer chooses another, also for cases that
are imported already. Importing a file twice adds nothing. Other tools' results become runs.

A FIELD is a case's field (input, capability, origin.kind, origin.date, state, input.NAME, meta.NAME),
the right answer (expected), or a condition (must.contains, must.equals, must.number, must.judge, never.contains).`,
		Example: `  goldset import questions.xlsx --dry-run
  goldset import faq.csv --capability faq --origin traffic --labelled-by dana --verified today
  goldset import tickets.csv --map input=Body --map must.equals=Queue --set origin.kind=traffic
  goldset import log.jsonl --map input=request.text --sample 40 --classify grader --redact
  goldset import edited.xlsx --update`,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return checkPositive(cmd, "sample") },
		RunE:    func(_ *cobra.Command, paths []string) error { return f.run(sh, paths) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	names := strings.Join(formats.ImportNames(), ", ")
	flags.StringVar(&f.From, "from", "", "the `FORMAT`, if it is not recognised: "+names)
	flags.Func("map", "fill a field from a column or a dotted path, as `FIELD=COLUMN` (repeatable)", assign(&f.read.Map))
	flags.Func("set", "give every case a value, as `FIELD=VALUE` (repeatable)", assign(&f.read.Set))
	textFlag(cmd, &f.Drawer, "drawer", "put the finished cases in this `DRAWER`")
	flags.StringVar(&f.read.Scorer, "scorer", "", "the `NAME` of the check of an output against the right answer, "+
		"such as judge, contains, equals, number, json, any or all; for results, of the score that counts")
	flags.BoolVar(&f.read.AnyArgs, "any-args", false, "check a dataset's expected tool calls by their names alone")
	defaultsFlags(cmd, &f.Defaults)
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
	flags.Func("scale", "the range of a score in results, as `NAME=WORST..BEST` (repeatable)", assign(&f.read.Scales))
	flags.StringVar(&f.name, "name", "", "the `NAME` of the run that imported results become")
	cmd.MarkFlagsMutuallyExclusive("day-first", "month-first")
	cmd.MarkFlagsMutuallyExclusive("decimal-point", "decimal-comma")
	cmd.MarkFlagsMutuallyExclusive("update", "sample")
	return cmd
}

// defaultsFlags are for the cases that have no such value of their own.
func defaultsFlags(cmd *cobra.Command, d *curate.Defaults) {
	flags := cmd.Flags()
	flags.StringVar(&d.Capability, "capability", "", "the `NAME` of the capability of cases that have none")
	textFlag(cmd, &d.Origin, "origin", "the `KIND` of origin: traffic, incident, hypothesis or benchmark")
	flags.StringVar(&d.LabelledBy, "labelled-by", "", "the `NAME` of whoever wrote the conditions or right answers")
	flags.Func("verified", "the `DATE` on which they were last confirmed, or today", func(date string) error {
		if strings.EqualFold(date, "today") {
			date = string(calendar.Today())
		}
		return d.Verified.UnmarshalText([]byte(date))
	})
}

func newFill(sh *shell) *cobra.Command {
	var d curate.Defaults
	cmd := &cobra.Command{
		Use:   "fill [ID...]",
		Short: "Fill in where cases came from and who wrote them, where that is missing",
		Long: `Gives a value to each case that lacks it, in every drawer, or only to the cases named.
No value is replaced. It needs no key, and nothing that is measured changes.`,
		Example: "  goldset fill --origin traffic --labelled-by dana --verified 2026-03-04\n  goldset fill --capability faq",
		RunE: func(_ *cobra.Command, ids []string) error {
			filled, err := curate.Fill(sh.dir, ids, d)
			return show(sh, view.Filled, filled, err)
		},
	}
	defaultsFlags(cmd, &d)
	return cmd
}

// assign reads a flag of the form FIELD=VALUE into a list.
func assign(list *[]exchange.Assignment) func(string) error {
	return func(text string) error {
		field, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("write it as FIELD=VALUE, such as capability=refunds")
		}
		*list = append(*list, exchange.Assignment{Field: field, Value: strings.TrimSpace(value)})
		return nil
	}
}

func (f *importFlags) readOptions() exchange.Options {
	o := f.read
	o.Update = f.Update
	if f.dayFirst {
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

func (f *importFlags) run(sh *shell, paths []string) error {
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
	switch results, err := importer.HoldResults(sources, f.From); {
	case err != nil:
		return err
	case !results:
		cases, err := importer.Cases(sh.ctx, sh.dir, sources, f.Options)
		return show(sh, func(p *page.Page, r *importer.Report) { view.ImportedCases(p, r, f.Redact) }, cases, err)
	case len(f.read.Map)+len(f.read.Set)+f.Sample > 0 || f.Classify != "" || f.Update:
		return fault.Bad("%s holds results, and --map, --set, --sample, --classify and --update are for cases",
			sources[0].Name)
	case f.Defaults != curate.Defaults{}:
		return fault.Bad("%s holds results, and --capability, --origin, --labelled-by and --verified are for cases",
			sources[0].Name)
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	runs, err := importer.Runs(s, sources, f.name, f.Options)
	return show(sh, view.ImportedRuns, runs, err)
}
