package check

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Contradiction is two conditions that no answer can meet together.
type Contradiction struct {
	Must, Never               condition.Condition
	SetWideMust, SetWideNever bool
}

// Contradictions holds conditions against each other, and against the header's.
func Contradictions(h *set.Header, musts, nevers []condition.Condition) (found []Contradiction) {
	for must, never := range clashes(musts, nevers) {
		found = append(found, Contradiction{Must: must, Never: never})
	}
	for must, never := range clashes(musts, h.Never) {
		found = append(found, Contradiction{Must: must, Never: never, SetWideNever: true})
	}
	for must, never := range clashes(h.Must, nevers) {
		found = append(found, Contradiction{Must: must, Never: never, SetWideMust: true})
	}
	return found
}

// TestOf identifies what a condition checks, whichever criterion it serves.
func TestOf(c condition.Condition) doc.JSON {
	c.Criterion = ""
	if demandsText(c) && !c.Exact {
		c.Text = strings.ToLower(c.Text)
	}
	return set.SortedConditions([]condition.Condition{c})
}

func demandsText(c condition.Condition) bool {
	return c.Kind == condition.Contains || c.Kind == condition.WholeWords || c.Kind == condition.Equals
}

// clashes yields each never that is sure to match when one of the musts does.
func clashes(musts, nevers []condition.Condition) iter.Seq2[condition.Condition, condition.Condition] {
	// Looking for one text inside another takes a pass for each pair.
	const mostPairs = 10_000
	return func(yield func(must, never condition.Condition) bool) {
		if len(musts) == 0 || len(nevers) == 0 {
			return
		}
		index := map[doc.JSON]int{}
		for i, must := range musts {
			index[TestOf(must)] = i
		}
		for _, never := range nevers {
			i, found := index[TestOf(never)]
			if !found && len(musts)*len(nevers) <= mostPairs {
				i = slices.IndexFunc(musts, func(must condition.Condition) bool { return holdsText(must, never) })
				found = i >= 0
			}
			if found && !yield(musts[i], never) {
				return
			}
		}
	}
}

// holdsText reports whether the text that one condition demands has the other's in it.
func holdsText(must, never condition.Condition) bool {
	ofText := never.Kind == condition.Contains && demandsText(must)
	samePart := must.Path == never.Path && must.Extract == never.Extract
	sameTurn := never.Turn == "" || never.Turn == condition.AnyTurn || never.Turn == cmp.Or(must.Turn, condition.LastTurn)
	switch {
	case !ofText || !samePart || !sameTurn:
		return false
	case never.Exact:
		return must.Exact && strings.Contains(must.Text, never.Text)
	}
	return strings.Contains(strings.ToLower(must.Text), strings.ToLower(never.Text))
}
