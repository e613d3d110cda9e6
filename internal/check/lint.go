package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/doc"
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

// Contradiction is two conditions that no answer can meet together.
type Contradiction struct {
	Must, Never               condition.Condition
	SetWideMust, SetWideNever bool
}

// Contradictions holds conditions against each other, and against the header's.
func Contradictions(h *set.Header, musts, nevers []condition.Condition) []Contradiction {
	return slices.Concat(
		clashes(musts, nevers, Contradiction{}),
		clashes(musts, h.Never, Contradiction{SetWideNever: true}),
		clashes(h.Must, nevers, Contradiction{SetWideMust: true}),
	)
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

// clashes returns a contradiction like the one given for each never that is sure to match when one of the musts does.
func clashes(musts, nevers []condition.Condition, like Contradiction) (found []Contradiction) {
	// Looking for one text inside another takes a pass for each pair.
	const mostPairs = 10_000
	if len(musts) == 0 || len(nevers) == 0 {
		return nil
	}
	index := map[doc.JSON]int{}
	for i, must := range musts {
		index[TestOf(must)] = i
	}
	for _, never := range nevers {
		i, clash := index[TestOf(never)]
		if !clash && len(musts)*len(nevers) <= mostPairs {
			i = slices.IndexFunc(musts, func(must condition.Condition) bool { return holdsText(must, never) })
			clash = i >= 0
		}
		if clash {
			like.Must, like.Never = musts[i], never
			found = append(found, like)
		}
	}
	return found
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

// lintScores finds what package set cannot tell of the header's scores.
func lintScores(h *set.Header) (problems set.Problems) {
	for _, score := range h.Scores {
		var err error
		if score.Value.Expr != "" {
			_, err = condition.FormulaReads(score.Value.Expr)
		} else if score.Value.Judged() && h.Judge == "" {
			err = errors.New("it needs a judge; name one of the systems as judge in the header")
		}
		if err != nil {
			problems = append(problems,
				set.HeaderProblem(set.Error, "bad-score", score.Line, "the score %s: %v", score.Name, err))
		}
	}
	return problems
}

// thresholdFlaws finds the conditions on scores that could never be decided, or only one way.
// c is nil for the set-wide ones.
func thresholdFlaws(h *set.Header, c *set.Case, lists ...[]condition.Condition) (flaws []condition.Flaw) {
	if len(h.Scores) == 0 {
		return nil
	}
	condition.Walk(func(cond *condition.Condition) {
		name, least, _ := cond.Threshold()
		definition, declared := h.Scores.Get(name)
		f := condition.Flaw{Line: cond.Line, Rule: "bad-score"}
		switch {
		case !declared:
			return
		case definition.MacroF1:
			f.What, f.Fix = "macro_f1 is of a whole run, not of one answer", "limit it under gate.scores"
		case !definition.Scale().Holds(least):
			f.What, f.Fix = "the value is off the score's scale", "give one from "+definition.Scale().String()
		case c != nil && !definition.Applies(c):
			f.What = "the score is not measured on this case"
			f.Fix = "give the case its relevant passages, or the score this capability"
		default:
			return
		}
		flaws = append(flaws, f)
	}, lists...)
	return flaws
}
