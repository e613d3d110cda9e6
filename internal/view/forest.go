package view

import (
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
)

// forest is the differences of groups, and of all cases, on one scale around zero.
type forest struct {
	shown[forestRow]
	By    decide.By
	Level string
	All   forestRow
	Ticks []tick
}

type forestRow struct {
	Name                string
	Baseline, Candidate stats.Rate
	Difference          stats.Difference
	Bar                 bar
}

func newForest(f *decide.Figures) *forest {
	by, all := groupsOf(f)
	groups := first(all, mostRows)
	rows := []forestRow{{Name: "All cases", Baseline: f.Baseline, Candidate: f.Candidate, Difference: f.Difference}}
	for _, g := range groups.Rows {
		rows = append(rows, forestRow{Name: g.Name, Baseline: g.Value.Baseline, Candidate: g.Value.Candidate, Difference: g.Value.Difference.Difference})
	}
	reach := 0.05
	for _, row := range rows {
		if d := row.Difference; d.N > 0 {
			reach = max(reach, -float64(d.Low), float64(d.High))
		}
	}
	reach = 2 * roundStep(reach/2)
	x := scale{-reach, reach}
	for i, row := range rows {
		rows[i].Bar = x.bar(row.Difference.Estimate, row.Difference.Low, row.Difference.High)
	}
	return &forest{shown[forestRow]{rows[1:], groups.LeftOut}, by, level(all), rows[0], x.ticks(reach/2, phrase.Signed[float64])}
}
