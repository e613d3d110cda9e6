package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// setHealth shows the sections of a report that are about the set and all its runs.
func setHealth(p *page.Page, rep *report.Report) {
	h := rep.Health
	if h == nil {
		p.Section("The set").Say(page.NoData,
			"These runs were read from files outside any set, so there is no trend, cost, difficulty, ceiling or audit to show.")
		return
	}
	trends(p.LinkedSection("trend", "Trend", "Trend over versions"), rep)
	costs(p.LinkedSection("cost", "Cost", "Cost against quality"), rep)
	difficulty(p.LinkedSection("items", "Difficulty", "Difficulty against discrimination"), h.Items)
	ceiling(p.LinkedSection("ceiling", "Ceiling", "The ceiling"), h.Labels, cmp.Or(rep.Protected, rep.Dev))
	audit := p.LinkedSection("audit", "Audit", "Audit of the set")
	audit.Say(page.Intro, "A set of cases decays unless it is kept up. "+
		"These checks are of the set as it stands on %s, not of the system.", rep.Date)
	Audit(audit, h.Audit)
}

func trends(p *page.Page, rep *report.Report) {
	const mostRuns = 40
	p.Say(page.Intro, "Each dot is a run, the oldest on the left, and the band is its 95%% interval. "+
		"Larger gold dots are this report’s runs; hollow ones are incomplete. "+
		"At a dashed line the cases or their grading changed, so the rates on its two sides cannot be compared.")
	p.If(len(rep.Health.Trends) == 0).Say(page.NoData, "No data yet: no run of a whole drawer shows a score.")
	for _, t := range rep.Health.Trends {
		figure := p.Figure(fmt.Sprintf("%s on %s", page.Name(cmp.Or(t.System, "All systems")), t.Drawer))
		if only := t.Points[0]; len(t.Points) == 1 {
			figure.Say(page.NoData, "No trend yet, with one run: %s passed %s on %s.",
				page.Name(only.System), phrase.Rate(*only.Headline), only.Date)
			continue
		}
		earlier := max(0, len(t.Points)-mostRuns)
		t.Points = t.Points[earlier:]
		figure.Add(trendChart(t, rep.Covers))
		counted(figure, page.Faint, "Left out: %s; `goldset history` lists all.", earlier, "earlier run")
		table := p.Fold("The runs on "+string(t.Drawer)).Table("Date", "System", "Run", "Pass rate", "Note")
		for _, r := range t.Points {
			changed := phrase.If(r.Break != "", string(r.Break)+" changed")
			note := phrase.Join("; ", changed, phrase.If(r.Undecided > 0, "incomplete"))
			table.Row(r.Date, page.Name(r.System), page.Name(r.Run), *r.Headline, note)
		}
	}
}

func rateDot(x float64, r stats.Rate, name string) page.Dot {
	tip := page.Name(name).String() + ": " + phrase.Rate(r)
	return page.Dot{X: x, Y: float64(r.Rate), Low: float64(r.Low), High: float64(r.High), Radius: 5, Tip: tip}
}

func trendChart(t upkeep.Trend, own func(id string) bool) page.Chart {
	const mostTicks = 4
	last := len(t.Points) - 1
	c := page.Chart{Label: "The pass rate on " + string(t.Drawer) + ", run by run", Joined: true}
	for i, point := range t.Points {
		d := rateDot(float64(i), *point.Headline, string(point.Date)+" "+point.System)
		d.Class = phrase.If(point.Undecided > 0, "hollow ") + phrase.If(own(point.ID), "own")
		d.Radius = either(own(point.ID), d.Radius, 3.5)
		d.Break = point.Break != ""
		c.Dots = append(c.Dots, d)
	}
	c.Y = page.RateAxis(c.Dots)
	c.X = page.Axis{Low: -0.5, High: float64(last) + 0.5}
	// Dates label the runs, unless the systems tell them apart better.
	oldest, latest := t.Points[0], t.Points[last]
	bySystem := oldest.Date == latest.Date || last < mostTicks && oldest.System != latest.System
	for i := last; i >= 0; i -= (last + mostTicks) / mostTicks {
		label := either(bySystem, phrase.Clip(t.Points[i].System, 20), string(t.Points[i].Date))
		c.X.Ticks = append(c.X.Ticks, page.Tick{Value: float64(i), Label: label})
	}
	return c
}

func costs(p *page.Page, rep *report.Report) {
	runs := rep.Health.Costs
	if len(runs) == 0 {
		p.Say(page.NoData, "No data yet: no complete run on these cases has both a score and a cost. "+
			"Give a system a `price`, or have it report the `cost` of each answer.")
		return
	}
	p.Say(page.Intro, "The latest versions that ran in full on the same %s cases, with a price for every answer. "+
		"%sCosts are in the currency of the set’s prices, and leave out the judge.",
		runs[0].Drawer, phrase.If(len(runs) > 1, "Up and to the left is better. "))
	counted(p, page.Faint, "Left out for want of room: %s.", rep.Health.EarlierCosts, "earlier version")
	figure := p.If(len(runs) > 1).Figure("")
	table := p.Table("System", "Date", "Pass rate", ">1,000 answers")
	var dots []page.Dot
	for i, r := range runs {
		d := rateDot(r.PerThousand, r.Rate, r.System)
		d.Mark = string(rune('A' + i))
		d.Class = phrase.If(rep.Covers(r.ID), "own")
		dots = append(dots, d)
		system := page.Cell{Text: page.Textf("%s: %s", d.Mark, page.Name(r.System)), Note: page.Name(r.Run).String()}
		table.Row(system, r.Date, r.Rate, phrase.Money(r.PerThousand))
	}
	figure.Add(costChart(dots))
}

func plainNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

func difficulty(p *page.Page, all *upkeep.Items) {
	versions := phrase.Count(all.Versions, "version")
	if chart, flat := itemChart(all.Items); flat < len(all.Items) {
		p.Say(page.Intro, "Whether dev’s cases still tell good versions from bad ones, judged on %s. "+
			"A case high up is passed by the stronger versions and failed by the weaker. "+
			"Below zero it is the reverse, which may mean that its conditions are wrong.", versions)
		figure := p.Figure("")
		figure.Add(chart)
		figure.Say(page.Intro, "A larger dot is more cases, and a red one is flagged for review.")
		counted(figure, page.Intro, "Hollow dots on the zero line are the %s with no measurable discrimination, "+
			"as when every version does the same.", flat, "case")
	} else {
		p.Say(page.NoData, "No data yet: telling which cases separate good versions from bad takes more versions "+
			"with results on the same dev cases. So far: %s.", versions)
	}
	for _, flag := range upkeep.Flags() {
		ids := lists.Map(all.With(flag), func(item upkeep.Item) string { return item.Case })
		p.If(len(ids) > 0).Add(page.Finding{
			Tone: page.Faint, Status: string(flag), Title: phrase.Count(len(ids), "case"),
			Detail: phrase.List(ids, 5), Advice: flag.Advice(),
		})
	}
	p.List(page.Notes, all.Notes...)
}

// itemChart draws cases that lie close together as one dot, whose area follows their number.
// It also counts the cases that have no discrimination.
func itemChart(all []upkeep.Item) (c page.Chart, flat int) {
	cases := map[page.Dot][]string{}
	for _, item := range all {
		d := page.Dot{X: math.Round(float64(item.Difficulty)*40) / 40, Class: "hollow"}
		if item.Discrimination.Defined() {
			d.Y = math.Round(float64(item.Discrimination)*10) / 10
			d.Class = "many"
		} else {
			flat++
		}
		d.Class += phrase.If(len(item.Flags) > 0, " flagged")
		if item.Difficulty.Defined() {
			cases[d] = append(cases[d], phrase.Clip(item.Case, 40))
		}
	}
	// The largest come first, so that they do not cover the others.
	dots := slices.SortedFunc(maps.Keys(cases), func(a, b page.Dot) int {
		place := cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(b.Y, a.Y), cmp.Compare(a.Class, b.Class))
		return cmp.Or(len(cases[b])-len(cases[a]), place)
	})
	for _, d := range dots {
		ids := cases[d]
		share := float64(len(ids)) / float64(max(len(cases[dots[0]]), 12))
		d.Radius = math.Round(max(2.5, math.Sqrt(share)*14)*10) / 10
		d.Tip = phrase.Count(len(ids), "case") + ": " + phrase.List(ids, 2)
		c.Dots = append(c.Dots, d)
	}
	c.Label = "Dev’s cases by difficulty and discrimination"
	c.X = page.Axis{Low: -0.04, High: 1.04}.Every(0.25, phrase.Percent[float64])
	c.X.Title = "Share of versions that pass the case: hard on the left, easy on the right"
	c.Y = page.Axis{Title: "Discrimination", Low: -1.15, High: 1.15}.Every(0.5, plainNumber)
	return c, flat
}

// ceiling sets the best score that the labels allow beside those of a measurement, which may be nil.
func ceiling(p *page.Page, labels *label.Agreement, m *report.Measurement) {
	p.Say(page.Intro, "People disagree about some answers, so even a perfect system would be marked wrong at times. "+
		"A difference smaller than that error says little.")
	e, n := labels.Estimate(), labels.ErrorItems()
	if e == nil {
		p.Say(page.NoData, "No data yet: label error has never been measured. "+
			"Have two people label the same outputs in `goldset serve`.")
		return
	}
	best := stats.Rate{N: n, Rate: 1 - e.Estimate, Low: 1 - e.High, High: 1 - e.Low}
	if measured := (decide.LabelError{Estimate: *e, N: n}); measured.TooFew() {
		p.Say(page.Strong, "%s", measured.Sentence())
	} else {
		p.Say(page.Strong, "A perfect system would score about %s.", phrase.Rate(best))
	}
	plot := headlineRates(sidesOf(cmp.Or(m, new(report.Measurement))))
	plot.Rows = append(plot.Rows, page.Rate{Name: "a perfect system", Rate: best, Class: "ceiling"})
	figure := p.Figure("")
	figure.Add(plot)
	figure.Say(page.Intro, "Label error is %s, from items that were judged twice%s. "+
		"Mistakes that both people make do not show in it.",
		phrase.Rate(e.Of(n)), phrase.If(labels.Measured != "", ", last on "+string(labels.Measured)))
}

func drawersToday(p *page.Page, drawers []report.DrawerFacts) {
	table := p.Table("Drawer", ">Cases", "Looks used", "Digest of cases")
	for _, d := range drawers {
		looks := "no limit"
		if l := d.Looks; l != nil {
			looks = phrase.Join(", with ", fmt.Sprintf("%d of %d", l.Used, l.Budget), countIfAny(len(l.Extensions), "extension"))
			looks = phrase.Join("; rotate on ", looks, string(l.RotateOn))
		}
		table.Row(page.Toned(page.Strong, string(d.Drawer)), d.Cases, looks, phrase.If(d.Cases > 0, asCode(d.Digest)))
	}
}

func latestEvents(p *page.Page, events []ledger.Event) {
	const most = 25
	p.If(len(events) == 0).Say(page.NoData, "Nothing yet: no look at heldout or sealed is on record.")
	table := p.Table("Date", "Event", "Who", "Systems and reason")
	for _, e := range first(p, events, most) {
		var systems []string
		for _, system := range e.Systems {
			systems = append(systems, page.Name(system.Name).String())
		}
		what := phrase.Join(": ", strings.Join(systems, ", "), page.Name(e.Reason).String())
		table.Row(e.Date(), phrase.Join(", ", string(e.Kind), string(e.Drawer)), page.Name(e.Who), page.Literal(what, 300))
	}
	counted(p, page.Faint, "Left out for want of room: %s.", len(events)-most, "earlier event")
}
