package curate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/set"
)

// A deal has four piles: dev, heldout, sealed, and what is kept in the inbox.
const pileCount = 4

func pileDrawers() []set.Drawer { return []set.Drawer{set.Dev, set.Heldout, set.Sealed, set.Inbox} }

func pileOf(d set.Drawer) int { return slices.Index(pileDrawers(), d) }

// amounts holds a weight or a number of cases for each pile.
type amounts [pileCount]float64

func (a amounts) sum() (total float64) {
	for _, amount := range a {
		total += amount
	}
	return total
}

// stratum is the batches of one capability.
type stratum struct {
	due, held amounts             // the cases that each pile should get, and those that it has
	free      [pileCount][]*batch // those that may change piles, the smallest last
}

// deal returns the drawer of every batch. Each capability is dealt by the weights, and then batches change piles
// until the totals are as exact as whole batches allow. A batch whose family is in a drawer already joins it there,
// and does not count towards the weights.
func deal(batches []*batch, weights amounts, seed int64) map[*batch]set.Drawer {
	drawers := map[*batch]set.Drawer{}
	byCapability := map[string][]*batch{}
	for _, b := range batches {
		drawers[b] = b.forced
		if !b.joinsFamily {
			byCapability[b.capability()] = append(byCapability[b.capability()], b)
		}
	}
	var strata []*stratum
	names := slices.Collect(maps.Keys(byCapability))
	for _, capability := range shuffled(names, seed, func(name string) string { return name }) {
		strata = append(strata, newStratum(shuffledBatches(byCapability[capability], seed), weights))
	}
	balanceTotals(strata)
	for _, s := range strata {
		for pile, d := range pileDrawers() {
			for _, b := range s.free[pile] {
				drawers[b] = d
			}
		}
	}
	return drawers
}

// shuffled orders items by a hash of the seed and their names, so that a seed
// means the same on every machine and in every release.
func shuffled[T any](items []T, seed int64, name func(T) string) []T {
	keys := map[string]set.Digest{}
	for _, item := range items {
		keys[name(item)] = set.Sum(fmt.Appendf(nil, "%d\n%s", seed, name(item)))
	}
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(keys[name(a)], keys[name(b)]) })
}

func shuffledBatches(batches []*batch, seed int64) []*batch {
	return shuffled(batches, seed, func(b *batch) string { return b.cases[0].ID })
}

func (b *batch) size() float64 { return float64(len(b.cases)) }

func newStratum(batches []*batch, weights amounts) *stratum {
	s := &stratum{}
	total := 0.0
	for _, b := range batches {
		total += b.size()
		if b.forced != "" {
			s.held[pileOf(b.forced)] += b.size()
		}
	}
	s.due = shares(total, weights, s.held)
	// Large batches go first, so that small ones can even out the piles.
	slices.SortStableFunc(batches, func(a, b *batch) int { return cmp.Compare(b.size(), a.size()) })
	for _, b := range batches {
		if b.forced == "" {
			s.put(s.furthestFromShare(b), b)
		}
	}
	return s
}

// shares divides a total by weight, but gives no pile less than it is forced to hold.
func shares(total float64, weights, forced amounts) (due amounts) {
	for pile := range due {
		if weights[pile] > 0 {
			due[pile] = total * (weights[pile] / weights.sum())
		}
		if forced[pile] > due[pile] {
			full := forced[pile]
			weights[pile], forced[pile] = 0, 0
			due = shares(total-full, weights, forced)
			due[pile] = full
			break
		}
	}
	return due
}

// furthestFromShare picks a pile by Sainte-Laguë's rule, which favours neither large piles nor small.
func (s *stratum) furthestFromShare(b *batch) int {
	fill := func(pile int) float64 { return (s.held[pile] + b.size()/2) / s.due[pile] }
	best := 0
	for pile := range pileCount {
		if fill(pile) < fill(best) {
			best = pile
		}
	}
	return best
}

func (s *stratum) put(pile int, b *batch) {
	at, _ := slices.BinarySearchFunc(s.free[pile], b.size(), func(other *batch, size float64) int {
		return cmp.Or(cmp.Compare(size, other.size()), -1)
	})
	s.free[pile] = slices.Insert(s.free[pile], at, b)
	s.held[pile] += b.size()
}

// balanceTotals moves batches from piles that are too large in all to those that are too
// small, each time in the capability whose own shares that suits best.
func balanceTotals(strata []*stratum) {
	var due, held amounts
	for _, s := range strata {
		for pile := range pileCount {
			due[pile] += s.due[pile]
			held[pile] += s.held[pile]
		}
	}
	due = rounded(due)
	for {
		s, from, to := bestMove(strata, due, held)
		if s == nil {
			return
		}
		last := len(s.free[from]) - 1
		b := s.free[from][last]
		s.free[from] = s.free[from][:last]
		s.held[from] -= b.size()
		s.put(to, b)
		held[from] -= b.size()
		held[to] += b.size()
	}
}

func bestMove(strata []*stratum, due, held amounts) (best *stratum, bestFrom, bestTo int) {
	least := math.Inf(1)
	for _, s := range strata {
		for from, free := range s.free {
			for to := range pileCount {
				if len(free) == 0 || to == from || s.due[to] == 0 {
					continue
				}
				size := free[len(free)-1].size()
				cost := moveCost(s.due, s.held, from, to, size)
				if cost < least-roundingNoise && moveCost(due, held, from, to, size) < 0 {
					best, bestFrom, bestTo, least = s, from, to, cost
				}
			}
		}
	}
	return best, bestFrom, bestTo
}

// roundingNoise keeps ties from being settled by a processor's way of rounding.
const roundingNoise = 1e-6

// moveCost is half of what a move adds to the squared distance between held and due.
func moveCost(due, held amounts, from, to int, size float64) float64 {
	return size * (size + (held[to] - due[to]) - (held[from] - due[from]))
}

// rounded makes whole numbers with the same sum, by largest remainder.
func rounded(exact amounts) (whole amounts) {
	for pile := range whole {
		whole[pile] = math.Floor(exact[pile])
	}
	for range int(math.Round(exact.sum() - whole.sum())) {
		best := 0
		for pile := range whole {
			if exact[pile]-whole[pile] > exact[best]-whole[best]+roundingNoise {
				best = pile
			}
		}
		whole[best]++
	}
	return whole
}
