package decide

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// giveScore scores each case by its place. NaN is a score that could not be had, and -1 one that does not apply.
func giveScore(r *result.Run, name string, kind set.ScoreKind, value func(place int) float64) {
	definition := result.ScoreDefinition{Kind: kind, Scale: stats.Scale{High: 1}}
	r.Scores = append(r.Scores, doc.Entry[result.ScoreDefinition]{Name: name, Value: definition})
	for place, row := range r.Rows {
		if v := value(place); v != -1 {
			row.Trials[0].AddScore(result.Score{Name: name, Value: v, Missing: math.IsNaN(v)})
		}
	}
	r.UpdateTotals()
}

// firstThen gives the first n cases one value, and the rest another.
func firstThen(n int, first, rest float64) func(int) float64 {
	return func(place int) float64 {
		if place < n {
			return first
		}
		return rest
	}
}

func mustRank(t *testing.T, o RankOptions, all ...*result.Run) *Ranking {
	t.Helper()
	k, err := Rank(all, EveryCase, o)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestATieInRatesDoesNotSkipTheScores(t *testing.T) {
	good, cheap := runs(set.Dev, steady("a", 100))
	giveScore(good, "recall", set.Recall, firstThen(0, 0, 1))
	giveScore(cheap, "recall", set.Recall, firstThen(30, 1, 0))
	good.Totals.Cost, cheap.Totals.Cost = new(2.0), new(1.0)

	k := mustRank(t, RankOptions{}, cheap, good)
	if k.Pick != "new" || !strings.Contains(strings.Join(k.Warnings, ""), "worse than old on recall") {
		t.Errorf("without a limit: %s, %q", k.Pick, k.Warnings)
	}
	rules := set.GateRules{Scores: doc.Map[float64]{{Name: "recall", Value: 0.05}}}
	if k = mustRank(t, RankOptions{Rules: rules}, cheap, good); k.Pick != "old" {
		t.Errorf("with a limit: %s", k.Pick)
	}
}

func TestALeadWithinNoiseDoesNotHideAWorseScore(t *testing.T) {
	for _, c := range []struct {
		limits doc.Map[float64]
		want   string
	}{
		{nil, "old is shown to be worse than new on recall; set the drop that you accept under gate.scores"},
		{doc.Map[float64]{{Name: "recall", Value: 0.05}}, "old is shown to be worse than new on recall; " +
			"a gate against that would fail it"},
		{doc.Map[float64]{{Name: "recall", Value: 0.6}}, ""},
	} {
		top, second := runs(set.Dev, block{"a", times(100, "p"), times(99, "p") + "f"})
		giveScore(top, "recall", set.Recall, firstThen(30, 0, 1))
		giveScore(second, "recall", set.Recall, firstThen(0, 0, 1))
		k := mustRank(t, RankOptions{Rules: set.GateRules{Scores: c.limits}}, top, second)
		if got := strings.Join(k.Warnings, ""); got != c.want {
			t.Errorf("limits %v: %q", c.limits, got)
		}
	}
}

func TestRankedScoresAreOfTheSameCases(t *testing.T) {
	whole, partial := runs(set.Dev, steady("a", 60))
	giveScore(whole, "q", set.Rating, firstThen(30, 0.75, 0))
	giveScore(partial, "q", set.Rating, firstThen(30, 0.5, math.NaN()))
	k := mustRank(t, RankOptions{}, whole, partial)
	for _, row := range k.Rows {
		want := map[string]stats.Number{"old": 0.75, "new": 0.5}[row.System]
		if q, _ := row.Scores.Get("q"); q.Mean.Mean != want || q.N != 30 {
			t.Errorf("%s: %+v", row.System, q)
		}
	}
}

func TestErrorsOnCostlyCasesMakeNoSystemCheaper(t *testing.T) {
	sound, erring := runs(set.Dev, block{"a", times(20, "ppp"), "pee " + times(19, "ppp")})
	costs := func(r *result.Run) map[string]float64 {
		each := map[string]float64{}
		for _, row := range r.Rows {
			each[row.ID] = 2
		}
		each[r.Rows[0].ID] = 202
		return each
	}
	sound.Totals.Cost, erring.Totals.Cost = new(3*(19+101.0)), new(3*19*2+202.0)
	for _, row := range mustRank(t, RankOptions{Costs: costs}, sound, erring).Rows {
		if want := map[string]float64{"old": 6, "new": 12}[row.System]; *row.CostPerTrial != want {
			t.Errorf("%s costs %g a trial, want %g", row.System, *row.CostPerTrial, want)
		}
	}
	erring.Totals.Unpriced = 4
	c, _ := Compare(sound, erring, EveryCase, CompareOptions{})
	for _, note := range []string{"The cost of new leaves out 4 answers", "did not answer the same cases"} {
		if !strings.Contains(strings.Join(c.Notes, ""), note) {
			t.Errorf("no %q in %q", note, c.Notes)
		}
	}
}

func TestNoProtectedCaseIsFoundBySubtractingScores(t *testing.T) {
	base, cand := runs(set.Heldout, steady("a", 40))
	for _, r := range []*result.Run{base, cand} {
		giveScore(r, "mirror", set.ExprScore, firstThen(1, -1, 1))
		giveScore(r, "half", set.ExprScore, firstThen(20, -1, 1))
		giveScore(r, "recall", set.Recall, firstThen(1, -1, 1))
		giveScore(r, "narrower", set.Recall, firstThen(2, -1, 1))
		giveScore(r, "rating", set.Rating, firstThen(1, math.NaN(), 1))
	}
	c, _ := Compare(base, cand, TotalsOnly, CompareOptions{})
	k, _ := Rank([]*result.Run{base, cand}, TotalsOnly, RankOptions{})
	for _, shown := range [][]string{cand.Totals.Scores.Names(), c.Scores.Names(), k.Rows[0].Scores.Names()} {
		if !slices.Equal(shown, []string{"half", "recall", "rating"}) {
			t.Errorf("shown: %q", shown)
		}
	}
}
