package label

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// randomKey is a hash to sort by. An order made with it depends on its parts alone: neither
// on the order of the files nor on a release's random number generator.
func randomKey(parts ...any) set.Digest { return set.Sum(fmt.Appendln(nil, parts...)) }

// shuffle sorts items by their random keys, each of which it works out once.
func shuffle[T any](items []T, keyOf func(T) set.Digest) {
	type keyed struct {
		key  set.Digest
		item T
	}
	all := lists.Map(items, func(item T) keyed { return keyed{keyOf(item), item} })
	slices.SortStableFunc(all, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	for i := range all {
		items[i] = all[i].item
	}
}

// secondLookSample chooses the cases that go to a second person: a share of each capability's families, rounded up.
type secondLookSample struct {
	share    float64
	families map[string]map[string]bool // by capability, then family: whether a second person has had it
	taken    map[string]int             // by capability: how many families a second person has had
}

func newSecondLookSample(share float64) secondLookSample {
	return secondLookSample{share, map[string]map[string]bool{}, map[string]int{}}
}

// add counts a case that could be chosen. One that is done counts towards the share.
func (s secondLookSample) add(c *set.Case, done bool) {
	if s.families[c.Capability] == nil {
		s.families[c.Capability] = map[string]bool{}
	}
	families := s.families[c.Capability]
	if done && !families[c.Family] {
		s.taken[c.Capability]++
	}
	families[c.Family] = done || families[c.Family]
}

// take chooses a case, once all have been added, if its capability has room and its family is not yet chosen.
func (s secondLookSample) take(c *set.Case) bool {
	families := s.families[c.Capability]
	wanted := int(math.Ceil(s.share*float64(len(families)) - 1e-9))
	if s.taken[c.Capability] >= wanted || families[c.Family] {
		return false
	}
	s.add(c, true)
	return true
}

// sampleOf returns one graded trial from each family in a run's headline, in random
// order, so that any beginning of the list is a random sample of the run. The order
// follows the system's fingerprint: a regrade keeps its sample, a new version gets another.
func sampleOf(r *result.Run) (sample []trialRef) {
	var rows []*result.Row
	for i := range r.Rows {
		if row := &r.Rows[i]; row.InHeadline() && len(gradedTrials(r, row)) > 0 {
			rows = append(rows, row)
		}
	}
	seed := r.System.Fingerprint
	shuffle(rows, func(row *result.Row) set.Digest { return randomKey(seed, "case", row.ID) })
	rows = lists.DistinctBy(rows, func(row *result.Row) string { return row.FamilyID() })
	shuffle(rows, func(row *result.Row) set.Digest { return randomKey(seed, "family", row.FamilyID()) })
	for _, row := range rows {
		trials := gradedTrials(r, row)
		shuffle(trials, func(t trialRef) set.Digest { return randomKey(seed, "repeat", row.FamilyID(), t.repeat) })
		sample = append(sample, trials[0])
	}
	return sample
}

// sampleFamilies returns the ids of n cases, each of another family. A large family is no likelier than a small one.
func sampleFamilies(cases []*set.Case, n int, seed int64) []string {
	cases = slices.Clone(cases)
	shuffle(cases, func(c *set.Case) set.Digest { return set.Sum(fmt.Appendf(nil, "%d case %s", seed, c.ID)) })
	cases = lists.DistinctBy(cases, func(c *set.Case) string { return c.Family })
	shuffle(cases, func(c *set.Case) set.Digest { return set.Sum(fmt.Appendf(nil, "%d family %s", seed, c.Family)) })
	return lists.Map(cases[:max(0, min(n, len(cases)))], func(c *set.Case) string { return c.ID })
}
