package upkeep

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// grid holds one result for each version of a system on each case of a drawer.
type grid struct {
	set           *set.Set
	drawer        set.Drawer
	cases         []*caseHistory
	index         map[string]int // of cases, by id
	versions      []*version
	byFingerprint map[set.Digest]*version
}

// caseHistory is a case with what all of its results show, not only those in the grid.
type caseHistory struct {
	*result.Case
	foreign     bool // only imported runs have it
	first, last calendar.Date
	failed      bool
	outdated    bool // it has results on an earlier text, which were left out
	byIDOnly    bool // it has results that name no digest
}

// version is one version of a system.
type version struct {
	tallies []stats.Tally // by case
	whole   []bool        // by case: its tally is from a run of a whole drawer
	ranAll  bool          // of the grid's drawer, as that was at the time
}

func newGrid(s *set.Set, d set.Drawer, runs []measurement) *grid {
	g := &grid{set: s, drawer: d, index: map[string]int{}, byFingerprint: map[set.Digest]*version{}}
	scope := access.WorkOn(d) // with dev comes the inbox, for whose cases results can be imported
	for _, c := range s.Cases {
		if c.Status != set.Retired && scope.Covers(s, c) {
			g.addCase(&caseHistory{Case: result.Snapshot(c)})
		}
	}
	if d == set.Dev {
		g.addForeign(s, runs)
	}
	var matcher rowMatcher
	for _, m := range runs {
		// Cases move only towards dev. Those run again for having failed would look easier than they are.
		if (m.Drawer == d || d == set.Dev) && m.FailedIn == "" {
			g.addRun(m, matcher.of(g, m.Rows))
		}
	}
	return g
}

func (g *grid) addCase(c *caseHistory) {
	g.index[c.ID] = len(g.cases)
	g.cases = append(g.cases, c)
}

// addForeign adds the cases that only other tools' results know, as the latest has them.
func (g *grid) addForeign(s *set.Set, runs []measurement) {
	for _, m := range slices.Backward(runs) {
		if m.Source == "" {
			continue
		}
		for _, row := range m.Rows {
			if _, known := g.index[row.ID]; !known && s.Case(row.ID) == nil {
				g.addCase(&caseHistory{Case: row.Case, foreign: true})
			}
		}
	}
}

// rowMatcher finds each row's case in the grid, or -1. Runs on the same cases share
// their list, so it looks up only the rows that differ from the last run's.
type rowMatcher struct {
	cases  []*result.Case
	places []int
}

func (p *rowMatcher) of(g *grid, rows []result.Row) []int {
	for len(p.cases) < len(rows) {
		p.cases, p.places = append(p.cases, nil), append(p.places, -1)
	}
	for i, row := range rows {
		if p.cases[i] != row.Case {
			p.cases[i], p.places[i] = row.Case, g.place(row.Case)
		}
	}
	return p.places
}

// place returns the index of a result's case, or -1 if the grid lacks it or has another text.
func (g *grid) place(c *result.Case) int {
	i, ok := g.index[c.ID]
	if !ok {
		return -1
	}
	history := g.cases[i]
	if !sameCase(c, history.Digest) {
		history.outdated = true
		return -1
	}
	history.byIDOnly = history.byIDOnly || c.Digest == "" && !history.foreign
	return i
}

func (g *grid) addRun(m measurement, places []int) {
	var v *version
	whole := coversDrawer(m.Run)
	for at, row := range m.Rows {
		i := places[at]
		passes, fails := row.Trials.Passes(), row.Trials.Fails()
		// Dev's grid, which is shown case by case, also takes the protected runs of cases that have moved there.
		if i < 0 || passes+fails == 0 || m.Drawer != g.drawer && !access.MayShowCase(g.set, m.Run, row.ID) {
			continue
		}
		if v == nil {
			v = g.version(m.System.Fingerprint)
			v.ranAll = v.ranAll || whole && m.Drawer == g.drawer
		}
		history := g.cases[i]
		history.first, history.last = cmp.Or(history.first, m.answered), m.answered
		history.failed = history.failed || fails > 0
		v.offer(i, stats.Tally{Passes: passes, Trials: passes + fails}, whole)
	}
}

// offer keeps the result with the most trials, and of those the latest. A case is run
// by itself when it has just failed, so that is a second chance, and gives way to any
// run of a whole drawer.
func (v *version) offer(i int, tally stats.Tally, whole bool) {
	if whole && !v.whole[i] || whole == v.whole[i] && tally.Trials >= v.tallies[i].Trials {
		v.tallies[i], v.whole[i] = tally, whole
	}
}

// version adds the version if it is new.
func (g *grid) version(fingerprint set.Digest) *version {
	v := g.byFingerprint[fingerprint]
	if v == nil {
		v = &version{tallies: make([]stats.Tally, len(g.cases)), whole: make([]bool, len(g.cases))}
		g.byFingerprint[fingerprint] = v
		g.versions = append(g.versions, v)
	}
	return v
}

// broad reports whether the version ran enough cases to say how strong it is.
func (v *version) broad() bool {
	ran := lists.Count(v.tallies, func(tally stats.Tally) bool { return tally.Trials > 0 })
	return v.ranAll || 2*ran >= len(v.tallies)
}

// analyse works out each case's figures. Versions are ranked on the cases that all of
// them ran, so one that ran only a few, as in a gate, is left out of discrimination.
func (g *grid) analyse() []stats.Item {
	numbers := make(result.FamilyNumbers, len(g.cases))
	families := lists.Map(g.cases, func(c *caseHistory) int { return numbers.Of(c.Case) })
	items := stats.Items(families, talliesOf(g.versions))
	if broad := lists.Keep(g.versions, (*version).broad); len(broad) < len(g.versions) {
		for i, ranked := range stats.Items(families, talliesOf(broad)) {
			items[i].Discrimination = ranked.Discrimination
			items[i].PNegative, items[i].Suspect = ranked.PNegative, ranked.Suspect
		}
	}
	return items
}

func talliesOf(versions []*version) [][]stats.Tally {
	return lists.Map(versions, func(v *version) []stats.Tally { return v.tallies })
}

// passRate is the mean score of case i with its interval, each version counting once.
func (g *grid) passRate(i int) stats.Rate {
	scores := make([]stats.Case, len(g.versions))
	for n, v := range g.versions {
		scores[n] = stats.Case{Passes: v.tallies[i].Passes, Trials: v.tallies[i].Trials, Family: n}
	}
	return stats.PassRate(scores)
}
