package page

import (
	"math"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
)

// Rates plots rates with their intervals, from 0 to 100%.
type Rates struct {
	Heading string // what the rows are
	Rows    []Rate
}

// Rate is a row of Rates.
type Rate struct {
	Name  string
	Rate  stats.Rate
	Class string // in HTML: "", baseline or ceiling
}

// RateBar draws a rate from 0 to 100%.
func RateBar(r stats.Rate) *Bar { return Axis{High: 1}.Bar(r.Rate, r.Low, r.High) }

func (r Rates) length() int       { return len(r.Rows) }
func (r Rates) first(n int) Block { return Rates{r.Heading, r.Rows[:n]} }

func (r Rates) table(longest int) *Table {
	t := newTable(r.Heading, ">n", ">rate", ">95% interval", "0%       50%     100%")
	for _, row := range r.Rows {
		r := row.Rate
		t.Row(Literal(row.Name, longest), r.N, phrase.Percent(r.Rate), phrase.Interval(r.Low, r.High), RateBar(r))
	}
	return t
}

// Differences plots how a candidate differs from a baseline in each of some groups, on one scale around zero.
type Differences struct {
	Heading             string // what the groups are
	Baseline, Candidate string // the systems' names
	Rows                []Difference
	Total               Difference
}

// Difference is a row of Differences.
type Difference struct {
	Name                string
	Baseline, Candidate stats.Rate
	stats.Difference
}

// length counts the total if it is all there is to plot.
func (d Differences) length() int { return max(len(d.Rows), 1) }

func (d Differences) first(n int) Block {
	d.Rows = d.Rows[:min(n, len(d.Rows))]
	return d
}

// Level words the confidence of the groups' intervals, which widen as more are tested together.
func (d Differences) Level() string {
	level := 0.95
	if i := slices.IndexFunc(d.Rows, func(row Difference) bool { return row.N > 0 }); i >= 0 {
		level = d.Rows[i].Level
	}
	return wholeIfRound(phrase.Percent(level))
}

// Axis returns a scale with round ticks that takes in every interval.
func (d Differences) Axis() Axis {
	end := 2 * RoundStep(max(0.05, reach(d.WithTotal()))/2)
	return Axis{Low: -end, High: end}.Every(end/2, phrase.Signed[float64])
}

// reach returns how far from zero the intervals go.
func reach(rows []Difference) (farthest float64) {
	for _, row := range rows {
		if row.N > 0 && row.Low.Defined() {
			farthest = max(farthest, -float64(row.Low), float64(row.High))
		}
	}
	return farthest
}

// ToneOf returns the tone of a comparison's verdict: Plain if it shows no difference.
func ToneOf(v stats.Verdict) Tone {
	return map[stats.Verdict]Tone{stats.Better: Good, stats.Worse: Bad}[v]
}

// Chart is a plot with two axes. Only HTML draws it, so its figures belong in a table too.
type Chart struct {
	Label  string // for those who cannot see it
	X, Y   Axis
	Dots   []Dot
	Joined bool // a line joins the dots, and a band their intervals
}

// Dot is a point of a chart.
type Dot struct {
	X, Y      float64
	Low, High float64 // the interval of Y, if they differ
	Radius    float64 // in pixels
	Class     string  // any of own, flagged, many and hollow
	Mark, Tip string  // shown beside it, and on pointing at it
	Break     bool    // it is not joined to the dot before
}

// Stretch is joined dots, as the points of SVG shapes.
type Stretch struct {
	Line, Band string
	Start      Position // halfway from the stretch before
}

// Stretches returns the runs of dots between a joined chart's breaks.
func (c Chart) Stretches() (all []Stretch) {
	var line, top, bottom []string
	var start Position
	for i, d := range c.Dots {
		point := func(y float64) string { return c.X.At(d.X).number() + "," + c.Y.Down(y).number() }
		line = append(line, point(d.Y))
		top = append(top, point(d.High))
		bottom = slices.Insert(bottom, 0, point(d.Low))
		last := i == len(c.Dots)-1
		if last || c.Dots[i+1].Break {
			all = append(all, Stretch{strings.Join(line, " "), strings.Join(append(top, bottom...), " "), start})
			line, top, bottom = nil, nil, nil
			start = c.X.At((d.X + c.Dots[min(i+1, len(c.Dots)-1)].X) / 2)
		}
	}
	return all
}

// JoinMarks gives the marks of dots that overlap to the rightmost of them. The dots are in the order of X.
func (c Chart) JoinMarks() {
	for i, d := range c.Dots {
		near := slices.IndexFunc(c.Dots[i+1:], func(next Dot) bool {
			return c.X.At(next.X)-c.X.At(d.X) < 0.03 && math.Abs(float64(c.Y.At(next.Y)-c.Y.At(d.Y))) < 0.06
		})
		if near >= 0 {
			next := &c.Dots[i+1+near]
			next.Mark = d.Mark + " " + next.Mark
			c.Dots[i].Mark = ""
		}
	}
}
