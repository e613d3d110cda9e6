package records

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/goldset/goldset/internal/access"
	"github.com/goldset/goldset/internal/calendar"
	"github.com/goldset/goldset/internal/decide"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// Rank ranks runs by the header's rules, with what the labels say of them.
func (rs *Records) Rank(runs []*result.Run, common bool) (*decide.Ranking, error) {
	o := decide.RankOptions{Common: common, Costs: rs.caseCosts}
	if rs.Set != nil {
		o.Rules = rs.Set.Header.Gate
		o.Waived = rs.Set.Waived(calendar.Today())
	}
	ranking, err := decide.Rank(runs, access.Detail(runs...), o)
	if err != nil {
		return nil, err
	}
	ranking.Notes = append(ranking.Notes, rs.LabelNotes(runs...)...)
	if slices.ContainsFunc(runs, func(r *result.Run) bool { return r.Rules != runs[0].Rules }) {
		ranking.Warnings = append(ranking.Warnings, rs.Outdated(runs...)...)
	}
	return ranking, nil
}

// caseCosts is decide.CaseCosts. A protected run has the costs in its rows, and a dev run in its trial log.
func (rs *Records) caseCosts(r *result.Run) map[string]float64 {
	costs := map[string][]float64{}
	for _, row := range r.Rows {
		for _, trial := range row.Trials {
			if cost := trial.Cost(); cost != nil {
				costs[row.ID] = append(costs[row.ID], *cost)
			}
		}
	}
	if len(costs) == 0 && rs.Set != nil && access.MayList(r) == nil {
		for t, err := range rs.Store.Transcripts(r) {
			if err != nil {
				return nil
			}
			if t.Reply != nil && t.Reply.Cost != nil {
				costs[t.Case] = append(costs[t.Case], *t.Reply.Cost)
			}
		}
	}
	means := make(map[string]float64, len(costs))
	for id, each := range costs {
		means[id] = stat.Mean(each, nil)
	}
	return means
}

// Power answers a question about power. The noise is that of a pilot, if two runs are named. Without
// one, the cases left open are the families that a gate would use, else those of dev, else 100.
func (rs *Records) Power(q decide.PowerQuestion, pilot []string) (power decide.Power, err error) {
	if len(pilot) == 2 {
		if q.Base, q.Cand, err = rs.FindPair(pilot[0], pilot[1], ""); err != nil {
			return power, err
		}
		q.Detail = access.Detail(q.Base, q.Cand)
	} else {
		q.Cases = cmp.Or(q.Cases, rs.families(set.Heldout), rs.families(set.Dev), 100)
	}
	return decide.PlanPower(q)
}

func (rs *Records) families(drawer set.Drawer) int {
	if rs.Set == nil {
		return 0
	}
	headline := lists.Keep(rs.Set.Runnable(drawer), (*set.Case).InHeadline)
	return len(lists.DistinctBy(headline, func(c *set.Case) string { return c.Family }))
}

// Summary is access.Summary, with what the labels say of the run.
func (rs *Records) Summary(r *result.Run, by decide.By) (decide.Summary, error) {
	summary, err := access.Summary(rs.Set, r, by)
	summary.Notes = append(summary.Notes, rs.LabelNotes(r)...)
	return summary, err
}

// Compare is access.Compare, with what the labels say of the runs.
func (rs *Records) Compare(base, cand *result.Run, o decide.CompareOptions) (decide.Comparison, error) {
	o.LabelError = rs.LabelError()
	c, err := access.Compare(rs.Set, base, cand, o)
	if err != nil {
		return c, err
	}
	c.Notes = append(c.Notes, rs.LabelNotes(base, cand)...)
	if base.Rules != cand.Rules {
		c.Warnings = append(c.Warnings, rs.Outdated(base, cand)...)
	}
	return c, nil
}
