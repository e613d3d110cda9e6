package leak

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/set"
)

const (
	profileWords = 150 // a longer text is compared in several stretches
	keyTerms     = 16  // the rarest terms of a profile, by which it is looked up
	fewestTerms  = 5   // the rare terms without which a rewording cannot be told from chance

	// A small set cannot show that these are common, nor any set that these are numbers.
	functionWords = `a about after all also an and any are as at be been but by can could did do does each for from
		had has have he her him his how i if im in into is it its many me much my of on or our please she should so
		than that the their them then there they this to was we were what when where which who will with would you your`
	numberWords = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`
)

// Rewordings finds passages that have a case's rare words and numbers in any order.
// It is safe for concurrent use.
//
// Similarity is the cosine between sets of terms, which are numbers and the first
// letters of words, each weighted by its rarity among the cases.
type Rewordings struct {
	profiles []profile
	terms    map[uint32]int32 // by stem, from 1
	spelt    map[uint32]word  // the numbers that English words stand for
	function map[uint32]bool
	weights  []float32   // squared, by term; the first is that of a term in no case
	keys     [][]posting // by term
	searches sync.Pool
}

// profile is the terms of one stretch of a case.
type profile struct {
	*set.Case
	text    string
	reach   int     // in words: how long a rewording may be
	terms   []int32 // rarest first
	numbers []int32
	weight  float32   // the sum of its terms' weights
	shares  []float32 // of the key terms in the sum of theirs
}

// Rewordings returns the search for rewordings of the indexed cases.
func (x *Index) Rewordings() *Rewordings {
	r := &Rewordings{terms: map[uint32]int32{}, spelt: map[uint32]word{}, function: map[uint32]bool{}}
	for _, w := range split(functionWords) {
		r.function[w.hash] = true
	}
	for i, w := range split(numberWords) {
		r.spelt[w.hash] = split(strconv.Itoa(max(i, (i-18)*10)))[0] // after twenty they go up in tens
	}
	for i := range x.cases {
		r.addProfiles(&x.cases[i])
	}
	r.weighTerms()
	for i := range r.profiles {
		r.chooseKeys(int32(i))
	}
	r.searches.New = func() any {
		hits := make([]keyHits, len(r.profiles))
		return &rewordingSearch{Rewordings: r, hits: hits, roles: make([]termRole, len(r.weights))}
	}
	return r
}

// stem returns what a word is compared by, and 0 for a function word.
func (r *Rewordings) stem(w word) (stem uint32, number bool) {
	if r.function[w.hash] {
		return 0, false
	}
	if digits, ok := r.spelt[w.hash]; ok {
		w = digits
	}
	return w.stem, w.number
}

func (r *Rewordings) addProfiles(c *indexedCase) {
	texts := userTexts(c.Case)
	for i, part := range c.parts {
		length := int(part.to - part.from)
		stretches := (length + profileWords - 1) / profileWords
		for n := range stretches {
			from, to := int(part.from)+n*length/stretches, int(part.from)+(n+1)*length/stretches
			text := texts[i]
			if to < int(part.to) {
				text = text[:c.words[to].offset]
			}
			r.addProfile(c, from, to, strings.TrimSpace(text[c.words[from].offset:]))
		}
	}
}

func (r *Rewordings) addProfile(c *indexedCase, from, to int, text string) {
	isNumber := map[int32]bool{}
	own := 0
	for i := from; i < to; i++ {
		if c.shared[i] {
			continue
		}
		own += int(c.words[i].weight)
		if stem, number := r.stem(c.words[i]); stem != 0 {
			if r.terms[stem] == 0 {
				r.terms[stem] = int32(len(r.terms) + 1)
			}
			isNumber[r.terms[stem]] = number
		}
	}
	if len(isNumber) < fewestTerms || own < minWeight {
		return
	}
	p := profile{Case: c.Case, text: text, reach: (to-from)*3/2 + 10, terms: slices.Sorted(maps.Keys(isNumber))}
	p.numbers = lists.Keep(p.terms, func(term int32) bool { return isNumber[term] })
	r.profiles = append(r.profiles, p)
}

func (r *Rewordings) weighTerms() {
	counts := make([]int, len(r.terms)+1)
	for _, p := range r.profiles {
		for _, term := range p.terms {
			counts[term]++
		}
	}
	r.weights = make([]float32, len(counts))
	r.keys = make([][]posting, len(counts))
	for term, count := range counts {
		// The 20 keeps the weights of a small set close to each other.
		r.weights[term] = float32(math.Pow(math.Log(float64(len(r.profiles)+20)/float64(count+1)), 2))
	}
}

func (r *Rewordings) chooseKeys(index int32) {
	p := &r.profiles[index]
	slices.SortStableFunc(p.terms, func(a, b int32) int { return cmp.Compare(r.weights[b], r.weights[a]) })
	keys := p.terms[:min(len(p.terms), keyTerms)]
	p.weight = r.weightOf(p.terms)
	for i, term := range keys {
		p.shares = append(p.shares, r.weights[term]/r.weightOf(keys))
		r.keys[term] = append(r.keys[term], posting{index, uint8(i)})
	}
}

func (r *Rewordings) weightOf(terms []int32) (weight float32) {
	for _, term := range terms {
		weight += r.weights[term]
	}
	return weight
}
