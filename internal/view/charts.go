package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/stats"
)

// chart is a plot with two axes.
type chart struct {
	Label          string // for those who cannot see it
	XTitle, YTitle string
	X, Y           []tick
	Stretches      []stretch
	Breaks         []position
	Dots           []dot
}

// stretch is a line with a band around it, as the points of SVG shapes.
type stretch struct{ Line, Band string }

type dot struct {
	X, Y, Top, Bottom position // the last two are of its interval, if they differ
	Radius            float64
	Class, Mark, Tip  string
}

func rateDot(x position, y scale, r stats.Rate, name string) dot {
	tip := phrase.Clip(name, longestName) + ": " + phrase.Rate(r)
	return dot{X: x, Y: y.down(r.Rate), Top: y.down(r.High), Bottom: y.down(r.Low), Radius: 3.5, Tip: tip}
}

// trend is a drawer's latest runs.
type trend struct {
	upkeep.Trend
	Chart   *chart // nil for a single run
	Earlier int    // runs left out
}

func (p *page) Trends() (all []trend) {
	const most = 40
	for _, t := range p.Health.Trends {
		v := trend{Trend: t, Earlier: max(0, len(t.Points)-most)}
		if v.Points = t.Points[v.Earlier:]; len(v.Points) > 1 {
			v.Chart = trendChart(v.Trend, p.Covers)
		}
		all = append(all, v)
	}
	return all
}

func trendChart(t upkeep.Trend, own func(id string) bool) *chart {
	rates := make([]stats.Rate, len(t.Points))
	for i, point := range t.Points {
		rates[i] = *point.Headline
	}
	x := scale{-0.5, float64(len(t.Points)) - 0.5}
	y, step := rateScale(rates)
	c := &chart{Label: "The pass rate on " + string(t.Drawer) + ", run by run", YTitle: "Pass rate", Y: y.ticksDown(step, phrase.Percent[float64]), X: trendTicks(t.Points, x)}
	start := 0
	for i, point := range t.Points {
		if point.Break != "" && i > 0 {
			c.Stretches, c.Breaks, start = append(c.Stretches, stretchOf(c.Dots[start:])), append(c.Breaks, x.at(float64(i)-0.5)), i
		}
		d := rateDot(x.at(float64(i)), y, rates[i], string(point.Date)+" "+point.System)
		if d.Class = only(point.Undecided > 0, "hollow "); own(point.ID) {
			d.Class, d.Radius = d.Class+"own", 5
		}
		c.Dots = append(c.Dots, d)
	}
	c.Stretches = append(c.Stretches, stretchOf(c.Dots[start:]))
	return c
}

// trendTicks names a few points: by their dates if those differ, else by their systems.
func trendTicks(points []upkeep.Point, x scale) (ticks []tick) {
	const most = 4
	last := len(points) - 1
	for i := last; i >= 0; i -= (last + most) / most {
		label := string(points[i].Date)
		if points[0].Date == points[last].Date || last < most && points[0].System != points[last].System {
			label = phrase.Clip(points[i].System, 20)
		}
		ticks = append(ticks, tick{x.at(float64(i)), label})
	}
	return ticks
}

func stretchOf(dots []dot) stretch {
	var line, top, bottom []string
	for _, d := range dots {
		x := d.X.number() + ","
		line, top, bottom = append(line, x+d.Y.number()), append(top, x+d.Top.number()), append(bottom, x+d.Bottom.number())
	}
	slices.Reverse(bottom)
	return stretch{strings.Join(line, " "), strings.Join(append(top, bottom...), " ")}
}

// costs is the versions by what they cost and how well they do.
type costs struct {
	Chart *chart // nil for a single version
	Rows  []costRow
}

type costRow struct {
	report.PricedRun
	Mark string
}

func (p *page) Costs() (v costs) {
	runs := p.Health.Costs
	rates := make([]stats.Rate, len(runs))
	for i, r := range runs {
		rates[i], v.Rows = r.Rate, append(v.Rows, costRow{r, string(rune('A' + i))})
	}
	if len(runs) < 2 {
		return v
	}
	y, yStep := rateScale(rates)
	dearest := cmp.Or(runs[len(runs)-1].PerThousand, 1) * 1.05 // room for its letter
	xStep := roundStep(dearest / 5)
	x := scale{0, xStep * math.Ceil(dearest/xStep)}
	v.Chart = &chart{
		Label: "Each version’s pass rate against its cost", XTitle: "Cost of 1,000 answers", YTitle: "Pass rate",
		X: x.ticks(xStep, plainNumber), Y: y.ticksDown(yStep, phrase.Percent[float64]),
	}
	for _, row := range v.Rows {
		d := rateDot(x.at(row.PerThousand), y, row.Rate, row.System)
		d.Radius, d.Mark, d.Class = 5, row.Mark, only(p.Covers(row.ID), "own")
		v.Chart.Dots = append(v.Chart.Dots, d)
	}
	joinMarks(v.Chart.Dots)
	return v
}

// joinMarks gives the letters of dots that overlap to the rightmost of them.
func joinMarks(dots []dot) {
	for i, d := range dots {
		near := slices.IndexFunc(dots[i+1:], func(next dot) bool { return next.X-d.X < 3 && math.Abs(float64(next.Y-d.Y)) < 6 })
		if near >= 0 {
			next := &dots[i+1+near]
			dots[i].Mark, next.Mark = "", d.Mark+" "+next.Mark
		}
	}
}

func plainNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

// items is dev's cases by how easy they are and how well they tell versions apart.
type items struct {
	Chart   *chart // nil if no case has both figures
	Flat    int    // cases that have no discrimination
	Flagged []flagged
}

type flagged struct {
	Flag  upkeep.Flag
	Cases []string
}

func (p *page) Items() (v items) {
	all := p.Health.Items
	for _, flag := range upkeep.Flags() {
		row := flagged{Flag: flag}
		for _, item := range all.With(flag) {
			row.Cases = append(row.Cases, phrase.Clip(item.Case, longestName))
		}
		if len(row.Cases) > 0 {
			v.Flagged = append(v.Flagged, row)
		}
	}
	for _, item := range all.Items {
		if !item.Discrimination.Defined() {
			v.Flat++
		}
	}
	if v.Flat < len(all.Items) {
		v.Chart = itemChart(all.Items)
	}
	return v
}

// itemChart draws cases that lie close together as one dot, whose area follows their number.
func itemChart(all []upkeep.Item) *chart {
	type cell struct {
		x, y  position
		class string
	}
	x, y := scale{-0.04, 1.04}, scale{-1.15, 1.15}
	cells, fullest := map[cell][]string{}, 1
	for _, item := range all {
		if !item.Difficulty.Defined() {
			continue
		}
		at := cell{x.at(math.Round(float64(item.Difficulty)*40) / 40), y.down(0), "hollow"}
		if item.Discrimination.Defined() {
			at.y, at.class = y.down(stats.Number(math.Round(float64(item.Discrimination)*10)/10)), "many"
		}
		if len(item.Flags) > 0 {
			at.class += " flagged"
		}
		cells[at] = append(cells[at], phrase.Clip(item.Case, 40))
		fullest = max(fullest, len(cells[at]))
	}
	c := &chart{
		Label: "Dev’s cases by difficulty and discrimination", XTitle: "Share of versions that pass the case: hard on the left, easy on the right",
		YTitle: "Discrimination", X: x.ticks(0.25, phrase.Percent[float64]), Y: y.ticksDown(0.5, plainNumber),
	}
	for _, at := range slices.SortedFunc(maps.Keys(cells), func(a, b cell) int {
		return cmp.Or(len(cells[b])-len(cells[a]), cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y), cmp.Compare(a.class, b.class))
	}) {
		radius := max(2.5, math.Sqrt(float64(len(cells[at]))/float64(max(fullest, 12)))*14)
		tip := fmt.Sprintf("%s: %s", phrase.Count(len(cells[at]), "case"), phrase.List(cells[at], 2))
		c.Dots = append(c.Dots, dot{X: at.x, Y: at.y, Radius: math.Round(radius*10) / 10, Class: at.class, Tip: tip})
	}
	return c
}
