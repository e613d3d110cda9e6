package decide

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
)

// CaseCosts returns the mean cost of a run's answers to each case, by its id, as far as that is known.
type CaseCosts func(*result.Run) map[string]float64

func isAnswered(t result.Trial) bool { return t.Decided() || t.Verdict == check.Pending }

func answersIn(row result.Row) int { return lists.Count(row.Trials, isAnswered) }

// addCosts gives the rows their cost and latency, on the cases that all have answered. Cases
// differ so much in size that a few more or fewer can make the dearer system look the cheaper.
func (k *Ranking) addCosts(caseCosts CaseCosts) {
	var places []int
	for place := range k.Rows[0].shared {
		if !slices.ContainsFunc(k.Rows, func(r Ranked) bool { return answersIn(r.shared[place]) == 0 }) {
			places = append(places, place)
		}
	}
	var unknown []string
	for i := range k.Rows {
		row := &k.Rows[i]
		economy := economyOf(row.Stored)
		row.Truncated = economy.Truncated
		answered := lists.Map(places, func(place int) result.Row { return row.shared[place] })
		row.Latency = result.LatencyOf(answered)
		if economy.Cost == nil || economy.Unpriced > 0 {
			continue
		}
		row.Cost = economy.Cost
		whole := row.Stored.Counts()
		answers, each := whole.Pass+whole.Fail+whole.Pending, answersIn(answered[0])
		evenly := !slices.ContainsFunc(answered, func(c result.Row) bool { return answersIn(c) != each })
		if evenly && answers == each*len(answered) {
			row.CostPerTrial = new(*economy.Cost / float64(answers))
		} else if row.CostPerTrial = meanCost(answered, caseCosts(row.Stored)); row.CostPerTrial == nil {
			unknown = append(unknown, row.Label)
		}
	}
	k.Notes = noteNames(k.Notes, "The cost on the ranked cases is not known for %s: such a run answered other cases "+
		"too, or some more often, and the cost of each is not on this machine.", unknown)
	k.noteUnpriced()
}

// noteUnpriced says what a cost takes, unless nothing suggests that these systems have one.
func (k *Ranking) noteUnpriced() {
	if slices.ContainsFunc(k.Rows, func(r Ranked) bool { return r.Stored.System.Model != "" || r.Cost != nil }) {
		unpriced := lists.Count(k.Rows, func(r Ranked) bool { return r.Cost == nil })
		k.Notes = noteCount(k.Notes, "The cost of %s is not known. Every reply needs a cost, or a usage and a price; "+
			"list a model under prices in "+set.HeaderFile+".", unpriced, "system")
	}
}

// meanCost returns nil unless the cost of every case is known.
func meanCost(rows []result.Row, costs map[string]float64) *float64 {
	sum := 0.0
	for _, row := range rows {
		cost, known := costs[row.ID]
		if !known {
			return nil
		}
		sum += cost
	}
	return new(sum / float64(len(rows)))
}
