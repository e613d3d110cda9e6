package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/records"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Blockers returns the dev cases that a gate runs before its look: the critical and
// smoke cases, and revealed ones that a blocking criterion applies to, since revealing
// a critical failure must not be a way round it.
func Blockers(s *set.Set) ([]*set.Case, error) {
	looks, err := ledger.OpenLocal(s)
	if err != nil {
		return nil, err
	}
	revealed := map[string]bool{}
	for _, event := range looks.Events() {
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
	return lists.Keep(blockers, func(c *set.Case) bool { return c.Status == set.Smoke })
}

// gatherer finds what a gate's own runs, and the other runs of its two versions, say of the cases that can block it.
type gatherer struct {
	rs         *records.Records
	rule       set.CriticalRule
	own        Runs
	base, cand set.Digest // the sides' fingerprints
	storedBase bool       // the baseline is a stored run, and is not called
}

// blockers returns all that can fail a gate before its look. rows are the candidate's, of dev's blockers.
func (g gatherer) blockers(rows []result.Row) (b decide.Blockers, err error) {
	rs := g.rs
	today := calendar.Today()
	b = decide.Blockers{Rule: g.rule, Waived: rs.Set.Waived(today), Waivers: rs.Set.Waivers(today)}
	isWaived := func(row result.Row) bool { return slices.Contains(b.Waived, row.ID) }
	rows = slices.DeleteFunc(slices.Clone(rows), isWaived)
	if b.Earlier, err = g.earlier(); err != nil {
		return b, err
	}
	wanted := slices.Clone(rows)
	for i := range b.Earlier {
		b.Earlier[i].Dev = slices.DeleteFunc(b.Earlier[i].Dev, isWaived)
		wanted = append(wanted, b.Earlier[i].Dev...)
	}
	var cases []*set.Case
	for _, row := range wanted {
		if c := rs.Set.Case(row.ID); c != nil && (row.Blocks() || row.Status == set.Smoke) {
			cases = append(cases, c)
		}
	}
	if g.base == g.cand && !g.storedBase { // nothing then says which side a stored run was of
		g.base = ""
	}
	if b.Baseline, err = BaselineRows(rs, g.own.DevBase, g.base, cases); err != nil {
		return b, err
	}
	own := result.ByID(rowsToday(rs.Set, g.own.DevBase, cases))
	for _, row := range rows {
		pair := decide.Pair{Base: result.Row{Case: row.Case}, Cand: row}
		if row.Status == set.Smoke && g.storedBase {
			pair.Base.Trials = decidedOrPass(b.Baseline[row.ID].Trials)
		} else if row.Status == set.Smoke {
			pair.Base.Trials = own[row.ID].Trials
		}
		b.Pairs = append(b.Pairs, pair)
	}
	return b, nil
}

// decidedOrPass takes a baseline that cannot be asked to pass a smoke case, unless its stored trials say otherwise.
func decidedOrPass(stored result.Trials) result.Trials {
	if stored.Decided() == 0 {
		return result.Trials{{Verdict: check.Pass}}
	}
	return lists.Keep(stored, result.Trial.Decided)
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
	return r.RowsAsOfToday(&s.Header, cases)
}
