package leak

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	// boilerplateTexts different texts that share a run of words make it boilerplate.
	// Fewer are taken for copies of one text.
	boilerplateTexts = 12
	sketchSize       = 10 // the runs by which a text is looked up
	bucketSize       = 12 // the texts kept for one run, which bounds the work for a text
)

// Groups returns a number for each text, counted from 0 in order of appearance.
// Near-duplicates have the same number. An empty text is in a group of its own.
func Groups(texts []string) []int {
	d := NewDeduper()
	sets := newUnionFind(len(texts))
	first := map[uint64]int{}
	var distinct []int
	for i, text := range texts {
		if words, key, isNew := d.learn(text); isNew {
			first[key] = i
			distinct = append(distinct, i)
			d.kept = append(d.kept, fingerprint{words: words})
		} else {
			sets.join(i, first[key])
		}
	}
	for i := range d.kept {
		d.kept[i] = d.describe(d.kept[i].words)
		for _, j := range d.candidates(&d.kept[i]) {
			if sets.root(distinct[i]) != sets.root(distinct[j]) && d.kept[i].resembles(&d.kept[j]) {
				sets.join(distinct[i], distinct[j])
			}
		}
		d.index(i)
	}
	groups := make([]int, len(texts))
	count := 0
	for i := range texts {
		if sets.root(i) == i {
			groups[i] = count
			count++
		} else {
			groups[i] = groups[sets.root(i)]
		}
	}
	return groups
}

// unionFind holds disjoint sets of numbers, as the parent of each. The root of a set is its least number.
type unionFind []int

func newUnionFind(size int) unionFind {
	parent := make(unionFind, size)
	for i := range parent {
		parent[i] = i
	}
	return parent
}

func (parent unionFind) root(i int) int {
	for parent[i] != i {
		parent[i] = parent[parent[i]]
		i = parent[i]
	}
	return i
}

func (parent unionFind) join(i, j int) {
	a, b := parent.root(i), parent.root(j)
	parent[max(a, b)] = min(a, b)
}

// Deduper finds near-duplicates as Groups does, one text at a time. It learns
// boilerplate as it goes, and its memory grows with the words of all different
// texts that it is given.
type Deduper struct {
	seen        map[uint64]bool
	boilerplate *boilerplate
	kept        []fingerprint
	buckets     map[uint32][]int32
}

// NewDeduper returns a Deduper that has seen nothing.
func NewDeduper() *Deduper {
	return &Deduper{seen: map[uint64]bool{}, boilerplate: newBoilerplate(boilerplateTexts), buckets: map[uint32][]int32{}}
}

// Add reports whether text is unlike all that were new before it.
func (d *Deduper) Add(text string) (isNew bool) {
	words, _, isNew := d.learn(text)
	if !isNew {
		return false
	}
	// Earlier texts were described before their boilerplate was known, so redo them whenever the count doubles.
	if n := len(d.seen); n%boilerplateTexts == 0 && bits.OnesCount(uint(n/boilerplateTexts)) == 1 {
		clear(d.buckets)
		for i := range d.kept {
			d.kept[i] = d.describe(d.kept[i].words)
			d.index(i)
		}
	}
	f := d.describe(words)
	if slices.ContainsFunc(d.candidates(&f), func(i int32) bool { return f.resembles(&d.kept[i]) }) {
		return false
	}
	d.kept = append(d.kept, f)
	d.index(len(d.kept) - 1)
	return true
}

// learn reports whether a text differs from all before it in more than letter
// case and punctuation.
func (d *Deduper) learn(text string) (words []uint32, key uint64, isNew bool) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, 0, true
	}
	words = hashesOf(split(text))
	key = hashAll(words)
	signs := operators(text)
	if len(words) == 0 {
		signs = text
	}
	for _, r := range signs {
		key = mix(key, uint32(r))
	}
	if d.seen[key] {
		return nil, key, false
	}
	d.seen[key] = true
	d.boilerplate.learn(words, int32(len(d.seen)))
	return words, key, true
}

// operators returns the signs between numbers, which are not punctuation: 2+2 is not 2*2.
func operators(text string) string {
	var signs []rune
	var before, last rune
	for _, r := range text {
		if r == ' ' {
			continue
		}
		if isDigit(before) && isDigit(r) && strings.ContainsRune("+-−*×/÷^<>=", last) {
			signs = append(signs, last)
		}
		before, last = last, r
	}
	return string(signs)
}

// fingerprint is a text made ready for comparing.
type fingerprint struct {
	words, own []uint32  // all, and those that are not boilerplate
	signature  [4]uint64 // a bit for each own word
	sketch     []uint32  // the smallest hashes of its own runs of three words
}

func (d *Deduper) describe(words []uint32) fingerprint {
	f := fingerprint{words: words, own: d.boilerplate.strip(words)}
	var runs []uint32
	for i, hash := range f.own {
		f.signature[hash>>6&3] |= 1 << (hash & 63)
		if i >= 2 {
			runs = append(runs, uint32(hashAll(f.own[i-2:i+1])))
		}
	}
	slices.Sort(runs)
	runs = slices.Compact(runs)
	f.sketch = slices.Clone(runs[:min(len(runs), sketchSize)])
	return f
}

func (d *Deduper) index(i int) {
	for _, run := range d.kept[i].sketch {
		bucket := d.buckets[run]
		d.buckets[run] = append(bucket[max(0, len(bucket)+1-bucketSize):], int32(i))
	}
}

func (d *Deduper) candidates(f *fingerprint) []int32 {
	var found []int32
	for _, run := range f.sketch {
		found = append(found, d.buckets[run]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// allowedEdits is none under 10 words, where one word changes the question, and
// then one for every six.
func allowedEdits(a, b []uint32) int { return max(0, max(len(a), len(b))-4) / 6 }

func (f *fingerprint) resembles(other *fingerprint) bool {
	allowed := allowedEdits(f.own, other.own)
	lacking := 0
	for i, mine := range f.signature {
		lacking += bits.OnesCount64(mine &^ other.signature[i])
	}
	return allowed > 0 && lacking <= allowed && edits(f.own, other.own) <= allowed &&
		edits(f.words, other.words) <= allowedEdits(f.words, other.words) && !isFilledTemplate(f.words, other.words)
}

// isFilledTemplate reports whether two texts have the same start and end around different phrases. This tells a
// template from a copy even when only two texts share it.
func isFilledTemplate(a, b []uint32) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return min(len(a), len(b)) >= 3 && 2*edits(a, b) > max(len(a), len(b))
}

// edits is a lower bound on the words to change to turn one text into the other,
// from the words and the pairs of words that they do not share. Unlike the true
// distance it does not take quadratic time.
func edits(a, b []uint32) int {
	return max(unshared(slices.Clone(a), slices.Clone(b)), (unshared(pairs(a), pairs(b))+1)/2)
}

func pairs(words []uint32) []uint32 {
	hashes := make([]uint32, max(0, len(words)-1))
	for i := range hashes {
		hashes[i] = uint32(hashAll(words[i : i+2]))
	}
	return hashes
}

// unshared sorts a and b, and counts the items of the longer that the other lacks.
func unshared(a, b []uint32) int {
	slices.Sort(a)
	slices.Sort(b)
	count := max(len(a), len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			count--
		}
	}
	return count
}
