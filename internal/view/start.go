package view

import (
	"path/filepath"

	"github.com/goldset/goldset/internal/demo"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
	"github.com/goldset/goldset/internal/view/page"
)

// FirstWeek says what to do with a new set. enter is the cd command for its folder, if one is needed.
func FirstWeek(p *page.Page, dir, enter string) {
	p.Say(page.Good, "Started a golden set: %s", filepath.Join(dir, set.HeaderFile))
	p.Gap().Line("%s:", phrase.Join(", after ", "The first week", asCode(enter)))
	for i, step := range [][2]string{
		{"Write 5 to 8 capabilities: the things that the system must get right.", "edit " + set.HeaderFile},
		{
			"Pull five real cases for each, from logs, tickets or a spreadsheet.",
			"goldset import FILE, or goldset add --input TEXT --capability NAME",
		},
		{"Have the domain person write what must and must never appear.", "goldset serve"},
		{"Get a second person's opinion on ten.", "goldset serve, then goldset agreement"},
		{"Split 25 to 15 between dev and heldout, and name an owner in the header.", "goldset split"},
	} {
		p.Line("  %d. %s", i+1, step[0])
		p.Say(page.Strong, "       %s", step[1])
	}
	p.Gap().Line("All five can also be done in a browser, with `goldset serve`.")
	p.Line("Then `goldset run SYSTEM`. `goldset lint` checks the files at any point.")
}

// Demo shows the example's comparison and gate on one screen. enter is as for FirstWeek.
func Demo(p *page.Page, d demo.Demonstration, enter string) {
	p.If(d.Created).Line("Wrote %s: %s for a shop's support assistant.", d.Dir, phrase.Count(d.Cases, "made-up case"))
	p.If(!d.Created).Line("Using %s as it stands, with %s.", d.Dir, phrase.Count(d.Cases, "case"))
	table := p.Section(d.Comparison.Sentence).Table("", "", "")
	base, cand := d.Comparison.Names()
	table.Row(base, d.Comparison.Baseline, page.RateBar(d.Comparison.Baseline))
	table.Row(cand, d.Comparison.Candidate, page.RateBar(d.Comparison.Candidate))
	Gate(p.Gap(), d.Gate, d.Blocking)
	caught := d.Comparison.Verdict == stats.Better && len(d.Gate.Blocking) > 0
	p.Gap().If(caught).Say(page.Strong, "The gate caught what the average hides.")
	p.Line("%s:", phrase.Join(", after ", "Try next", asCode(enter)))
	table = p.Table("", "")
	table.Row("goldset compare v1 v2", "the comparison, by capability")
	table.Row("goldset show v2", "why its cases failed")
	table.Row("goldset gate v1 v1", "a gate that passes, and spends a look")
	table.Row("goldset serve", "the set and its results in a browser")
	table.Row("goldset init ../my-set", "a set of your own")
}
