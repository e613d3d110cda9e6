package decide

import (
	"cmp"
	"fmt"
	"math"

	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/stats"
)

// PowerQuestion asks what a set of some size can show. With a pilot, the parts
// left at zero come from it.
type PowerQuestion struct {
	Cases      int
	Rate       *float64
	Difference *float64 // 0.1 if nil
	Repeats    int
	Base, Cand *result.Run // the pilot, if there is one
	Detail     Detail      // of the pilot
}

// Power is the answer to a PowerQuestion. Cases are counted as families.
type Power struct {
	Cases        int            `json:"cases"`
	Repeats      int            `json:"repeats"`
	Rate         float64        `json:"rate"`
	SE           stats.Number   `json:"se"` // of that rate, at one trial a case
	Low          stats.Number   `json:"low"`
	High         stats.Number   `json:"high"`
	DifferenceSE stats.Number   `json:"difference_se"`
	Detectable   stats.Number   `json:"detectable"`
	Difference   float64        `json:"difference"`
	CasesNeeded  int            `json:"cases_needed"`
	Variance     stats.Variance `json:"variance"`
	Pilot        bool           `json:"pilot"` // whether the variance is measured
	Notes        []string       `json:"notes"`
}

// PlanPower says what difference the cases can show, and how many would show the one asked for.
func PlanPower(q PowerQuestion) (Power, error) {
	p := Power{Cases: q.Cases, Repeats: q.Repeats, Rate: 0.8, Variance: stats.DefaultVariance()}
	p.Difference = *cmp.Or(q.Difference, new(0.1))
	if p.Difference < 1e-4 {
		return Power{}, fault.Bad("--difference must be at least 0.0001")
	}
	p.Notes = []string{"This assumes that 10% of cases flip between two runs; --from RUN RUN measures your own noise."}
	if q.Base != nil {
		if err := p.fromPilot(q.Base, q.Cand, q.Detail); err != nil {
			return Power{}, err
		}
	}
	if q.Rate != nil {
		p.Rate = *q.Rate
	}
	p.Repeats = max(p.Repeats, 1)
	p.SE = stats.Number(math.Sqrt(p.Rate * (1 - p.Rate) / float64(p.Cases)))
	interval := stats.Proportion(int(math.Round(p.Rate*float64(p.Cases))), p.Cases)
	p.Low, p.High = interval.Low, interval.High
	p.DifferenceSE = stats.DifferenceSE(p.Variance, p.Cases, p.Repeats)
	p.Detectable = stats.Detectable(p.Variance, p.Cases, p.Repeats)
	p.CasesNeeded = stats.FamiliesNeeded(p.Variance, p.Difference, p.Repeats)
	return p, nil
}

func (p *Power) fromPilot(base, cand *result.Run, detail Detail) error {
	pairs, err := pairRuns(base, cand, detail, true)
	if err != nil {
		return err
	}
	if detail == VerdictOnly {
		return fault.Refused("a verdict-only look shows no figures, so it cannot be a pilot")
	}
	if chosen := chosenBy(base, cand, pairs); chosen != "" {
		return fault.Refused("these cases were chosen for failing in %s, so they cannot be a pilot", chosen).
			WithHint("run all of dev")
	}
	if err := refuseReused(base, cand, pairs); err != nil {
		return err
	}
	scored := passCounts(lists.Keep(pairs, Pair.inHeadline), asTheyAre)
	pilot, ok := stats.Pilot(scored)
	if !ok {
		return fault.Bad("a pilot needs at least two families with a verdict in both runs")
	}
	_, rate := ratesOfSides(scored)
	p.Pilot = true
	p.Variance = pilot.Variance
	p.Rate = float64(rate.Rate)
	p.Cases, p.Repeats = cmp.Or(p.Cases, pilot.Families), cmp.Or(p.Repeats, cand.Repeats)
	p.Notes = []string{fmt.Sprintf("The noise is measured from a pilot of %s.", phrase.Count(pilot.Families, "family"))}
	if pilot.Rough() {
		p.Notes = append(p.Notes, "A pilot that small is rough.")
	}
	if !pilot.RepeatsKnown {
		p.Notes = append(p.Notes, "With one trial a case, the benefit of repeats is unknown "+
			"and the number needed may be too low; run the pilot with --repeats 3.")
	}
	return nil
}
