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
	// addedWeight is what a word put into a copy takes from it.
	addedWeight = 3
	// templateCases unrelated cases that share a run of words make it boilerplate.
	templateCases = 3

	pieceWords = 64 // so that a set of a piece's words is one uint64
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
	target      *target
	start       int32
	words       []uint32
	weights     []uint8
	own         uint64 // the words that are not boilerplate
	counted     uint64 // the words of which most must be found
	seedsNeeded int
}

type posting struct {
	piece int32
	word  uint8
}

// NewIndex indexes the cases whose text is at hand.
func NewIndex(cases []*set.Case) *Index {
	x := &Index{targets: newTargets(cases)}
	for i := range x.targets {
		x.add(&x.targets[i])
	}
	x.plantSeeds()
	x.scanners.New = func() any { return newScanner(x) }
	return x
}

// add indexes each part of a case that is long enough, and failing that the parts together.
func (x *Index) add(t *target) {
	before := len(x.pieces)
	for _, part := range t.parts {
		x.cut(t, part, false)
	}
	if len(x.pieces) > before {
		return
	}
	x.cut(t, span{0, int32(len(t.words))}, true)
	if len(x.pieces) == before {
		x.short = append(x.short, t.Case)
	} else if input, err := doc.ParseJSON([]byte(t.Input), 1); err == nil && input.Kind == doc.Mapping {
		// In JSON or YAML, names stand between the short values.
		named := &target{Case: t.Case}
		named.addNamed(&input)
		x.cut(named, span{0, int32(len(named.words))}, true)
	}
}

// addNamed adds the words of a value, with its names as boilerplate.
func (t *target) addNamed(n *doc.Node) {
	add := func(text string, shared bool) {
		for _, w := range split(text) {
			t.words, t.shared = append(t.words, w), append(t.shared, shared)
		}
	}
	if add(n.Key, true); n.Scalar() {
		add(n.Text, false)
	}
	for i := range n.Items {
		t.addNamed(&n.Items[i])
	}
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
	families, learnt := map[string][]int{}, map[int]bool{}
	for i, t := range targets {
		if family := cmp.Or(t.Family, t.ID); !learnt[groups[i]] {
			families[family], learnt[groups[i]] = append(families[family], i), true
		}
	}
	for _, members := range families {
		for _, i := range members {
			known.learn(hashesOf(targets[i].words), int32(members[0]+1))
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
func (x *Index) cut(t *target, part span, framed bool) {
	allShared := framed && !slices.Contains(t.shared, false)
	for from, to := part.from, part.from; to < part.to; from += pieceWords / 2 {
		to = min(from+pieceWords, part.to)
		start := max(part.from, to-pieceWords)
		p := piece{target: t, start: start, words: hashesOf(t.words[start:to])}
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
