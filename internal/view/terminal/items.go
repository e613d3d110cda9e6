package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
	"github.com/goldset/goldset/internal/stats"
)

const mostRows = 10

// Items shows the flagged cases of an item analysis, or all of them.
func Items(p *screen.Printer, a *upkeep.Items, all bool) {
	p.Styled(screen.Strong, "%s", itemCount(a.ItemCount))
	if all && len(a.Items) > 0 {
		p.Blank()
		itemTable(p, a.Items)
	}
	for _, flag := range upkeep.Flags() {
		if flagged := a.With(flag); len(flagged) > 0 && !all {
			flaggedItems(p, flag, flagged)
		}
	}
	p.Blank()
	for _, count := range a.Protected {
		p.Line("%s", itemCount(count))
	}
	if len(a.Items) > 0 && !all {
		p.Styled(screen.Faint, "--all lists every case with its figures.")
	}
	notes(p, a.Notes)
	if a.Applied != nil {
		p.Blank()
		applied(p, a)
	}
}

func itemCount(c upkeep.ItemCount) string {
	var flagged []string
	for _, flag := range upkeep.Flags() {
		if c.Flagged[flag] > 0 {
			flagged = append(flagged, phrase.Int(c.Flagged[flag])+" "+string(flag))
		}
	}
	return fmt.Sprintf("%s of %s over %s: %s.", phrase.Count(c.Cases, "case"), c.Drawer, phrase.Count(c.Versions, "system version"),
		cmp.Or(strings.Join(flagged, ", "), "nothing is flagged"))
}

func flaggedItems(p *screen.Printer, flag upkeep.Flag, items []upkeep.Item) {
	slices.SortStableFunc(items, func(a, b upkeep.Item) int {
		switch flag {
		case upkeep.Suspect:
			return cmp.Compare(a.Discrimination, b.Discrimination)
		case upkeep.Flaky:
			return cmp.Compare(b.Flakiness, a.Flakiness)
		}
		return cmp.Compare(a.Difficulty, b.Difficulty)
	})
	p.Blank()
	p.Styled(screen.Caution, "%s: %s", flag, flag.Advice())
	itemTable(p, items[:min(len(items), mostRows)])
	if len(items) > mostRows {
		p.Line("  and %s more", phrase.Int(len(items)-mostRows))
	}
}

func itemTable(p *screen.Printer, items []upkeep.Item) {
	table := p.Table("case", ">versions", ">passed", ">95% interval", ">discrimination", "")
	for _, it := range items {
		var marks []string
		for _, flag := range it.Flags {
			marks = append(marks, string(flag))
		}
		if it.Status != "" {
			marks = append(marks, string(it.Status))
		}
		if it.Critical {
			marks = append(marks, "critical")
		}
		table.Row(it.Case, phrase.Int(it.Versions), phrase.Percent(it.Difficulty), phrase.Interval(it.Low, it.High), correlation(it.Discrimination),
			screen.Cell{Style: screen.Faint, Text: strings.Join(marks, ", ")})
	}
	table.Print()
}

func correlation(r stats.Number) string {
	if !r.Defined() {
		return phrase.None
	}
	return fmt.Sprintf("%+.2f", r)
}

func applied(p *screen.Printer, a *upkeep.Items) {
	if change := a.Applied; len(change.Smoke) == 0 {
		p.Styled(screen.Strong, "No case was turned to smoke; nothing was changed.")
	} else {
		p.Styled(screen.Strong, "Turned %s to smoke: %s. The set is now version %d.",
			phrase.Count(len(change.Smoke), "case"), phrase.List(change.Smoke, mostListed), change.Version)
		p.Line("They leave the headline, so rates will drop, and they block the gate if they regress. Critical ones stay critical.")
	}
	if len(a.Applied.Kept) > 0 {
		p.Line("Kept, since a variant that is not always green would inherit the status: %s.", phrase.List(a.Applied.Kept, mostListed))
	}
	if slices.ContainsFunc(a.Protected, func(c upkeep.ItemCount) bool { return c.Flagged[upkeep.AlwaysGreen] > 0 }) {
		p.Line("Protected cases stay as they are, since their status would tell which passed. Apply again after `goldset rotate`.")
	}
}
