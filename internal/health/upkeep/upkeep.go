// Package upkeep says whether a set still works: which cases tell versions apart (items), which symptoms
// of decay it shows (audit), what is due this week (agenda), and how its runs went (history). What it
// returns may be shown to anyone: it holds no protected case's text, and never says which of those failed.
package upkeep

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Upkeep answers the questions about a set's health from one reading of its runs.
type Upkeep struct {
	Records *records.Records
	Set     *set.Set
	Runs    []*result.Run // oldest first, with labels laid over them

	// Audit and Agenda read these afresh each time.
	Ledger   *ledger.Ledger
	Warnings []string // about the ledger
	Labels   *label.Agreement
	Judge    label.JudgeRecord // of the header's judge, as it was when it last graded a run
	Today    calendar.Date
}

// Open reads every run of the set.
func Open(rs *records.Records) (*Upkeep, error) {
	runs, err := rs.All()
	if err != nil {
		return nil, err
	}
	return &Upkeep{Records: rs, Set: rs.Set, Runs: runs}, nil
}

// Fork returns a copy that shares the runs, and can be used at the same time as other copies.
func (u *Upkeep) Fork() *Upkeep { return &Upkeep{Records: u.Records.Fork(), Set: u.Set, Runs: u.Runs} }

// readEvidence fills in what the audit and the agenda need besides the runs.
func (u *Upkeep) readEvidence(ctx context.Context) (err error) {
	if u.Ledger, err = ledger.Open(ctx, u.Set); err != nil {
		return err
	}
	u.Warnings = u.Ledger.Warnings()
	u.Labels = u.Records.Labels.Agreement("")
	u.Today = calendar.Today()
	for _, r := range slices.Backward(u.Runs) {
		if r.Judge.Name != "" && r.Judge.Name == u.Set.Header.Judge {
			u.Judge, err = u.Records.Overlay.JudgeRecord(r.Judge.Fingerprint)
			return err
		}
	}
	return nil
}

// Spans of time, in months.
const (
	quarter  = 3
	halfYear = 6
	year     = 12
)

// inUse returns the cases that runs include, in any drawer.
func (u *Upkeep) inUse() []*set.Case { return u.Set.Where((*set.Case).Runnable) }

// monthsAgo returns the day that many months before today.
func (u *Upkeep) monthsAgo(months int) calendar.Date { return u.Today.Add(-months, 0) }

// measurement is a run that may show its score, dated by when its system answered.
type measurement struct {
	*result.Run
	answered calendar.Date
}

// measurements returns the runs that may show a score, oldest first. A run that regrades
// or reuses outputs takes the place of the one that they come from, so that none counts twice.
func measurements(runs []*result.Run) []measurement {
	var list []measurement
	place := make(map[string]int, len(runs))
	for _, r := range runs {
		switch at, regraded := place[cmp.Or(r.Regrades, r.Reuses)]; {
		case r.Scoreless() || r.Totals == nil, regraded && r.Reuses != "" && !r.Whole():
		case regraded:
			list[at].Run = r
			place[r.ID] = at
		default:
			place[r.ID] = len(list)
			list = append(list, measurement{r, r.Date()})
		}
	}
	return list
}

// coversDrawer reports whether a run was of all of its drawer's cases.
func coversDrawer(r *result.Run) bool { return r.Whole() && !r.IsOfBlockers() }

// rated returns the measurements whose headline stands for a whole drawer.
func rated(runs []*result.Run, d set.Drawer) []measurement {
	return slices.DeleteFunc(measurements(runs), func(m measurement) bool {
		// Errors may fall on the hard cases, so more than one in ten makes a rate unfit to judge the set by.
		t := m.Totals.Trials
		return m.Drawer != d || !coversDrawer(m.Run) || m.Totals.Headline.N == 0 || 9*t.Undecided() > t.Pass+t.Fail
	})
}

// systemOf returns the name of a run's system, less the commit in NAME@GITREF.
func systemOf(r *result.Run) string {
	name, _, _ := strings.Cut(r.System.Name, "@")
	if r.Source != "" || name == "" || strings.Contains(name, ":") { // as in openai:model@2026
		return r.System.Name
	}
	return name
}

// sameCase reports whether a result is of the case with that digest. Some tools record only ids.
func sameCase(row *result.Case, digest set.Digest) bool {
	return row.Digest == digest || row.Digest == ""
}

func last[T any](items []T) T { return items[len(items)-1] }
