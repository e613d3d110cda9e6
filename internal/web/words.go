package web

import (
	"slices"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/label"
	"github.com/goldset/goldset/internal/set"
)

// shownCondition is a condition in words that need no manual.
type shownCondition struct {
	label.Condition
	Number int // from 1, as a label names it
	Words  string

	Verdict check.Verdict // "" if no answer was checked
	Detail  string
}

// conditions returns those of a case, which the person then counts as having read.
func (rq *request) conditions(c *set.Case) (shown []shownCondition) {
	for i, condition := range rq.who.Read(&rq.set.Header, c) {
		shown = append(shown, shownCondition{Condition: condition, Number: i + 1, Words: condition.Source.Words()})
	}
	return shown
}

// withOutcomes words what checking an answer found. A condition that has been rewritten
// since keeps the checker's own words.
func withOutcomes(conditions []shownCondition, outcomes []check.Outcome) []shownCondition {
	found := make([]shownCondition, len(outcomes))
	for i, o := range outcomes {
		found[i] = shownCondition{Condition: label.Condition{Never: o.Never}, Words: o.Condition}
		same := func(c shownCondition) bool { return c.Never == o.Never && c.Text == o.Condition }
		if at := slices.IndexFunc(conditions, same); at >= 0 {
			found[i] = conditions[at]
		}
		found[i].Verdict, found[i].Detail = o.Verdict, o.Detail
	}
	return found
}
