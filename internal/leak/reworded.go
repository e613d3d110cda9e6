package leak

import (
	"cmp"
	"io"
	"math"
	"slices"
)

// The similarities were chosen on GSM8K, which TestRewordings measures.
const (
	// Likely is the similarity from which a passage is taken for a rewording without a judge.
	Likely = 0.43
	// worthAsking is the similarity below which a judge's time would be wasted.
	worthAsking = 0.12
	// PerCase is the number of candidates that Best keeps for a case.
	PerCase = 3

	// keyShare of a profile's key terms, by weight, must stand close together for a closer look.
	keyShare = 0.18
	// smoothingTerms unshared rare terms are added to both texts, so that two short
	// sentences are not alike for the two or three words that they share.
	smoothingTerms = 1.5
	// numberPart of the similarity depends on the numbers agreeing.
	numberPart = 0.6
)

// Candidate is a passage that may be a rewording. Its texts are for the judge alone.
type Candidate struct {
	Leak
	Original string `json:"-"` // the case's text, or a stretch of it
	Passage  string `json:"-"`
}

// Best sorts candidates by case and falling score, and keeps the first few of each case.
func Best(candidates []Candidate) []Candidate {
	slices.SortFunc(candidates, func(a, b Candidate) int {
		byPlace := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
		return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(b.Score, a.Score), byPlace)
	})
	kept := candidates[:0]
	for _, c := range candidates {
		if len(kept) < PerCase || kept[len(kept)-PerCase].Case != c.Case {
			kept = append(kept, c)
		}
	}
	return kept
}

// Search reads UTF-8 text to its end, and returns the Best candidates in it.
func (r *Rewordings) Search(name string, text io.Reader) ([]Candidate, error) {
	s := r.searches.Get().(*rewordingSearch)
	defer r.searches.Put(s)
	for index := range s.found {
		s.hits[index].minShare = 0
	}
	s.name = name
	s.found = map[int32][]finding{}
	if err := s.walk(text, s.scan); err != nil {
		return nil, err
	}
	var candidates []Candidate
	for _, findings := range s.found {
		for _, f := range findings {
			candidates = append(candidates, f.Candidate)
		}
	}
	return Best(candidates), nil
}

// rewordingSearch is the state of one search for rewordings.
type rewordingSearch struct {
	*Rewordings
	stream
	name  string
	uses  []termUse  // by word of the window
	hits  []keyHits  // by profile
	roles []termRole // by term
	found map[int32][]finding
}

// termUse is a word as a term.
type termUse struct {
	term   int32
	weight float32
	before int32 // the last word with the same stem, or -1
	number bool
}

// keyHits says where a profile's key terms last stood.
type keyHits struct {
	at         [keyTerms]int64
	minShare   float32 // the share of key terms that a stretch needs to be likely to displace one found
	examinedTo int64   // up to here the text has been examined
}

// termRole is the part that a term plays in the profile being examined.
type termRole struct{ term, number bool }

// finding is a candidate with its place in the stream.
type finding struct {
	Candidate
	from, to int64
}

func (s *rewordingSearch) scan(from, to int) {
	s.readTerms()
	for i := from; i < to; i++ {
		now := s.passed + int64(i)
		for _, key := range s.keys[s.uses[i].term] {
			p := &s.profiles[key.piece]
			hits := &s.hits[key.piece]
			hits.at[key.word] = now
			if now < hits.examinedTo {
				continue
			}
			var share float32
			for k, part := range p.shares {
				if now-hits.at[k] <= int64(p.reach) {
					share += part
				}
			}
			if share >= max(keyShare, hits.minShare) {
				s.examine(key.piece, i)
				hits.examinedTo = now + int64(p.reach/4)
			}
		}
	}
}

func (s *rewordingSearch) readTerms() {
	s.uses = s.uses[:0]
	last := map[uint32]int32{}
	for i, w := range s.words {
		var u termUse
		if stem, number := s.stem(w); stem != 0 {
			term := s.terms[stem]
			u = termUse{term, s.weights[term], last[stem] - 1, number}
			last[stem] = int32(i + 1)
		}
		s.uses = append(s.uses, u)
	}
}

// examine finds the run of whole sentences near a word that is most like a profile.
func (s *rewordingSearch) examine(index int32, at int) {
	p := &s.profiles[index]
	for _, term := range p.terms {
		s.roles[term] = termRole{true, slices.Contains(p.numbers, term)}
	}
	var best stretch
	for from, since := max(0, at-p.reach), 0; from <= min(len(s.words)-1, at+p.reach/4); from++ {
		// Text without punctuation is entered every few words.
		since++
		if s.words[from].breaks || since > p.reach/2 {
			if found := s.bestFrom(p, from); found.score > best.score {
				best = found
			}
			since = 0
		}
	}
	for _, term := range p.terms {
		s.roles[term] = termRole{}
	}
	if best.score >= worthAsking {
		s.keep(index, best)
	}
}

type stretch struct {
	from, to int
	score    float64
}

func (s *rewordingSearch) bestFrom(p *profile, from int) (best stretch) {
	var shared, weight, numbers, sharedNumbers float32
	end := min(len(s.words), from+p.reach)
	smoothing := smoothingTerms * s.weights[0]
	for i := from; i < end; i++ {
		if u := s.uses[i]; int(u.before) < from {
			weight += u.weight
			if u.number {
				numbers++
			}
			if m := s.roles[u.term]; m.term {
				shared += u.weight
				if m.number {
					sharedNumbers++
				}
			}
		}
		if shared == 0 || i+1 < end && !s.words[i+1].breaks {
			continue
		}
		// Two problems of one pattern differ in their numbers, and a rewording does not.
		agreement := (sharedNumbers + 1) / (max(numbers, float32(len(p.numbers))) + 1)
		lengths := math.Sqrt(float64((weight + smoothing) * (p.weight + smoothing)))
		score := float64(shared*(1-numberPart+numberPart*agreement)) / lengths
		if score > best.score {
			best = stretch{from, i + 1, score}
		}
	}
	return best
}

// keep records a stretch, unless a better one overlaps it or enough are better.
func (s *rewordingSearch) keep(index int32, best stretch) {
	p := &s.profiles[index]
	kept := s.found[index]
	f := finding{from: s.passed + int64(best.from), to: s.passed + int64(best.to)}
	line := int(s.words[best.from].line)
	f.Leak = Leak{Case: p.ID, Drawer: p.Drawer, File: s.name, Line: line, Kind: Reworded, Score: roundDown(best.score)}
	replaced := slices.IndexFunc(kept, func(k finding) bool { return k.from < f.to && f.from < k.to })
	if replaced < 0 && len(kept) == PerCase {
		replaced = PerCase - 1
	}
	if replaced >= 0 {
		if kept[replaced].Score >= f.Score {
			return
		}
		kept = slices.Delete(kept, replaced, replaced+1)
	}
	// The words that a rewording does not share may lie just outside the stretch.
	f.Original, f.Passage = p.text, s.quote(max(0, best.from-p.reach/3), min(len(s.words), best.to+p.reach/3))
	kept = append(kept, f)
	slices.SortStableFunc(kept, func(a, b finding) int { return cmp.Compare(b.Score, a.Score) })
	s.found[index] = kept
	if len(kept) == PerCase {
		s.hits[index].minShare = float32(min(2*kept[PerCase-1].Score, Likely))
	}
}
