package leak

import (
	"cmp"
	"io"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// drift is the number of words by which edits may shift a copy that is looked for only once.
const drift = 6

// Search reads UTF-8 text to its end, and returns one leak for each case in it, in
// the order of their lines. The leaks carry name as their file.
func (x *Index) Search(name string, r io.Reader) ([]Leak, error) {
	s := x.searches.Get().(*copySearch)
	defer x.searches.Put(s)
	s.found = map[int32]match{}
	if err := s.walk(r, s.scan); err != nil {
		return nil, err
	}
	return s.leaks(name), nil
}

// copySearch is the state of one search.
type copySearch struct {
	*Index
	stream
	hits  []seedHits // by piece
	found map[int32]match
}

// seedHits holds the seeds of a piece that the text had lately. Places are counted in words.
type seedHits struct {
	needed   int    // the piece's seedsNeeded, here to spare a trip to memory
	seeds    uint64 // a bit for each, by its word in the piece
	last     int64  // where the latest was met
	examined int64  // where the piece was last looked for
}

// match says which words of a piece were found, and where.
type match struct {
	words uint64
	line  int32
	added int32 // the words by which the text is longer
}

func newCopySearch(x *Index) *copySearch {
	s := &copySearch{Index: x, hits: make([]seedHits, len(x.pieces))}
	for i := range s.hits {
		s.hits[i].needed = x.pieces[i].seedsNeeded
	}
	return s
}

func (s *copySearch) scan(from, to int) {
	for i := from; i < min(to, len(s.words)-seedWords+1); i++ {
		for _, at := range s.lookUp(seedOf(s.words[i].hash, s.words[i+1].hash, s.words[i+2].hash)) {
			hits := &s.hits[at.piece]
			now := s.passed + int64(i)
			if now-hits.last > pieceWords/2 {
				hits.seeds = 0
			}
			hits.seeds |= 1 << at.word
			hits.last = now
			start := now - int64(at.word)
			if bits.OnesCount64(hits.seeds) >= hits.needed && max(start-hits.examined, hits.examined-start) > drift {
				hits.seeds = 0
				hits.examined = start
				s.examine(at.piece, i-int(at.word))
			}
		}
	}
}

// examine looks for a piece that would start near that word.
func (s *copySearch) examine(index int32, start int) {
	p := &s.pieces[index]
	best := s.found[index]
	if best.words&p.own == p.own && best.added == 0 {
		return
	}
	slack := len(p.words)/2 + drift
	text := s.words[max(0, start-slack):min(len(s.words), start+len(p.words)+slack)]
	better := func(m match) bool { return p.foundIn(m) && p.worth(m, m.words) > p.worth(best, best.words) }
	if !better(match{words: mayContain(p.words, text)}) {
		return
	}
	if m := align(p.words, text); better(m) {
		s.found[index] = m
	}
}

// leaks joins the pieces of each case.
func (s *copySearch) leaks(name string) []Leak {
	var leaks []Leak
	for indexes := slices.Sorted(maps.Keys(s.found)); len(indexes) > 0; {
		n := 1
		for n < len(indexes) && s.pieces[indexes[n]].of == s.pieces[indexes[0]].of {
			n++
		}
		leaks = append(leaks, s.leak(name, indexes[:n]))
		indexes = indexes[n:]
	}
	leaks = slices.CompactFunc(leaks, func(a, b Leak) bool { return a.Case == b.Case })
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(a.Line, b.Line) })
	return leaks
}

func (s *copySearch) leak(name string, indexes []int32) Leak {
	t := s.pieces[indexes[0]].of
	matched := make([]bool, len(t.words))
	added := 0
	for _, index := range indexes {
		added = max(added, int(s.found[index].added))
		for words := s.found[index].words; words != 0; words &= words - 1 {
			matched[int(s.pieces[index].start)+bits.TrailingZeros64(words)] = true
		}
	}
	found, whole := 0, added*addedWeight
	for i, w := range t.words {
		if matched[i] {
			found += int(w.weight)
		}
		if matched[i] || !t.shared[i] {
			whole += int(w.weight)
		}
	}
	leak := Leak{Case: t.ID, Drawer: t.Drawer, File: name, Line: int(s.found[indexes[0]].line), Kind: Edited}
	leak.Score = roundDown(float64(found) / float64(whole))
	if found == whole {
		leak.Kind = Exact
	} else if leak.Score < 0.55 {
		leak.Kind = Partial
	}
	return leak
}

// roundDown keeps three decimals, and a score of 1 for what is whole.
func roundDown(score float64) float64 { return math.Floor(score*1000+1e-6) / 1000 }

// movedWords is the length from which a passage counts out of its order.
const movedWords = 6

// mayContain returns the words of a piece that may be anywhere in text: a quick upper
// bound on what align finds.
func mayContain(piece []uint32, text []word) (words uint64) {
	var seen [32]uint64
	for i := range text {
		seen[text[i].hash>>6&31] |= 1 << (text[i].hash & 63)
	}
	for i, hash := range piece {
		words |= (seen[hash>>6&31] >> (hash & 63) & 1) << i
	}
	return words
}

// align returns the words of a piece that text has in order and close together,
// along with sentences that were moved or cut off by an insertion.
func align(piece []uint32, text []word) match {
	m, _ := bestAlignment(piece, text, 0)
	for len(piece)-bits.OnesCount64(m.words) >= movedWords {
		more, score := bestAlignment(piece, text, m.words)
		if score < movedWords*matchScore {
			break
		}
		m = match{words: m.words | more.words, line: min(m.line, more.line), added: m.added + more.added}
	}
	return m
}

// matchScore is what a matching word gains. One that is changed, added or dropped costs 1.
const matchScore = 2

// alignment is an alignment that ends at some word of the piece and of the text.
type alignment struct {
	words uint64
	score int16
	first int16 // its first word in the text
}

// bestAlignment is Smith and Waterman's local alignment, over the words not yet
// taken. Each cell carries its matched words, so there is no tracing back.
func bestAlignment(piece []uint32, text []word, taken uint64) (best match, score int16) {
	var row [pieceWords]alignment
	for t := range text {
		var diagonal, left alignment
		for i, hash := range piece {
			cell := diagonal
			if hash == text[t].hash && taken>>i&1 == 0 {
				if cell.score <= 0 {
					cell = alignment{first: int16(t)}
				}
				cell.words |= 1 << i
				cell.score += matchScore + 1
			}
			if row[i].score > cell.score {
				cell = row[i]
			}
			if left.score > cell.score {
				cell = left
			}
			cell.score--
			if cell.score > score {
				best, score = match{words: cell.words, line: text[cell.first].line}, cell.score
				best.added = int32(max(0, t-int(cell.first)-(i-bits.TrailingZeros64(cell.words))))
			}
			diagonal, row[i], left = row[i], cell, cell
		}
	}
	return best, score
}
