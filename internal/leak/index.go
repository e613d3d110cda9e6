package leak

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

const (
	// minWeight is that of about seven words. Anything shorter turns up by chance.
	minWeight = 35
	// addedWeight is what each word that was inserted into a copy takes from its weight.
	addedWeight = 3
	// boilerplateCases unrelated cases that share a run of words make it boilerplate.
	boilerplateCases = 3

	pieceWords = 64 // so that a set of a piece's words is one uint64
)

// Index finds copies of cases. It is safe for concurrent use.
//
// A case is cut into pieces. Rare runs of three words, the seeds, show where a piece
// may stand in a text, and an alignment of the words around them decides.
type Index struct {
	cases  []indexedCase
	pieces []piece
	short  []*set.Case

	seeds    map[uint32]span // of postings
	postings []posting
	filter   []uint64 // a bit for each seed, small enough to stay in the processor's cache
	searches sync.Pool
}

// indexedCase is a case, with its words in one list.
type indexedCase struct {
	*set.Case
	words  []word
	shared []bool // which words are boilerplate
	parts  []span // its values and messages
}

type span struct{ from, to int32 }

// piece is up to pieceWords words of a case. Finding one is a leak.
type piece struct {
	of          *indexedCase
	start       int32 // among the words of the case
	words       []uint32
	weights     []uint8
	own         uint64 // the words that are not boilerplate
	counted     uint64 // the words of which most must be found
	seedsNeeded int    // close together in a text, for the piece to be looked for there
}

// posting says where a seed stands.
type posting struct {
	piece int32
	word  uint8
}

// NewIndex indexes the cases whose text is at hand.
func NewIndex(cases []*set.Case) *Index {
	x := &Index{cases: splitCases(cases)}
	for i := range x.cases {
		x.add(&x.cases[i])
	}
	x.indexSeeds()
	x.searches.New = func() any { return newCopySearch(x) }
	return x
}

// add indexes each part of a case that is long enough, and failing that the parts together.
func (x *Index) add(t *indexedCase) {
	before := len(x.pieces)
	for _, part := range t.parts {
		x.addPieces(t, part, false)
	}
	if len(x.pieces) > before {
		return
	}
	x.addPieces(t, span{0, int32(len(t.words))}, true)
	if len(x.pieces) == before {
		x.short = append(x.short, t.Case)
	} else if input, err := doc.ParseJSON([]byte(t.Input), 1); err == nil && input.Kind == doc.Mapping {
		// In JSON or YAML, names stand between the short values.
		named := &indexedCase{Case: t.Case}
		named.addNamed(&input)
		x.addPieces(named, span{0, int32(len(named.words))}, true)
	}
}

// addNamed adds the words of a value, with its names as boilerplate.
func (t *indexedCase) addNamed(n *doc.Node) {
	add := func(text string, shared bool) {
		for _, w := range split(text) {
			t.words = append(t.words, w)
			t.shared = append(t.shared, shared)
		}
	}
	add(n.Key, true)
	if n.Scalar() {
		add(n.Text, false)
	}
	for i := range n.Items {
		t.addNamed(&n.Items[i])
	}
}

// TooShort returns the cases that are not searched for, since they could be in any text by chance.
func (x *Index) TooShort() []*set.Case { return x.short }

func splitCases(cases []*set.Case) []indexedCase {
	var indexed []indexedCase
	var texts []string
	for _, c := range cases {
		if c.Encrypted() {
			continue
		}
		t := indexedCase{Case: c}
		parts := userTexts(c)
		for _, part := range parts {
			from := int32(len(t.words))
			t.words = append(t.words, split(part)...)
			t.parts = append(t.parts, span{from, int32(len(t.words))})
		}
		indexed = append(indexed, t)
		texts = append(texts, strings.Join(parts, "\n"))
	}
	// Relatives and near-duplicates share their words without those being boilerplate.
	known := newBoilerplate(boilerplateCases)
	groups := Groups(texts)
	families := map[string][]int{}
	learnt := map[int]bool{}
	for i, t := range indexed {
		if family := cmp.Or(t.Family, t.ID); !learnt[groups[i]] {
			families[family] = append(families[family], i)
			learnt[groups[i]] = true
		}
	}
	for _, members := range families {
		for _, i := range members {
			known.learn(hashesOf(indexed[i].words), int32(members[0]+1))
		}
	}
	for i := range indexed {
		indexed[i].shared = known.shared(hashesOf(indexed[i].words))
	}
	return indexed
}

// addPieces cuts a part into pieces that overlap by half, so that an excerpt falls mostly in one. A piece with too
// few words of its own is left out, unless withBoilerplate: then it counts where both are found together.
func (x *Index) addPieces(t *indexedCase, part span, withBoilerplate bool) {
	allShared := withBoilerplate && !slices.Contains(t.shared, false)
	for from, to := part.from, part.from; to < part.to; from += pieceWords / 2 {
		to = min(from+pieceWords, part.to)
		start := max(part.from, to-pieceWords)
		p := piece{of: t, start: start, words: hashesOf(t.words[start:to])}
		for i, w := range t.words[start:to] {
			p.weights = append(p.weights, w.weight)
			if allShared || !t.shared[int(start)+i] {
				p.own |= 1 << i
			}
		}
		p.counted = p.own
		if withBoilerplate {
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

// worth is the weight of a match among some of the piece's words.
func (p *piece) worth(m match, among uint64) int {
	return p.weigh(m.words&among) - int(m.added)*addedWeight
}

// foundIn reports whether a match is enough of the piece: all of a short
// one, four fifths at 13 words, and three fifths at 60.
func (p *piece) foundIn(m match) bool {
	enough := func(words uint64) bool {
		whole := p.weigh(words)
		return p.worth(m, words) >= min(whole, whole*55/100+15)
	}
	return enough(p.own) && enough(p.counted)
}

const (
	seedWords   = 3
	commonSeed  = 8 // a seed in more pieces than this is used only for want of others
	fewestSeeds = 4
)

func seedOf(a, b, c uint32) uint32 { return uint32(mix(mix(mix(0, a), b), c)) }

type seed struct {
	hash uint32
	posting
}

// indexSeeds makes each piece findable by its rarest seeds.
func (x *Index) indexSeeds() {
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
		for len(seeds) > fewestSeeds && count[seeds[len(seeds)-1].hash] > commonSeed {
			seeds = seeds[:len(seeds)-1]
		}
		x.pieces[i].seedsNeeded = 1 + len(seeds)/10
		chosen = append(chosen, seeds...)
	}
	slices.SortFunc(chosen, func(a, b seed) int { return cmp.Compare(a.hash, b.hash) })
	x.seeds = make(map[uint32]span, len(count))
	x.filter = make([]uint64, 1<<bits.Len(uint(len(chosen)/8)))
	from := 0
	for i, s := range chosen {
		x.postings = append(x.postings, s.posting)
		if i+1 == len(chosen) || chosen[i+1].hash != s.hash {
			x.seeds[s.hash] = span{int32(from), int32(i + 1)}
			from = i + 1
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
			hash := seedOf(p.words[i], p.words[i+1], p.words[i+2])
			seeds = append(seeds, seed{hash, posting{int32(index), uint8(i)}})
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
