package check

import "github.com/goldset/goldset/internal/set"

// Rules is the version of the grading rules. It goes up with a correction that could change
// a stored verdict, which no digest shows. Runs that record no version have 0.
const Rules = 1

// Changed reports whether a rule that was corrected after version since could give
// a case another verdict than a run of that version stored.
func Changed(since int, h *set.Header, c *set.Case) bool {
	if since >= Rules {
		return false
	}
	changed := false
	set.Walk(func(condition *set.Condition) {
		changed = changed || correctedInVersion1(condition)
	}, c.Must, c.Never, h.Must, h.Never)
	return changed || len(c.Turns) > 0 && len(c.Never)+len(h.Never) > 0
}

func correctedInVersion1(c *set.Condition) bool {
	switch c.Kind {
	case set.Equals:
		return !c.Exact || c.Path != "" || c.Extract != ""
	case set.Any:
		return c.Path != "" || c.Extract != ""
	case set.Tool:
		return c.Value != ""
	}
	return true
}
