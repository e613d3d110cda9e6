package upkeep

import (
	"cmp"
	"slices"

	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// grid holds one result for each version of a system on each case of a drawer.
type grid struct {
	drawer   set.Drawer
	cases    []*track
	index    map[string]int
	versions []*version
	byPrint  map[set.Digest]*version

	outdated int // cases with results on an earlier text, which were left out
	byIDOnly int // cases of the set with results that name no digest
}

// track is a case with what all of its results show, not only those in the grid.
type track struct {
	*result.Case
	foreign      bool // only imported runs have it
	first, last  calendar.Date
	failed       bool
	changed      bool
	withNoDigest bool
}

type version struct {
	tallies []stats.Tally
	whole   []bool // by case: its tally is from a run of a whole drawer
	ranAll  bool   // of the grid's drawer, as that was at the time
}

func newGrid(s *set.Set, d set.Drawer, runs []measurement) *grid {
	g := &grid{drawer: d, index: map[string]int{}, byPrint: map[set.Digest]*version{}}
	for _, c := range s.Cases {
		// Results can be imported for cases that still wait in the inbox.
		if home := s.Home(c); c.Status != set.Retired && (home == d || home == set.Inbox && d == set.Dev) {
			g.addCase(&track{Case: result.Snapshot(c)})
		}
	}
	if d == set.Dev {
		g.addForeign(s, runs)
	}
	var places placer
	for _, m := range runs {
		// Cases move only towards dev. Those run again for having failed would look easier than they are.
		if (m.Drawer == d || d == set.Dev) && m.FailedIn == "" {
			g.addRun(m, places.of(g, m.Rows))
		}
	}
	for _, t := range g.cases {
		if t.changed {
			g.outdated++
		}
		if t.withNoDigest && !t.foreign {
			g.byIDOnly++
		}
	}
	return g
}

func (g *grid) addCase(t *track) { g.index[t.ID], g.cases = len(g.cases), append(g.cases, t) }

// addForeign adds the cases that only other tools' results know, as the latest has them.
func (g *grid) addForeign(s *set.Set, runs []measurement) {
	for _, m := range slices.Backward(runs) {
		if m.Source == "" {
			continue
		}
		for _, row := range m.Rows {
			if _, known := g.index[row.ID]; !known && s.Case(row.ID) == nil {
				g.addCase(&track{Case: row.Case, foreign: true})
			}
		}
	}
}

// placer finds each row's case in the grid, or -1. Runs on the same cases share
// their list, so it looks up only the rows that differ from the last run's.
type placer struct {
	cases  []*result.Case
	places []int
}

func (p *placer) of(g *grid, rows []result.Row) []int {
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

func (g *grid) place(c *result.Case) int {
	i, ok := g.index[c.ID]
	if !ok {
		return -1
	}
	t := g.cases[i]
	if !sameCase(c, t.Digest) {
		t.changed = true
		return -1
	}
	t.withNoDigest = t.withNoDigest || c.Digest == ""
	return i
}

func (g *grid) addRun(m measurement, places []int) {
	var v *version
	whole := coversDrawer(m.Run)
	for at, row := range m.Rows {
		i, passes, fails := places[at], row.Trials.Passes(), row.Trials.Fails()
		if i < 0 || passes+fails == 0 {
			continue
		}
		if v == nil {
			v = g.version(m.System.Fingerprint)
			v.ranAll = v.ranAll || whole && m.Drawer == g.drawer
		}
		t := g.cases[i]
		t.first, t.last, t.failed = cmp.Or(t.first, m.answered), m.answered, t.failed || fails > 0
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

func (g *grid) version(fingerprint set.Digest) *version {
	v := g.byPrint[fingerprint]
	if v == nil {
		v = &version{tallies: make([]stats.Tally, len(g.cases)), whole: make([]bool, len(g.cases))}
		g.byPrint[fingerprint], g.versions = v, append(g.versions, v)
	}
	return v
}

// broad reports whether the version ran enough cases to say how strong it is.
func (v *version) broad() bool {
	ran := 0
	for _, tally := range v.tallies {
		ran += min(tally.Trials, 1)
	}
	return v.ranAll || 2*ran >= len(v.tallies)
}

// analyse works out each case's figures. Versions are ranked on the cases that all of
// them ran, so one that ran only a few, as in a gate, is left out of discrimination.
func (g *grid) analyse() []stats.Item {
	families, numbers := make([]int, len(g.cases)), map[string]int{}
	for i, t := range g.cases {
		if _, ok := numbers[t.FamilyID()]; !ok {
			numbers[t.FamilyID()] = i
		}
		families[i] = numbers[t.FamilyID()]
	}
	items := stats.Items(families, talliesOf(g.versions))
	if broad := keep(g.versions, (*version).broad); len(broad) < len(g.versions) {
		for i, ranked := range stats.Items(families, talliesOf(broad)) {
			items[i].Discrimination, items[i].PNegative, items[i].Suspect = ranked.Discrimination, ranked.PNegative, ranked.Suspect
		}
	}
	return items
}

func talliesOf(versions []*version) [][]stats.Tally {
	tallies := make([][]stats.Tally, len(versions))
	for i, v := range versions {
		tallies[i] = v.tallies
	}
	return tallies
}

// passRate is the mean score of case i with its interval, each version counting once.
func (g *grid) passRate(i int) stats.Rate {
	scores := make([]stats.Case, len(g.versions))
	for n, v := range g.versions {
		scores[n] = stats.Case{Passes: v.tallies[i].Passes, Trials: v.tallies[i].Trials, Family: n}
	}
	return stats.PassRate(scores)
}
