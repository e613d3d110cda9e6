package health

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
	"github.com/goldset/goldset/internal/doc"
	"github.com/goldset/goldset/internal/set"
)

// lintConditions points at conditions by line and never quotes them, since the case may be protected.
func (l *linter) lintConditions(c *set.Case) {
	if c.Status == set.Retired || c.VariantOf != "" || c.Encrypted() {
		return
	}
	if len(c.Must) == 0 && len(c.Never) > 0 {
		l.warn(c, "only-never", "the case has only never conditions, so saying nothing of use passes it; add a must")
	}
	condition.Walk(func(cond *condition.Condition) {
		if cond.Kind == condition.Judge && !strings.ContainsFunc(cond.Text, unicode.IsLetter) {
			l.add(c.Problem(set.Warning, "judged-value", cond.Line, "a bare value is sent to the judge as a sentence; "+
				"write number: or contains: before it, with quotes if it holds a comma"))
		}
		if asksForRating(cond) {
			l.add(c.Problem(set.Warning, "judged-rating", cond.Line, ratingAdvice))
		}
	}, c.Must, c.Never)
	condition.Walk(func(cond *condition.Condition) {
		if cond.WantsProseVerbatim() {
			l.add(c.Problem(set.Warning, "verbatim-prose", cond.Line, "a sentence must be in the output word for word, "+
				"which few right answers manage; have a judge check its substance, or add exact: true if that is meant"))
		}
	}, c.Must)
	anchor := l.set.Case(c.ContrastOf)
	if anchor != nil && anchor != c && c.Finished() && curate.SameConditions(c, anchor) {
		l.warn(c, "same-contrast", "the contrast has the conditions of %s; "+
			"write what changes, or use variant_of if the answer is the same", anchor.ID)
	}
	for _, problem := range lintConditionLists(c.Must, c.Never, &l.set.Header, c.Problem) {
		if c.Drawer == set.Inbox {
			problem.Severity = set.Warning
		}
		l.add(problem)
	}
}

const ratingAdvice = "the judge answers a condition with yes or no, and this one asks for a rating; " +
	"declare it under scores in " + set.HeaderFile + ", and write score: {NAME: LEAST} here"

// A rating is asked for by an order or a question. A statement such as "Says that the rate is 1 to 5%" is none.
var ratingRequest = regexp.MustCompile(`(?i)^\W*(?:please )?(?:how (?:well|good|much|\w+ (?:is|was|are))\b|` +
	`(?:rate|score|grade) (?:the|this|its?|how|from|on|each|\w+ (?:from|on))\b|on a scale\b|` +
	`(?:give|assign|provide|return) (?:\w+ ){0,2}an? (?:\S+ )?(?:score|rating|grade)\b)|` +
	`\b(?:score|rate|grade) (?:it|this)\b|\bon an? (?:scale (?:of|from) \d|\d+ ?(?:-|–|to) ?\d+ scale)`)

func asksForRating(c *condition.Condition) bool {
	return c.Kind == condition.Judge && ratingRequest.MatchString(c.Text)
}

// lintConditionLists checks conditions against each other, and against the header's.
// problem places a finding in the file that they are in.
func lintConditionLists(
	musts, nevers []condition.Condition, h *set.Header,
	problem func(set.Severity, string, int, string, ...any) set.Problem,
) (found set.Problems) {
	for _, list := range [][]condition.Condition{musts, nevers} {
		for line, firstLine := range repeats(list) {
			found = append(found, problem(set.Warning, "duplicate-condition", line,
				"the condition repeats the one at line %d; remove it", firstLine))
		}
	}
	contradiction := func(line int, where string, otherLine int) {
		found = append(found, problem(set.Error, "contradiction", line,
			"no answer can satisfy both this condition and the one at %s%d; correct one of them", where, otherLine))
	}
	for must, never := range clashes(musts, nevers) {
		contradiction(never.Line, "line ", must.Line)
	}
	for must, never := range clashes(musts, h.Never) {
		contradiction(must.Line, set.HeaderFile+":", never.Line)
	}
	for must, never := range clashes(h.Must, nevers) {
		contradiction(never.Line, set.HeaderFile+":", must.Line)
	}
	return found
}

// repeats yields the line of each repeated condition, and that of the first. One may repeat to serve two criteria.
func repeats(conditions []condition.Condition) iter.Seq2[int, int] {
	return func(yield func(line, firstLine int) bool) {
		if len(conditions) < 2 {
			return
		}
		lines := map[[2]string]int{}
		for _, c := range conditions {
			key := [2]string{string(testOf(c)), c.Criterion}
			if firstLine, ok := lines[key]; !ok {
				lines[key] = c.Line
			} else if !yield(c.Line, firstLine) {
				return
			}
		}
	}
}

// testOf identifies what a condition checks, whichever criterion it serves.
func testOf(c condition.Condition) doc.JSON {
	c.Criterion = ""
	if (c.Kind == condition.Contains || c.Kind == condition.Equals) && !c.Exact {
		c.Text = strings.ToLower(c.Text)
	}
	return set.SortedConditions([]condition.Condition{c})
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
			index[testOf(must)] = i
		}
		for _, never := range nevers {
			i, found := index[testOf(never)]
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
	ofText := never.Kind == condition.Contains && (must.Kind == condition.Contains || must.Kind == condition.Equals)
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
