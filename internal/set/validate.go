package set

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/goldset/goldset/internal/condition"
	"github.com/goldset/goldset/internal/fault"
)

// severity is that of something which the case must have before it is run.
func (c *Case) severity() Severity {
	if c.Drawer == Inbox || c.Status == Retired {
		return Warning
	}
	return Error
}

func (s *Set) checkCases(ps *Problems) {
	const casesAtOnce = 1000
	batches := slices.Collect(slices.Chunk(s.Cases, casesAtOnce))
	found := make([]Problems, len(batches))
	_ = forEachIndex(len(batches), func(i int) error {
		for _, c := range batches[i] {
			s.checkCase(&found[i], c)
		}
		return nil
	})
	*ps = append(*ps, slices.Concat(found...)...)
}

// ErrorsOnceDealt returns the errors that an inbox case would have in a drawer.
// While it waits in the inbox they are only warnings.
func (s *Set) ErrorsOnceDealt(c *Case) (problems Problems) {
	dealt := *c
	dealt.Drawer = Dev
	s.checkCase(&problems, &dealt)
	return problems
}

// checkCase reports what would make a run of the case wrong, and sets its digests.
func (s *Set) checkCase(ps *Problems, c *Case) {
	if strings.ContainsFunc(c.ID, unicode.IsControl) {
		ps.add(c.Problem(Error, "bad-value", 0, "an id is one line of printable text"))
	}
	if missing := c.Missing(); len(missing) > 0 && c.severity() == Error && !c.misread && c.VariantOf == "" {
		ps.add(c.Problem(Error, "unfinished", 0, "the case lacks %s; add that, or move it to inbox/",
			strings.Join(missing, " and ")))
	}
	if c.Burned != nil && c.Drawer.Protected() {
		ps.add(c.Problem(Error, "burned-protected", 0, "a burned case cannot be in %s; move it to dev/", c.Drawer))
	}
	if c.AfterRun != "" && c.Drawer.Protected() {
		ps.add(c.Problem(Error, "seen-protected", 0,
			"a case that was made after seeing an output cannot be in %s; move it to dev/", c.Drawer))
	}
	if err := s.setDigests(c); err != nil {
		ps.add(c.Problem(c.severity(), "bad-file", 0, "%v", err))
	}
	s.checkContent(ps, c)
	if s.headerUnread {
		return
	}
	own := c.Written()
	known := s.Header.Capabilities
	if own.Capability != "" && len(known) > 0 && !known.Has(own.Capability) {
		ps.add(c.Problem(c.severity(), "unknown-capability", 0, "the header has no capability %q; add it there, or %s",
			own.Capability, fault.Suggest(own.Capability, known.Names())))
	}
}

// checkContent is the part of checkCase that encryption hides.
func (s *Set) checkContent(ps *Problems, c *Case) {
	for _, message := range c.History {
		if message.Role == "" && !c.misread {
			ps.add(c.Problem(Error, "missing-field", 0, "a message in history has no role; write {role: user, content: …}"))
		}
	}
	if c.User != nil && c.User.TurnLimit() <= len(c.Turns) {
		ps.add(c.Problem(c.severity(), "bad-value", 0, "max_turns counts the input and the scripted turns too; raise it"))
	}
	if !s.headerUnread {
		own := c.Written()
		s.checkReferences(ps, c, own.Must, own.Never)
	}
}

// checkReferences reports the criteria and checkers that the header lacks, as problems of a case.
func (s *Set) checkReferences(ps *Problems, c *Case, lists ...[]condition.Condition) {
	for _, f := range s.Header.UndeclaredNames(lists...) {
		ps.add(c.Problem(c.severity(), f.Rule, f.Line, "%s", f.Message(true)))
	}
}

// UndeclaredNames returns a flaw for each name that conditions use and the header lacks.
func (h *Header) UndeclaredNames(lists ...[]condition.Condition) (flaws []condition.Flaw) {
	condition.Walk(func(c *condition.Condition) {
		for _, used := range c.References() {
			var declared []string
			lacks := "the header names no"
			switch used.Noun {
			case "criterion":
				declared = h.Rubric.Names()
				lacks = "the header's rubric has no"
			case "checker":
				declared = h.Checkers.Names()
			case "score":
				declared = h.Scores.Names()
			}
			if !slices.Contains(declared, used.Name) {
				flaws = append(flaws, condition.Flaw{
					Line: c.Line, Rule: "unknown-" + used.Noun,
					What: fmt.Sprintf("%s %s %q", lacks, used.Noun, used.Name), Fix: fault.Suggest(used.Name, declared),
				})
			}
		}
	}, lists...)
	return flaws
}
