package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/view/page"
)

// Verified says which cases were confirmed.
func Verified(p *page.Page, r *curate.VerifyReport) {
	p.Say(page.Strong, "%s verified %s on %s: %s.",
		r.By, phrase.Count(len(r.Verified), "case"), r.Date, phrase.List(r.Verified, mostIDs))
	expiry := either(r.Expires == "", "With no expiry", "Holding until "+string(r.Expires))
	listed(p, page.Plain, expiry+" now: %s.", r.Renewed)
}

// Inventory lists the selected cases, then counts the whole set.
func Inventory(p *page.Page, inventory health.Inventory) {
	table := p.Table("id", "drawer", "capability", "input", "")
	for _, c := range inventory.Cases {
		input := page.Cell{Text: page.Literal(c.Input.Text(), 48)}
		if c.Withheld {
			input = page.Toned(page.Faint, "(not shown)")
		}
		marks := phrase.Join(", ", phrase.If(c.Critical, "critical"), phrase.If(c.Status != set.Active, string(c.Status)),
			phrase.If(c.Burned != nil, "burned"), phrase.If(c.VariantOf != "", "variant"),
			phrase.If(c.ContrastOf != "", "contrast"), phrase.If(c.AwaitsReview(), "not reviewed"), needs(c.Missing))
		table.Row(c.ID, c.Drawer, c.Capability, input, page.Toned(page.Caution, marks))
	}
	counted(p, page.Plain, "%s listed.", len(inventory.Cases), "case")
	p.If(len(inventory.Cases) == 0).Line("No case is selected.")
	CaseCounts(p, inventory)
}

// CaseCounts counts a set's cases by capability and drawer.
func CaseCounts(p *page.Page, inventory health.Inventory) {
	section := p.Section(fmt.Sprintf("%s, version %d: cases in use", inventory.Name, inventory.Version))
	table := section.Table("capability", ">inbox", ">dev", ">heldout", ">sealed", "")
	for _, c := range inventory.Capabilities {
		table.Row(cmp.Or(c.Name, "(none yet)"), c.Inbox, c.Dev, c.Heldout, c.Sealed, page.Toned(page.Faint, c.Description))
	}
	all := inventory.Total
	table.Row(page.Toned(page.Strong, "all"), all.Inbox, all.Dev, all.Heldout, all.Sealed, "")
	if inventory.LabelError == nil {
		p.Line("Label error never measured; `goldset agreement` says how.")
	} else {
		p.Line("%s", decide.LabelError{Estimate: *inventory.LabelError, N: inventory.LabelErrorItems}.Sentence())
	}
}

// Lint shows a set's problems: the first of many like warnings, then the errors, where they stay on the screen.
func Lint(p *page.Page, r health.LintReport) {
	const mostAlike = 3
	differing := []string{"missing-field", "gate-loosened"} // their warnings are alike only if their words are
	kindOf := func(f set.Problem) string { return f.Rule + phrase.If(slices.Contains(differing, f.Rule), f.Message) }
	warnings := lists.Keep(r.Findings, func(f set.Problem) bool { return f.Severity != set.Error })
	total, seen := map[string]int{}, map[string]int{}
	for _, f := range warnings {
		total[kindOf(f)]++
	}
	for _, f := range warnings {
		kind := kindOf(f)
		seen[kind]++
		folded := !p.All && total[kind] > 2*mostAlike
		if !folded || seen[kind] <= mostAlike {
			p.Line("%s", lintLine(f))
		}
		if folded && seen[kind] == mostAlike {
			rest(p, total[kind], mostAlike, " like it"+allListsThem)
		}
	}
	for _, f := range r.Findings {
		if f.Severity == set.Error {
			p.Say(page.Bad, "%s", lintLine(f))
		}
	}
	if cases := phrase.Count(r.Cases, "case"); len(r.Findings) == 0 {
		p.Say(page.Good, "No problems in %s.", cases)
	} else {
		p.Gap().Say(page.Strong, "%s and %s in %s.",
			phrase.Count(r.Errors, "error"), phrase.Count(r.Warnings, "warning"), cases)
	}
	lacksProvenance := func(f set.Problem) bool { return f.Rule == "missing-field" && seen[kindOf(f)] > 1 }
	p.If(slices.ContainsFunc(warnings, lacksProvenance)).
		Line("`goldset fill --origin KIND --labelled-by NAME --verified DATE` gives those to all cases that lack them.")
	counted(p, page.Plain, "The inbox has %s; `goldset list --drawer inbox` says what each needs.",
		r.Unfinished, "unfinished case")
}

// lintLine has the form of a compiler's message, which editors and CI systems link.
func lintLine(f set.Problem) string {
	f.Message = phrase.Join(": ", f.Case, f.Message) + " [" + f.Rule + "]"
	f.Case = string(f.Severity) // String puts it between the place and the message
	return f.String()
}

// Varied says which variants were made.
func Varied(p *page.Page, r *curate.VaryReport) {
	for _, note := range r.Skipped {
		p.Warn(note.Case + ": " + note.Reason)
	}
	if len(r.Created) == 0 {
		p.Line("No variant was made.")
		return
	}
	p.Say(page.Strong, "Made %s: %s.", phrase.Count(len(r.Created), "variant"), phrase.List(r.Created, mostIDs))
	p.Line("None is run before it is accepted. Read them with `goldset vary --waiting`, or in `goldset serve`.")
}

// WaitingVariants sets each variant that waits for a review below its anchor.
func WaitingVariants(p *page.Page, waiting []curate.WaitingVariant) {
	const withheld = "(protected or encrypted: not shown)"
	for i, w := range waiting {
		if i == 0 || waiting[i-1].VariantOf != w.VariantOf {
			p.Say(page.Strong, "%s", w.VariantOf)
			p.Quote("", cmp.Or(w.AnchorInput, withheld))
		}
		p.Line("  %s (%s)", w.ID, w.Drawer)
		p.Quote("", cmp.Or(w.Input, withheld))
	}
	p.Gap().Line("%s", either(len(waiting) == 0, "No variant waits for a review.",
		"Is the right answer still the anchor's? If so, `goldset vary --accept ID...`; if not, --reject or --contrast."))
}

// VariantReview says what became of reviewed variants.
func VariantReview(p *page.Page, r *curate.VariantReview) {
	switch {
	case len(r.Rejected) > 0:
		p.Line("Deleted %s.", phrase.Count(len(r.Rejected), "variant"))
	case len(r.Contrasts) > 0:
		p.Line("%s is now a contrast. The set is version %d.", r.Contrasts[0], r.Version)
	case len(r.Accepted) > 0:
		p.Line("Accepted %s. The set is version %d.", phrase.Count(len(r.Accepted), "variant"), r.Version)
	default:
		p.Line("Already accepted; nothing was changed.")
	}
}

// Waived says which cases got a waiver, or lost theirs.
func Waived(p *page.Page, r *curate.WaiveReport) {
	listed(p, page.Strong, "Removed the waiver of %s.", r.Removed)
	if len(r.Waived) > 0 {
		p.Say(page.Strong, "%s waived %s until %s.", r.By, phrase.List(r.Waived, mostIDs), r.Until)
		p.Line("Commit the change, so that every gate sees it.")
	}
}
