package upkeep

import (
	"fmt"
	"slices"

	"github.com/goldset/goldset/internal/phrase"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

const (
	saturatedRate = 0.95
	farGap        = 0.10 // dev over heldout, if it is also beyond the noise
	ruledOutGap   = 0.20 // the gap that an interval must exclude for the symptom to be ok
)

func (m measurement) rate() float64 { return float64(m.Totals.Headline.Rate) }

func (m measurement) saturates() bool { return m.rate() > saturatedRate+1e-9 }

func (m measurement) String() string {
	return fmt.Sprintf("%s scored %s on %s on %s", m.System.Name, phrase.Rate(m.Totals.Headline), m.Drawer, m.answered)
}

// saturated goes by heldout where its runs settle the matter, since a team tunes against dev.
func (u *Upkeep) saturated() Symptom {
	heldout, dev := rated(u.Runs, set.Heldout), rated(u.Runs, set.Dev)
	if len(heldout) > 0 {
		if s := u.saturation(heldout); s.Status != Unknown || len(dev) == 0 {
			return s
		}
	}
	if len(dev) == 0 {
		return unknown("No run of a whole drawer shows a score.").cure("Make one with `goldset run SYSTEM`.")
	}
	return u.saturation(dev)
}

func (u *Upkeep) saturation(runs []measurement) Symptom {
	best := bestOfEachDay(runs)
	series := [][]measurement{best}
	// One system can saturate the set while weaker ones are tried beside it.
	for _, system := range result.Group(runs, func(m measurement) []string { return []string{systemOf(m.Run)} }) {
		latest := last(system.Value)
		if latest.answered > u.monthsAgo(quarter) && breakBetween(latest.Run, last(runs).Run) == "" {
			series = append(series, bestOfEachDay(system.Value))
		}
	}
	for _, days := range series {
		if streak := saturatedStreak(days); len(streak) > 0 && spans(streak[0].answered, last(streak).answered, quarter) {
			return found("Above 95%% since %s; %s. A healthy set scores 70 to 90%%.", streak[0].answered, last(streak)).
				cure("Add harder cases from recent failures in traffic (`goldset import`, `goldset add`), " +
					"and turn the easy ones to smoke with `goldset items --apply`.")
		}
	}
	latest, below := last(best), best[:len(best)-len(saturatedStreak(best))]
	switch {
	case len(below) > 0 && last(below).answered > u.monthsAgo(quarter):
		return ok("%s. A healthy set scores 70 to 90%%.", latest)
	case latest.saturates():
		return unknown("%s, but the runs above 95%% span under three months.", latest).
			cure("Keep running the system, and start collecting harder cases.")
	}
	return unknown("The latest score is over three months old: %s.", latest).
		cure("Measure again with `goldset run SYSTEM`.")
}

// bestOfEachDay takes each day's best run, so that the weaker side of a gate does not look like a drop.
func bestOfEachDay(runs []measurement) (days []measurement) {
	for _, m := range runs {
		switch {
		case len(days) == 0 || last(days).answered != m.answered:
			days = append(days, m)
		case m.rate() >= last(days).rate() || breakBetween(last(days).Run, m.Run) != "":
			days[len(days)-1] = m
		}
	}
	return days
}

// saturatedStreak returns the runs at the end that are all above the limit.
func saturatedStreak(runs []measurement) []measurement {
	start := len(runs)
	for start > 0 && runs[start-1].saturates() {
		start--
	}
	return runs[start:]
}

func (u *Upkeep) devGap() Symptom {
	dev, heldout, paired := u.latestOnBoth()
	if !paired {
		return unknown("No version of a system has scores on both dev and today's heldout cases.").
			cure("Run the version that you last gated on dev too, with `goldset run SYSTEM`; that costs no look.")
	}
	// The drawers hold different cases, so the interval is that of two separate samples.
	gap := stats.Unpaired(dev.Totals.Headline, heldout.Totals.Headline)
	evidence := fmt.Sprintf("%s scored %s on dev and %s on heldout: %s points (%s).", heldout.System.Name,
		phrase.Rate(dev.Totals.Headline), phrase.Rate(heldout.Totals.Headline),
		phrase.Signed(gap.Estimate), phrase.SignedInterval(gap.Low, gap.High))
	switch far := gap.Estimate >= farGap-1e-9; {
	case far && gap.Low > 0:
		return found("%s That is more than different cases explain, so the system may have learnt dev.", evidence).
			cure("Quote heldout's rate only. " +
				"Look for dev's cases in prompts and training data with `goldset leaks`, and bring in fresh ones.")
	case far || gap.High > ruledOutGap:
		return unknown("%s With so few cases, a wide gap can be neither shown nor ruled out.", evidence).
			cure("Add cases to both drawers.")
	}
	return ok("%s", evidence)
}

// latestOnBoth returns the two runs of the last version that was measured on today's heldout cases and on dev.
func (u *Upkeep) latestOnBoth() (dev, heldout measurement, paired bool) {
	onDev := map[set.Digest]measurement{}
	today := set.DigestOfCases(u.Set.Runnable(set.Heldout))
	for _, m := range rated(u.Runs, set.Dev) {
		onDev[m.System.Fingerprint] = m
	}
	for _, m := range slices.Backward(rated(u.Runs, set.Heldout)) {
		if dev, ran := onDev[m.System.Fingerprint]; ran && m.Cases == today {
			return dev, m, true
		}
	}
	return dev, heldout, false
}
