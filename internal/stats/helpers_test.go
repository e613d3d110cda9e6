package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s = %v, want %v within %v", what, got, want, tolerance)
	}
}

func pairUp(base, cand []Case) []Pair {
	pairs := make([]Pair, len(base))
	for i := range pairs {
		pairs[i] = Pair{base[i], cand[i]}
	}
	return pairs
}

// flips returns n single-trial pairs, of which some improve, some regress and the rest pass twice.
func flips(gains, losses, n int) []Pair {
	pairs := make([]Pair, n)
	for i := range pairs {
		pairs[i] = Pair{Case{1, 1, i}, Case{1, 1, i}}
		if i < gains {
			pairs[i].Base.Passes = 0
		} else if i < gains+losses {
			pairs[i].Cand.Passes = 0
		}
	}
	return pairs
}
