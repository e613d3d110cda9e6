package check

import (
	"slices"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
	"github.com/goldset/goldset/internal/set"
)

// Lint reports every condition that cannot be checked as written, in the header and
// in the cases whose text is at hand.
func Lint(s *set.Set) set.Problems {
	problems := lintHeader(&s.Header)
	for _, c := range s.Cases {
		severity := set.Error
		if c.Drawer == set.Inbox {
			severity = set.Warning
		}
		written := c.Written()
		problems = append(problems, lintCase(s, &written, severity)...)
	}
	return problems
}

// LintConditions is Lint for conditions that are in no file yet. It also reports
// the criteria and checkers that the header lacks.
func LintConditions(h *set.Header, conditions ...[]condition.Condition) []error {
	var errs []error
	for _, f := range append(condition.Flaws(conditions...), h.UndeclaredNames(conditions...)...) {
		errs = append(errs, fault.Bad("%s", f.Message(true)))
	}
	return errs
}

func lintHeader(h *set.Header) set.Problems {
	problems := lintScores(h)
	for _, f := range append(condition.Flaws(h.Must, h.Never), thresholdFlaws(h, nil, h.Must, h.Never)...) {
		problems = append(problems, set.HeaderProblem(set.Error, f.Rule, f.Line, "%s", f.Message(true)))
	}
	return problems
}

func lintCase(s *set.Set, c *set.Case, severity set.Severity) set.Problems {
	var problems set.Problems
	h := &s.Header
	flaws := slices.Concat(condition.Flaws(c.Must, c.Never), turnFlaws(h, c), thresholdFlaws(h, c, c.Must, c.Never))
	for _, f := range flaws {
		problems = append(problems, c.Problem(severity, f.Rule, f.Line, "%s", f.Message(!s.Confidential(c))))
	}
	return problems
}

// turnFlaws finds the conditions, set-wide ones too, on a turn that the case does not have.
func turnFlaws(h *set.Header, c *set.Case) (flaws []condition.Flaw) {
	if c.Encrypted() || c.VariantOf != "" { // its turns are not at hand
		return nil
	}
	for n, list := range [][]condition.Condition{c.Must, c.Never, h.Must, h.Never} {
		condition.Walk(func(cond *condition.Condition) {
			if cond.Turn.Number() <= c.MostTurns() {
				return
			}
			f := condition.Flaw{
				Line: cond.Line, Rule: "bad-modifier",
				What: "turn is past the case's last", Fix: "count from 1, with the input as turn 1",
			}
			if setWide := n >= 2; setWide {
				f.Line, f.What = c.Line, "the turn of a set-wide condition is past this case's last"
			}
			flaws = append(flaws, f)
		}, list)
	}
	return flaws
}
