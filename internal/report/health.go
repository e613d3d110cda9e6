package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/goldset/goldset/internal/access/ledger"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/health/upkeep"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// SetHealth is the part of a report that is about the set and all its runs.
type SetHealth struct {
	Trends       []upkeep.Trend // one for each drawer that has a score
	Costs        []PricedRun    // the cheapest first
	EarlierCosts int            // earlier versions that Costs has no room for
	Items        *upkeep.Items
	Audit        *upkeep.Audit
	Labels       *label.Agreement
	Drawers      []DrawerFacts
	Events       []ledger.Event // the latest first, without their cases
}

// PricedRun is a version's pass rate and what its answers cost.
type PricedRun struct {
	decide.Ref
	Rate        stats.Rate
	PerThousand float64 // answers
}

// DrawerFacts is a drawer as it stands today.
type DrawerFacts struct {
	Drawer set.Drawer
	Cases  int
	Digest set.Digest
	Looks  *ledger.Status // nil for dev
}

// ReadHealth is AddHealth for a caller that has not read every run yet. Without a set it does nothing.
func (rep *Report) ReadHealth(ctx context.Context) error {
	if rep.Set == nil || rep.Health != nil || rep.Ranking != nil {
		return nil
	}
	u, err := upkeep.Open(rep.records)
	if err != nil {
		return err
	}
	return rep.AddHealth(ctx, u)
}

// AddHealth adds to a report what only its web page shows.
func (rep *Report) AddHealth(ctx context.Context, u *upkeep.Upkeep) (err error) {
	h := &SetHealth{Items: u.Items(), Trends: trendsFor(rep, upkeep.NewHistory(u.Runs, upkeep.Selection{}))}
	if h.Audit, err = u.Audit(ctx); err != nil {
		return err
	}
	if err := addConfusion(rep.records, rep); err != nil {
		return err
	}
	for _, m := range []*Measurement{rep.Protected, rep.Dev} {
		if m == nil {
			continue
		}
		if priced, earlier := pricedLike(m.cand, u.Runs); len(priced) > len(h.Costs) {
			h.Costs, h.EarlierCosts = priced, earlier
		}
	}
	h.Labels = u.Labels
	for _, d := range []set.Drawer{set.Dev, set.Heldout, set.Sealed} {
		cases := u.Set.Runnable(d)
		facts := DrawerFacts{Drawer: d, Cases: len(cases), Digest: set.DigestOfCases(cases)}
		if d != set.Dev {
			facts.Looks = new(u.Ledger.Status(d))
		}
		h.Drawers = append(h.Drawers, facts)
	}
	for _, event := range slices.Backward(u.Ledger.Events()) {
		event.Cases, event.Added = nil, nil
		if event.Kind != ledger.KindClaim {
			h.Events = append(h.Events, event)
		}
	}
	rep.Health = h
	return nil
}

// trendsFor prefers the history of one system, if the report's runs on a drawer are all in it.
func trendsFor(rep *Report, h *upkeep.History) []upkeep.Trend {
	trends := slices.Clone(h.Drawers)
	for i, all := range trends {
		for _, own := range h.Trends {
			if own.Drawer == all.Drawer && len(own.Points) > 1 && rep.runsIn(own) > 0 && rep.runsIn(own) == rep.runsIn(all) {
				trends[i] = own
			}
		}
	}
	slices.Reverse(trends)
	return trends
}

// runsIn counts the points of a trend that are the report's own runs.
func (rep *Report) runsIn(t upkeep.Trend) int {
	return lists.Count(t.Points, func(p upkeep.Point) bool { return rep.Covers(p.ID) })
}

// Covers reports whether a run is one of those that the report is on.
func (rep *Report) Covers(id string) bool {
	return slices.ContainsFunc(rep.Runs, func(r Run) bool { return r.ID == id })
}

// pricedLike returns the latest versions that ran on r's cases with every answer priced and graded, and counts
// the earlier ones.
func pricedLike(r *result.Run, runs []*result.Run) (priced []PricedRun, earlier int) {
	const most = 12
	seen := map[set.Digest]bool{}
	for _, other := range slices.Backward(append(slices.Clone(runs), r)) {
		t := other.Totals
		if t == nil || t.Cost == nil || t.Unpriced > 0 || t.Trials.Undecided() > 0 || t.Headline.N == 0 {
			continue
		}
		alike := sameCasesAndGrader(other, r) && t.LeftOut == cmp.Or(r.Totals, t).LeftOut && other.Regrades == ""
		if version := other.System.Fingerprint; alike && !seen[version] {
			seen[version] = true
			perAnswer := *t.Cost / float64(t.Trials.Pass+t.Trials.Fail)
			priced = append(priced, PricedRun{decide.RefOf(other), t.Headline, 1000 * perAnswer})
		}
	}
	earlier = max(0, len(priced)-most)
	priced = priced[:len(priced)-earlier]
	slices.SortStableFunc(priced, func(a, b PricedRun) int { return cmp.Compare(a.PerThousand, b.PerThousand) })
	return priced, earlier
}
