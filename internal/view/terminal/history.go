package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/screen"
)

// History shows the latest runs, at most that many, and the trends.
func History(p *screen.Printer, h *upkeep.History, most int) {
	if len(h.Runs) == 0 {
		p.Line("There is no such run yet; make one with `goldset run SYSTEM`.")
		return
	}
	earlier := max(len(h.Runs)-most, 0)
	runTable(p, h.Runs[earlier:])
	if earlier > 0 {
		p.Styled(screen.Faint, "--all lists %s too.", phrase.Count(earlier, "earlier run"))
	}
	trendTable(p, h)
}

func runTable(p *screen.Printer, runs []upkeep.Entry) {
	table := p.Table("date", "run", "system", "version", "drawer", ">n", ">rate", ">95% interval", "")
	for _, e := range runs {
		n, rate, interval := "", "", "not shown"
		if r := e.Headline; r != nil {
			n, rate, interval = phrase.Int(r.N), phrase.Percent(r.Rate), phrase.Interval(r.Low, r.High)
		}
		table.Row(e.Date, e.Run, phrase.Clip(e.System, 30), e.Fingerprint.Short(), e.Drawer, n, rate, interval,
			screen.Cell{Style: screen.Caution, Text: runMarks(e)})
	}
	table.Print()
}

func runMarks(e upkeep.Entry) string {
	var marks []string
	for _, mark := range []struct {
		applies bool
		text    string
	}{
		{e.Scope != upkeep.Whole, strings.TrimSpace(string(e.Scope) + " " + e.Shard)},
		{e.Source != "", "imported"},
		{e.Regrades != "", "regraded"},
		{e.Undecided > 0, phrase.Int(e.Undecided) + " undecided"},
		{e.CriticalFailures > 0, phrase.Count(e.CriticalFailures, "critical failure")},
	} {
		if mark.applies {
			marks = append(marks, mark.text)
		}
	}
	return strings.Join(marks, ", ")
}

func trendTable(p *screen.Printer, h *upkeep.History) {
	trends := slices.Clone(h.Trends)
	for _, all := range h.Drawers {
		if !slices.ContainsFunc(h.Trends, func(t upkeep.Trend) bool { return t.Drawer == all.Drawer && len(t.Points) == len(all.Points) }) {
			trends = append(trends, all)
		}
	}
	if trends = slices.DeleteFunc(trends, func(t upkeep.Trend) bool { return len(t.Points) < 2 }); len(trends) == 0 {
		return
	}
	p.Blank()
	table := p.Table("system", "drawer", "trend", "latest")
	for _, t := range trends {
		table.Row(cmp.Or(phrase.Clip(t.System, 30), "(all)"), t.Drawer, sparkline(t.Points), phrase.Rate(*t.Points[len(t.Points)-1].Headline))
	}
	table.Print()
	p.Styled(screen.Faint, "Bars run from 0 to 100%%. Rates on the two sides of a │ are not comparable: the cases or the grader changed.")
}

// sparkline keeps to one scale, on which noise looks as small as it is.
func sparkline(points []upkeep.Point) string {
	const mostBars = 30
	bars := []rune("▁▂▃▄▅▆▇█")
	var line strings.Builder
	for i, point := range points[max(len(points)-mostBars, 0):] {
		if point.Break != "" && i > 0 {
			line.WriteRune('│')
		}
		line.WriteRune(bars[min(max(int(float64(point.Headline.Rate)*float64(len(bars))), 0), len(bars)-1)])
	}
	return line.String()
}
