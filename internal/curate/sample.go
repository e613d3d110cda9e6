package curate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/leak"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

// Sampler draws the same number of cases for each capability from a stream of any
// length. A case's rank in the draw is a hash of the seed and its input, so a
// question is no likelier to be drawn for being asked often, or early.
type Sampler struct {
	size, unsorted int
	seed           string
	pools          map[string]*pool
}

// NewSampler draws size cases for each capability. Of the cases that have none it
// keeps at least unsorted, for a classifier to work through.
func NewSampler(size, unsorted int, seed int64) *Sampler {
	return &Sampler{size: size, unsorted: unsorted, seed: strconv.FormatInt(seed, 10), pools: map[string]*pool{}}
}

// Offer shows the sampler a case.
func (s *Sampler) Offer(a IncomingCase) error {
	key := capabilityKey(a.Case.Capability)
	p := s.pools[key]
	if p == nil {
		if len(s.pools) > maxCapabilities {
			return tooManyCapabilities()
		}
		// The spare cases stand in for those that resemble another capability's.
		p = &pool{size: 2*s.size + 16, cutoff: math.MaxUint64}
		s.pools[key] = p
		if key == "" {
			p.size = max(p.size, s.unsorted)
		}
	}
	sum := sha256.Sum256([]byte(s.seed + string(a.Case.Input)))
	p.offer(binary.BigEndian.Uint64(sum[:]), a)
	return nil
}

// Sample is what a Sampler drew.
type Sample struct {
	Cases     []IncomingCase // in the order of their files
	Short     map[string]int // the capabilities with fewer cases than were asked for
	Exhausted bool           // every case kept for sorting was sorted, and the stream had more
}

// Draw returns the sample. Cases without a capability are given to sort in the
// order of the draw, no more at a time than are still wanted, until each of the
// capabilities has its cases. If sort is nil they are drawn as one more capability.
func (s *Sampler) Draw(capabilities []string, sort func([]IncomingCase) error) (Sample, error) {
	d := draw{size: s.size, counts: map[string]int{}, byInput: map[doc.JSON]int{}, seen: leak.NewDeduper()}
	var unsorted []IncomingCase
	var sample Sample
	for _, key := range slices.Sorted(maps.Keys(s.pools)) {
		if key == "" && sort != nil {
			unsorted = s.pools[key].incoming()
			sample.Exhausted = len(unsorted) >= s.unsorted
			unsorted = unsorted[:min(len(unsorted), s.unsorted)]
		} else {
			d.take(s.pools[key].incoming())
		}
	}
	for len(unsorted) > 0 && d.wanted(capabilities) > 0 {
		batch := unsorted[:min(len(unsorted), d.wanted(capabilities))]
		unsorted = unsorted[len(batch):]
		if err := sort(batch); err != nil {
			return Sample{}, err
		}
		d.take(lists.Keep(batch, func(a IncomingCase) bool { return a.Case.Capability != "" }))
	}
	slices.SortStableFunc(d.drawn, func(a, b IncomingCase) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Row-b.Row) })
	sample.Cases = d.drawn
	sample.Short = d.short(capabilities)
	return sample, nil
}

// draw is a sample in the making. Its counts are by capabilityKey.
type draw struct {
	size    int
	counts  map[string]int
	seen    *leak.Deduper
	drawn   []IncomingCase
	byInput map[doc.JSON]int
}

func (d *draw) take(incoming []IncomingCase) {
	for _, a := range incoming {
		key := capabilityKey(a.Case.Capability)
		if d.counts[key] < d.size && d.seen.Add(leak.CaseText(&a.Case)) {
			d.counts[key]++
			d.byInput[a.Case.Input] = len(d.drawn)
			d.drawn = append(d.drawn, a)
		} else if i, ok := d.byInput[a.Case.Input]; ok {
			d.drawn[i].noteConflict(&a)
		}
	}
}

// noteConflict remembers the first row that has the same input and expects something else.
func (a *IncomingCase) noteConflict(other *IncomingCase) {
	expectation := func(c *set.Case) string {
		return capabilityKey(c.Capability) + string(set.SortedConditions(c.Must)+set.SortedConditions(c.Never))
	}
	if a.conflict == nil && slices.Equal(a.Case.History, other.Case.History) &&
		expectation(&a.Case) != expectation(&other.Case) {
		a.conflict = new(other.Place)
	}
}

func (d *draw) wanted(capabilities []string) (n int) {
	for _, name := range capabilities {
		n += d.size - d.counts[capabilityKey(name)]
	}
	return n
}

func (d *draw) short(capabilities []string) map[string]int {
	names := map[string]string{}
	for _, a := range d.drawn {
		names[capabilityKey(a.Case.Capability)] = a.Case.Capability
	}
	for _, name := range capabilities {
		names[capabilityKey(name)] = name
	}
	short := map[string]int{}
	for key, name := range names {
		if key != "" && d.counts[key] < d.size {
			short[name] = d.counts[key]
		}
	}
	return short
}

// pool holds the cases of one capability that come first in the draw.
type pool struct {
	size    int
	cutoff  uint64 // a case ranked after this cannot be drawn
	entries []ranked
}

type ranked struct {
	rank uint64
	row  *IncomingCase
}

func (p *pool) offer(rank uint64, a IncomingCase) {
	if rank > p.cutoff {
		return
	}
	p.entries = append(p.entries, ranked{rank, new(a)})
	if len(p.entries) >= 2*p.size {
		p.prune()
	}
}

// prune drops near-duplicates before it cuts the pool to size, so a flood of one
// message cannot push the rare ones out.
func (p *pool) prune() {
	slices.SortStableFunc(p.entries, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	seen := leak.NewDeduper()
	kept := 0
	var last ranked
	p.entries = slices.DeleteFunc(p.entries, func(e ranked) bool {
		if last.row != nil && last.rank == e.rank {
			last.row.noteConflict(e.row)
		}
		if kept == p.size || !seen.Add(leak.CaseText(&e.row.Case)) {
			return true
		}
		kept++
		last = e
		return false
	})
	if kept == p.size {
		p.cutoff = p.entries[kept-1].rank
	}
}

func (p *pool) incoming() []IncomingCase {
	p.prune()
	return lists.Map(p.entries, func(e ranked) IncomingCase { return *e.row })
}
