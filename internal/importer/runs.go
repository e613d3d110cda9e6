package importer

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/formats"
	"github.com/goldset/goldset/internal/exchange/results"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// RunsReport says what an import of other tools' results did. Its counts are of runs.
type RunsReport struct {
	Imported   int             `json:"imported"`
	Duplicates int             `json:"duplicates"`
	Skipped    []curate.Remark `json:"skipped"` // always empty: a row that cannot be read stops the import
	DryRun     bool            `json:"dry_run"`
	Runs       []ImportedRun   `json:"runs"`
	Warnings   []string        `json:"warnings"`
}

// ImportedRun is a run that an import made, or found already there.
type ImportedRun struct {
	Run       string        `json:"run"`
	System    string        `json:"system"`
	Date      calendar.Date `json:"date"`
	Format    string        `json:"format"`
	Cases     int           `json:"cases"`
	Known     int           `json:"known_cases"` // those whose id the set has
	Trials    result.Counts `json:"trials"`
	Headline  stats.Rate    `json:"headline"`
	Duplicate bool          `json:"duplicate"`
}

// Runs stores the results in the sources as runs of dev. A name other than "" is that of the one run.
func Runs(s *set.Set, sources []*exchange.Source, name string, o Options) (*RunsReport, error) {
	if err := access.MayImportResults(o.Drawer); err != nil {
		return nil, err
	}
	report := &RunsReport{DryRun: o.DryRun, Skipped: []curate.Remark{}, Warnings: []string{}}
	reader := results.NewReader(s)
	for _, src := range sources {
		if err := addResults(reader, o.From, src); err != nil {
			return nil, err
		}
		report.Warnings = append(report.Warnings, src.Warnings...)
	}
	if err := reader.UnusedScale(); err != nil {
		return nil, err
	}
	runs := reader.Runs()
	if name != "" && len(runs) > 1 {
		return nil, fault.Bad("--name is for one run, and these results make %d", len(runs)).
			WithHint("leave it out: each is found by its system's name")
	}
	store := result.NewStore(s)
	stored, err := store.List()
	if err != nil {
		return nil, err
	}
	who := s.User()
	for _, run := range runs {
		run.Set, run.SetVersion = s.Header.Name, s.Header.Version
		run.Who = who
		run.Name = cmp.Or(name, run.Name)
		if i := slices.IndexFunc(stored, func(other *result.Run) bool { return other.ID == run.ID }); i >= 0 {
			run.Name = stored[i].Name
			report.add(s, run, true)
			continue
		}
		if !o.DryRun {
			if err := store.Save(run); err != nil {
				return nil, err
			}
		}
		stored = append(stored, run)
		report.add(s, run, false)
	}
	return report, nil
}

var errNotResults = errors.New("these are not results that goldset knows")

func addResults(reader *results.Reader, from string, src *exchange.Source) error {
	format, err := formats.Choose(from, src)
	if err != nil || format.ReadResults == nil {
		return fault.Bad("%s: %w", src.Name, errNotResults)
	}
	return reader.Add(src, format.Name, format.ReadResults)
}

func (r *RunsReport) add(s *set.Set, run *result.Run, duplicate bool) {
	added := ImportedRun{
		Run: run.Name, System: run.System.Name, Date: run.Date(), Format: run.Source, Cases: len(run.Rows),
		Trials: run.Totals.Trials, Headline: run.Totals.Headline, Duplicate: duplicate,
	}
	added.Known = lists.Count(run.Rows, func(row result.Row) bool { return s.Case(row.ID) != nil })
	r.Runs = append(r.Runs, added)
	if duplicate {
		r.Duplicates++
	} else {
		r.Imported++
	}
}

// Unstored returns the function, for records.Records.Foreign, that reads the run which FILE or FILE#SYSTEM stands for
// without storing it. That returns no run and no error if the name is no file of another tool's results.
// s may be nil. scorer says which score counts in a file that has several.
func Unstored(s *set.Set, scorer string, warn func(...string)) func(name string) ([]*result.Run, error) {
	return func(name string) ([]*result.Run, error) {
		path, system, ok := splitName(name)
		if !ok {
			return nil, nil
		}
		src, err := exchange.Open(path, nil, exchange.Options{Scorer: scorer})
		if err != nil {
			return nil, err
		}
		defer src.Close()
		reader := results.NewReader(s)
		switch err := addResults(reader, "", src); {
		case errors.Is(err, calendar.ErrAmbiguous):
			return nil, fault.Bad("%v", err).
				WithHint("or store the runs first, with `goldset import --day-first` or --month-first")
		case errors.Is(err, errNotResults) && slices.Contains([]string{".csv", ".tsv", ".xlsx"}, src.Ext):
			return nil, results.ErrNoColumns(src) // goldset's own results are never a table
		case errors.Is(err, errNotResults):
			return nil, nil
		case err != nil:
			return nil, err
		}
		runs, err := pickRuns(reader.Runs(), path, system)
		if err == nil {
			warn(src.Warnings...)
		}
		return runs, err
	}
}

// pickRuns returns the latest run of SYSTEM or SYSTEM@DATE, or for "" every run, each named as it could be picked.
func pickRuns(runs []*result.Run, path, system string) (picked []*result.Run, err error) {
	runsOf := map[string]int{}
	for _, run := range runs {
		runsOf[run.System.Name]++
	}
	var names []string
	for _, run := range runs {
		name := run.System.Name
		dated := name + "@" + string(run.Date())
		if name == system || dated == system {
			picked = []*result.Run{run}
		}
		if runsOf[name] > 1 {
			name = dated
		}
		if system == "" && len(runs) > 1 {
			run.Name = name
		}
		names = append(names, name)
	}
	switch {
	case picked != nil:
		return picked, nil
	case system == "" && len(runs) > 0:
		return runs, nil
	}
	return nil, fault.Bad("%s has no system %q", path, system).WithHint("%s", fault.Suggest(system, names))
}

// splitName cuts at the first # that ends the name of a file.
func splitName(name string) (path, system string, ok bool) {
	for end := range len(name) + 1 {
		if end < len(name) && name[end] != '#' {
			continue
		}
		if info, err := os.Stat(name[:end]); err == nil && !info.IsDir() {
			return name[:end], strings.TrimPrefix(name[end:], "#"), true
		}
	}
	return "", "", false
}
