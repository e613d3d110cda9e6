package decide

import (
	"slices"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
)

func (k *Ranking) addScores(headlines [][]result.Row, detail Detail) {
	scores, others := sharedScores(k.Runs()...)
	k.Notes = noteNames(k.Notes, unsharedScores, others)
	var hidden []string
	for _, score := range scores {
		totals, leftOut := totalsOnSameCases(headlines, score.Name, score.Value)
		measured := slices.Max(lists.Map(totals, func(t result.ScoreTotal) int { return t.N })) // one for all that have it
		if first := k.Rows[0]; detail != EveryCase &&
			first.Stored.HidesScore(score.Name, headlines[0], measured, first.Headline.N) {
			hidden = append(hidden, score.Name)
			continue
		}
		k.Notes = noteCount(k.Notes, score.Name+" leaves out %s on which not every system has it.", leftOut, "case")
		for i, total := range totals {
			k.Rows[i].Scores = append(k.Rows[i].Scores, doc.Entry[result.ScoreTotal]{Name: score.Name, Value: total})
		}
	}
	k.Notes = noteNames(k.Notes, hiddenScores, hidden)
}

// totalsOnSameCases sums up a score on the cases where every run has it, but for the runs that have it nowhere.
func totalsOnSameCases(
	headlines [][]result.Row, name string, definition result.ScoreDefinition,
) (totals []result.ScoreTotal, leftOut int) {
	has := func(row result.Row) bool {
		_, ok := row.Trials.MeanScore(name, nil)
		return ok
	}
	scored := lists.Keep(headlines, func(rows []result.Row) bool { return slices.ContainsFunc(rows, has) })
	var places []int
	for place := range headlines[0] {
		switch n := lists.Count(scored, func(rows []result.Row) bool { return has(rows[place]) }); {
		case n == len(scored):
			places = append(places, place)
		case n > 0:
			leftOut++
		}
	}
	for _, rows := range headlines {
		total := result.TotalOfScore(lists.Map(places, func(place int) result.Row { return rows[place] }), name, definition)
		total.Errors = 0
		for _, row := range rows {
			total.Errors += row.Trials.MissingScores(name)
		}
		totals = append(totals, total)
	}
	return totals, leftOut
}
