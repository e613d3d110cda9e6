package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/view/page"
)

// Audit shows the symptoms that are found or unknown with their evidence, and on request the others' too.
func Audit(p *page.Page, a *upkeep.Audit) {
	p.Say(page.Strong, "%s", a.Summary())
	show := func(status upkeep.Status, tone page.Tone) {
		for _, s := range a.With(status) {
			p.Add(page.Finding{Tone: tone, Status: string(status), ID: s.ID, Title: s.Title, Detail: s.Detail, Advice: s.Cure})
		}
	}
	show(upkeep.Found, page.Bad)
	show(upkeep.Unknown, page.Caution)
	if p.All {
		show(upkeep.OK, page.Good)
		return
	}
	var ids, details []string
	for _, s := range a.With(upkeep.OK) {
		ids = append(ids, s.ID)
		details = append(details, s.Detail)
	}
	p.Only(page.HTML).Fold(phrase.Count(len(ids), "check")+" found nothing wrong").List(page.Bullets, details...)
	p.If(len(ids) > 0).Only(page.Terminal).Gap().Say(page.Faint, "ok: %s. --all shows their evidence.",
		strings.Join(ids, ", "))
}

// History shows the latest runs, and the trends.
func History(p *page.Page, h *upkeep.History) {
	const mostRuns = 20
	p.If(len(h.Runs) == 0).Line("There is no such run yet; make one with `goldset run SYSTEM`.")
	earlier := either(p.All, 0, max(len(h.Runs)-mostRuns, 0))
	table := p.Table("date", "run", "system", "version", "drawer", ">n", ">rate", ">95% interval", "")
	for _, e := range h.Runs[earlier:] {
		n, rate, interval := "", "", "not shown"
		if r := e.Headline; r != nil {
			n, rate, interval = phrase.Int(r.N), phrase.Percent(r.Rate), phrase.Interval(r.Low, r.High)
		}
		marks := phrase.Join(", ", phrase.If(e.Scope != upkeep.Whole, phrase.Join(" ", string(e.Scope), e.Shard)),
			phrase.If(e.Source != "", "imported"), phrase.If(e.Regrades != "", "regraded"),
			numberIfAny(e.Undecided, "undecided"), countIfAny(e.CriticalFailures, "critical failure"))
		table.Row(e.Date, e.Run, page.Literal(e.System, 30), e.Fingerprint.Short(), e.Drawer, n, rate, interval,
			page.Toned(page.Caution, marks))
	}
	counted(p, page.Faint, "--all lists %s too.", earlier, "earlier run")

	table = p.Table("system", "drawer", "trend", "latest")
	for _, t := range slices.Concat(h.Trends, h.Drawers) {
		same := func(own upkeep.Trend) bool { return own.Drawer == t.Drawer && len(own.Points) == len(t.Points) }
		if len(t.Points) > 1 && (t.System != "" || !slices.ContainsFunc(h.Trends, same)) {
			latest := t.Points[len(t.Points)-1]
			table.Row(page.Literal(cmp.Or(t.System, "(all)"), 30), t.Drawer, sparkline(t.Points), *latest.Headline)
		}
	}
	p.If(len(table.Rows) > 0).Say(page.Faint,
		"Bars run from 0 to 100%%. Rates on the two sides of a │ are not comparable: the cases or the grader changed.")
}

// sparkline keeps to one scale, on which noise looks as small as it is.
func sparkline(points []upkeep.Point) (line string) {
	const mostBars = 30
	bars := []rune("▁▂▃▄▅▆▇█")
	for i, point := range points[max(len(points)-mostBars, 0):] {
		height := int(float64(point.Headline.Rate) * float64(len(bars)))
		line += phrase.If(point.Break != "" && i > 0, "│") + string(bars[min(max(height, 0), len(bars)-1)])
	}
	return line
}

// Items shows the flagged cases of an item analysis, or all of them.
func Items(p *page.Page, a *upkeep.Items) {
	p.Say(page.Strong, "%s", itemCount(a.ItemCount))
	if p.All {
		itemTable(p, a.Items)
	} else {
		for _, flag := range upkeep.Flags() {
			flagged := a.With(flag)
			slices.SortStableFunc(flagged, func(a, b upkeep.Item) int { return cmp.Compare(urgency(b, flag), urgency(a, flag)) })
			section := p.Section(fmt.Sprintf("%s: %s", flag, flag.Advice()))
			itemTable(section, first(p, flagged, mostRows))
			rest(section, len(flagged), mostRows, "")
		}
	}
	p.Gap()
	for _, count := range a.Protected {
		p.Line("%s", itemCount(count))
	}
	p.If(len(a.Items) > 0 && !p.All).Say(page.Faint, "--all lists every case with its figures.")
	p.List(page.Notes, a.Notes...)
	if a.Applied != nil {
		turnedToSmoke(p.Gap(), a)
	}
}

// urgency orders the cases that have a flag, the highest first.
func urgency(item upkeep.Item, flag upkeep.Flag) float64 {
	switch flag {
	case upkeep.Suspect:
		return -float64(item.Discrimination)
	case upkeep.Flaky:
		return float64(item.Flakiness)
	}
	return -float64(item.Difficulty)
}

func itemCount(c upkeep.ItemCount) string {
	flagged := lists.Map(upkeep.Flags(), func(f upkeep.Flag) string { return numberIfAny(c.Flagged[f], string(f)) })
	return fmt.Sprintf("%s of %s over %s: %s.", phrase.Count(c.Cases, "case"), c.Drawer,
		phrase.Count(c.Versions, "system version"), cmp.Or(phrase.Join(", ", flagged...), "nothing is flagged"))
}

func itemTable(p *page.Page, items []upkeep.Item) {
	table := p.Table("case", ">versions", ">passed", ">95% interval", ">discrimination", "")
	for _, it := range items {
		marks := lists.Map(it.Flags, func(flag upkeep.Flag) string { return string(flag) })
		marks = append(marks, string(it.Status), phrase.If(it.Critical, "critical"))
		discrimination := either(it.Discrimination.Defined(), fmt.Sprintf("%+.2f", it.Discrimination), phrase.None)
		table.Row(it.Case, it.Versions, phrase.Percent(it.Difficulty), phrase.Interval(it.Low, it.High), discrimination,
			page.Toned(page.Faint, phrase.Join(", ", marks...)))
	}
}

func turnedToSmoke(p *page.Page, a *upkeep.Items) {
	if change := a.Applied; len(change.Smoke) == 0 {
		p.Say(page.Strong, "No case was turned to smoke; nothing was changed.")
	} else {
		p.Say(page.Strong, "Turned %s to smoke: %s. The set is now version %d.",
			phrase.Count(len(change.Smoke), "case"), phrase.List(change.Smoke, mostIDs), change.Version)
		p.Line("They leave the headline, so rates will drop, and they block the gate if they regress. " +
			"Critical ones stay critical.")
	}
	listed(p, page.Plain, "Kept, since a variant that is not always green would inherit the status: %s.", a.Applied.Kept)
	if slices.ContainsFunc(a.Protected, func(c upkeep.ItemCount) bool { return c.Flagged[upkeep.AlwaysGreen] > 0 }) {
		p.Line("Protected cases stay as they are, since their status would tell which passed. " +
			"Apply again after `goldset rotate`.")
	}
}
