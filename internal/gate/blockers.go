package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Blockers returns the dev cases that a gate runs before its look: the critical and
// smoke cases, and revealed ones that a blocking criterion applies to, since revealing
// a critical failure must not be a way round it.
func Blockers(s *set.Set) ([]*set.Case, error) {
	book, err := ledger.OpenLocal(s)
	if err != nil {
		return nil, err
	}
	revealed := map[string]bool{}
	for _, event := range book.Events() {
		for _, spent := range event.Cases {
			revealed[spent.ID] = revealed[spent.ID] || event.Kind == ledger.KindReveal
		}
	}
	return slices.DeleteFunc(s.Runnable(set.Dev), func(c *set.Case) bool {
		blocks := c.Critical || c.Status == set.Smoke || revealed[c.ID] && result.HasBlocking(&s.Header, c)
		return !blocks || c.Status == set.Ambiguous
	}), nil
}

// NeedBaseline returns the blockers on which the baseline must run too, which are the smoke cases.
func NeedBaseline(blockers []*set.Case) []*set.Case {
	return slices.DeleteFunc(slices.Clone(blockers), func(c *set.Case) bool { return c.Status != set.Smoke })
}

func pairBlockers(base, cand []result.Row) []decide.Pair {
	bases := result.ByID(base)
	pairs := make([]decide.Pair, len(cand))
	for i, row := range cand {
		pairs[i] = decide.Pair{Base: result.Row{Case: row.Case}, Cand: row}
		if row.Status == set.Smoke {
			pairs[i].Base.Trials = bases[row.ID].Trials
		}
	}
	return pairs
}

func rowsOf(r *result.Run) []result.Row {
	if r == nil {
		return nil
	}
	return r.Rows
}

func rowsToday(s *set.Set, r *result.Run, cases []*set.Case) []result.Row {
	if r == nil {
		return nil
	}
	return r.Today(&s.Header, cases)
}
