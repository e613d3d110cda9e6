package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// The fewest versions that must have run a case before each finding is made.
const (
	VersionsForRarelyPasses   = 3
	VersionsForAlwaysPasses   = 5
	VersionsForDiscrimination = 8
)

const (
	rareDifficulty    = 0.2
	suspectDifficulty = 0.5
	flakyChance       = 0.2
	flakyVersions     = 2
	// fewestShared is how many families run by every version are always enough to rank the versions.
	fewestShared = 10
)

// Tally is one version's result on one case. Without trials it is missing.
type Tally struct{ Passes, Trials int }

func (t Tally) asCase() Case { return Case{Passes: t.Passes, Trials: t.Trials} }

// Item is what the history of one case says about it.
type Item struct {
	// Versions counts those that ran the case.
	Versions int
	// Difficulty is the mean score, so high means easy.
	Difficulty Number
	// Discrimination is the correlation, over versions, between the score on
	// this case and the score on the other families.
	Discrimination Number
	// PNegative is the one-sided p-value for a negative Discrimination.
	PNegative Number
	// Flakiness is the chance that two trials of one version differ.
	Flakiness Number

	// AlwaysPasses knows nothing of time: how long that has held is for the caller to check.
	AlwaysPasses bool
	RarelyPasses bool
	Flaky        bool
	// Suspect means that weak versions pass where strong ones fail.
	Suspect bool
}

// Items analyses each case. family[i] is the family of case i, and
// versions[v][i] its result in version v. A row may stop short of the last case.
func Items(family []int, versions [][]Tally) []Item {
	histories := make([]history, len(family))
	ran := 0
	for _, row := range versions {
		empty := true
		for i, tally := range row {
			if tally.Trials > 0 {
				histories[i].add(tally.asCase())
				empty = false
			}
		}
		if !empty {
			ran++
		}
	}
	rest := newRestScores(family, histories, ran)
	correlations := make([]correlation, len(family))
	for _, row := range versions {
		rest.load(row)
		for i, tally := range row {
			if score, ok := rest.without(i); ok && tally.Trials > 0 {
				correlations[i].add(tally.asCase().score(), score)
			}
		}
	}
	items := make([]Item, len(family))
	for i := range items {
		items[i] = histories[i].item(correlations[i].test())
	}
	return items
}

// history sums up one case over the versions that ran it.
type history struct {
	versions          int
	repeated          int     // the versions with several trials
	imperfect         int     // those with a failure
	mixed             int     // those with a failure and a pass
	scores, flakiness float64 // sums
}

func (h *history) add(c Case) {
	h.versions++
	h.scores += c.score()
	if c.Trials > 1 {
		h.repeated++
		h.flakiness += 2 * c.trialVariance()
	}
	if c.Passes < c.Trials {
		h.imperfect++
		if c.Passes > 0 {
			h.mixed++
		}
	}
}

func (h *history) difficulty() float64 { return h.scores / float64(h.versions) }

func (h *history) item(discrimination, pNegative Number) Item {
	difficulty, flakiness := h.difficulty(), h.flakiness/float64(h.repeated)
	return Item{
		Versions:       h.versions,
		Difficulty:     Number(difficulty),
		Discrimination: discrimination,
		PNegative:      pNegative,
		Flakiness:      Number(flakiness),
		AlwaysPasses:   h.versions >= VersionsForAlwaysPasses && h.imperfect == 0,
		RarelyPasses:   h.versions >= VersionsForRarelyPasses && zeroIfTiny(difficulty-rareDifficulty) <= 0,
		Flaky:          h.mixed >= flakyVersions && zeroIfTiny(flakiness-flakyChance) >= 0,
		Suspect:        pNegative < Alpha && zeroIfTiny(difficulty-suspectDifficulty) < 0,
	}
}

// restScores measures one version at a time on all families but one.
//
// It uses the cases that every version ran, so that versions are measured
// alike. If hardly any did, it uses whatever each version ran. Scores are taken
// relative to each case's difficulty, which changes no correlation in the first
// event and in the second keeps easy cases from flattering a version.
type restScores struct {
	position   []int     // of each case's family in sums and sizes
	used       []bool    // by case
	difficulty []float64 // by case

	sums     []float64
	sizes    []int
	total    float64
	families int
}

func newRestScores(family []int, histories []history, versions int) *restScores {
	all, shared := newFamilies(len(family)), newFamilies(len(family))
	for i, h := range histories {
		if h.versions > 0 {
			all.add(family[i], 0)
		}
		if h.versions == versions {
			shared.add(family[i], 0)
		}
	}
	n := len(all.sums)
	scarce := len(shared.sums) < fewestShared && 2*len(shared.sums) < n
	r := &restScores{sums: make([]float64, n), sizes: make([]int, n)}
	for i, h := range histories {
		r.position = append(r.position, all.position(family[i]))
		r.used = append(r.used, scarce || h.versions == versions)
		r.difficulty = append(r.difficulty, h.difficulty())
	}
	return r
}

func (r *restScores) load(row []Tally) {
	clear(r.sums)
	clear(r.sizes)
	for i, tally := range row {
		if r.used[i] && tally.Trials > 0 {
			r.sums[r.position[i]] += tally.asCase().score() - r.difficulty[i]
			r.sizes[r.position[i]]++
		}
	}
	r.total, r.families = 0, 0
	for f, size := range r.sizes {
		if size > 0 {
			r.total += r.sums[f] / float64(size)
			r.families++
		}
	}
}

// without is the loaded version's score outside the family of case i, if it has one.
func (r *restScores) without(i int) (score float64, ok bool) {
	total, families := r.total, r.families
	if f := r.position[i]; f >= 0 && r.sizes[f] > 0 {
		total -= r.sums[f] / float64(r.sizes[f])
		families--
	}
	return total / float64(families), families > 0
}

// correlation gathers Pearson's r in one pass (Welford 1962).
type correlation struct{ n, meanX, meanY, xx, yy, xy float64 }

func (c *correlation) add(x, y float64) {
	c.n++
	dx, dy := x-c.meanX, y-c.meanY
	c.meanX += dx / c.n
	c.meanY += dy / c.n
	c.xx += dx * (x - c.meanX)
	c.yy += dy * (y - c.meanY)
	c.xy += dx * (y - c.meanY)
}

// test returns r and the chance of one so low between unrelated scores.
func (c *correlation) test() (r, pNegative Number) {
	if c.n < VersionsForDiscrimination || zeroIfTiny(c.xx) == 0 || zeroIfTiny(c.yy) == 0 {
		return Undefined(), Undefined()
	}
	value := clamp(zeroIfTiny(c.xy/math.Sqrt(c.xx*c.yy)), -1, 1)
	// The t test with n-2 degrees of freedom, in a form that is finite at r = ±1.
	shape := c.n/2 - 1
	return Number(value), Number(mathext.RegIncBeta(shape, shape, (1+value)/2))
}
