package gate

import (
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/lists"
	"github.com/goldset/goldset/internal/result"
	"github.com/goldset/goldset/internal/set"
	"github.com/goldset/goldset/internal/stats"
)

// CheckScoreLimits finds a limit that no answers to these cases could settle, so that it wastes no look.
func CheckScoreLimits(h *set.Header, cases []*set.Case) error {
	if slices.ContainsFunc(cases, (*set.Case).Encrypted) {
		return nil
	}
	for _, name := range h.Gate.Scores.Names() {
		score, _ := h.Scores.Get(name)
		measured := lists.Keep(cases, func(c *set.Case) bool { return c.InHeadline() && score.Applies(c) })
		const hint = "add such cases, or remove the limit from gate.scores"
		switch {
		case len(measured) == 0:
			return fault.New(fault.NoAnswer, "no look was spent: the gate limits the score %s, "+
				"which applies to no case of the headline", name).WithHint(hint)
		case score.MacroF1 && !hasF1Interval(measured):
			return fault.New(fault.NoAnswer, "no look was spent: the gate limits the score %s, "+
				"which has no interval while a class has fewer than %d cases", name, stats.FamiliesPerClass).WithHint(hint)
		}
	}
	return nil
}

// hasF1Interval asks it of a system that is always right, since only the classes' sizes decide.
func hasF1Interval(cases []*set.Case) bool {
	numbers := result.FamilyNumbers{}
	classified := lists.Map(cases, func(c *set.Case) stats.Classified {
		class := condition.ClassKey(c.Class().Text)
		return stats.Classified{Expected: class, Predicted: []string{class}, Family: numbers.Of(result.Snapshot(c))}
	})
	return stats.MacroF1(classified).Low.Defined()
}
