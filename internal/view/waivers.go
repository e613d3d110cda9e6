package view

import (
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// Waived says which cases got a waiver, or lost theirs.
func Waived(p *page.Page, r *curate.WaiveReport) {
	listed(p, page.Strong, "Removed the waiver of %s.", r.Removed)
	if len(r.Waived) > 0 {
		p.Say(page.Strong, "%s waived %s until %s.", r.By, phrase.List(r.Waived, mostIDs), r.Until)
		p.Line("Commit the change, so that every gate sees it.")
	}
}

// waiverLines words each waiver.
func waiverLines(list *page.List, waivers []set.CaseWaiver) {
	for _, w := range waivers {
		format := either(w.Expired, "The waiver of %s ended on %s (%s): %s", "%s is waived until %s (%s): %s")
		list.Item(format, page.Name(w.Case), w.Until, page.Name(w.By), page.Literal(w.Reason, longestInAgenda))
	}
}

// criticalLines says how the baseline did on the first few dev cases that failed critically.
func criticalLines(list *page.List, failures []decide.CriticalFailure) {
	for _, f := range failures[:min(len(failures), mostIDs)] {
		list.Item("%s failed critically. %s", page.Name(f.Case), f.Sentence())
	}
}

// knownFailure reports whether a failure blocks although the baseline has it too.
func knownFailure(f decide.CriticalFailure) bool {
	return f.Blocks && f.Recheck == nil && f.Baseline != nil && f.Baseline.Fails > 0
}
