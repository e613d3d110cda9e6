package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/exchange"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// mostSkipsListed bounds the memory that a log of broken rows takes.
const mostSkipsListed = 10_000

// Report accounts for every row: Imported, Updated, Duplicates, SkippedCount
// and NotSampled add up to the files' rows.
type Report struct {
	Imported     int             `json:"imported"`
	Updated      int             `json:"updated"`
	Duplicates   int             `json:"duplicates"`
	Skipped      []curate.Remark `json:"skipped"`
	SkippedCount int             `json:"skipped_count"`
	NotSampled   int             `json:"not_sampled"`
	DryRun       bool            `json:"dry_run"`

	Files         []ImportedFile              `json:"files"`
	Cases         []ImportedCase              `json:"cases"`
	Changes       []curate.Revision           `json:"changes"`
	DuplicateRows []curate.Remark             `json:"duplicate_rows"`
	Held          []curate.Remark             `json:"held"`        // in the inbox, not in the drawer that was asked for
	NotCarried    []curate.Remark             `json:"not_carried"` // parts of other tools' tests
	Capabilities  []string                    `json:"new_capabilities"`
	Systems       []string                    `json:"new_systems"`
	PersonalData  map[curate.PersonalKind]int `json:"personal_data"`
	Classified    int                         `json:"classified"`    // calls made
	NoProvenance  map[string]int              `json:"no_provenance"` // the new cases that lack each field
	NeedsJudge    bool                        `json:"needs_judge"`   // some are judged, and the header names no judge
	Warnings      []string                    `json:"warnings"`
}

// ImportedFile says how a source was read.
type ImportedFile struct {
	File    string            `json:"file"`
	Format  string            `json:"format"`
	Rows    int               `json:"rows"`
	Mapping []exchange.Mapped `json:"mapping"`
	Choices []exchange.Choice `json:"choices"`
}

// ImportedCase is a new case.
type ImportedCase struct {
	ID      string     `json:"id"`
	Drawer  set.Drawer `json:"drawer"`
	Missing []string   `json:"missing"`
	Preview *set.Case  `json:"case,omitempty"` // in a dry run, unless it is meant for a protected drawer
}

func newReport(o Options) *Report {
	return &Report{DryRun: o.DryRun, Skipped: []curate.Remark{}, Cases: []ImportedCase{}, Warnings: []string{}}
}

// orEmpty keeps a list that has no items from being null in JSON.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *Report) skip(remark curate.Remark) {
	r.SkippedCount++
	if len(r.Skipped) < mostSkipsListed {
		r.Skipped = append(r.Skipped, remark)
	}
}

func (r *Report) describe(plan *curate.ImportPlan, in curate.ImportOptions) {
	r.Imported, r.Updated, r.Duplicates = len(plan.Added), len(plan.Updated), len(plan.Duplicates)
	r.Changes = orEmpty(plan.Updated)
	r.Capabilities = orEmpty(plan.Capabilities)
	r.DuplicateRows = orEmpty(plan.Duplicates)
	r.Held = orEmpty(plan.Held)
	r.NotCarried = orEmpty(plan.Lost)
	r.PersonalData = plan.Personal
	for _, remark := range plan.Skipped {
		r.skip(remark)
	}
	slices.SortStableFunc(r.Skipped, func(a, b curate.Remark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Row, b.Row))
	})
	r.NoProvenance = map[string]int{}
	for _, c := range plan.Added {
		for _, field := range curate.LackedProvenance(c) {
			r.NoProvenance[field]++
		}
		added := ImportedCase{ID: c.ID, Drawer: c.Drawer, Missing: []string{}}
		if c.VariantOf == "" {
			added.Missing = orEmpty(c.Missing())
		}
		if r.DryRun && access.Public.CoversDrawer(in.Drawer) {
			added.Preview = c
		}
		r.Cases = append(r.Cases, added)
	}
	for _, caution := range plan.Cautions {
		r.warn("%s: %s", caution.Place, caution.Reason)
	}
	if found := r.Personal(); found != "" && !in.Redact {
		r.warn("there is personal data: %s; --redact replaces it", found)
	}
}

// Personal words the personal data that was found, or returns "".
func (r *Report) Personal() string {
	names := []string{"e-mail addresses", "phone numbers", "card numbers", "IBANs"}
	var found []string
	for i, kind := range []curate.PersonalKind{curate.Email, curate.Phone, curate.Card, curate.IBAN} {
		if n := r.PersonalData[kind]; n > 0 {
			found = append(found, names[i]+" in "+phrase.Count(n, "case"))
		}
	}
	return strings.Join(found, ", ")
}

// repeatedDoubt is a doubt as its first row has it, and how many rows have it.
type repeatedDoubt struct {
	exchange.Doubt
	first curate.Place
	rows  int
}

// doubtList gathers the doubts of a file's rows, so that each is said once.
type doubtList []repeatedDoubt

func (list *doubtList) add(r exchange.Record) {
	const mostKept = 100
	for _, doubt := range slices.Compact(r.Doubts) {
		if i := slices.IndexFunc(*list, func(d repeatedDoubt) bool { return d.Text == doubt.Text }); i >= 0 {
			(*list)[i].rows++
		} else if len(*list) < mostKept {
			*list = append(*list, repeatedDoubt{doubt, r.Place, 1})
		}
	}
}

func (list *doubtList) warnings(showCells bool) (warnings []string) {
	for _, d := range *list {
		others := phrase.If(d.rows > 1, " and "+phrase.Count(d.rows-1, "other row"))
		cell := phrase.If(showCells && d.Cell != "", fmt.Sprintf(" (row %d has %q)", d.first.Row, phrase.Clip(d.Cell, 60)))
		warnings = append(warnings, d.first.String()+others+": "+d.Text+cell)
	}
	return warnings
}
