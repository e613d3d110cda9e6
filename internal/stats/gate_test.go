package stats

import "testing"

// For each count of the baseline's, the least count of the candidate's for which scipy's
// fisher_exact, one-sided, gives less than 0.05 in 20 trials each.
func TestFailsMore(t *testing.T) {
	for base, least := range map[int]int{0: 5, 1: 6, 2: 8, 4: 10, 8: 15, 11: 17, 15: 20} {
		if base <= 10 {
			least = min(least, max(11, base+5)) // only the candidate fails most of them
		}
		if !FailsMore(least, base, 20) || FailsMore(least-1, base, 20) {
			t.Errorf("against %d failures, it should take %d", base, least)
		}
	}
}
