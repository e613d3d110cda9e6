package check

import (
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/set"
)

// Rules is the version of the grading rules. It goes up with a correction that could change
// a stored verdict, which no digest shows. Runs that record no version have 0.
const Rules = 1

// Changed reports whether a rule that was corrected after version since could give a case
// another verdict than a run of that version stored.
func Changed(since int, h *set.Header, c *set.Case) bool {
	if since >= Rules {
		return false
	}
	changed := len(c.Turns) > 0
	condition.Walk(func(cond *condition.Condition) {
		changed = changed || correctedInVersion1(cond)
	}, c.Must, c.Never, h.Must, h.Never)
	return changed
}

// correctedInVersion1 leaves out an exact equals on the whole output, which only reasoning
// in the output can change, and a tool without args, whose stored calls read as they did.
func correctedInVersion1(c *condition.Condition) bool {
	switch c.Kind {
	case condition.Equals:
		return !c.Exact || c.Narrowed()
	case condition.Any:
		return c.Narrowed()
	case condition.Tool:
		return c.Value != ""
	}
	return true
}
