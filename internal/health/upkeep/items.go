package upkeep

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// Flag asks for a case to be reviewed.
type Flag string

// The flags.
const (
	Suspect     Flag = "suspect"
	RarelyGreen Flag = "rarely-green"
	Flaky       Flag = "flaky"
	AlwaysGreen Flag = "always-green"
)

// Flags returns the flags, the most pressing first.
func Flags() []Flag { return []Flag{Suspect, RarelyGreen, Flaky, AlwaysGreen} }

// Advice says what a flag means, and what to do about it.
func (f Flag) Advice() string {
	return map[Flag]string{
		Suspect: "Weak versions pass where strong ones fail, so the conditions may be wrong.",
		RarelyGreen: "Hardly any version passes. " +
			"Check that the conditions are right and that a person can solve it (`goldset validate`).",
		Flaky:       "One version both passes and fails. The conditions may hang on wording, or the system is unsteady here.",
		AlwaysGreen: "Every version has passed for six months. `goldset items --apply` turns such cases to smoke.",
	}[f]
}

// Items is the item analysis of a set.
type Items struct {
	Items     []Item              `json:"items"` // the cases outside heldout and sealed that have results
	ItemCount                     // of those
	Protected []ItemCount         `json:"protected"`
	Notes     []string            `json:"notes"`
	Applied   *curate.SmokeReport `json:"applied,omitempty"`
}

// ItemCount is all that is shown of a protected drawer's items.
type ItemCount struct {
	Drawer   set.Drawer   `json:"drawer"`
	Cases    int          `json:"cases"` // those with results
	Versions int          `json:"versions"`
	Flagged  map[Flag]int `json:"flagged"`
}

// Item is what the versions' results say about one case.
type Item struct {
	Case       string     `json:"case"`
	Capability string     `json:"capability"`
	Status     set.Status `json:"status,omitempty"`
	Critical   bool       `json:"critical"`
	InSet      bool       `json:"in_set"` // false if only imported runs have it
	Versions   int        `json:"versions"`
	// Difficulty is the mean score over versions, so high means easy. Low and High are its 95% interval.
	Difficulty     stats.Number  `json:"difficulty"`
	Low            stats.Number  `json:"low"`
	High           stats.Number  `json:"high"`
	Discrimination stats.Number  `json:"discrimination"`
	Flakiness      stats.Number  `json:"flakiness"`
	First          calendar.Date `json:"first_run"`
	Last           calendar.Date `json:"last_run"`
	Flags          []Flag        `json:"flags"`
}

// Has reports whether the case has a flag.
func (it Item) Has(f Flag) bool { return slices.Contains(it.Flags, f) }

// With returns the items that have a flag.
func (a *Items) With(f Flag) []Item {
	return lists.Keep(a.Items, func(it Item) bool { return it.Has(f) })
}

// Items says which cases still tell versions apart.
func (u *Upkeep) Items() *Items {
	measured := measurements(u.Runs)
	g := newGrid(u.Set, set.Dev, measured)
	a := &Items{Items: g.items(), Protected: []ItemCount{}}
	a.ItemCount = g.count(set.Dev, a.Items)
	for _, d := range []set.Drawer{set.Heldout, set.Sealed} {
		if protected := newGrid(u.Set, d, measured); len(protected.versions) > 0 {
			a.Protected = append(a.Protected, protected.count(d, protected.items()))
		}
	}
	a.Notes = slices.Concat([]string{}, a.shortHistory(), a.leftOut(g, measured))
	return a
}

func (g *grid) items() []Item {
	items := []Item{}
	for i, figures := range g.analyse() {
		if figures.Versions == 0 {
			continue
		}
		t, rate := g.cases[i], g.passRate(i)
		items = append(items, Item{
			Case: t.ID, Capability: t.Capability, Status: t.Status, Critical: t.Critical, InSet: !t.foreign,
			Versions: figures.Versions, Difficulty: figures.Difficulty, Low: rate.Low, High: rate.High,
			Discrimination: figures.Discrimination, Flakiness: figures.Flakiness,
			First: t.first, Last: t.last, Flags: t.flags(figures),
		})
	}
	return items
}

func (t *caseHistory) flags(figures stats.Item) []Flag {
	raised := map[Flag]bool{
		Suspect: figures.Suspect, RarelyGreen: figures.RarelyPasses, Flaky: figures.Flaky,
		AlwaysGreen: figures.AlwaysPasses && !t.failed && spans(t.first, t.last, halfYear),
	}
	return lists.Keep(Flags(), func(f Flag) bool { return raised[f] })
}

// spans reports whether two days are at least that many months apart.
func spans(from, to calendar.Date, months int) bool { return from.Add(months, 0) <= to }

func (g *grid) count(d set.Drawer, items []Item) ItemCount {
	count := ItemCount{Drawer: d, Cases: len(items), Versions: len(g.versions), Flagged: map[Flag]int{}}
	for _, f := range Flags() {
		count.Flagged[f] = lists.Count(items, func(it Item) bool { return it.Has(f) })
	}
	return count
}

// shortHistory says which flags no case has enough results for.
func (a *Items) shortHistory() (notes []string) {
	none := func(enough func(Item) bool) bool { return !slices.ContainsFunc(a.Items, enough) }
	const always, ranked = stats.VersionsForAlwaysPasses, stats.VersionsForDiscrimination
	switch {
	case len(a.Items) == 0:
		return []string{"Too little history: no run has a result on dev's present cases. " +
			"Make one with `goldset run SYSTEM`, or import another tool's results."}
	case none(func(it Item) bool { return it.Versions >= stats.VersionsForRarelyPasses }):
		return []string{fmt.Sprintf("Too little history: rarely-green needs %d versions of a system, "+
			"always-green %d over six months, and discrimination and suspect %d.",
			stats.VersionsForRarelyPasses, always, ranked)}
	}
	if none(func(it Item) bool { return it.Versions >= always && spans(it.First, it.Last, halfYear) }) {
		notes = append(notes,
			fmt.Sprintf("Too little history for always-green, which needs %d versions over six months.", always))
	}
	if none(func(it Item) bool { return it.Versions >= ranked }) {
		notes = append(notes,
			fmt.Sprintf("Too little history for discrimination and suspect, which need %d versions.", ranked))
	}
	if none(func(it Item) bool { return it.Flakiness.Defined() }) {
		notes = append(notes, "No run has repeats, so flaky cases cannot be told; use `goldset run SYSTEM --repeats 3`.")
	}
	return notes
}

// leftOut says which results were not counted, and which were on trust.
func (a *Items) leftOut(g *grid, runs []measurement) (notes []string) {
	note := func(n int, noun, format string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(format, phrase.Count(n, noun)))
		}
	}
	note(lists.Count(g.cases, func(c *caseHistory) bool { return c.outdated }), "case",
		"Results on an earlier text of %s were left out.")
	note(lists.Count(g.cases, func(c *caseHistory) bool { return c.byIDOnly }), "case",
		"Imported results of %s name only an id, and are taken to be of the present text.")
	note(lists.Count(a.Items, func(it Item) bool { return !it.InSet }), "case",
		"The set lacks %s of the imported runs; --apply cannot change those.")
	note(lists.Count(runs, func(m measurement) bool { return m.RequireRows() != nil }), "protected run",
		"The per-case results of %s were left out: they are encrypted, or on the machine that ran them.")
	return notes
}

// ApplyItems turns dev's always-green cases to smoke, and records that in the analysis.
// Protected cases stay as they are: their status is readable, and would tell which had passed.
func (u *Upkeep) ApplyItems(items *Items) (err error) {
	green := map[string]set.Digest{}
	for _, item := range items.With(AlwaysGreen) {
		if item.InSet {
			green[item.Case] = u.Set.Case(item.Case).Digest
		}
	}
	items.Applied, err = curate.Smoke(u.Set.Dir, green)
	return err
}
