package view

import (
	"fmt"
	"testing"

	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/health/upkeep/upkeeptest"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

func TestTrendIsNotJoinedAcrossABreak(t *testing.T) {
	point := func(rate stats.Number, broken upkeep.Break) upkeep.Point {
		headline := &stats.Rate{N: 100, Rate: rate, Low: rate - 0.1, High: rate + 0.1}
		return upkeep.Point{Entry: upkeep.Entry{Headline: headline}, Break: broken}
	}
	points := []upkeep.Point{
		point(0.5, upkeep.GraderChanged), point(0.6, ""), point(0.8, upkeep.CasesChanged), point(0.7, ""),
	}
	c := trendChart(upkeep.Trend{Points: points}, func(string) bool { return false })
	lowest, highest := c.Y.Ticks[0], c.Y.Ticks[len(c.Y.Ticks)-1]
	got := fmt.Sprintln(c.Stretches(), c.Y.Down(lowest.Value), lowest.Label, c.Y.Down(highest.Value), highest.Label)
	want := "[{12.5,80 37.5,60 12.5,60 37.5,40 37.5,80 12.5,100 0%} " +
		"{62.5,20 87.5,40 62.5,0 87.5,20 87.5,60 62.5,40 50%}] 100% 40% 0% 90%\n"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkReport(b *testing.B) {
	dir := upkeeptest.Large(b)
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	for _, format := range []page.Format{page.HTML, page.Markdown, page.JUnit} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				s, err := set.Open(dir)
				must(err)
				rs, err := records.Open(s)
				must(err)
				rep, err := report.OfNames(rs, nil, report.Options{})
				must(err)
				out, err := Render(b.Context(), rep, format)
				must(err)
				b.ReportMetric(float64(len(out))/1e6, "MB")
				s.Close()
			}
		})
	}
}
