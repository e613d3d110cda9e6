package view

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/health/upkeep/upkeeptest"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/report"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

func TestForestDrawsDifferencesWhereItsAxisSays(t *testing.T) {
	f := newForest(&decide.Figures{Difference: stats.Difference{N: 50, Estimate: 0.1, Low: -0.05, High: 0.18}})
	if got, want := fmt.Sprint(f.Ticks, f.All.Bar), "[{0% -20} {25% -10} {50% 0} {75% +10} {100% +20}] {true 37.5% 75% 95%}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTrendIsNotJoinedAcrossABreak(t *testing.T) {
	point := func(rate stats.Number, broken upkeep.Break) upkeep.Point {
		return upkeep.Point{Entry: upkeep.Entry{Headline: &stats.Rate{N: 100, Rate: rate, Low: rate - 0.1, High: rate + 0.1}}, Break: broken}
	}
	points := []upkeep.Point{point(0.5, upkeep.GraderChanged), point(0.6, ""), point(0.8, upkeep.CasesChanged), point(0.7, "")}
	c := trendChart(upkeep.Trend{Points: points}, func(string) bool { return false })
	want := "[50%] [{12.5,80 37.5,60 12.5,60 37.5,40 37.5,80 12.5,100} {62.5,20 87.5,40 62.5,0 87.5,20 87.5,60 62.5,40}] {100% 40%} {0% 90%}"
	if got := fmt.Sprint(c.Breaks, c.Stretches, c.Y[0], c.Y[len(c.Y)-1]); got != want {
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
	for _, format := range []Format{FormatHTML, FormatMarkdown, FormatJUnit} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				s, err := set.Open(dir)
				must(err)
				rs, err := records.Open(s)
				must(err)
				rep, err := report.OfNames(rs, nil, report.Options{})
				if must(err); format == FormatHTML {
					u, err := upkeep.Open(rs)
					must(err)
					must(rep.AddHealth(b.Context(), u))
				}
				var out bytes.Buffer
				must(format.Write(&out, rep))
				b.ReportMetric(float64(out.Len())/1e6, "MB")
				s.Close()
			}
		})
	}
}
