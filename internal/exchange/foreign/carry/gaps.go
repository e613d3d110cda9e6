package carry

import (
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
)

// Gaps collects what another tool cannot do with exported cases.
type Gaps struct{ cases doc.Map[[]string] }

// Add records a gap in one case.
func (g *Gaps) Add(what, id string) {
	i := slices.Index(g.cases.Names(), what)
	if i < 0 {
		i, g.cases = len(g.cases), append(g.cases, doc.Entry[[]string]{Name: what})
	}
	if ids := &g.cases[i].Value; len(*ids) == 0 || (*ids)[len(*ids)-1] != id {
		*ids = append(*ids, id)
	}
}

// AddUnseen records the parts of a case that the tool does not give its system.
func (g *Gaps) AddUnseen(c *set.Case, tool string) {
	if len(c.Turns)+len(c.Files)+len(c.ToolResults)+len(c.State) > 0 {
		g.Add(tool+" does not pass on turns, files, state or tool results", c.ID)
	}
}

// Notes words each gap once, with the first of its cases.
func (g *Gaps) Notes() []string {
	const mostNamed = 5
	var notes []string
	for _, gap := range g.cases {
		notes = append(notes, gap.Name+": "+phrase.List(gap.Value, mostNamed))
	}
	return notes
}
