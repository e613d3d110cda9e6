package leak

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/set"
)

const (
	// minWeight is that of about seven words. Anything shorter turns up by chance.
	minWeight = 35
	// templateCases unrelated cases that share a run of words make it boilerplate.
	templateCases = 3

	pieceWords = 64 // so that a set of a piece's words is one uint64
	seedWords  = 3
	commonSeed = 8 // a seed in more pieces than this is used only for want of others
	fewestSeed = 4
)

// Index finds copies of cases. It is safe for concurrent use.
//
// A case is cut into pieces. Rare runs of three words, the seeds, show where a piece
// may stand in a text, and an alignment of the words around them decides.
type Index struct {
	targets []target
	pieces  []piece
	short   []*set.Case

	seeds    map[uint32]span // of postings
	postings []posting
	filter   []uint64 // a bit for each seed, small enough to stay in the processor's cache
	scanners sync.Pool
}

// target is a case, with its words in one list.
type target struct {
	*set.Case
	words  []word
	shared []bool // which words are boilerplate
	parts  []span // its values and messages
}

type span struct{ from, to int32 }

// piece is up to pieceWords words of a target. Finding one is a leak.
type piece struct {
	target, start int32
	words         []uint32
	weights       []uint8
	own           uint64 // the words that are not boilerplate
	counted       uint64 // the words of which most must be found
	seedsNeeded   int
}

type posting struct {
	piece int32
	word  uint8
}

// NewIndex indexes the cases whose text is at hand.
func NewIndex(cases []*set.Case) *Index {
	x := &Index{targets: newTargets(cases)}
	for i := range x.targets {
		t, before := &x.targets[i], len(x.pieces)
		for _, part := range t.parts {
			x.cut(int32(i), part, false)
		}
		if len(x.pieces) == before {
			x.cut(int32(i), span{0, int32(len(t.words))}, true)
		}
		if len(x.pieces) == before {
			x.short = append(x.short, t.Case)
		}
	}
	x.plantSeeds()
	x.scanners.New = func() any { return newScanner(x) }
	return x
}

// TooShort returns the cases that are not searched for, since they could be in any text by chance.
func (x *Index) TooShort() []*set.Case { return x.short }

func newTargets(cases []*set.Case) []target {
	var targets []target
	var texts []string
	for _, c := range cases {
		if c.Encrypted() {
			continue
		}
		t, parts := target{Case: c}, said(c)
		for _, part := range parts {
			from := int32(len(t.words))
			t.words = append(t.words, split(part)...)
			t.parts = append(t.parts, span{from, int32(len(t.words))})
		}
		targets, texts = append(targets, t), append(texts, strings.Join(parts, "\n"))
	}
	// Relatives and near-duplicates share their words without those being boilerplate.
	known, groups := newTemplates(templateCases), Groups(texts)
	learnt := map[int]bool{}
	for i, t := range targets {
		if t.Anchor() == "" && !learnt[groups[i]] {
			learnt[groups[i]] = true
			known.learn(hashesOf(t.words), int32(i+1))
		}
	}
	for i := range targets {
		targets[i].shared = known.shared(hashesOf(targets[i].words))
	}
	return targets
}

// cut makes pieces that overlap by half, so that an excerpt falls mostly in one. A
// piece with too few words of its own is left out, unless framed: then it counts
// where it is found together with its boilerplate.
func (x *Index) cut(index int32, part span, framed bool) {
	t := &x.targets[index]
	allShared := framed && !slices.Contains(t.shared, false)
	for from, to := part.from, part.from; to < part.to; from += pieceWords / 2 {
		to = min(from+pieceWords, part.to)
		start := max(part.from, to-pieceWords)
		p := piece{target: index, start: start, words: hashesOf(t.words[start:to])}
		for i, w := range t.words[start:to] {
			if p.weights = append(p.weights, w.weight); allShared || !t.shared[int(start)+i] {
				p.own |= 1 << i
			}
		}
		if p.counted = p.own; framed {
			p.counted = 1<<len(p.words) - 1
		}
		if p.own != 0 && len(p.words) >= seedWords && p.weigh(p.counted) >= minWeight {
			x.pieces = append(x.pieces, p)
		}
	}
}

func (p *piece) weigh(words uint64) (weight int) {
	for ; words != 0; words &= words - 1 {
		weight += int(p.weights[bits.TrailingZeros64(words)])
	}
	return weight
}

// foundIn reports whether those words are enough of the piece: all of a short
// one, four fifths at 13 words, and three fifths at 60.
func (p *piece) foundIn(matched uint64) bool {
	enough := func(words uint64) bool {
		whole := p.weigh(words)
		return p.weigh(matched&words) >= min(whole, whole*55/100+15)
	}
	return enough(p.own) && enough(p.counted)
}

func seedOf(a, b, c uint32) uint32 { return uint32(mix(mix(mix(0, a), b), c)) }

type seed struct {
	hash uint32
	posting
}

func (x *Index) plantSeeds() {
	count := map[uint32]int{}
	for i := range x.pieces {
		for _, s := range x.seedsOf(i) {
			count[s.hash]++
		}
	}
	var chosen []seed
	for i := range x.pieces {
		seeds := x.seedsOf(i)
		slices.SortStableFunc(seeds, func(a, b seed) int { return cmp.Compare(count[a.hash], count[b.hash]) })
		for len(seeds) > fewestSeed && count[seeds[len(seeds)-1].hash] > commonSeed {
			seeds = seeds[:len(seeds)-1]
		}
		x.pieces[i].seedsNeeded = 1 + len(seeds)/10
		chosen = append(chosen, seeds...)
	}
	slices.SortFunc(chosen, func(a, b seed) int { return cmp.Compare(a.hash, b.hash) })
	x.seeds, x.filter = make(map[uint32]span, len(count)), make([]uint64, 1<<bits.Len(uint(len(chosen)/8)))
	from := 0
	for i, s := range chosen {
		if x.postings = append(x.postings, s.posting); i+1 == len(chosen) || chosen[i+1].hash != s.hash {
			x.seeds[s.hash], from = span{int32(from), int32(i + 1)}, i+1
			x.filter[int(s.hash>>6)&(len(x.filter)-1)] |= 1 << (s.hash & 63)
		}
	}
}

// seedsOf returns a piece's runs that hold a word of its own.
func (x *Index) seedsOf(index int) []seed {
	p := &x.pieces[index]
	seeds := make([]seed, 0, len(p.words))
	for i := 0; i+seedWords <= len(p.words); i++ {
		if p.own>>i&(1<<seedWords-1) != 0 {
			seeds = append(seeds, seed{seedOf(p.words[i], p.words[i+1], p.words[i+2]), posting{int32(index), uint8(i)}})
		}
	}
	return seeds
}

func (x *Index) lookUp(hash uint32) []posting {
	if x.filter[int(hash>>6)&(len(x.filter)-1)]&(1<<(hash&63)) == 0 {
		return nil
	}
	at := x.seeds[hash]
	return x.postings[at.from:at.to]
}
