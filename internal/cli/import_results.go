package cli

import (
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/importer"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

func importResults(sh *shell, f *importFlags, sources []*exchange.Source) error {
	if len(f.read.Map)+len(f.read.Set)+f.Sample > 0 || f.Classify != "" || f.Update {
		return fault.Bad("%s holds results, and --map, --set, --sample, --classify and --update are for cases", sources[0].Name)
	}
	s, err := sh.openSet()
	if err != nil {
		return err
	}
	report, err := importer.Runs(s, sources, f.name, f.Options)
	if err != nil {
		return err
	}
	sh.warn(report.Warnings...)
	return sh.print(report, func(p *screen.Printer) { printImportedRuns(p, report) })
}

func printImportedRuns(p *screen.Printer, r *importer.RunsReport) {
	table := p.Table("Run", "Date", "Pass rate", "Errors", "Cases in the set")
	for _, run := range r.Runs[:min(len(r.Runs), mostImportLines)] {
		table.Row(run.Run, string(run.Date), phrase.Rate(run.Headline), phrase.Int(run.Trials.Error), phrase.Int(run.Known)+" of "+phrase.Int(run.Cases))
	}
	table.Print()
	printRest(p, len(r.Runs))
	summary := "Imported "
	if r.DryRun {
		summary = "Would import "
	}
	if summary += phrase.Count(r.Imported, "run"); r.Duplicates > 0 {
		summary += "; " + phrase.Int(r.Duplicates) + " already there"
	}
	p.Blank()
	p.Styled(screen.Strong, "%s.", summary)
}
