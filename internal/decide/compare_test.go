package decide

import (
	"slices"
	"testing"

	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

func TestNoResultFollowsBySubtraction(t *testing.T) {
	for _, c := range []struct {
		name   string
		blocks []block
		shown  []string
	}{
		{"all are large", []block{steady("a", 10), steady("b", 30)}, []string{"a", "b"}},
		{"one is small", []block{steady("a", 40), steady("b", 30), steady("tiny", 2)}, []string{"a"}},
		{"two that are small together", []block{steady("a", 30), steady("b", 30), steady("tiny", 4), steady("wee", 5)},
			[]string{"b"}},
		{"two that are large together", []block{steady("a", 30), steady("tiny", 5), steady("wee", 5)}, []string{"a"}},
		{"cases without a capability", []block{steady("a", 30), steady("b", 12), steady("", 1)}, []string{"a"}},
		{"errors do not change which", []block{steady("a", 30),
			{"b", times(25, "p") + times(6, "e"), times(25, "p") + times(6, "e")}, steady("tiny", 2)}, []string{"b"}},
	} {
		base, cand := runs(set.Heldout, c.blocks...)
		compared, err := Compare(base, cand, TotalsOnly, CompareOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if alone := Summarise(cand, TotalsOnly, "").Capabilities.Names(); !slices.Equal(alone, c.shown) ||
			!slices.Equal(compared.Capabilities.Names(), c.shown) {
			t.Errorf("%s: a run shows %q and a comparison %q, want %q", c.name, alone, compared.Capabilities.Names(), c.shown)
		}
	}
}

func TestCasesChosenByTheirOutcomeGetNoVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		failedIn string
		kept     int // how many of the cases the candidate ran
		want     stats.Verdict
	}{
		"with --failed":               {"old-run", 19, stats.Unclear},
		"the failures, named by hand": {"", 19, stats.Unclear},
		"a choice with a pass in it":  {"", 25, stats.Better},
	} {
		base, cand := runs(set.Dev, block{"a", times(19, "f") + times(40, "p"), times(9, "f") + times(50, "p")})
		cand.Rows, cand.FailedIn = cand.Rows[:c.kept], c.failedIn
		cand.Filter.Cases = ids(cand.Rows, func(result.Row) bool { return true })
		got, err := Compare(base, cand, EveryCase, CompareOptions{Common: true})
		if err != nil {
			t.Fatal(err)
		}
		tested := got.Difference.Low.Defined() || got.Candidate.Low.Defined() ||
			got.Capabilities[0].Value.Difference.P.Defined()
		if got.Verdict != c.want || got.Improved != 10 || tested != (c.want == stats.Better) {
			t.Errorf("%s: %s, %d improved, tested %t: %s", name, got.Verdict, got.Improved, tested, got.Sentence)
		}
	}
}
