package stats

import "math/rand/v2"

// world is a population of cases whose true rate and difference are known exactly.
// A case always passes, never passes, or is a coin toss.
type world struct {
	rate float64 // of the baseline
	drop float64 // the baseline's rate minus the candidate's
	// breaks makes the drop come from families that fail outright, not from all cases a little.
	breaks bool
	// variations makes families of one to four cases, which are mostly as hard as each other.
	variations bool
}

// truth is a case's chance of passing under each system.
type truth struct {
	base, cand float64
	family     int
}

// chance draws a case. Up to a fifth are coin tosses, so that up to a tenth change between two runs.
func (w world) chance(rng *rand.Rand) float64 {
	tossed := min(0.2, 1-w.rate)
	switch u := rng.Float64(); {
	case u < tossed:
		return 0.5
	case u < w.rate+tossed/2:
		return 1
	}
	return 0
}

func (w world) draw(rng *rand.Rand, families int) []truth {
	cases := make([]truth, 0, families)
	for family := range families {
		anchor, kept, size := w.chance(rng), 1-w.drop/w.rate, 1
		if w.breaks {
			kept = float64(passes(rng, kept, 1))
		}
		if w.variations {
			size += rng.IntN(4)
		}
		for i := range size {
			chance := anchor
			if i > 0 && rng.Float64() < 0.3 {
				chance = w.chance(rng)
			}
			cases = append(cases, truth{chance, chance * kept, family})
		}
	}
	return cases
}

func (w world) run(rng *rand.Rand, families, repeats int) []Pair {
	return runBoth(rng, w.draw(rng, families), repeats)
}

func runBoth(rng *rand.Rand, cases []truth, repeats int) []Pair {
	pairs := make([]Pair, len(cases))
	for i, c := range cases {
		pairs[i] = Pair{
			Base: Case{passes(rng, c.base, repeats), repeats, c.family},
			Cand: Case{passes(rng, c.cand, repeats), repeats, c.family},
		}
	}
	return pairs
}

func passes(rng *rand.Rand, chance float64, trials int) (n int) {
	if chance == 0 || chance == 1 {
		return trials * int(chance)
	}
	for range trials {
		if rng.Float64() < chance {
			n++
		}
	}
	return n
}

func baseline(pairs []Pair) []Case {
	cases := make([]Case, len(pairs))
	for i, p := range pairs {
		cases[i] = p.Base
	}
	return cases
}

// frequency counts how often something happens.
type frequency struct{ hits, n int }

func (f *frequency) add(hit bool) {
	f.n++
	if hit {
		f.hits++
	}
}

func (f *frequency) percent() float64 { return 100 * float64(f.hits) / float64(f.n) }

// percentOf is how often, in percent, an event happens in the given number of tries.
func percentOf(tries int, event func() bool) float64 {
	var f frequency
	for range tries {
		f.add(event())
	}
	return f.percent()
}

func (e Estimate) holds(value float64) bool { return e.Low <= Number(value) && Number(value) <= e.High }
