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
	// doubtTerms unshared rare terms are added to both texts, so that two short
	// sentences are not alike for the two or three words that they share.
	doubtTerms = 1.5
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
		return cmp.Or(cmp.Compare(a.Case, b.Case), cmp.Compare(b.Score, a.Score), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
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
	s := r.readers.Get().(*reader)
	defer r.readers.Put(s)
	for index := range s.found {
		s.met[index].bar = 0
	}
	s.name, s.found = name, map[int32][]finding{}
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

// reader is the state of one search for rewordings.
type reader struct {
	*Rewordings
	stream
	name  string
	uses  []use      // by word of the window
	met   []sighting // by profile
	marks []mark     // by term
	found map[int32][]finding
}

// use is a word as a term.
type use struct {
	term   int32
	weight float32
	before int32 // the last word with the same stem, or -1
	number bool
}

// sighting says where a profile's key terms last stood.
type sighting struct {
	at   [keyTerms]int64
	bar  float32 // the share of key terms that a stretch needs to be likely to displace one found
	rest int64   // up to here the text has been examined
}

// mark is the part that a term plays in the profile being examined.
type mark struct{ term, number bool }

// finding is a candidate with its place in the stream.
type finding struct {
	Candidate
	from, to int64
}

func newReader(r *Rewordings) *reader {
	return &reader{Rewordings: r, met: make([]sighting, len(r.profiles)), marks: make([]mark, len(r.weights))}
}

func (s *reader) scan(from, to int) {
	s.readTerms()
	for i := from; i < to; i++ {
		now := s.passed + int64(i)
		for _, key := range s.keys[s.uses[i].term] {
			p, met := &s.profiles[key.piece], &s.met[key.piece]
			if met.at[key.word] = now; now < met.rest {
				continue
			}
			var share float32
			for k, part := range p.shares {
				if now-met.at[k] <= int64(p.reach) {
					share += part
				}
			}
			if share >= max(keyShare, met.bar) {
				s.examine(key.piece, i)
				met.rest = now + int64(p.reach/4)
			}
		}
	}
}

func (s *reader) readTerms() {
	s.uses = s.uses[:0]
	last := map[uint32]int32{}
	for i, w := range s.words {
		var u use
		if stem, number := s.stem(w); stem != 0 {
			term := s.terms[stem]
			u, last[stem] = use{term, s.weights[term], last[stem] - 1, number}, int32(i+1)
		}
		s.uses = append(s.uses, u)
	}
}

// examine finds the run of whole sentences near a word that is most like a profile.
func (s *reader) examine(index int32, at int) {
	p := &s.profiles[index]
	for _, term := range p.terms {
		s.marks[term] = mark{true, slices.Contains(p.numbers, term)}
	}
	var best stretch
	for from, since := max(0, at-p.reach), 0; from <= min(len(s.words)-1, at+p.reach/4); from++ {
		// Text without punctuation is entered every few words.
		if since++; s.words[from].breaks || since > p.reach/2 {
			if found := s.bestFrom(p, from); found.score > best.score {
				best = found
			}
			since = 0
		}
	}
	for _, term := range p.terms {
		s.marks[term] = mark{}
	}
	if best.score >= worthAsking {
		s.keep(index, best)
	}
}

type stretch struct {
	from, to int
	score    float64
}

func (s *reader) bestFrom(p *profile, from int) (best stretch) {
	var shared, mass, numbers, sharedNumbers float32
	end, doubt := min(len(s.words), from+p.reach), doubtTerms*s.weights[0]
	for i := from; i < end; i++ {
		if u := s.uses[i]; int(u.before) < from {
			mass += u.weight
			if u.number {
				numbers++
			}
			if m := s.marks[u.term]; m.term {
				if shared += u.weight; m.number {
					sharedNumbers++
				}
			}
		}
		if shared == 0 || i+1 < end && !s.words[i+1].breaks {
			continue
		}
		// Two problems of one pattern differ in their numbers, and a rewording does not.
		agreement := (sharedNumbers + 1) / (max(numbers, float32(len(p.numbers))) + 1)
		score := float64(shared*(1-numberPart+numberPart*agreement)) / math.Sqrt(float64((mass+doubt)*(p.mass+doubt)))
		if score > best.score {
			best = stretch{from, i + 1, score}
		}
	}
	return best
}

// keep records a stretch, unless a better one overlaps it or enough are better.
func (s *reader) keep(index int32, best stretch) {
	p, kept := &s.profiles[index], s.found[index]
	f := finding{from: s.passed + int64(best.from), to: s.passed + int64(best.to)}
	f.Leak = Leak{Case: p.ID, Drawer: p.Drawer, File: s.name, Line: int(s.words[best.from].line), Kind: Reworded, Score: roundDown(best.score)}
	rival := slices.IndexFunc(kept, func(k finding) bool { return k.from < f.to && f.from < k.to })
	if rival < 0 && len(kept) == PerCase {
		rival = PerCase - 1
	}
	if rival >= 0 {
		if kept[rival].Score >= f.Score {
			return
		}
		kept = slices.Delete(kept, rival, rival+1)
	}
	// The words that a rewording does not share may lie just outside the stretch.
	f.Original, f.Passage = p.text, s.quote(max(0, best.from-p.reach/3), min(len(s.words), best.to+p.reach/3))
	kept = append(kept, f)
	slices.SortStableFunc(kept, func(a, b finding) int { return cmp.Compare(b.Score, a.Score) })
	if s.found[index] = kept; len(kept) == PerCase {
		s.met[index].bar = float32(min(2*kept[PerCase-1].Score, Likely))
	}
}
