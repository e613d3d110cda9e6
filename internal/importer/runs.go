package importer

import (
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/exchange/foreign/runs"
	"github.com/goldset/goldset/internal/fault"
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
	all, warnings, err := runs.Read(s, strings.ToLower(o.From), sources...)
	if err != nil {
		return nil, err
	}
	if name != "" && len(all) > 1 {
		return nil, fault.Bad("--name is for one run, and these results make %d", len(all)).WithHint("leave it out: each is found by its system's name")
	}
	store := result.NewStore(s)
	stored, err := store.Heads()
	if err != nil {
		return nil, err
	}
	report := &RunsReport{DryRun: o.DryRun, Skipped: []curate.Remark{}, Warnings: append([]string{}, warnings...)}
	who := s.User()
	for _, run := range all {
		if run.Set, run.SetVersion, run.Who = s.Header.Name, s.Header.Version, who; name != "" {
			run.Name = name
		}
		at := slices.IndexFunc(stored, func(other *result.Run) bool { return other.ID == run.ID })
		if at >= 0 {
			run.Name = stored[at].Name
		} else if stored = append(stored, run); !o.DryRun {
			if err := store.Save(run); err != nil {
				return nil, err
			}
		}
		report.add(s, run, at >= 0)
	}
	return report, nil
}

func (r *RunsReport) add(s *set.Set, run *result.Run, duplicate bool) {
	added := ImportedRun{
		Run: run.Name, System: run.System.Name, Date: run.Date(), Format: run.Source, Cases: len(run.Rows),
		Trials: run.Totals.Trials, Headline: run.Totals.Headline, Duplicate: duplicate,
	}
	for _, row := range run.Rows {
		if s.Case(row.ID) != nil {
			added.Known++
		}
	}
	if r.Runs = append(r.Runs, added); duplicate {
		r.Duplicates++
	} else {
		r.Imported++
	}
}

// Unstored returns the reader, for records.Records.Foreign, of other tools' results where
// they lie. s may be nil. scorer says which score counts in a file that has several.
func Unstored(s *set.Set, scorer string, warn func(...string)) func(name string) (*result.Run, error) {
	return func(name string) (*result.Run, error) {
		r, warnings, err := runs.Find(s, name, exchange.Options{Scorer: scorer})
		if errors.Is(err, runs.ErrNotResults) {
			return nil, nil
		}
		warn(warnings...)
		return r, err
	}
}
