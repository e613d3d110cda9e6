package health

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// Findings here point at conditions by line and never quote them, since the case
// may be protected.

type conditionLists struct{ must, never []set.Condition }

type reportFunc func(severity set.Severity, rule string, line int, message string)

func (l *linter) lintConditions(c *set.Case) {
	if c.Status == set.Retired || c.VariantOf != "" || c.Encrypted() {
		return
	}
	h := &l.set.Header
	if len(c.Must) == 0 && len(c.Never) > 0 {
		l.warn(c, "only-never", "the case has only never conditions, so saying nothing of use passes it; add a must")
	}
	set.Walk(func(condition *set.Condition) {
		if condition.Kind == set.Judge && !strings.ContainsFunc(condition.Text, unicode.IsLetter) {
			l.add(c.Problem(set.Warning, "judged-value", condition.Line,
				"a bare value is sent to the judge as a sentence; write number: or contains: before it, with quotes if it holds a comma"))
		}
	}, c.Must, c.Never)
	if anchor := l.set.Case(c.ContrastOf); anchor != nil && anchor != c && c.Finished() &&
		set.SortedConditions(c.Must) == set.SortedConditions(anchor.Must) && set.SortedConditions(c.Never) == set.SortedConditions(anchor.Never) {
		l.warn(c, "same-contrast", "the contrast has the conditions of %s; write what changes, or use variant_of if the answer is the same", anchor.ID)
	}
	lintConditionLists(func(severity set.Severity, rule string, line int, message string) {
		if c.Drawer == set.Inbox {
			severity = set.Warning
		}
		l.add(c.Problem(severity, rule, line, "%s", message))
	}, conditionLists{c.Must, c.Never}, conditionLists{h.Must, h.Never})
}

// lintConditionLists checks conditions against each other, and against the header's.
func lintConditionLists(report reportFunc, own, header conditionLists) {
	reportRepeats(report, own.must)
	reportRepeats(report, own.never)
	contradiction := func(line int, where string, otherLine int) {
		report(set.Error, "contradiction", line, fmt.Sprintf("no answer can satisfy both this condition and the one at %s%d; correct one of them", where, otherLine))
	}
	for must, never := range clashes(own.must, own.never) {
		contradiction(never.Line, "line ", must.Line)
	}
	for must, never := range clashes(own.must, header.never) {
		contradiction(must.Line, set.HeaderFile+":", never.Line)
	}
	for must, never := range clashes(header.must, own.never) {
		contradiction(never.Line, set.HeaderFile+":", must.Line)
	}
}

// reportRepeats lets a condition stand twice if it serves two criteria.
func reportRepeats(report reportFunc, conditions []set.Condition) {
	if len(conditions) < 2 {
		return
	}
	type use struct {
		test      doc.JSON
		criterion string
	}
	lines := map[use]int{}
	for _, c := range conditions {
		key := use{testOf(c), c.Criterion}
		if line, ok := lines[key]; ok {
			report(set.Warning, "duplicate-condition", c.Line, fmt.Sprintf("the condition repeats the one at line %d; remove it", line))
		} else {
			lines[key] = c.Line
		}
	}
}

// testOf identifies what a condition checks, whichever criterion it serves.
func testOf(c set.Condition) doc.JSON {
	c.Criterion = ""
	if (c.Kind == set.Contains || c.Kind == set.Equals) && !c.Exact {
		c.Text = strings.ToLower(c.Text)
	}
	return set.SortedConditions([]set.Condition{c})
}

// clashes yields each never that is sure to match when one of the musts does.
func clashes(musts, nevers []set.Condition) iter.Seq2[set.Condition, set.Condition] {
	// Looking for one text inside another takes a pass for each pair.
	const mostPairs = 10_000
	return func(yield func(must, never set.Condition) bool) {
		if len(musts) == 0 || len(nevers) == 0 {
			return
		}
		index := map[doc.JSON]int{}
		for i, must := range musts {
			index[testOf(must)] = i
		}
		for _, never := range nevers {
			i, found := index[testOf(never)]
			if !found && len(musts)*len(nevers) <= mostPairs {
				i = slices.IndexFunc(musts, func(must set.Condition) bool { return holdsText(must, never) })
				found = i >= 0
			}
			if found && !yield(musts[i], never) {
				return
			}
		}
	}
}

// holdsText reports whether the text that one condition demands has the other's in it.
func holdsText(must, never set.Condition) bool {
	if never.Kind != set.Contains || must.Kind != set.Contains && must.Kind != set.Equals || must.Path != never.Path || must.Extract != never.Extract {
		return false
	}
	if never.Turn != "" && never.Turn != set.AnyTurn && never.Turn != cmp.Or(must.Turn, set.LastTurn) {
		return false
	}
	if never.Exact {
		return must.Exact && strings.Contains(must.Text, never.Text)
	}
	return strings.Contains(strings.ToLower(must.Text), strings.ToLower(never.Text))
}
