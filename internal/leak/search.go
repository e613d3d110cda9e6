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
	s := x.scanners.Get().(*scanner)
	defer x.scanners.Put(s)
	s.found = map[int32]match{}
	if err := s.walk(r, s.scan); err != nil {
		return nil, err
	}
	return s.leaks(name), nil
}

// scanner is the state of one search.
type scanner struct {
	*Index
	stream
	trails []trail // by piece
	found  map[int32]match
}

// trail holds the seeds of a piece that were met lately.
type trail struct {
	needed   int // the piece's seedsNeeded, here to spare a trip to memory
	seeds    uint64
	last     int64
	examined int64 // where the piece was last looked for
}

// match says which words of a piece were found, and where.
type match struct {
	words uint64
	line  int32
	added int32 // the words by which the text is longer
}

func newScanner(x *Index) *scanner {
	s := &scanner{Index: x, trails: make([]trail, len(x.pieces))}
	for i := range s.trails {
		s.trails[i].needed = x.pieces[i].seedsNeeded
	}
	return s
}

func (s *scanner) scan(from, to int) {
	for i := from; i < min(to, len(s.words)-seedWords+1); i++ {
		for _, at := range s.lookUp(seedOf(s.words[i].hash, s.words[i+1].hash, s.words[i+2].hash)) {
			t, now := &s.trails[at.piece], s.passed+int64(i)
			if now-t.last > pieceWords/2 {
				t.seeds = 0
			}
			t.seeds, t.last = t.seeds|1<<at.word, now
			start := now - int64(at.word)
			if bits.OnesCount64(t.seeds) >= t.needed && max(start-t.examined, t.examined-start) > drift {
				t.seeds, t.examined = 0, start
				s.examine(at.piece, i-int(at.word))
			}
		}
	}
}

// examine looks for a piece that would start near that word.
func (s *scanner) examine(index int32, start int) {
	p, best := &s.pieces[index], s.found[index]
	if best.words&p.own == p.own && best.added == 0 {
		return
	}
	slack := len(p.words)/2 + drift
	text := s.words[max(0, start-slack):min(len(s.words), start+len(p.words)+slack)]
	better := func(m match) bool { return p.foundIn(m) && p.worth(m, m.words) > p.worth(best, best.words) }
	if !better(match{words: present(p.words, text)}) {
		return
	}
	if m := align(p.words, text); better(m) {
		s.found[index] = m
	}
}

// leaks joins the pieces of each case.
func (s *scanner) leaks(name string) []Leak {
	var leaks []Leak
	for indexes := slices.Sorted(maps.Keys(s.found)); len(indexes) > 0; {
		n := 1
		for n < len(indexes) && s.pieces[indexes[n]].target == s.pieces[indexes[0]].target {
			n++
		}
		leaks, indexes = append(leaks, s.leak(name, indexes[:n])), indexes[n:]
	}
	leaks = slices.CompactFunc(leaks, func(a, b Leak) bool { return a.Case == b.Case })
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(a.Line, b.Line) })
	return leaks
}

func (s *scanner) leak(name string, indexes []int32) Leak {
	t := s.pieces[indexes[0]].target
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
	if leak.Score = roundDown(float64(found) / float64(whole)); found == whole {
		leak.Kind = Exact
	} else if leak.Score < 0.55 {
		leak.Kind = Partial
	}
	return leak
}

// roundDown keeps three decimals, and a score of 1 for what is whole.
func roundDown(score float64) float64 { return math.Floor(score*1000+1e-6) / 1000 }
