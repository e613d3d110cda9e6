package view

import (
	"cmp"
	"fmt"

	"github.com/goldset/goldset/internal/health"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/view/page"
)

const longestInDiff = 120 // characters of a name or a value

// Diff shows what has changed in a set since a commit.
func Diff(p *page.Page, d *health.Diff) {
	p.Warn(d.Warnings...)
	change := func(n int, noun, verb string) string { return phrase.If(n > 0, phrase.Count(n, noun)+" "+verb) }
	summary := cmp.Or(phrase.Join(", ",
		change(len(d.Added), "case", "added"), change(len(d.Removed), "case", "removed"),
		change(len(d.Changed), "case", "changed"), change(len(d.Moved), "case", "moved"),
		change(len(d.Header), "header key", "changed")), "no case has changed")

	// A comment is read from the top, and a terminal from the bottom.
	p.Add(page.Title{Kind: "Golden set changes"})
	comment := p.Only(page.Markdown)
	comment.Line("Since %s: %s.", inDiff(d.Ref), summary)
	comment.Say(page.Strong, "%s", consequence(d))
	p.Only(page.Terminal).Say(page.Strong, "Since %s (%.7s): %s.", d.Ref, d.Commit, summary)

	withInput := func(c health.CaseChange) page.Item {
		return page.Item{Text: page.Textf("%s%s%s", placeOf(c), phrase.If(c.Input != "", ": "), inDiff(c.Input))}
	}
	changes(p.Section("Added"), d.Added, withInput)
	changes(p.Section("Removed"), d.Removed, withInput)
	changes(p.Section("Changed"), d.Changed, func(c health.CaseChange) page.Item {
		item := page.Item{Text: placeOf(c)}
		for _, field := range c.Fields {
			item.Details = append(item.Details, fieldChange(page.Textf("%s", field.Field), field))
		}
		return item
	})
	changes(p.Section("Moved"), d.Moved, func(c health.CaseChange) page.Item {
		return page.Item{Text: page.Textf("%s from %s to %s", inDiff(c.Case), c.From, c.Drawer)}
	})
	changes(p.Section("Header"), d.Header, func(c health.HeaderChange) page.Item {
		return page.Item{Text: fieldChange(inDiff(c.Field), c.FieldChange)}
	})
	tone := either(d.NeedsVersion(), page.Caution, page.Plain)
	p.If(!d.Empty()).Only(page.Terminal).Gap().Say(tone, "%s", consequence(d))
}

func inDiff(text string) page.Text { return page.Literal(text, longestInDiff) }

func changes[T any](p *page.Page, all []T, word func(T) page.Item) {
	const most = 50
	list := p.List(page.Lines)
	for _, change := range first(p, all, most) {
		list.Rows = append(list.Rows, word(change))
	}
	rest(p, len(all), most, "")
}

// consequence says what the changes mean for the version and for earlier results.
func consequence(d *health.Diff) string {
	before, now := d.VersionBefore, d.Version
	switch {
	case before == 0:
		return fmt.Sprintf("The set is new, at version %d.", now)
	case d.NeedsVersion():
		return fmt.Sprintf("What is measured has changed, but the version has not gone up: make it %d.", before+1)
	case d.Measured:
		return fmt.Sprintf("What is measured has changed (version %d to %d), so measure the baseline again.", before, now)
	case now != before:
		return fmt.Sprintf("What is measured is the same, though the version went from %d to %d.", before, now)
	}
	return "What is measured is the same, so earlier results stay comparable."
}

func placeOf(c health.CaseChange) page.Text {
	return page.Textf("%s (%s%s%s)", inDiff(c.Case), c.Drawer, phrase.If(c.Capability != "", ", "), inDiff(c.Capability))
}

func fieldChange(name page.Text, f health.FieldChange) page.Text {
	before, after := fromFirstDifference([]rune(f.Before.Text()), []rune(f.After.Text()))
	switch {
	case f.Before == "" && f.After == "":
		return name
	case f.Before == "":
		return page.Textf("%s: now %s", name, inDiff(after))
	case f.After == "":
		return page.Textf("%s: was %s", name, inDiff(before))
	}
	return page.Textf("%s: %s → %s", name, inDiff(before), inDiff(after))
}

// fromFirstDifference drops a long start that two values share, so that the difference is not cut off.
func fromFirstDifference(a, b []rune) (string, string) {
	const context = 30
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < 2*context || max(len(a), len(b)) <= longestInDiff {
		return string(a), string(b)
	}
	return "…" + string(a[same-context:]), "…" + string(b[same-context:])
}
