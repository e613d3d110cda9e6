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

// rule is a condition in words that need no manual.
type rule struct {
	Number    int // as label.Conditions numbers it
	Words     string
	Criterion string // its text
	Never     bool
	SetWide   bool

	Verdict check.Verdict // "" if no answer was checked
	Detail  string

	source set.Condition
}

func rulesOf(h *set.Header, c *set.Case) []rule {
	var rules []rule
	for i, condition := range label.Conditions(h, c) {
		rules = append(rules, rule{
			Number: i + 1, Words: inWords(condition.Source), Criterion: condition.CriterionText,
			Never: condition.Never, SetWide: condition.SetWide, source: condition.Source,
		})
	}
	return rules
}

// rules returns a case's conditions to be shown. Whoever has read them can give no second opinion.
func (v *visit) rules(c *set.Case) []rule {
	v.who.seen[c.Family] = true
	return rulesOf(&v.set.Header, c)
}

// checked words what checking an answer found. A condition that has been rewritten
// since keeps the checker's own words.
func checked(rules []rule, outcomes []check.Outcome) []rule {
	found := make([]rule, len(outcomes))
	for i, o := range outcomes {
		found[i] = rule{Words: o.Condition, Never: o.Never}
		if at := slices.IndexFunc(rules, func(r rule) bool { return r.Never == o.Never && r.source.String() == o.Condition }); at >= 0 {
			found[i] = rules[at]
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
