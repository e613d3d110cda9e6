package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/doc"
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
		shown = append(shown, shownCondition{Condition: condition, Number: i + 1, Words: inWords(condition.Source)})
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

func inWords(c set.Condition) string {
	words := operandInWords(c)
	for _, modifier := range []struct {
		applies bool
		words   string
	}{
		{c.Tolerance != 0, fmt.Sprint("give or take ", c.Tolerance)},
		{c.Exact, "letter for letter"},
		{c.Unordered, "in any order"},
		{c.Path != "", "in the part " + c.Path},
		{c.Extract != "", "in the part that fits the pattern " + c.Extract},
		{c.Turn != "", "in " + c.Turn.Words()},
	} {
		if modifier.applies {
			words += ", " + modifier.words
		}
	}
	return words
}

func operandInWords(c set.Condition) string {
	switch c.Kind {
	case set.Contains:
		return "Contains " + quoted(c.Text)
	case set.Equals:
		return "Is exactly " + quoted(c.Text)
	case set.Number:
		return "Its last number is " + c.Text
	case set.Regex:
		return patternInWords(c.Text)
	case set.IsJSON:
		return "Is valid JSON" + details(" of this shape: ", c.Value)
	case set.Fields:
		return details("Gives ", c.Value)
	case set.Retrieved:
		return "Draws on the source " + quoted(c.Text)
	case set.Tool:
		return "Takes the action " + quoted(c.Text) + details(" with ", c.Value)
	case set.State:
		return details("Afterwards, ", c.Value)
	case set.Expr:
		return "Meets the formula " + c.Text
	case set.Checker:
		return "Passes the team’s check " + quoted(c.Text)
	case set.Any:
		alternatives := make([]string, len(c.Any))
		for i, alternative := range c.Any {
			alternatives[i] = inWords(alternative)
		}
		return "One of: " + strings.Join(alternatives, "; or: ")
	}
	return c.Text
}

func quoted(text string) string { return "“" + text + "”" }

// details writes a mapping as "order status = refunded", after a lead, or nothing if there is none.
func details(lead string, j doc.JSON) string {
	n, err := doc.ParseJSON([]byte(j), 1)
	if j == "" || err != nil {
		return ""
	}
	return lead + strings.Join(leaves(&n, ""), ", ")
}

func leaves(n *doc.Node, name string) (found []string) {
	if n.Kind != doc.Mapping || len(n.Items) == 0 {
		return []string{strings.TrimSpace(name + " = " + cmp.Or(n.JSON().Text(), quoted("")))}
	}
	for i := range n.Items {
		found = append(found, leaves(&n.Items[i], name+" "+n.Items[i].Key)...)
	}
	return found
}
