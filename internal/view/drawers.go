package view

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/view/page"
)

const commitNewFiles = "Moved cases may be in new files, which `git commit -a` leaves out: `git add` the set's folder."

// Split shows how the inbox was dealt.
func Split(p *page.Page, r *curate.SplitReport) {
	p.Warn(r.Warnings...)
	if r.Moved() == 0 {
		p.Say(page.Strong, "Nothing was dealt; the inbox has %s.", phrase.Count(r.Left, "case"))
		caseNotes(p.Section("Not ready:"), r.Waiting)
		return
	}
	p.Say(page.Strong, "%s %s: %s to dev, %s to heldout, %s to sealed; %s left in the inbox.",
		either(r.DryRun, "Would deal", "Dealt"), phrase.Count(r.Moved(), "case"),
		phrase.Int(r.Dev), phrase.Int(r.Heldout), phrase.Int(r.Sealed), phrase.Int(r.Left))
	table := p.Table("capability", ">dev", ">heldout", ">sealed", ">kept")
	for _, name := range slices.Sorted(maps.Keys(r.Capabilities)) {
		dealt := r.Capabilities[name]
		table.Row(name, dealt.Dev, dealt.Heldout, dealt.Sealed, dealt.Kept)
	}
	caseNotes(p.Section("Placed by rule, not by chance:"), r.Placed)
	caseNotes(p.Section("Not ready:"), r.Waiting)
	if !r.DryRun {
		p.Gap().Line("The set is now version %d; earlier results are on other cases.", r.Version)
		p.If(r.RotateOn != "").Line("heldout is due for rotation on %s (heldout.rotate_on).", r.RotateOn)
		p.Line(commitNewFiles)
	}
	p.If(len(r.Shortfall) > 0 && r.Heldout > 0).Line("Rotating heldout will need at least %s finished in the inbox. "+
		"Gather them meanwhile, or keep some back from a split with --keep.", r.Shortfall.String())
}

// caseNotes gives a line to each reason, with the first few of its cases.
func caseNotes(p *page.Page, notes []curate.Note) {
	reasons, cases := groupBy(notes, func(n curate.Note) (string, string) { return n.Reason, n.Case })
	slices.Sort(reasons)
	for _, reason := range reasons {
		p.Line("  %s: %s", phrase.List(cases[reason], 3), reason)
	}
}

// Rotation shows how a drawer was refilled.
func Rotation(p *page.Page, r *curate.RotateReport) {
	p.Warn(r.Warnings...)
	p.Say(page.Strong, "%s %s: %s down to dev, %s in from the inbox; %s left there.",
		either(r.DryRun, "Would rotate", "Rotated"), r.Drawer,
		phrase.Count(r.Demoted, "case"), phrase.Int(r.Added), phrase.Int(r.Left))
	table := p.Table("capability", ">before", ">after")
	for _, name := range slices.Sorted(maps.Keys(r.Capabilities)) {
		table.Row(name, r.Capabilities[name].Before, r.Capabilities[name].After)
	}
	caseNotes(p.Section("Not fit for "+string(r.Drawer)+":"), r.Waiting)
	if !r.DryRun {
		p.Gap().Line("The set is now version %d, and the budget starts again at %s.",
			r.Version, phrase.Count(r.Budget, "look"))
		p.If(r.RotateOn != "").Line("The next rotation is due on %s.", r.RotateOn)
		p.Line("The baseline must be measured again: earlier results are on other cases. `goldset gate` does so.")
		p.Line(commitNewFiles)
	}
}

// Burn says which cases were burned.
func Burn(p *page.Page, r *curate.BurnReport) {
	p.Warn(r.Warnings...)
	if len(r.Burned)+len(r.Moved) == 0 {
		p.Line("Already burned; nothing was changed.")
		return
	}
	listed(p, page.Strong, "Burned "+phrase.Count(len(r.Burned), "case")+": %s.", r.Burned)
	p.Line("%s moved to dev. The set is now version %d.", phrase.Count(len(r.Moved), "case"), r.Version)
}

// Leaks shows where cases were found, and how far the search went.
func Leaks(p *page.Page, r *health.LeakReport) {
	const mostLeaks = 100
	table := p.Table("place", "case", "drawer", ">score", "kind")
	for _, l := range first(p, r.Leaks, mostLeaks) {
		kind := phrase.Join(" of ", string(l.Kind), l.Other) + phrase.If(l.Other == "" && l.Confirmed, ", says the judge")
		table.Row(fmt.Sprintf("%s:%d", l.File, l.Line), l.Case, l.Drawer, fmt.Sprintf("%.2f", l.Score), kind)
	}
	rest(p, len(r.Leaks), mostLeaks, jsonListsThem)
	switch {
	case len(r.Leaks) > 0:
		p.Gap().Say(page.Bad, "%s leaked.", phrase.Count(len(r.LeakedCases()), "case"))
	case r.Complete:
		p.Say(page.Good, "No leaks found.")
	default:
		p.Say(page.Caution, "The search is incomplete. What was searched shows no leak.")
	}
	leakCoverage(p, r)
	if r.Burn != nil {
		Burn(p, r.Burn)
	} else if len(r.Leaks) > 0 {
		p.Line("A leaked case measures memory. Add --burn to move these to dev, out of the headline rate.")
	}
}

func leakCoverage(p *page.Page, r *health.LeakReport) {
	for _, drawer := range r.Encrypted {
		p.Warn("the " + string(drawer) +
			" cases were not searched for: they are encrypted, and GOLDSET_IDENTITY holds no key for them")
	}
	for _, place := range r.Unread {
		p.Warn(place.File + " was not searched: " + place.Reason)
	}
	if r.Unjudged > 0 {
		p.Warn("the judge gave no usable answer on " + phrase.Count(r.Unjudged, "passage") +
			"; search again to ask only about what is left")
	}
	p.Line("Searched %s for %s.", phrase.Count(r.Files, "file"), phrase.Count(r.Cases, "case"))
	p.If(len(r.Binary) > 0).Line("Skipped %s: %s.", phrase.Count(len(r.Binary), "binary file"), phrase.List(r.Binary, 3))
	counted(p, page.Plain, "Skipped %s too short to tell from a common phrase.", len(r.TooShort), "case")
	counted(p, page.Plain, "The judge decided on %s.", r.Judged, "passage")
	if len(r.Mentions) > 0 {
		p.Line("Dev or inbox cases also stand in %s, such as %s:%d. "+
			"That is a leak only if a system learns from the file; if so, name it.",
			phrase.Count(len(r.Mentions), "other place"), r.Mentions[0].File, r.Mentions[0].Line)
	}
}

// Locked says what lock encrypted.
func Locked(p *page.Page, done curate.LockReport) {
	p.Say(page.Good, "The set is locked: %s encrypted to %s.",
		phrase.Count(done.Locked, "case"), phrase.Count(len(done.Recipients), "recipient"))
	conversions(p, done)
}

// Unlocked says what unlock decrypted.
func Unlocked(p *page.Page, done curate.LockReport) {
	p.Say(page.Strong, "The set is not locked.")
	conversions(p, done)
	if done.Decrypted > 0 {
		p.Line("What you commit now stays readable in git; to lock it again first, run `goldset lock --recipient KEY`.")
	}
}

func conversions(p *page.Page, done curate.LockReport) {
	p.Warn(done.Warnings...)
	counted(p, page.Plain, "  encrypted %s", done.Encrypted, "case")
	counted(p, page.Plain, "  encrypted again %s", done.Reencrypted, "case")
	counted(p, page.Plain, "  decrypted %s", done.Decrypted, "case")
	counted(p, page.Plain, "  converted %s", done.Records, "stored record")
}
