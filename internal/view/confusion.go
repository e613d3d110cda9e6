package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

const noClass = "(no class)"

// confusion shows the weakest classes first, and the most frequent mistakes.
func confusion(p *page.Page, c *decide.Confusion) {
	const mostClasses = 20
	unit := stats.Scale{High: 1}
	p.Gap().Line("Macro-F1 over %s: %s.", phrase.Count(len(c.Classes), "class"), phrase.Mean(c.MacroF1, unit))
	changedCases(p, c)
	classes := slices.SortedStableFunc(slices.Values(c.Classes), func(a, b doc.Entry[decide.Class]) int {
		return cmp.Compare(a.Value.F1, b.Value.F1)
	})
	table := p.Table("class", ">n", ">precision", ">recall", ">F1")
	for _, class := range first(p, classes, mostClasses) {
		f := class.Value
		table.Row(page.Name(class.Name), f.N,
			phrase.Score(f.Precision, unit), phrase.Score(f.Recall, unit), phrase.Score(stats.Number(f.F1), unit))
	}
	rest(p, len(classes), mostClasses, ", with a higher F1"+allListsThem)
	cases := 0
	for _, class := range classes {
		cases += class.Value.N
	}
	p.If(cases > c.MacroF1.N).Say(page.Faint, "Here n counts cases, but in the rates a case and its variations are one.")
	table = p.Table("expected", "answered", ">trials")
	for _, m := range first(p, c.Mistakes, mostRows) {
		table.Row(page.Name(m.Expected), page.Name(cmp.Or(m.Predicted, noClass)), m.N)
	}
	rest(p, len(c.Mistakes), mostRows, allListsThem)
	p.Gap()
}

// heatMap shows where the trials of the most confused classes went.
func heatMap(p *page.Page, c *decide.Confusion) {
	const mostClasses, shades = 12, 4
	names := c.MostConfused(mostClasses)
	part := fmt.Sprintf(" These are the %d most confused of %d classes.", len(names), len(c.Classes))
	p.Say(page.Intro, "Each row is the trials of one class, and each column the class that was answered.%s",
		phrase.If(len(names) < len(c.Classes), part))
	headings := []string{"expected"}
	for i := range names {
		headings = append(headings, phrase.Int(i+1))
	}
	table := p.Table(append(headings, "other")...)
	table.Class = "heat"
	for i, name := range names {
		class, _ := c.Classes.Get(name)
		counts := make([]int, len(names)+1)
		counts[i] = class.Right
		for _, m := range c.Mistakes {
			if column := slices.Index(names, m.Predicted); m.Expected == name {
				counts[either(column >= 0, column, len(names))] += m.N
			}
		}
		row := []any{page.Textf("%d. %s", i+1, page.Name(name))}
		for column, n := range counts {
			shade := math.Ceil(shades * float64(n) / float64(class.Trials))
			tone := page.Tone(fmt.Sprintf("%s shade-%.0f", either(column == i, "right", "wrong"), shade))
			row = append(row, page.Toned(tone, phrase.If(n > 0, phrase.Int(n))))
		}
		table.Row(row...)
	}
	p.Line("Macro-F1: %s.", phrase.Mean(c.MacroF1, stats.Scale{High: 1}))
	changedCases(p, c)
}

// changedCases warns since the cases that get edited are mostly those that failed, so the rest flatter the system.
func changedCases(p *page.Page, c *decide.Confusion) {
	counted(p, page.Caution, "This leaves out %s changed or removed since the run, and may flatter the system; "+
		"`goldset regrade RUN` grades its outputs on today's cases.", c.Changed, "case")
}
