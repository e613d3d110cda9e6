package health

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/check"
	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/curate"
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
		if cond.Kind == condition.Judge && ratingRequest.MatchString(cond.Text) {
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

// lintConditionLists checks conditions against each other, and against the header's.
// problem places a finding in the file that they are in.
func lintConditionLists(
	musts, nevers []condition.Condition, h *set.Header,
	problem func(set.Severity, string, int, string, ...any) set.Problem,
) (found set.Problems) {
	for _, list := range [][]condition.Condition{musts, nevers} {
		if len(list) < 2 {
			continue
		}
		lines := map[[2]string]int{}
		for _, c := range list {
			key := [2]string{string(check.TestOf(c)), c.Criterion} // one may repeat to serve two criteria
			if firstLine, repeated := lines[key]; repeated {
				found = append(found, problem(set.Warning, "duplicate-condition", c.Line,
					"the condition repeats the one at line %d; remove it", firstLine))
			} else {
				lines[key] = c.Line
			}
		}
	}
	contradiction := func(line int, where string, otherLine int) {
		found = append(found, problem(set.Error, "contradiction", line,
			"no answer can satisfy both this condition and the one at %s%d; correct one of them", where, otherLine))
	}
	for _, clash := range check.Contradictions(h, musts, nevers) {
		switch {
		case clash.SetWideNever:
			contradiction(clash.Must.Line, set.HeaderFile+":", clash.Never.Line)
		case clash.SetWideMust:
			contradiction(clash.Never.Line, set.HeaderFile+":", clash.Must.Line)
		default:
			contradiction(clash.Never.Line, "line ", clash.Must.Line)
		}
	}
	return found
}
