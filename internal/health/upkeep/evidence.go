// Package upkeep says whether a set still works: which cases tell versions apart,
// which symptoms of decay it shows, what is due this week, and how its runs went.
// What it returns may be shown to anyone: it holds no protected case's text, and
// never says which of those failed.
package upkeep

import (
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Spans of time, in months.
const (
	quarter  = 3
	halfYear = 6
	year     = 12
)

// Evidence is what the audit and the agenda go by.
type Evidence struct {
	Set    *set.Set
	Runs   []*result.Run // oldest first
	Ledger *ledger.Ledger
	Labels *label.Agreement
	Judge  label.JudgeRecord // of the header's judge, as it was when it last graded a run
	Today  calendar.Date
}

// inUse returns the cases that runs include, in any drawer.
func (e *Evidence) inUse() []*set.Case { return e.Set.Where((*set.Case).Runnable) }

// monthsAgo returns the day that many months before today.
func (e *Evidence) monthsAgo(months int) calendar.Date { return e.Today.Add(-months, 0) }

// measurement is a run that may show its score, dated by when its system answered.
type measurement struct {
	*result.Run
	answered calendar.Date
}

// measurements returns the runs that may show a score, oldest first. A regraded run
// takes the place of the one whose outputs it has.
func measurements(runs []*result.Run) []measurement {
	var list []measurement
	place := make(map[string]int, len(runs))
	for _, r := range runs {
		switch at, regraded := place[r.Regrades]; {
		case r.Scoreless() || r.Totals == nil:
		case regraded:
			list[at].Run, place[r.ID] = r, at
		default:
			place[r.ID], list = len(list), append(list, measurement{r, r.Date()})
		}
	}
	return list
}

// coversDrawer reports whether a run was of all of its drawer's cases.
func coversDrawer(r *result.Run) bool { return r.Whole() && !r.Blockers() }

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

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func last[T any](items []T) T { return items[len(items)-1] }
