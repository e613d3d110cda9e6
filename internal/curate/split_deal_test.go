package curate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/set"
)

func batchesOf(capability string, forced set.Drawer, sizes ...int) (batches []*batch) {
	for i, size := range sizes {
		c := &set.Case{ID: fmt.Sprint(capability, forced, i), Capability: capability}
		batches = append(batches, &batch{cases: slices.Repeat([]*set.Case{c}, size), forced: forced})
	}
	return batches
}

func singles(n int) []int { return slices.Repeat([]int{1}, n) }

// tally counts each pile's cases by capability, and under "" in all.
func tally(drawers map[*batch]set.Drawer) map[string]amounts {
	counts := map[string]amounts{}
	for b, d := range drawers {
		for _, name := range []string{"", b.capability()} {
			count := counts[name]
			count[slices.Index(pileDrawers(), d)] += b.size()
			counts[name] = count
		}
	}
	return counts
}

func TestDealtTotalsAreExactAndEachCapabilityIsNear(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range int64(2000) {
		weights := amounts{float64(1 + random.IntN(30)), float64(random.IntN(30)),
			float64(random.IntN(2) * random.IntN(10)), float64(random.IntN(2) * random.IntN(20))}
		var batches []*batch
		for capability := range 1 + random.IntN(12) {
			batches = append(batches, batchesOf(fmt.Sprint("c", capability, "-"), "", singles(1+random.IntN(20))...)...)
		}
		for name, counts := range tally(deal(batches, weights, seed)) {
			for pile, count := range counts {
				due, slack := counts.sum()*weights[pile]/weights.sum(), 1.5
				if name == "" || due == 0 {
					slack = 1 - 1e-9
				}
				if math.Abs(count-due) > slack {
					t.Fatalf("seed %d, weights %v: %q got %v", seed, weights, name, counts)
				}
			}
		}
	}
}

func TestDealWithFamiliesAndBoundCases(t *testing.T) {
	followers := batchesOf("a", set.Heldout, 30)
	followers[0].joinsFamily = true
	for name, c := range map[string]struct {
		batches []*batch
		want    amounts
	}{
		"families": {slices.Concat(batchesOf("a", "", 5, 4, 3, 1, 1, 1, 1),
			batchesOf("b", "", 6, 6, 3, 3, 2, 1, 1, 1, 1)), amounts{25, 15}},
		"incidents are part of dev": {slices.Concat(batchesOf("a", set.Dev, singles(10)...),
			batchesOf("a", "", singles(30)...)), amounts{25, 15}},
		"others do not make up": {slices.Concat(batchesOf("a", set.Dev, singles(32)...),
			batchesOf("b", "", singles(8)...)), amounts{37, 3}},
		"followers are extra": {slices.Concat(followers, batchesOf("a", "", singles(8)...)), amounts{5, 33}},
		"bound for a drawer of no use": {slices.Concat(batchesOf("a", set.Sealed, 2), batchesOf("a", "", singles(8)...)),
			amounts{5, 3, 2}},
	} {
		for seed := range int64(20) {
			if got := tally(deal(c.batches, amounts{25, 15}, seed))[""]; got != c.want {
				t.Fatalf("%s, seed %d: got %v, want %v", name, seed, got, c.want)
			}
		}
	}
}

func TestEveryBatchHasItsChanceOfHeldout(t *testing.T) {
	const seeds = 1000
	batches := slices.Concat(batchesOf("a", "", singles(7)...), batchesOf("b", "", singles(7)...),
		batchesOf("c", "", 4, 4, 4, 4, 4, 4, 4, 4, 1, 1, 1, 1, 1, 1, 1, 1))
	held := map[*batch]float64{}
	for seed := range int64(seeds) {
		for b, d := range deal(batches, amounts{25, 15}, seed) {
			if d == set.Heldout {
				held[b]++
			}
		}
	}
	for _, b := range batches {
		if share := held[b] / seeds; math.Abs(share-15.0/40) > 0.07 {
			t.Errorf("%s went to heldout in %.0f%% of deals", b.cases[0].ID, 100*share)
		}
	}
}
