package ledger

import (
	"fmt"

	"github.com/goldset/goldset/internal/set"
)

const (
	ruleUnreadable = "ledger-unreadable"
	ruleFork       = "ledger-fork"
	ruleSpent      = "spent-protected"
)

// Lint checks the events in the set's folder against each other and against the
// drawers. It needs no network and no key.
func Lint(s *set.Set) set.Problems {
	events, problems := readFolder(s)
	for _, d := range []set.Drawer{set.Heldout, set.Sealed} {
		problems = append(problems, contradictions(s, events, d)...)
	}
	return problems
}

func contradictions(s *set.Set, events []Event, d set.Drawer) set.Problems {
	var problems set.Problems
	if latest := latestRotations(events, d); len(latest) > 1 {
		for _, e := range latest[1:] {
			problems = append(problems, problem(ruleFork, e.Path(),
				"this rotation of %s and %s have one parent, so two branches each rotated it; "+
					"undo one with its moves, or run `goldset rotate --drawer %[1]s` to follow both",
				d, latest[0].Path()))
		}
	}
	by := spentBy(events)
	for _, c := range s.In(d) {
		if e := by(c); e != nil {
			problems = append(problems, c.Problem(set.Error, ruleSpent, 0,
				"the case was %s on %s (%s), so it cannot be in %s; move it to dev/", e.Verb(), e.Date(), e.Path(), d))
		}
	}
	return problems
}

func problem(rule, file, format string, args ...any) set.Problem {
	return set.Problem{Severity: set.Error, Rule: rule, File: file, Line: 1, Message: fmt.Sprintf(format, args...)}
}
